package config

import (
	"net/netip"
	"time"
)

// Config holds every setting of one process.
type Config struct {
	DataDir   string    `key:"data_dir" format:"path" doc:"Folder for the private database, the private scanner and stored files. Empty: '/var/lib/bothy' for root, '~/Library/Application Support/bothy' on macOS, otherwise '$XDG_DATA_HOME/bothy' or '~/.local/share/bothy'."`
	Log       Log       `key:"log" doc:"What the process logs."`
	HTTP      HTTP      `key:"http" doc:"The listener of the API."`
	Database  Database  `key:"database" doc:"PostgreSQL."`
	RateLimit RateLimit `key:"ratelimit" doc:"Request rates per principal and class of route. A request beyond its rate gets 429 with Retry-After."`
	Metrics   Metrics   `key:"metrics" doc:"Prometheus metrics."`
	Message   Message   `key:"message" doc:"Messages and the send path."`
	Sync      Sync      `key:"sync" doc:"The event log and its readers."`
	File      File      `key:"file" doc:"Uploads, their storage and the malware check."`
	Run       Run       `key:"run" doc:"Agent runs."`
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
	BinDir         string        `key:"bin_dir" format:"path" doc:"Folder of the programs for the private PostgreSQL. Empty: search for them."`
}

// RateLimit holds one [Rate] for each class of route.
type RateLimit struct {
	Enabled   bool `key:"enabled" default:"true" doc:"Whether the rates are enforced."`
	Read      Rate `key:"read" default:"per_second=100 burst=500" doc:"Requests that only read."`
	Write     Rate `key:"write" default:"per_second=30 burst=200" doc:"Writes that belong to no other class."`
	Send      Rate `key:"send" default:"per_second=30 burst=200" doc:"Sending messages."`
	Upload    Rate `key:"upload" default:"per_second=100 burst=500" doc:"Uploads and their parts."`
	Poll      Rate `key:"poll" default:"per_second=50 burst=200" doc:"Polling for events."`
	Anonymous Rate `key:"anonymous" default:"per_second=5 burst=30" doc:"Requests without a valid token, counted per client address."`
}

// Rate describes a token bucket.
type Rate struct {
	PerSecond float64 `key:"per_second" min:"0.001" doc:"Sustained requests per second."`
	Burst     int     `key:"burst" min:"1" doc:"Requests allowed at once after a pause."`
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
	SendQueueMax         int   `key:"send_queue_max" default:"2048" min:"1" max:"1000000" doc:"Most sends that wait for a commit. Further ones get 503."`
	SendGroupMax         int   `key:"send_group_max" default:"128" min:"1" max:"10000" doc:"Most sends that share one commit."`
	DerivedTitleMaxChars int   `key:"derived_title_max_chars" default:"80" min:"1" max:"200" doc:"Length of a thread title that is taken from the first message."`
}

// Sync configures the event log and its readers.
type Sync struct {
	EventPayloadMaxBytes int64         `key:"event_payload_max_bytes" default:"64KiB" min:"4KiB" max:"64MiB" doc:"Largest payload of an event. A larger one is cut and marked as truncated."`
	IdempotencyKeyTTL    time.Duration `key:"idempotency_key_ttl" default:"24h" min:"1ms" doc:"How long an answer is replayed for its Idempotency-Key."`
	TailPollInterval     time.Duration `key:"tail_poll_interval" default:"2s" min:"1ms" doc:"How often a process looks for new events when no notification arrives."`
	PollMaxWait          time.Duration `key:"poll_max_wait" default:"60s" min:"1ms" doc:"Longest wait of a long poll by an agent."`
}

// File configures uploads.
type File struct {
	MaxUploadBytes         int64         `key:"max_upload_bytes" default:"100MiB" min:"1" max:"1TiB" doc:"Largest file."`
	UploadPartBytes        int64         `key:"upload_part_bytes" default:"8MiB" min:"1" max:"5GiB" doc:"Size of each part of an upload but the last."`
	UploadSessionTTL       time.Duration `key:"upload_session_ttl" default:"24h" min:"1ms" doc:"Time to complete an upload."`
	UploadMaxOpenSessions  int           `key:"upload_max_open_sessions" default:"20" min:"1" doc:"Most unfinished uploads of one principal."`
	QuotaBytesPerPrincipal int64         `key:"quota_bytes_per_principal" default:"0" doc:"Total size of the files of one principal. 0: no quota."`
	NameMaxBytes           int64         `key:"name_max_bytes" default:"255" min:"4" max:"4KiB" doc:"Longest file name, in UTF-8. A longer one is shortened and keeps its extension."`
	DeniedMIMETypes        []string      `key:"denied_mime_types" format:"media type" doc:"Media types that may not be uploaded, such as 'application/zip'."`
	InvocationHoldMax      time.Duration `key:"invocation_hold_max" default:"120s" min:"1ms" doc:"Longest time that a run waits for the check of its attachments."`
	Storage                Storage       `key:"storage"`
	FS                     FS            `key:"fs"`
	Scan                   Scan          `key:"scan"`
}

// Storage selects the object store.
type Storage struct {
	Driver string `key:"driver" default:"fs" oneof:"fs" doc:"Kind of object store."`
}

// FS configures the object store on the file system.
type FS struct {
	Root         string `key:"root" format:"path" doc:"Folder of stored files. Empty: 'files' under 'data_dir'."`
	MinFreeBytes int64  `key:"min_free_bytes" default:"2GiB" doc:"Disk space that uploads must leave free."`
}

// Scan configures the malware check.
type Scan struct {
	Mode         string        `key:"mode" default:"required" oneof:"required off" doc:"With 'off', files are served without a malware check."`
	ClamdAddress string        `key:"clamd_address" format:"clamd" doc:"An outside clamd, as 'unix:///run/clamav/clamd.ctl' or 'tcp://clamd.example.com:3310'. Empty: the server runs a private one."`
	SignatureDir string        `key:"signature_dir" format:"path" doc:"Folder of the signatures for the private clamd. Empty: that of the system."`
	Timeout      time.Duration `key:"timeout" default:"120s" min:"1ms" doc:"Time limit of the scan of one file."`
}

// Values of [Scan.Mode].
const (
	ScanRequired = "required"
	ScanOff      = "off"
)

// Run configures agent runs.
type Run struct {
	QueuedMaxAge    time.Duration `key:"queued_max_age" default:"48h" min:"1ms" doc:"How long a run waits for its agent before it fails."`
	RedeliverAfter  time.Duration `key:"redeliver_after" default:"30s" min:"1ms" doc:"Time after which a delivered run that has not started is offered again."`
	ContextMaxBytes int64         `key:"context_max_bytes" default:"256KiB" min:"1" max:"1GiB" doc:"Budget for the messages in the context of a run."`
}
