package app

import (
	"context"
	"maps"
	"time"

	"example.com/bothy/services/server/internal/kernel/actor"
	"example.com/bothy/services/server/internal/kernel/auditlog"
	"example.com/bothy/services/server/internal/modules/audit/adapters/postgres/sqlcgen"
	"example.com/bothy/services/server/internal/platform/jobs"
)

const (
	// deniedAction is the one kind of entry that a caller without any rights can cause at will.
	deniedAction = "access.denied"
	// pruneBatch keeps each transaction of the job short.
	pruneBatch = 5000
)

// recordDenial stores a denial unless its actor has had too many in the last hour. Denials that are counted at the
// same moment can pass the limit by as many as there are connections, which is not worth a lock.
func (l *Log) recordDenial(ctx context.Context, entry auditlog.Entry) error {
	recent, err := l.queries.RecentDenials(ctx, sqlcgen.RecentDenialsParams{
		ActorID: actor.From(ctx).ID, Since: l.clock.Now().Add(-time.Hour),
	})
	left := int64(l.config.DenialsPerHour) - recent
	if err != nil || left <= 0 {
		return err
	}
	if left == 1 {
		marked := map[string]string{"limit_reached": "true"}
		maps.Copy(marked, entry.Details)
		entry.Details = marked
	}
	return l.insert(ctx, entry)
}

type pruneDenials struct{}

func (pruneDenials) Kind() string { return "audit.prune_denials" }

// RegisterJobs schedules the removal of old denials.
func (l *Log) RegisterJobs(runner *jobs.Runner) {
	jobs.Every[pruneDenials](runner, time.Hour, l.pruneDenials)
}

func (l *Log) pruneDenials(ctx context.Context) error {
	if l.config.DenialRetention == 0 {
		return nil
	}
	old := sqlcgen.PruneDenialsParams{Before: l.clock.Now().Add(-l.config.DenialRetention), Batch: pruneBatch}
	for {
		if removed, err := l.queries.PruneDenials(ctx, old); err != nil || removed < pruneBatch {
			return err
		}
	}
}
