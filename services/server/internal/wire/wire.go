// Package wire builds the modules, subscribes them to each other's events and
// runs what a process does besides answering requests.
package wire

import (
	"context"
	"log/slog"
	"net/http"

	"github.com/jackc/pgx/v5/pgxpool"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/bridge/mcpserver"
	"example.com/bothy/services/server/internal/kernel/clock"
	"example.com/bothy/services/server/internal/kernel/eventlog"
	"example.com/bothy/services/server/internal/kernel/txn"
	agentshttp "example.com/bothy/services/server/internal/modules/agents/adapters/httpapi"
	agentsapp "example.com/bothy/services/server/internal/modules/agents/app"
	audithttp "example.com/bothy/services/server/internal/modules/audit/adapters/httpapi"
	auditapp "example.com/bothy/services/server/internal/modules/audit/app"
	authzhttp "example.com/bothy/services/server/internal/modules/authz/adapters/httpapi"
	authzapp "example.com/bothy/services/server/internal/modules/authz/app"
	automationshttp "example.com/bothy/services/server/internal/modules/automations/adapters/httpapi"
	automationsapp "example.com/bothy/services/server/internal/modules/automations/app"
	chathttp "example.com/bothy/services/server/internal/modules/chat/adapters/httpapi"
	chatapp "example.com/bothy/services/server/internal/modules/chat/app"
	"example.com/bothy/services/server/internal/modules/files"
	"example.com/bothy/services/server/internal/modules/identity"
	identityhttp "example.com/bothy/services/server/internal/modules/identity/adapters/httpapi"
	identityapp "example.com/bothy/services/server/internal/modules/identity/app"
	"example.com/bothy/services/server/internal/modules/importer"
	importerapp "example.com/bothy/services/server/internal/modules/importer/app"
	inboxhttp "example.com/bothy/services/server/internal/modules/inbox/adapters/httpapi"
	inboxapp "example.com/bothy/services/server/internal/modules/inbox/app"
	"example.com/bothy/services/server/internal/modules/lifecycle"
	lifecyclehttp "example.com/bothy/services/server/internal/modules/lifecycle/adapters/httpapi"
	lifecycleapp "example.com/bothy/services/server/internal/modules/lifecycle/app"
	"example.com/bothy/services/server/internal/modules/messaging"
	messaginghttp "example.com/bothy/services/server/internal/modules/messaging/adapters/httpapi"
	messagingapp "example.com/bothy/services/server/internal/modules/messaging/app"
	notifyhttp "example.com/bothy/services/server/internal/modules/notify/adapters/httpapi"
	notifyapp "example.com/bothy/services/server/internal/modules/notify/app"
	runshttp "example.com/bothy/services/server/internal/modules/runs/adapters/httpapi"
	runsapp "example.com/bothy/services/server/internal/modules/runs/app"
	savedtextshttp "example.com/bothy/services/server/internal/modules/savedtexts/adapters/httpapi"
	savedtextsapp "example.com/bothy/services/server/internal/modules/savedtexts/app"
	searchhttp "example.com/bothy/services/server/internal/modules/search/adapters/httpapi"
	searchapp "example.com/bothy/services/server/internal/modules/search/app"
	synchttp "example.com/bothy/services/server/internal/modules/sync/adapters/httpapi"
	syncapp "example.com/bothy/services/server/internal/modules/sync/app"
	"example.com/bothy/services/server/internal/platform/config"
	"example.com/bothy/services/server/internal/platform/core"
	"example.com/bothy/services/server/internal/platform/httpserver"
	"example.com/bothy/services/server/internal/platform/idempotency"
	"example.com/bothy/services/server/internal/platform/jobs"
	"example.com/bothy/services/server/internal/platform/telemetry"
	"example.com/bothy/services/server/internal/platform/webui"
)

// Role says what a process does. A host command has the zero Role.
type Role struct {
	// API serves requests, and Worker runs jobs and the scanner.
	API, Worker bool
}

// Options are what an App is built from.
type Options struct {
	Config config.Config
	// Pool is a migrated database.
	Pool      *pgxpool.Pool
	Role      Role
	Clock     clock.Clock
	Logger    *slog.Logger
	Telemetry *telemetry.Providers
	// Version is what the server calls itself towards MCP clients.
	Version string
}

