package eventlog

import (
	"context"
	"time"

	"github.com/go-json-experiment/json"

	"example.com/bothy/services/server/internal/kernel/eventlog/sqlcgen"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/txn"
)

// Redaction replaces what stored events say about one resource.
type Redaction struct {
	Kind string
	ID   ids.ID
	// Payload is the resource as it is now, without what was deleted.
	Payload any
}

// Redact rewrites the committed events that represent some resources, which are
// those whose payload has a member named after its kind. The caller holds the
// locks of the resources, as does everyone who appends an event about one, so no
// event with the old content can still be on its way.
func (l *Log) Redact(ctx context.Context, redactions ...Redaction) error {
	var p sqlcgen.RedactEventsParams
	for _, r := range redactions {
		payload, err := json.Marshal(r.Payload)
		if err != nil {
			return err
		}
		p.Kinds, p.IDs, p.Payloads = append(p.Kinds, r.Kind), append(p.IDs, r.ID), append(p.Payloads, string(payload))
	}
	return l.queries.RedactEvents(ctx, p)
}

// Remove deletes the committed events of resources whose rows leave. The caller holds their locks, as for Redact, and
// appends an event that tells clients to drop them.
func (l *Log) Remove(ctx context.Context, resourceIDs []ids.ID) error {
	return l.queries.RemoveEvents(ctx, resourceIDs)
}

// pruneBatch keeps each unit of Prune short.
const pruneBatch = 5000

// Prune removes the events from before that time.
func (l *Log) Prune(ctx context.Context, before time.Time) error {
	for {
		removed, err := txn.Result(ctx, l.db, func(ctx context.Context) (int64, error) {
			row, err := l.queries.PruneEvents(ctx, sqlcgen.PruneEventsParams{Before: before, Max: pruneBatch})
			if err != nil || row.Removed == 0 {
				return 0, err
			}
			return row.Removed, l.deferred.SetPruned(ctx, row.LastSeq)
		})
		if err != nil || removed < pruneBatch {
			return err
		}
	}
}
