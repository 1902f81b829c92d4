// Package eventlog is the durable log of everything that clients and agents follow.
//
// A unit of work buffers its events and writes them with its commit. They take
// their seq from one counter row, which stays locked until that commit, so the
// order of the log is the order of commits and a reader never steps over an event
// that appears later. Readers learn of a commit through a Signal. They then call
// Read, or are a Follower if they keep a cursor in the database.
package eventlog

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/actor"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/clock"
	"example.com/bothy/services/server/internal/kernel/correlation"
	"example.com/bothy/services/server/internal/kernel/eventlog/sqlcgen"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/txn"
)

// Event is what a module appends. Id, time, actor and correlation id are added
// from the context, and seq at the commit.
type Event struct {
	Type     api.EventType
	Scope    api.EventScope
	Resource api.EventResource
	// Receive is the action that a reader needs at the time of delivery.
	Receive authorize.Action
	// Audience, if set, is the only principal who may receive the event.
	Audience ids.ID
	// Recipients, if set, are the only principals who may receive the event. They
	// are stored beside it, so that none of them learns who the others are.
	Recipients  []ids.ID
	ClientMsgID ids.ID
	Truncated   bool
	// Payload is the payload that the catalogue in the OpenAPI file gives for Type, or its JSON.
	Payload any
}

// Log appends and reads events.
type Log struct {
	db       *txn.DB
	queries  *sqlcgen.Queries
	deferred *sqlcgen.Queries
	clock    clock.Clock
	witness  witness
	notifier notifier
	// subscribers get every signal.
	subscribers []func(Signal)
	compacted   []Compacted
}

// New returns the log in db. It notifies other processes at most once per burstWindow.
func New(db *txn.DB, clock clock.Clock, burstWindow time.Duration) *Log {
	queries := sqlcgen.New(db)
	return &Log{
		db: db, queries: queries, deferred: sqlcgen.New(txn.Deferred{}), clock: clock,
		notifier: notifier{queries: queries, sender: ids.New(), window: burstWindow, pending: map[Signal]struct{}{}},
	}
}

// Slot is a place among the events of a unit of work.
type Slot struct {
	log     *Log
	event   Event
	payload []byte
	actor   actor.Actor
	request ids.ID
}

// buffer holds what a unit of work adds to the log, until its commit.
type buffer struct {
	slots []*Slot
	// compacted are the writes from AtCommit.
	compacted     []func(context.Context) error
	begun, closed bool
}

// bufferOf returns the buffer of the unit of work, and sees to it that it is written and signalled.
func (l *Log) bufferOf(ctx context.Context) *buffer {
	b := txn.Local[buffer](ctx)
	if b.closed {
		panic("eventlog: an event is added after those of its unit of work have been written")
	}
	if !b.begun {
		b.begun = true
		txn.LastBeforeCommit(ctx, func(ctx context.Context) error { return l.write(ctx, b) })
		l.Signal(ctx, Signal{Type: Appended})
	}
	return b
}

// Append adds an event to the unit of work. It costs no statement: all events
// of a unit are written with its commit.
func (l *Log) Append(ctx context.Context, event Event) error {
	return l.Reserve(ctx).Fill(ctx, event)
}

// Reserve takes the next place for an event whose content is not known yet.
// The slot must be filled before the unit ends.
func (l *Log) Reserve(ctx context.Context) *Slot {
	b, slot := l.bufferOf(ctx), &Slot{log: l}
	b.slots = append(b.slots, slot)
	return slot
}

// Fill gives the slot its event.
func (s *Slot) Fill(ctx context.Context, event Event) error {
	if !event.Type.Valid() {
		return fmt.Errorf("the event catalogue in the OpenAPI file lacks the type %q", event.Type)
	}
	payload, encoded := event.Payload.(jsontext.Value)
	if !encoded {
		var err error
		if payload, err = json.Marshal(event.Payload); err != nil {
			return fmt.Errorf("encode %s: %w", event.Type, err)
		}
	}
	s.event, s.payload, s.actor, s.request = event, payload, actor.From(ctx), correlation.From(ctx)
	return nil
}

// eventsPerStatement keeps the arrays of AppendEvents short.
const eventsPerStatement = 256

func (l *Log) write(ctx context.Context, b *buffer) error {
	b.closed = true
	for some := range slices.Chunk(b.slots, eventsPerStatement) {
		if err := l.insert(ctx, some); err != nil {
			return err
		}
	}
	for _, write := range b.compacted {
		if err := write(ctx); err != nil {
			return err
		}
	}
	for _, s := range b.slots {
		if s.event.Receive == authorize.AgentEventsConsume {
			l.Signal(ctx, Signal{Type: Appended, ID: s.event.Audience})
		}
	}
	return nil
}

func (l *Log) insert(ctx context.Context, slots []*Slot) error {
	//nolint:gosec // At most eventsPerStatement.
	p := sqlcgen.AppendEventsParams{OccurredAt: l.clock.Now(), Count: int32(len(slots))}
	for _, s := range slots {
		if s.payload == nil {
			return errors.New("a reserved event was never filled")
		}
		p.IDs = append(p.IDs, ids.New())
		p.Types = append(p.Types, string(s.event.Type))
		p.ActorIDs = append(p.ActorIDs, s.actor.ID)
		p.ActorKinds = append(p.ActorKinds, string(s.actor.Kind))
		p.SpaceIDs = append(p.SpaceIDs, s.event.Scope.SpaceID)
		p.ChannelIDs = append(p.ChannelIDs, s.event.Scope.ChannelID)
		p.ThreadIDs = append(p.ThreadIDs, s.event.Scope.ThreadID)
		p.ResourceKinds = append(p.ResourceKinds, s.event.Resource.Kind)
		p.ResourceIDs = append(p.ResourceIDs, s.event.Resource.ID)
		p.ResourceVersions = append(p.ResourceVersions, s.event.Resource.Version)
		p.ClientMsgIDs = append(p.ClientMsgIDs, s.event.ClientMsgID)
		p.CorrelationIDs = append(p.CorrelationIDs, s.request)
		p.ReceiveActions = append(p.ReceiveActions, string(s.event.Receive))
		p.Audiences = append(p.Audiences, s.event.Audience)
		p.Recipients = append(p.Recipients, arrayLiteral(s.event.Recipients))
		p.Truncated = append(p.Truncated, s.event.Truncated)
		p.Payloads = append(p.Payloads, string(s.payload))
	}
	return l.deferred.AppendEvents(ctx, p)
}

// arrayLiteral returns a set of ids as PostgreSQL writes an array, or "" for none. One
// parameter holds those of all events, and an array cannot hold arrays of different lengths.
func arrayLiteral(list []ids.ID) string {
	if len(list) == 0 {
		return ""
	}
	return "{" + strings.Join(uuid.UUIDs(ids.Set(list)).Strings(), ",") + "}"
}
