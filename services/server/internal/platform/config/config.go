package config

import (
	"net/netip"
	"time"
)

// Config holds every setting of one process.
type Config struct {
	DataDir    string     `key:"data_dir" format:"path" doc:"Folder for the private database, the private scanner and stored files. Empty: '/var/lib/bothy' for root, '~/Library/Application Support/bothy' on macOS, otherwise '$XDG_DATA_HOME/bothy' or '~/.local/share/bothy'."`
	Log        Log        `key:"log" doc:"What the process logs."`
	HTTP       HTTP       `key:"http" doc:"The listener of the API."`
	Database   Database   `key:"database" doc:"PostgreSQL."`
	Auth       Auth       `key:"auth" doc:"Passwords, logins and sign-in links."`
	RateLimit  RateLimit  `key:"ratelimit" doc:"Request rates per principal and class of route. A request beyond its rate gets 429 with Retry-After."`
	Audit      Audit      `key:"audit" doc:"Denials in the audit log. Its other entries are kept for 'retention.audit_days'."`
	Metrics    Metrics    `key:"metrics" doc:"Prometheus metrics."`
	Message    Message    `key:"message" doc:"Messages and the send path."`
	Inbox      Inbox      `key:"inbox" doc:"Writes of drafts and read states."`
	SavedTexts SavedTexts `key:"saved_texts" doc:"Texts that people keep for the composer."`
	Sync       Sync       `key:"sync" doc:"The event log and its readers."`
	File       File       `key:"file" doc:"Uploads, their storage and the malware check."`
	Voice      Voice      `key:"voice" doc:"Voice messages and their transcripts."`
	Run        Run        `key:"run" doc:"Agent runs."`
	Hook       Hook       `key:"hook" doc:"Addresses at which other services post into a channel."`
	Import     Import     `key:"import" doc:"Imports from other chat servers."`
	Export     Export     `key:"export" doc:"Exports of channels and people."`
	Retention  Retention  `key:"retention" doc:"The removal of what is old. It cannot be undone."`
	Schedule   Schedule   `key:"schedule" doc:"Runs that start at set times."`
	Notify     Notify     `key:"notify" doc:"Push notifications. They need an https 'http.public_url', or a server that is reached on loopback."`
	Offline    Offline    `key:"offline" doc:"What a browser keeps to open without a connection. A page takes up a change when it is next loaded."`
	Outbound   Outbound   `key:"outbound" doc:"Calls to other services over HTTP, apart from S3, the trace collector and the transcription service. Push notifications and 'bothy doctor' make them."`
}

// Log configures the process's log.
type Log struct {
	Level  string `key:"level" default:"info" oneof:"debug info warn error" doc:"Lowest level that is written."`
	Format string `key:"format" default:"text" oneof:"text json" doc:"Form of a log line."`
}

// HTTP configures the API listener.
type HTTP struct {
	Listen                string         `key:"listen" default:"127.0.0.1:8080" format:"listen" doc:"Address to listen on. ':8080' means every interface."`
	PublicURL             string         `key:"public_url" format:"origin" doc:"Address at which people reach the server, such as 'https://chat.example.com'. Set it behind a proxy."`
	TrustedProxies        []netip.Prefix `key:"trusted_proxies" doc:"Addresses or networks of the proxies whose forwarding headers are believed."`
	MaxBodyBytes          int64          `key:"max_body_bytes" default:"2MiB" min:"1KiB" max:"1GiB" doc:"Largest request body, apart from file content."`
	MaxBodyTokens         int            `key:"max_body_tokens" default:"65536" min:"100" doc:"Most names, values and brackets in a JSON body. Checking them takes far more memory than their bytes."`
	TransferTimeout       time.Duration  `key:"transfer_timeout" default:"10m" min:"1ms" doc:"Time limit of a request that uploads or downloads file content."`
	UnavailableRetryAfter time.Duration  `key:"unavailable_retry_after" default:"5s" min:"1s" doc:"Retry-After of a 503 answer."`
	RequestTimeout        time.Duration  `key:"request_timeout" default:"30s" min:"1ms" doc:"Time limit of any request that is neither a transfer nor a long poll."`
	ReadHeaderTimeout     time.Duration  `key:"read_header_timeout" default:"10s" min:"1ms" doc:"Time that a client has to send its request headers."`
	IdleTimeout           time.Duration  `key:"idle_timeout" default:"120s" min:"1ms" doc:"How long an idle connection stays open."`
	ShutdownGrace         time.Duration  `key:"shutdown_grace" default:"20s" min:"0s" doc:"How long work in flight may take to finish at shutdown."`
	PageSizeDefault       int            `key:"page_size_default" default:"50" min:"1" max:"10000" doc:"Items on a page when the request names no limit."`
	PageSizeMax           int            `key:"page_size_max" default:"200" min:"1" max:"10000" doc:"Most items on a page. A larger limit is lowered to this."`
}