// App is one process of Bothy.
type App struct {
	core.Services
	Config config.Config
	// Handler serves what the role offers over HTTP.
	Handler http.Handler
	// Host is for commands on the server's machine.
	Host identity.Host
	// Files is the same for the file store.
	Files files.Host
	// Importer brings in the history of another chat server, also as a command.
	Importer importer.Host
	// Exports writes the export of a channel or a person for a command.
	Exports lifecycle.ExportHost
	// Scanner describes the virus scanner, and AwaitScanner blocks while a private one starts.
	Scanner      func(context.Context) api.Scanner
	AwaitScanner func(context.Context)
	// Heartbeat records that the API is up. Serve does that by itself.
	Heartbeat func(context.Context) error
	// WaitingSends is the length of the send queue.
	WaitingSends func() int
	// WaitingInboxWrites is that of the queues of drafts and read states together.
	WaitingInboxWrites func() int

	stopPrograms func()
	mcp          *mcpserver.Endpoint
	pool         *pgxpool.Pool
	tail         *syncapp.Tail
	followers    []follower
	ticks        []tick
	schedules    *automationsapp.Schedules
	runs         *runsapp.Service
}

// Go cannot embed several types with one name.
type (
	auditHandler      = audithttp.Handler
	identityHandler   = identityhttp.Handler
	authzHandler      = authzhttp.Handler
	chatHandler       = chathttp.Handler
	agentsHandler     = agentshttp.Handler
	inboxHandler      = inboxhttp.Handler
	messagingHandler  = messaginghttp.Handler
	notifyHandler     = notifyhttp.Handler
	runsHandler       = runshttp.Handler
	savedTextsHandler = savedtextshttp.Handler
	searchHandler     = searchhttp.Handler
	syncHandler       = synchttp.Handler
)

// operations has no fallback, so an operation without a handler does not compile.
type operations struct {
	auditHandler
	identityHandler
	authzHandler
	chatHandler
	agentsHandler
	fileHandler
	inboxHandler
	messagingHandler
	notifyHandler
	runsHandler
	automationshttp.HookHandler
	automationshttp.ScheduleHandler
	lifecyclehttp.ErasureHandler
	lifecyclehttp.ExportHandler
	lifecyclehttp.RetentionHandler
	savedTextsHandler
	searchHandler
	syncHandler
}

