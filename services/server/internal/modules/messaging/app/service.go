// Package app holds the use cases of messaging.
//
// Every new message takes the same steps: check authorizes and validates it, its
// thread is locked, postAll sorts out repeats, and insert stores it and runs the
// subscribers. Post takes these steps inside the unit of work of its caller. Send
// checks in the request's goroutine and leaves the rest to a groupcommit.Queue,
// which takes them for many requests in one unit. docs/walkthrough.md follows a send.
package app

import (
	"context"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/eventlog"
	"example.com/bothy/services/server/internal/kernel/groupcommit"
	"example.com/bothy/services/server/internal/kernel/txn"
	"example.com/bothy/services/server/internal/modules/chat"
	"example.com/bothy/services/server/internal/modules/files"
	"example.com/bothy/services/server/internal/modules/identity"
	"example.com/bothy/services/server/internal/modules/inbox"
	"example.com/bothy/services/server/internal/modules/messaging"
	"example.com/bothy/services/server/internal/modules/messaging/adapters/postgres/sqlcgen"
	"example.com/bothy/services/server/internal/modules/messaging/domain"
	"example.com/bothy/services/server/internal/platform/config"
	"example.com/bothy/services/server/internal/platform/core"
)

// Config is the part of the configuration that messaging reads.
type Config struct {
	HTTP    config.HTTP
	Message config.Message
	Sync    config.Sync
	Voice   config.Voice
}

// Ports are the modules that messaging uses.
type Ports struct {
	People       identity.Directory
	Channels     chat.Directory
	Threads      chat.ThreadReader
	Trimmer      chat.Trimmer
	ThreadLocker chat.ThreadLocker
	Attachments  files.Attachments
	Drafts       inbox.Drafts
	// OwnConversations is where notices go.
	OwnConversations chat.OwnConversations
}

// Service implements messaging.Reader and messaging.Writer, and serves the API.
type Service struct {
	core.Services
	Ports
	Config   Config
	queries  *sqlcgen.Queries
	deferred *sqlcgen.Queries
	limits   domain.Limits
	queue    *groupcommit.Queue[*send, messaging.Posted]
}

var (
	_ messaging.Reader = (*Service)(nil)
	_ messaging.Writer = (*Service)(nil)
)

// New returns the service.
func New(services core.Services, cfg Config, ports Ports) *Service {
	s := &Service{
		Services: services, Config: cfg, Ports: ports,
		queries: sqlcgen.New(services.DB), deferred: sqlcgen.New(txn.Deferred{}),
		limits: domain.Limits{
			ContentBytes: cfg.Message.MaxContentBytes, Attachments: cfg.Message.MaxAttachments,
			VoiceDuration: cfg.Voice.MaxDuration,
		},
	}
	s.queue = s.newQueue()
	return s
}

// event returns an event about a message, still without its payload.
func (s *Service) event(ctx context.Context, eventType api.EventType, m api.Message) (eventlog.Event, error) {
	channel, err := s.Channels.Channel(ctx, m.ChannelID)
	return eventlog.Event{
		Type:     eventType,
		Scope:    channel.Scope(m.ThreadID),
		Resource: api.EventResource{Kind: "message", ID: m.ID, Version: m.Version},
		Receive:  authorize.MessageRead,
	}, err
}

// eventWith returns an event that carries the message.
func (s *Service) eventWith(ctx context.Context, eventType api.EventType, m api.Message) (eventlog.Event, error) {
	event, err := s.event(ctx, eventType, m)
	if err == nil {
		event.Payload, event.Truncated, err = domain.EventPayload(m, int(s.Config.Sync.EventPayloadMaxBytes))
	}
	return event, err
}