// Database configures PostgreSQL.
type Database struct {
	URL            string        `key:"url" format:"postgres" secret:"true" doc:"Connection URL, such as 'postgres://bothy@db.example.com/bothy'. Empty: the server runs a private PostgreSQL under 'data_dir'."`
	TxRetryMax     int           `key:"tx_retry_max" default:"2" min:"0" max:"100" doc:"How often a transaction is run again after a deadlock or a lock timeout."`
	MaxConnections int           `key:"max_connections" default:"20" min:"4" max:"10000" doc:"Size of the connection pool of one process."`
	LockTimeout    time.Duration `key:"lock_timeout" default:"10s" min:"1ms" max:"24h" doc:"Longest wait of a statement for a lock."`
	SilenceTimeout time.Duration `key:"silence_timeout" default:"15s" min:"6s" max:"24h" doc:"How long either end of a connection may stay silent. A process then replaces a connection on which the database is not working, and the database ends the transaction of a process that does not go on."`
	ReadyTimeout   time.Duration `key:"ready_timeout" default:"1500ms" min:"1ms" doc:"How long '/readyz' waits for the database."`
	UpgradeDumpTTL time.Duration `key:"upgrade_dump_ttl" default:"720h" min:"1h" doc:"How long the rows that were saved before a migration are kept for a rollback. They hold messages that have been deleted since."`
	BinDir         string        `key:"bin_dir" format:"path" doc:"Folder of the programs for the private PostgreSQL. Empty: search for them."`
}

// Auth configures how people sign in.
type Auth struct {
	Passwords           bool          `key:"passwords" default:"true" doc:"Whether people can set passwords and sign in with them. Sign-in links work either way."`
	PasswordMinChars    int           `key:"password_min_chars" default:"10" min:"1" max:"1024" doc:"Shortest password."`
	LoginTTL            time.Duration `key:"login_ttl" default:"720h" min:"1s" doc:"How long a browser stays signed in."`
	LinkTTL             time.Duration `key:"link_ttl" default:"72h" min:"1s" doc:"How long a sign-in link works."`
	NewcomerLinkTTL     time.Duration `key:"newcomer_link_ttl" default:"168h" min:"1s" doc:"How long the sign-in links work that are made for many imported people at once."`
	FailedLoginMax      int           `key:"failed_login_max" default:"10" min:"1" doc:"Wrong passwords for one handle from one client address, after which that address has to wait."`
	FailedLoginTotalMax int           `key:"failed_login_total_max" default:"100" min:"1" doc:"Wrong passwords for one handle from all addresses together, after which all have to wait."`
	FailedLoginWindow   time.Duration `key:"failed_login_window" default:"10m" min:"1s" doc:"Time in which those are counted, and the longest wait."`
	TicketTTL           time.Duration `key:"ticket_ttl" default:"5m" min:"1s" max:"24h" doc:"How long the address from a fetch ticket serves its file."`
	LastUsedInterval    time.Duration `key:"last_used_interval" default:"5m" min:"1s" doc:"How often the last use of a token is recorded."`
	Invitation          Invitation    `key:"invitation" doc:"Links with which several people can join."`
	OIDC                OIDC          `key:"oidc"`
}

