package eventlog

import (
	"context"
	"slices"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/eventlog/sqlcgen"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/txn"
)

// Record is a stored event with what decides who receives it.
type Record struct {
	api.Event
	Receive  authorize.Action
	Audience ids.ID
	// Recipients are in ascending order.
	Recipients []ids.ID
}

// IsFor reports whether the event is addressed to a principal, or to nobody in particular.
func (r *Record) IsFor(principalID ids.ID) bool {
	if r.Recipients != nil {
		_, found := slices.BinarySearchFunc(r.Recipients, principalID, ids.Compare)
		return found
	}
	return r.Audience == ids.None || r.Audience == principalID
}

// Subject is the resource on which a reader needs the action Receive. An event
// in a thread follows the thread, so a move takes its history along.
func (r *Record) Subject() authorize.Resource {
	switch {
	case r.Scope.ThreadID != ids.None:
		return authorize.Thread(r.Scope.ThreadID)
	case r.Scope.ChannelID != ids.None:
		return authorize.Channel(r.Scope.ChannelID)
	case r.Scope.SpaceID != ids.None:
		return authorize.Space(r.Scope.SpaceID)
	case r.Audience != ids.None, r.Recipients != nil, r.Resource.Kind == string(authorize.KindInstance),
		r.Type == api.EventTypeUserErased:
		return authorize.Instance()
	default:
		return authorize.Principal(r.Resource.ID)
	}
}

// Head is the end of the log. Every event up to Seq is committed.
type Head struct {
	Seq int64
	// Pruned is the last event that has been removed.
	Pruned int64
	Epoch  ids.ID
}

// Head returns the end of the log.
func (l *Log) Head(ctx context.Context) (Head, error) {
	row, err := l.queries.Head(ctx)
	l.witness.sawEvent(row.LastSeq)
	return Head{Seq: row.LastSeq, Pruned: row.PrunedSeq, Epoch: row.SyncEpoch}, err
}

// Range selects up to Limit events with After < seq <= UpTo.
type Range struct {
	After, UpTo int64
	Limit       int
	// Reader, if set, leaves out the compacted events of all other principals.
	Reader ids.ID
}

// Page is the first events of a range, whoever may see them.
type Page struct {
	Records []Record
	// Reached is the seq up to which Records holds everything. It equals End unless the limit cut the page short.
	Reached int64
	// End is the end of the range, or of the log if that comes first.
	End int64
	// Head is read after the events. It shows whether some were pruned first, or belong to another epoch.
	Head Head
}

// Read returns the first events of a range. The queries in extra are pipelined
// with this read, and see everything that was committed up to Page.End.
func (l *Log) Read(ctx context.Context, r Range, extra ...txn.Step) (page Page, err error) {
	var before Head
	if err := l.db.Together(ctx, append([]txn.Step{
		func(ctx context.Context) (err error) { before, err = l.Head(ctx); return err },
		func(ctx context.Context) (err error) {
			page.Records, err = records(l.queries.Events(ctx, sqlcgen.EventsParams{
				After: r.After, UpTo: r.UpTo, Max: int64(r.Limit),
			}))
			return err
		},
		func(ctx context.Context) (err error) { page.Head, err = l.Head(ctx); return err },
	}, extra...)...); err != nil {
		return Page{}, err
	}
	page.End = min(r.UpTo, before.Seq)
	if len(page.Records) > 0 {
		page.End = max(page.End, page.Records[len(page.Records)-1].Seq)
	}
	page.Reached = page.End
	page.cut(r.Limit)
	err = l.mergeCompacted(ctx, r, &page)
	return page, err
}

// cut ends a page at its limit. A full page may lack events that follow its last.
func (p *Page) cut(limit int) {
	if len(p.Records) >= limit {
		p.Records, p.Reached = p.Records[:limit], p.Records[limit-1].Seq
	}
}

// ReadAddressed returns the events up to a seq that are about those resources and have that audience.
func (l *Log) ReadAddressed(ctx context.Context, audience ids.ID, resourceIDs []ids.ID, upTo int64) ([]Record, error) {
	return records(l.queries.AddressedEvents(ctx, sqlcgen.AddressedEventsParams{
		Audience: audience, ResourceIDs: resourceIDs, UpTo: upTo,
	}))
}

func records(rows []sqlcgen.EventLog, err error) ([]Record, error) {
	if err != nil {
		return nil, err
	}
	list := make([]Record, len(rows))
	for i, row := range rows {
		list[i] = Record{
			Receive:    authorize.Action(row.ReceiveAction),
			Audience:   row.AudiencePrincipalID,
			Recipients: row.RecipientIDs,
			Event: api.Event{
				ID:            row.ID,
				Seq:           row.Seq,
				Type:          row.Type,
				SchemaVersion: int(row.SchemaVersion),
				OccurredAt:    row.OccurredAt,
				Actor:         api.EventActor{ID: row.ActorID, Kind: api.PrincipalKind(row.ActorKind)},
				Scope:         api.EventScope{SpaceID: row.SpaceID, ChannelID: row.ChannelID, ThreadID: row.ThreadID},
				Resource: api.EventResource{
					Kind:    row.ResourceKind,
					ID:      row.ResourceID,
					Version: int64(row.ResourceVersion),
				},
				ClientMsgID:   row.ClientMsgID,
				CorrelationID: row.CorrelationID,
				Truncated:     row.Truncated,
				Redacted:      row.Redacted,
				Payload:       row.Payload,
			},
		}
	}
	return list, nil
}
