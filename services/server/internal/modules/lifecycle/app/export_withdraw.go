package app

import (
	"context"
	"errors"
	"time"

	"example.com/bothy/services/server/internal/api"
	hooks "example.com/bothy/services/server/internal/kernel/lifecycle"
	"example.com/bothy/services/server/internal/modules/files"
	"example.com/bothy/services/server/internal/modules/lifecycle/adapters/postgres/sqlcgen"
	"example.com/bothy/services/server/internal/platform/jobs"
)

// OnExport adds the exports that a person has asked for.
func (s *Exports) OnExport(ctx context.Context, e hooks.Export) error {
	if !e.Private() {
		return nil
	}
	rows, err := s.queries.ExportsOf(ctx, sqlcgen.ExportsOfParams{RequesterID: e.PersonID, Now: s.Clock.Now()})
	if err != nil {
		return err
	}
	for _, row := range rows {
		if err := e.Add("exports", exportView(row)); err != nil {
			return err
		}
	}
	return nil
}

// OnDelete withdraws the exports that hold one of the messages. If there is none, it costs one statement.
func (s *Exports) OnDelete(ctx context.Context, e hooks.Delete) error {
	gone := sqlcgen.WithdrawWithMessagesParams{MessageIDs: e.MessageIDs()}
	for _, m := range e.Messages {
		gone.ThreadIDs, gone.AuthorIDs = append(gone.ThreadIDs, m.ThreadID), append(gone.AuthorIDs, m.AuthorID)
	}
	if withdrawn, err := s.queries.WithdrawWithMessages(ctx, gone); err != nil || withdrawn == 0 {
		return err
	}
	return s.queuePurge(ctx)
}

// OnUnserved withdraws the exports that hold one of the files. A build finds lost files by itself, and would
// otherwise start again for each.
func (s *Exports) OnUnserved(ctx context.Context, e files.Unserved) error {
	return s.withdrawWith(ctx, sqlcgen.WithdrawWithSourcesParams{
		Kind: string(hooks.FromFile), SourceIDs: e.FileIDs, OnlyReady: e.Lost,
	})
}

// OnRunsExpired withdraws the exports that hold one of the runs.
func (s *Exports) OnRunsExpired(ctx context.Context, e hooks.RunsExpired) error {
	return s.withdrawWith(ctx, sqlcgen.WithdrawWithSourcesParams{Kind: string(hooks.FromRun), SourceIDs: e.RunIDs})
}

func (s *Exports) withdrawWith(ctx context.Context, gone sqlcgen.WithdrawWithSourcesParams) error {
	if withdrawn, err := s.queries.WithdrawWithSources(ctx, gone); err != nil || withdrawn == 0 {
		return err
	}
	return s.queuePurge(ctx)
}

// OnErase deletes the exports by and of a person, and withdraws all others, since any of them may name the person.
func (s *Exports) OnErase(ctx context.Context, e hooks.Erase) error {
	if err := s.queries.DeleteExportsOfPerson(ctx, e.PersonID); err != nil {
		return err
	}
	if err := s.queries.WithdrawAll(ctx); err != nil {
		return err
	}
	return s.queuePurge(ctx)
}

// sweepExports deletes the exports that have expired, and queues again those whose job has died.
type sweepExports struct{}

func (sweepExports) Kind() string { return "lifecycle.sweep_exports" }

// purgeExports deletes the zips and the sources of every build that no export has. It goes by what is in the store,
// so it also finds what a crash or a restore has left.
type purgeExports struct{}

func (purgeExports) Kind() string { return "lifecycle.purge_exports" }

func (s *Exports) registerJobs() {
	jobs.Handle(s.Jobs, jobs.Options{Workers: s.settings.Workers, Timeout: s.settings.Timeout}, s.build)
	jobs.Every[sweepExports](s.Jobs, s.settings.StallTimeout, s.sweep)
	jobs.Every[purgeExports](s.Jobs, time.Hour, s.purge)
}

func (s *Exports) queuePurge(ctx context.Context) error {
	return s.Jobs.Insert(ctx, purgeExports{}, nil)
}

func (s *Exports) sweep(ctx context.Context) error {
	return s.DB.Run(ctx, func(ctx context.Context) error {
		now := s.Clock.Now()
		// One that only waits for its turn gets a second job, which then finds nothing to do.
		stalled, err := s.queries.LockStalled(ctx, now.Add(-s.settings.StallTimeout))
		if err != nil {
			return err
		}
		for _, row := range stalled {
			if err := s.endBuild(ctx, row, api.ExportReasonInternal, true); err != nil {
				return err
			}
		}
		if expired, err := s.queries.DeleteExpiredExports(ctx, now); err != nil || expired == 0 {
			return err
		}
		return s.queuePurge(ctx)
	})
}

func (s *Exports) purge(ctx context.Context) error {
	// The sources go also while the store is down.
	storeErr := s.Files.PurgeZips(ctx, s.queries.Builds)
	for {
		if deleted, err := s.queries.DeleteUnusedSources(ctx, sourcesPage); err != nil || deleted < sourcesPage {
			return errors.Join(storeErr, err)
		}
	}
}