// RateLimit holds one [Rate] for each class of route.
type RateLimit struct {
	Enabled   bool `key:"enabled" default:"true" doc:"Whether the rates are enforced."`
	Read      Rate `key:"read" default:"per_second=100 burst=500" doc:"Requests that only read."`
	Write     Rate `key:"write" default:"per_second=30 burst=200" doc:"Writes that belong to no other class."`
	Send      Rate `key:"send" default:"per_second=30 burst=200" doc:"Sending messages."`
	Upload    Rate `key:"upload" default:"per_second=100 burst=500" doc:"Uploads and their parts."`
	Poll      Rate `key:"poll" default:"per_second=50 burst=200" doc:"Polling for events."`
	Progress  Rate `key:"progress" default:"per_second=200 burst=500" doc:"Progress reports of an agent, over all its runs."`
	Anonymous Rate `key:"anonymous" default:"per_second=5 burst=30" doc:"Failed sign-ins, and apart from them requests with a wrong token, counted per client address. Other requests without a token have the rate of 'read'."`
}

// Rate describes a token bucket.
type Rate struct {
	PerSecond float64 `key:"per_second" min:"0.001" doc:"Sustained requests per second."`
	Burst     int     `key:"burst" min:"1" doc:"Requests allowed at once after a pause."`
}

// Audit bounds the denials in the audit log, which anyone with a token can cause.
type Audit struct {
	DenialsPerHour  int           `key:"denials_per_hour" default:"100" min:"1" doc:"Most denials of one principal that are recorded in an hour. The last one is marked 'limit_reached'."`
	DenialRetention time.Duration `key:"denial_retention" default:"2160h" min:"0s" doc:"How long denials are kept. Zero keeps them for good."`
}

// Metrics configures the Prometheus listener.
type Metrics struct {
	Listen string `key:"listen" format:"listen" doc:"Address that serves '/metrics', without authentication. Empty: no metrics."`
}

// Message configures messages and the send path.
type Message struct {
	MaxContentBytes      int64 `key:"max_content_bytes" default:"256KiB" min:"1" max:"64MiB" doc:"Largest text of a message, in UTF-8."`
	MaxAttachments       int   `key:"max_attachments" default:"10" min:"1" max:"1000" doc:"Most files on one message."`
	MaxMentions          int   `key:"max_mentions" default:"50" min:"1" max:"10000" doc:"Most distinct handles that one message mentions."`
	SendQueueMax         int   `key:"send_queue_max" default:"2048" min:"1" max:"1000000" doc:"Most sends that wait for a commit, and half as many behind a busy thread. Further ones get 503."`
	SendGroupMax         int   `key:"send_group_max" default:"128" min:"1" max:"10000" doc:"Most sends that share one commit."`
	DerivedTitleMaxChars int   `key:"derived_title_max_chars" default:"80" min:"1" max:"200" doc:"Length of a thread title that is taken from the first message."`
	MaxReactions         int   `key:"max_reactions" default:"50" min:"1" max:"1000" doc:"Most different emoji on one message."`
	MaxDMMembers         int   `key:"max_dm_members" default:"20" min:"2" max:"100" doc:"Most people in a direct conversation."`
}

// Inbox configures drafts, read states and the inbox.
type Inbox struct {
	WriteQueueMax      int `key:"write_queue_max" default:"8192" min:"1" max:"1000000" doc:"Most drafts, and most read states, that wait for a commit. Further ones get 503."`
	WriteGroupMax      int `key:"write_group_max" default:"256" min:"1" max:"10000" doc:"Most drafts, or read states, that share one commit."`
	CatchUpBatches     int `key:"catch_up_batches" default:"64" min:"1" max:"10000" doc:"Most batches of waiting events that a request for the inbox handles before it answers. A batch has 64 to 3,000 events."`
	DraftRevisionsKept int `key:"draft_revisions_kept" default:"64" min:"1" max:"1000" doc:"How many of its earlier revisions a draft remembers. A late save of one of them changes nothing."`
}

// SavedTexts limits the saved texts.
type SavedTexts struct {
	MaxCount int   `key:"max_count" default:"200" min:"1" max:"10000" doc:"Most saved texts of one person, and of one channel."`
	MaxBytes int64 `key:"max_bytes" default:"32KiB" min:"1" max:"1MiB" doc:"Largest saved text, in UTF-8."`
}

