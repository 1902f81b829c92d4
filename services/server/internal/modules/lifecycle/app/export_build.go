package app

import (
	"cmp"
	"context"
	"errors"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/kernel/ids"
	hooks "example.com/bothy/services/server/internal/kernel/lifecycle"
	"example.com/bothy/services/server/internal/kernel/repeat"
	"example.com/bothy/services/server/internal/kernel/txn"
	"example.com/bothy/services/server/internal/modules/lifecycle"
	"example.com/bothy/services/server/internal/modules/lifecycle/adapters/postgres/sqlcgen"
)

// reportInterval is how often a build writes its progress, and learns whether it is still wanted.
const reportInterval = 500 * time.Millisecond

// buildExport makes one attempt at an export. The row counts the attempts, and the sweep replaces a job that has died.
type buildExport struct {
	ExportID ids.ID `json:"export_id"`
}

func (buildExport) Kind() string { return "lifecycle.build_export" }

func (buildExport) InsertOpts() river.InsertOpts {
	return river.InsertOpts{Queue: "exports", MaxAttempts: 1}
}

// errUnwanted ends a build whose export was deleted, was given to another build, or has lost something.
var errUnwanted = errors.New("the build is no longer wanted")

func (s *Exports) build(ctx context.Context, job buildExport) error {
	row, err := txn.Result(ctx, s.DB, func(ctx context.Context) (sqlcgen.Export, error) {
		if err := s.queries.AwaitWithdrawals(ctx); err != nil {
			return sqlcgen.Export{}, err
		}
		return s.queries.BeginBuild(
			ctx,
			sqlcgen.BeginBuildParams{ID: job.ExportID, BuildID: ids.New(), Now: s.Clock.Now()},
		)
	})
	if errors.Is(err, pgx.ErrNoRows) {
		return nil
	} else if err != nil {
		return err
	}
	failure := s.attempt(ctx, row)
	if failure == nil {
		return nil
	}
	reason, again := s.explain(ctx, row, failure)
	// A process that is stopping still hands the export on, so that the next one need not wait for the sweep.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), s.settings.StallTimeout)
	defer cancel()
	return s.DB.Run(ctx, func(ctx context.Context) error {
		current, err := s.queries.LockBuild(ctx, row.BuildID)
		if errors.Is(err, pgx.ErrNoRows) {
			return s.queuePurge(ctx)
		} else if err != nil {
			return err
		}
		return s.endBuild(ctx, current, reason, again)
	})
}

// attempt builds the zip, and makes the export ready unless something has spoiled it meanwhile.
func (s *Exports) attempt(ctx context.Context, row sqlcgen.Export) error {
	ctx, err := s.Permissions.Pin(ctx)
	if err != nil {
		return err
	}
	if err := s.checkRights(ctx, row); err != nil {
		return err
	}
	var latest atomic.Pointer[lifecycle.ExportProgress]
	latest.Store(&lifecycle.ExportProgress{})
	walk := &exportWalk{
		Exports: s, before: row.BuildID, report: func(p lifecycle.ExportProgress) { latest.Store(&p) },
		export: hooks.Export{ChannelID: row.ChannelID, PersonID: row.PersonID, Requester: requester{s, row}},
	}
	building, stop := context.WithCancelCause(ctx)
	var reporting sync.WaitGroup
	reporting.Go(func() { s.keepReporting(building, row, &latest, stop) })
	size, err := s.Files.KeepZip(building, row.BuildID, func(out io.Writer) error { return walk.write(building, out) })
	err = cmp.Or(context.Cause(building), err)
	stop(nil)
	reporting.Wait()
	if err != nil {
		return err
	}
	if ctx, err = s.Permissions.Pin(ctx); err != nil {
		return err
	}
	if err := s.checkRights(ctx, row); err != nil {
		return err
	}
	finished, err := s.queries.FinishBuild(ctx, sqlcgen.FinishBuildParams{
		BuildID: row.BuildID, MessageCount: walk.progress.Messages, FileCount: walk.progress.Files, SizeBytes: size,
		ExpiresAt: s.Clock.Now().Add(s.settings.TTL),
	})
	if err == nil && finished == 0 {
		return errUnwanted
	}
	return err
}

// keepReporting runs beside the build, which can spend long on one large file.
func (s *Exports) keepReporting(
	ctx context.Context, row sqlcgen.Export, latest *atomic.Pointer[lifecycle.ExportProgress], stop func(error),
) {
	repeat.Every(ctx, reportInterval, func(ctx context.Context) error {
		p := latest.Load()
		// A statement that is cancelled costs its connection, and most builds end within a report.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), s.settings.StallTimeout)
		defer cancel()
		wanted, err := s.queries.ReportBuild(ctx, sqlcgen.ReportBuildParams{
			BuildID: row.BuildID, Percent: p.Percent, MessageCount: p.Messages, FileCount: p.Files, Now: s.Clock.Now(),
		})
		if err == nil && wanted == 0 {
			stop(errUnwanted)
		}
		return err
	}, func(err error) {
		s.Logger.WarnContext(ctx, "an export cannot report", "export_id", row.ID, "error", err)
	})
}

// explain returns what the requester is told of a failure, and whether another attempt may go better.
func (s *Exports) explain(ctx context.Context, row sqlcgen.Export, failure error) (_ api.ExportReason, again bool) {
	if refusal, ok := errors.AsType[*errs.Error](failure); ok {
		switch reason := api.ExportReason(refusal.Reason); {
		case reason == api.ExportReasonStorageFull, reason == api.ExportReasonStorageUnavailable:
			return reason, false
		case refusal.Code == errs.NotFound, refusal.Code == errs.Gone:
			return api.ExportReasonContentRemoved, true // A file has gone while it was read.
		}
	}
	switch {
	case errors.Is(failure, errAccessLost):
		// The export of a person can do without the channel, and any export without a thread that has moved out.
		return api.ExportReasonAccessLost, !errors.Is(failure, errSubjectLost)
	case errors.Is(failure, errUnwanted), errors.Is(failure, context.Canceled):
		return api.ExportReasonInternal, true
	}
	s.Logger.ErrorContext(ctx, "an export has failed", "export_id", row.ID, "error", failure)
	return api.ExportReasonInternal, ctx.Err() == nil && txn.Transient(failure)
}

// endBuild queues a locked export again, or fails it. What has spoiled its build counts more than how that ended.
func (s *Exports) endBuild(ctx context.Context, row sqlcgen.Export, reason api.ExportReason, again bool) error {
	now := s.Clock.Now()
	end := sqlcgen.EndBuildParams{ID: row.ID, State: api.ExportStateQueued, Now: now}
	if (again || row.Reason != "") && row.Attempts < int64(s.settings.MaxAttempts) {
		if err := s.Jobs.Insert(ctx, buildExport{ExportID: row.ID}, nil); err != nil {
			return err
		}
	} else {
		end.State, end.Reason = api.ExportStateFailed, cmp.Or(row.Reason, reason)
		end.ExpiresAt = now.Add(s.settings.TTL)
	}
	if err := s.queries.EndBuild(ctx, end); err != nil || row.BuildID == ids.None {
		return err
	}
	return s.queuePurge(ctx)
}
