package jobs

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
)

// rescueAfter is when the job of a dead or frozen process runs again, unless its
// kind has a longer Timeout. With River's default, a held run could wait an hour.
const rescueAfter = 2 * river.JobTimeoutDefault

type worker[T Args] struct {
	river.WorkerDefaults[T]
	runner  *Runner
	timeout time.Duration
}

func (w *worker[T]) Timeout(*river.Job[T]) time.Duration { return w.timeout }

func (w *worker[T]) Work(ctx context.Context, job *river.Job[T]) error {
	w.runner.working.RLock()
	defer w.runner.working.RUnlock()
	err := w.runner.Perform(ctx, job.JobRow)
	if failed(err) && ctx.Err() == nil {
		w.runner.logger.WarnContext(ctx, "job failed", "kind", job.Kind, "attempt", job.Attempt, "error", err)
	}
	return err
}

// failed reports whether a handler has returned an error other than the wish to run later.
func failed(err error) bool {
	_, snoozed := errors.AsType[*river.JobSnoozeError](err)
	return err != nil && !snoozed
}

// Pause waits for the running jobs of this process and begins no other until
// resume is called. Their time limits keep running, so it suits only a moment.
func (r *Runner) Pause() (resume func()) {
	r.working.Lock()
	return r.working.Unlock
}

// Work runs jobs until ctx ends. Running jobs then get grace to finish before
// they are cancelled, and a cancelled job runs again later.
func (r *Runner) Work(ctx context.Context, grace time.Duration) error {
	client, err := river.NewClient(riverpgxv5.New(r.pool), &river.Config{
		Logger:  slog.New(warningsOnly{r.logger.Handler()}),
		Queues:  r.queues,
		Workers: r.workers, PeriodicJobs: r.periodic,
		FetchCooldown: fetchCooldown, FetchPollInterval: fetchPollInterval,
		SoftStopTimeout: grace, RescueStuckJobsAfter: rescueAfter,
		ReindexerIndexNames: []string{}, // The job jobs.reindex does this.
	})
	if err != nil {
		return fmt.Errorf("create job workers: %w", err)
	}
	if err := client.Start(ctx); err != nil && ctx.Err() == nil {
		return fmt.Errorf("start job workers: %w", err)
	}
	<-client.Stopped()
	return nil
}

// warningsOnly drops River's routine lines, which come every few seconds.
type warningsOnly struct{ slog.Handler }

func (h warningsOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && h.Handler.Enabled(ctx, level)
}
