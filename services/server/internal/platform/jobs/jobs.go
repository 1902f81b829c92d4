// Package jobs runs background work with River. A job is inserted in the unit
// of work that needs it, so it exists exactly if that unit commits. It may run
// more than once, so every handler is safe to repeat.
package jobs

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivertype"
	"go.opentelemetry.io/otel/trace"
	"go.opentelemetry.io/otel/trace/noop"

	"example.com/bothy/services/server/internal/kernel/txn"
)

// Args are the arguments of a job. They hold ids, never content.
type Args = river.JobArgs

// Options say how the jobs of one kind run. The zero value suits short
// database work.
type Options struct {
	// Queue gives the kind Workers of its own, so that slow jobs delay no others.
	Queue   string
	Workers int
	// Timeout replaces River's default of one minute.
	Timeout time.Duration
}

// River's defaults make a job that follows another wait for up to a second,
// which a person waiting for an agent would notice.
const (
	fetchCooldown     = 5 * time.Millisecond
	fetchPollInterval = 100 * time.Millisecond
	defaultWorkers    = 4
)

// Runner inserts jobs and, once started, works them.
type Runner struct {
	pool     *pgxpool.Pool
	logger   *slog.Logger
	inserter *river.Client[pgx.Tx]
	workers  *river.Workers
	kinds    map[string]kind
	periodic []*river.PeriodicJob
	tracer   trace.Tracer
	// working is held for reading by each job, and for writing by Pause.
	working sync.RWMutex
}

type kind struct {
	options  Options
	periodic bool
	perform  func(ctx context.Context, job *rivertype.JobRow) error
}

// New returns a runner with no handler but that of its own upkeep.
func New(pool *pgxpool.Pool, logger *slog.Logger) (*Runner, error) {
	// The cooldown of the inserting client limits how often it notifies workers.
	inserter, err := river.NewClient(riverpgxv5.New(pool), &river.Config{Logger: logger, FetchCooldown: fetchCooldown})
	if err != nil {
		return nil, fmt.Errorf("create job client: %w", err)
	}
	r := &Runner{
		pool: pool, logger: logger, inserter: inserter,
		workers: river.NewWorkers(), kinds: map[string]kind{}, tracer: noop.Tracer{},
	}
	r.registerReindex()
	return r, nil
}

// Handle registers the handler of the jobs with arguments T. An error makes
// River try again with backoff.
func Handle[T Args](r *Runner, options Options, handle func(ctx context.Context, args T) error) {
	var zero T
	r.kinds[zero.Kind()] = kind{options: options, perform: func(ctx context.Context, job *rivertype.JobRow) error {
		var args T
		if err := json.Unmarshal(job.EncodedArgs, &args); err != nil {
			return err
		}
		return handle(ctx, args)
	}}
	river.AddWorker(r.workers, &worker[T]{runner: r, timeout: options.Timeout})
}

// Every registers a job that one node of the instance runs at its start and
// then once per interval. A failed round is not retried; the next one follows.
func Every[T Args](r *Runner, interval time.Duration, handle func(ctx context.Context) error) {
	Handle(r, Options{}, func(ctx context.Context, _ T) error { return handle(ctx) })
	var args T
	registered := r.kinds[args.Kind()]
	registered.periodic = true
	r.kinds[args.Kind()] = registered
	r.periodic = append(r.periodic, river.NewPeriodicJob(river.PeriodicInterval(interval),
		func() (river.JobArgs, *river.InsertOpts) {
			return args, &river.InsertOpts{MaxAttempts: 1}
		}, &river.PeriodicJobOpts{RunOnStart: true}))
}

// Insert queues a job in the unit of work, to run at once if at is zero.
func (r *Runner) Insert(ctx context.Context, args Args, at time.Time) error {
	registered, ok := r.kinds[args.Kind()]
	if !ok {
		return fmt.Errorf("job %s has no handler", args.Kind())
	}
	tx, err := txn.Tx(ctx)
	if err != nil {
		return err
	}
	metadata, err := metadataFor(ctx)
	if err != nil {
		return err
	}
	_, err = r.inserter.InsertTx(
		ctx,
		tx,
		args,
		&river.InsertOpts{Queue: registered.options.Queue, ScheduledAt: at, Metadata: metadata},
	)
	return err
}

// Perform calls the handler of one job.
func (r *Runner) Perform(ctx context.Context, job *rivertype.JobRow) error {
	registered, ok := r.kinds[job.Kind]
	if !ok {
		return fmt.Errorf("job %s has no handler", job.Kind)
	}
	if registered.periodic {
		return registered.perform(ctx, job)
	}
	return r.traced(ctx, job, registered.perform)
}
