// Package app holds the use cases of inbox.
//
// A typed message causes a dozen of these writes, so they are kept cheap in two
// ways. Concurrent requests share a commit, through groupcommit. And a change is
// not copied into the event log: the row itself takes the next seq, and is turned
// into an event when a reader of the log comes to that seq. A later change gives
// the row a new seq, so a client that was away gets only the last state.
package app

import (
	"context"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/kernel/eventlog"
	"example.com/bothy/services/server/internal/kernel/groupcommit"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/txn"
	"example.com/bothy/services/server/internal/modules/chat"
	"example.com/bothy/services/server/internal/modules/identity"
	"example.com/bothy/services/server/internal/modules/inbox/adapters/postgres/sqlcgen"
	"example.com/bothy/services/server/internal/platform/config"
	"example.com/bothy/services/server/internal/platform/core"
)

// Config is the part of the configuration that inbox reads.
type Config struct {
	HTTP    config.HTTP
	Inbox   config.Inbox
	Message config.Message
	Sync    config.Sync
}

// Ports are the modules that inbox uses.
type Ports struct {
	People   identity.Directory
	Channels chat.Directory
	Threads  chat.ThreadReader
}

// service is what drafts and read states share. They are built apart, because
// messaging uses the drafts and the read states use messaging.
type service struct {
	core.Services
	Ports
	Config            Config
	queries, deferred *sqlcgen.Queries
}

func newService(services core.Services, cfg Config, ports Ports) service {
	return service{
		Services: services, Ports: ports, Config: cfg,
		queries: sqlcgen.New(services.DB), deferred: sqlcgen.New(txn.Deferred{}),
	}
}

// newQueue returns a queue whose groups are written by store.
func newQueue[T, R any](
	s service, store func(context.Context, []*groupcommit.Call[T, R]) error,
) *groupcommit.Queue[T, R] {
	return groupcommit.New(s.DB, groupcommit.Options[T, R]{
		MaxWaiting: s.Config.Inbox.WriteQueueMax,
		MaxGroup:   s.Config.Inbox.WriteGroupMax,
		Timeout:    s.Config.HTTP.RequestTimeout,
		ErrFull: errs.New(errs.Unavailable,
			"Too many drafts or read states are waiting (inbox.write_queue_max). Repeat the request shortly."),
		Store: func(ctx context.Context, _ ids.ID, calls []*groupcommit.Call[T, R]) error { return store(ctx, calls) },
	})
}

// key names one person's draft or read state in one thread.
type key struct{ principalID, threadID ids.ID }

// change is what a row remembers of its last change.
type change struct {
	key
	seq                    int64
	eventID, correlationID ids.ID
	at                     time.Time
}

// record returns the event of a change, which only its author receives.
func (s service) record(
	ctx context.Context, c change, eventType api.EventType, kind string, payload jsontext.Value,
) (eventlog.Record, error) {
	author, err := orZero(s.People.Principal(ctx, c.principalID))
	if err != nil {
		return eventlog.Record{}, err
	}
	channel, err := orZero(s.Channels.ChannelOf(ctx, c.threadID))
	return eventlog.Record{Receive: authorize.PersonalUpdate, Audience: c.principalID, Event: api.Event{
		ID:            c.eventID,
		Seq:           c.seq,
		Type:          eventType,
		SchemaVersion: 1,
		OccurredAt:    c.at,
		Actor:         api.EventActor{ID: author.ID, Kind: author.Kind},
		Scope:         channel.Scope(c.threadID),
		Resource:      api.EventResource{Kind: kind, ID: c.threadID},
		CorrelationID: c.correlationID,
		Payload:       payload,
	}}, err
}

// orZero accepts that the thread or the person of a row is gone, since no foreign key prevents it. Nobody
// has the right to the event of such a row, whereas an error would stop the delivery of all that follow.
func orZero[T any](value T, err error) (T, error) {
	if errs.Is(err, errs.NotFound) {
		return value, nil
	}
	return value, err
}