// New builds every module, from the lowest up.
func New(ctx context.Context, o Options) (*App, error) {
	cfg := o.Config
	db := txn.New(o.Pool, cfg.Database.TxRetryMax)
	audit := auditapp.New(db, o.Clock, cfg.Audit)
	people, structure := identityapp.NewDirectory(db), chatapp.NewDirectory(db, cfg.Retention.DirectDays)
	decider := authzapp.NewDecider(db, people, structure, agentsapp.NewSwitches(db), audit, o.Clock, o.Logger)
	runner, err := jobs.New(o.Pool, o.Logger, o.Telemetry.TracerProvider)
	if err != nil {
		return nil, err
	}
	version := authzapp.NewVersion(db)
	s := core.Services{
		DB: db, Clock: o.Clock, Authorizer: decider, Permissions: version, Audit: audit,
		Events: eventlog.New(db, o.Clock, cfg.Sync.BurstWindow),
		Keys:   idempotency.New(db, decider, o.Clock, cfg.Sync.IdempotencyKeyTTL),
		Jobs:   runner, Logger: o.Logger, Meter: o.Telemetry.MeterProvider.Meter("bothy"),
	}
	s.Keys.RegisterJobs(runner)
	audit.RegisterJobs(runner)

	principals := identityapp.New(s, identityapp.Config{Auth: cfg.Auth, HTTP: cfg.HTTP, Outbound: cfg.Outbound}, people)
	tickets := identityapp.NewTickets(principals)
	grants := authzapp.New(s, decider)
	chat := chatapp.New(s, chatapp.Config{Message: cfg.Message}, structure, people, grants)
	agents := agentsapp.New(s, agentsapp.Config{Run: cfg.Run}, people, principals)
	inboxConfig := inboxapp.Config{HTTP: cfg.HTTP, Inbox: cfg.Inbox, Message: cfg.Message, Sync: cfg.Sync}
	inboxPorts := inboxapp.Ports{People: people, Channels: chat, Threads: chat}
	drafts := inboxapp.NewDrafts(s, inboxConfig, inboxPorts)
	files, err := newFiles(ctx, s, filesConfig(cfg), fileDeps{
		Chat:       chat,
		Principals: principals,
		Instance:   principals,
		Tickets:    tickets,
		Drafts:     drafts,
		Works:      o.Role.Worker,
	})
	if err != nil {
		return nil, err
	}
	messagingConfig := messagingapp.Config{HTTP: cfg.HTTP, Message: cfg.Message, Sync: cfg.Sync, Voice: cfg.Voice}
	messages := messagingapp.New(s, messagingConfig, messagingapp.Ports{
		People: people, Channels: chat, Threads: chat, ThreadLocker: chat, Attachments: files.Attachments,
		Trimmer: chat, Drafts: drafts, OwnConversations: chat,
	})
	readStates := inboxapp.NewReadStates(s, inboxConfig, inboxPorts, messages)
	runsConfig := runsapp.Config{
		Message: cfg.Message, Run: cfg.Run, Sync: cfg.Sync,
		InvocationHoldMax: cfg.File.InvocationHoldMax, TranscriptHoldMax: cfg.Voice.TranscriptHoldMax,
	}
	runs := runsapp.New(s, runsConfig, runsapp.Ports{
		People:       people,
		Agents:       agents,
		Channels:     chat,
		Threads:      chat,
		ThreadLocker: chat,
		Attachments:  files.Attachments,
		Messages:     messages,
		Writer:       messages,
		Notices:      messages,
	})
	agents.Spending = runs
	automations := automationsapp.New(s, automationsapp.Ports{
		People: people, Rights: decider, Channels: chat, Starter: runs.Starter(), Notices: messages,
	})
	schedules := automationsapp.NewSchedules(automations, cfg.Schedule)
	hookConfig := automationsapp.HookConfig{HTTP: cfg.HTTP, Hook: cfg.Hook, Message: cfg.Message}
	hooks := automationsapp.NewHooks(automations, hookConfig, automationsapp.HookPorts{
		Authors: principals, Threads: chat, ThreadLocker: chat, Deposits: files.Deposits, Messages: messages,
		Writer: messages,
	})
	savedTexts := savedtextsapp.New(s, cfg.SavedTexts)
	preferences := inboxapp.NewPreferences(s, inboxConfig, inboxPorts)
	inbox := inboxapp.NewInbox(readStates, preferences, messages, runs)
	notifyConfig := notifyapp.Config{HTTP: cfg.HTTP, Notify: cfg.Notify, Outbound: cfg.Outbound}
	notify := notifyapp.New(s, notifyConfig, notifyapp.Ports{People: people})
	delivery, err := notifyapp.NewDelivery(notify, notifyapp.DeliveryPorts{
		Channels: chat, Threads: chat, Messages: messages, Inbox: inbox, Cards: runs,
	})
	if err != nil {
		files.Close()
		return nil, err
	}
	search := searchapp.New(s, cfg.File, searchapp.Ports{
		People: people, Channels: chat, Threads: chat, Messages: messages, Texts: files.Texts,
	})
	importConfig := importerapp.Config{
		Import: cfg.Import, Message: cfg.Message, File: cfg.File, Outbound: cfg.Outbound, Retention: cfg.Retention,
	}
	imports := importerapp.New(s, importConfig, importerapp.Ports{
		People: people, NewPeople: principals, Grants: grants, Channels: chat, Places: chat, Threads: chat,
		ThreadLocker: chat, Memberships: preferences, Messages: messages,
		NewMessages: messagingapp.NewImporter(messages, chat), MessageFiles: messages, Files: files.Imports,
	}, o.Pool)
	exports := lifecycleapp.NewExports(s, cfg.Export, lifecycleapp.ExportPorts{
		People: people, Instance: principals.Instance, Places: chat, Readers: grants, Messages: messages,
		Files: files.Exports,
	})
	retention := lifecycleapp.NewRetention(s, cfg.Retention, lifecycleapp.RetentionPorts{
		Channels: chat, Periods: chat, Messages: messagingapp.Eraser{Service: messages}, Runs: runs, AuditLog: audit,
	})
	erasures := lifecycleapp.NewErasures(s, lifecycleapp.ErasurePorts{
		People: people, Principals: principals, Messages: messages, Files: files.Counter,
	})
	authenticate := identityapp.NewAuthenticator(principals, runs).Authenticate
	runs.Authenticate = authenticate // It is built on runs, which resolve the invocation tokens.
	syncConfig := syncapp.Config{
		Auth: cfg.Auth, File: cfg.File, HTTP: cfg.HTTP, Message: cfg.Message, Offline: cfg.Offline, Sync: cfg.Sync,
		Voice: cfg.Voice,
	}
	sync := syncapp.New(s, syncConfig, syncapp.Ports{
		People:       people,
		Channels:     chat,
		Threads:      chat,
		Messages:     messages,
		Drafts:       drafts,
		ReadStates:   readStates,
		Inbox:        inbox,
		Preferences:  preferences,
		Runs:         runs,
		Notify:       notify,
		Authenticate: authenticate,
	})

	// The subscribers of one event run in this order, which follows the lock order.
	txn.Subscribe(db, "authz.OnGroupDeleted", grants.OnGroupDeleted)
	txn.Subscribe(db, "authz.OnRightsChanged", grants.OnRightsChanged)
	txn.Subscribe(db, "chat.OnRightsChanged", chat.OnRightsChanged)
	txn.Subscribe(db, "automations.OnRightsChanged", automations.OnRightsChanged)
	txn.Subscribe(db, "runs.OnRightsChanged", runs.OnRightsChanged)
	txn.Subscribe(db, "inbox.OnChannelCreated", preferences.OnChannelCreated)
	txn.Subscribe(db, "identity.OnExport", principals.OnExport)
	txn.Subscribe(db, "automations.OnExport", automations.OnExport)
	txn.Subscribe(db, "inbox.OnExport", inbox.OnExport)
	txn.Subscribe(db, "notify.OnExport", notify.OnExport)
	txn.Subscribe(db, "lifecycle.OnPeriodShortened", retention.OnPeriodShortened)
	txn.Subscribe(db, "runs.OnMessagePosted", runs.OnMessagePosted)
	txn.Subscribe(db, "search.OnMessagesImported", search.OnMessagesImported)
	txn.Subscribe(db, "inbox.FollowImported", func(ctx context.Context, e messaging.MessagesImported) error {
		return inbox.FollowImported(ctx, e.Messages) // inbox lies below messaging, and cannot name its event.
	})
	txn.Subscribe(db, "search.OnDelete", search.OnDelete)
	txn.Subscribe(db, "runs.OnDelete", runs.OnDelete)
	txn.Subscribe(db, "automations.OnDelete", hooks.OnDelete)
	txn.Subscribe(db, "importer.OnDelete", imports.OnDelete)
	txn.Subscribe(db, "inbox.OnDelete", inbox.OnDelete)
	txn.Subscribe(db, "inbox.OnRunsRemoved", inbox.OnRunsRemoved)
	txn.Subscribe(db, "messaging.OnThreadMoved", messages.OnThreadMoved)
	txn.Subscribe(db, "search.OnThreadMoved", search.OnThreadMoved)
	txn.Subscribe(db, "files.OnThreadMoved", files.OnThreadMoved)
	txn.Subscribe(db, "runs.OnThreadMoved", runs.OnThreadMoved)
	txn.Subscribe(db, "runs.OnFileFinalized", runs.OnFileFinalized)
	txn.Subscribe(db, "runs.OnFileTextSettled", runs.OnFileTextSettled)
	txn.Subscribe(db, "savedtexts.OnExport", savedTexts.OnExport)
	txn.Subscribe(db, "audit.OnExport", audit.OnExport)
	txn.Subscribe(db, "authz.OnExport", grants.OnExport)
	txn.Subscribe(db, "chat.OnExport", chat.OnExport)
	txn.Subscribe(db, "files.OnExport", files.OnExport)
	txn.Subscribe(db, "messaging.OnExport", messages.OnExport)
	txn.Subscribe(db, "runs.OnExport", runs.OnExport)
	txn.Subscribe(db, "lifecycle.OnExport", exports.OnExport)
	txn.Subscribe(db, "lifecycle.OnDelete", exports.OnDelete)
	txn.Subscribe(db, "lifecycle.OnUnserved", exports.OnUnserved)
	txn.Subscribe(db, "lifecycle.OnRunsExpired", exports.OnRunsExpired)

	// The sweeps of an erasure run in this order too. The last two clear what the others have stored on their way.
	txn.Subscribe(db, "identity.OnErase", principals.OnErase)
	txn.Subscribe(db, "authz.OnErase", grants.OnErase)
	txn.Subscribe(db, "automations.OnErase", automations.OnErase)
	txn.Subscribe(db, "importer.OnErase", imports.OnErase)
	txn.Subscribe(db, "files.OnErase", files.OnErase)
	txn.Subscribe(db, "chat.OnErase", chat.OnErase)
	txn.Subscribe(db, "runs.OnErase", runs.OnErase)
	txn.Subscribe(db, "messaging.OnErase", messages.OnErase)
	txn.Subscribe(db, "inbox.OnErase", inbox.OnErase)
	txn.Subscribe(db, "notify.OnErase", notify.OnErase)
	txn.Subscribe(db, "savedtexts.OnErase", savedTexts.OnErase)
	txn.Subscribe(db, "lifecycle.OnErase", exports.OnErase)
	txn.Subscribe(db, "audit.OnErase", audit.OnErase)
	txn.Subscribe(db, "idempotency.OnErase", s.Keys.OnErase)
	txn.Subscribe(db, "eventlog.OnErase", s.Events.OnErase)

	app := &App{
		Services: s, Config: cfg, Host: principals, Files: files.Host, Importer: imports, Exports: exports,
		Scanner: files.Scanner, AwaitScanner: files.AwaitScanner, Heartbeat: runs.Heartbeat, stopPrograms: files.Close,
		WaitingSends: messages.WaitingSends, pool: o.Pool, tail: sync.Tail, runs: runs,
		WaitingInboxWrites: func() int { return drafts.Waiting() + readStates.Waiting() },
		schedules:          schedules,
		mcp:                mcpserver.NewEndpoint(o.Version, cfg.HTTP.RequestTimeout),
		ticks:              []tick{{"hooks", hooks.Tick}, {"schedules", schedules.Tick}},
		followers: []follower{
			inbox.Follower, s.Events.Follow("search", search.Index), inbox.Follower.Trail("notify", delivery.Follow),
		},
	}
	app.watchHistory(version, chat.ForgetThreads, agents.ForgetPresence, notify.ForgetKey)
	server := httpserver.Options{
		Config: cfg, Authenticate: authenticate, AuthenticateTicket: tickets.Authenticate,
		Version: s.Permissions, Keys: s.Keys, Ready: app.ready,
		Clock: o.Clock, Logger: o.Logger, Tracers: o.Telemetry.TracerProvider, Meters: o.Telemetry.MeterProvider,
	}
	if o.Role.API {
		server.App = &webui.App{Instance: principals.Instance, Logo: files.Logo}
		hookHandler := automationshttp.HookHandler{Hooks: hooks}
		server.Deliver, server.MCP = hookHandler.Deliver, app.mcp
		server.API = operations{
			auditHandler{Service: auditapp.Reader{Log: audit, Authorizer: decider}},
			identityHandler{Service: principals},
			authzHandler{Service: grants}, chatHandler{Service: chat}, agentsHandler{Service: agents}, files.Handler,
			inboxHandler{Drafts: drafts, ReadStates: readStates, Inbox: inbox, Preferences: preferences},
			messagingHandler{Service: messages},
			notifyHandler{Service: notify},
			runsHandler{Service: runs},
			hookHandler,
			automationshttp.ScheduleHandler{Service: schedules},
			lifecyclehttp.ErasureHandler{Erasures: erasures},
			lifecyclehttp.ExportHandler{Exports: exports},
			lifecyclehttp.RetentionHandler{Retention: retention},
			savedTextsHandler{Service: savedTexts},
			searchHandler{Service: search},
			syncHandler{Service: sync},
		}
		err = sync.Tail.Start(ctx)
	}
	if err == nil {
		err = app.observe()
	}
	if err == nil {
		app.Handler, err = httpserver.New(server)
	}
	if err != nil {
		app.Close()
		return nil, err
	}
	app.mcp.ReachAPI(app.Handler)
	return app, nil
}