// Sync configures the event log and its readers.
type Sync struct {
	EventPayloadMaxBytes int64         `key:"event_payload_max_bytes" default:"64KiB" min:"4KiB" max:"64MiB" doc:"Largest payload of an event. A larger one is cut and marked as truncated."`
	IdempotencyKeyTTL    time.Duration `key:"idempotency_key_ttl" default:"24h" min:"1ms" doc:"How long an answer is replayed for its Idempotency-Key."`
	BurstWindow          time.Duration `key:"burst_window" default:"4ms" doc:"Least time between two notifications from one process to the others. They learn up to this much later of events that come faster. Zero tells them of each at once."`
	TailPollInterval     time.Duration `key:"tail_poll_interval" default:"2s" min:"1ms" doc:"How often sockets and waiting polls look for new events when no notification arrives."`
	PollMaxWait          time.Duration `key:"poll_max_wait" default:"60s" min:"1ms" doc:"Longest wait of a long poll by an agent."`
	EventRetention       time.Duration `key:"event_retention" default:"720h" min:"1s" doc:"How long events are kept. A client that was away for longer loads the snapshot."`
	OutboundQueueBytes   int64         `key:"outbound_queue_bytes" default:"4MiB" min:"4KiB" max:"1GiB" doc:"Most bytes that wait for one socket. A reader that falls further behind is closed and resumes."`
	PingInterval         time.Duration `key:"ping_interval" default:"30s" min:"1ms" doc:"How often a socket is pinged, and how long its peer has to answer."`
	FrameMaxBytes        int64         `key:"frame_max_bytes" default:"16KiB" min:"1KiB" max:"1MiB" doc:"Largest frame that a client may send on a socket."`
	FocusMaxThreads      int           `key:"focus_max_threads" default:"50" min:"1" max:"1000" doc:"Most threads that one socket watches for typing and run progress."`
	TypingInterval       time.Duration `key:"typing_interval" default:"2s" min:"1ms" doc:"Least time between two typing notices of one socket. Further ones are dropped."`
	UnreadCountMax       int           `key:"unread_count_max" default:"100" min:"1" max:"10000" doc:"Number at which unread and mention counts stop."`
	SnapshotThreads      int           `key:"snapshot_threads" default:"200" min:"1" max:"10000" doc:"How many of the threads that a person last read, of those that last mentioned them, and of those with unread items in their inbox, have a read state in the snapshot."`
	SnapshotForumPosts   int           `key:"snapshot_forum_posts" default:"20" min:"1" max:"1000" doc:"How many of the newest posts of each forum have a read state in the snapshot."`
}

// Run configures agent runs.
type Run struct {
	QueuedMaxAge    time.Duration `key:"queued_max_age" default:"48h" min:"1ms" doc:"How long a run waits for its agent before it fails."`
	RedeliverAfter  time.Duration `key:"redeliver_after" default:"30s" min:"1ms" doc:"Time after which a delivered run that has not started is offered again."`
	ContextMaxBytes int64         `key:"context_max_bytes" default:"256KiB" min:"1" max:"1GiB" doc:"Budget for the messages in the context of a run."`
	OrphanTimeout   time.Duration `key:"orphan_timeout" default:"2m" min:"1ms" doc:"How long a running agent may stay silent before its run fails as interrupted."`
	CancelGrace     time.Duration `key:"cancel_grace" default:"30s" min:"1ms" doc:"Time that an agent has to stop before its run is ended for it."`
	InputTTL        time.Duration `key:"input_ttl" default:"24h" min:"1ms" doc:"How long a question or an approval waits. Expiry denies."`
	MaxSteps        int           `key:"max_steps" default:"200" min:"1" max:"10000" doc:"Most steps that a run keeps. Older ones are dropped."`
	OnlineFor       time.Duration `key:"online_for" default:"90s" min:"1s" doc:"How long an agent shows as online after it has begun a poll. Keep it above 'sync.poll_max_wait'."`
	SweepInterval   time.Duration `key:"sweep_interval" default:"5s" min:"10ms" doc:"How often the time limits of active runs are checked."`
	MaxCommands     int           `key:"max_commands" default:"500" min:"1" max:"10000" doc:"Most commands that an agent announces for the menu of the composer."`
	ChainMax        int           `key:"chain_max" default:"8" min:"1" max:"1000" doc:"Most runs in a chain of hand-offs, with the first."`
	AutomaticPerDay int           `key:"automatic_per_day" default:"200" min:"0" doc:"Most runs of one agent that hooks, schedules and hand-offs start in any 24 hours, unless its budget says otherwise."`
	UsageMaxDays    int           `key:"usage_max_days" default:"366" min:"1" max:"36600" doc:"Most days that one request for usage adds up."`
}
