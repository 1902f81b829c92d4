// Package jobs runs background work with River.
//
// A job is inserted in the unit of work that needs it, so it exists exactly if that unit commits. It may run more than
// once, so every handler is safe to repeat. How it is queued is said in River's own terms: the type of its arguments
// may have a method InsertOpts, with the queue, the number of attempts and what makes a job unique, and Insert may
// override those for one job. A handler returns river.JobSnooze to run again later, and river.JobCancel to give up.
//
// The jobs of one queue share its workers, and the default queue has few. A kind that can be slow needs a queue of its
// own so that it delays no other, and so does a kind that must not be delayed.
package jobs

import (
	"cmp"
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

	"example.com/bothy/services/server/internal/kernel/txn"
)

// Args are the arguments of a job. They hold ids, never content.
type Args = river.JobArgs

// Options say how a process works the jobs of one kind. The zero value suits short database work.
type Options struct {
	// Workers is how many jobs of the kind's queue run at once. The largest number of any kind in the queue counts.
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

// Runner inserts jobs and, once started, works them. All kinds are registered before either.
type Runner struct {
	pool     *pgxpool.Pool
	logger   *slog.Logger
	tracer   trace.Tracer
	inserter *river.Client[pgx.Tx]
	workers  *river.Workers
	queues   map[string]river.QueueConfig
	kinds    map[string]*kind
	periodic []*river.PeriodicJob
	// working is held for reading by each job, and for writing by Pause.
	working sync.RWMutex
}

type kind struct {
	periodic bool
	perform  func(ctx context.Context, job *rivertype.JobRow) error
}

// New returns a runner with no handler but that of its own upkeep.
func New(pool *pgxpool.Pool, logger *slog.Logger, tracers trace.TracerProvider) (*Runner, error) {
	// The cooldown of the inserting client limits how often it notifies workers.
	inserter, err := river.NewClient(riverpgxv5.New(pool), &river.Config{Logger: logger, FetchCooldown: fetchCooldown})
	if err != nil {
		return nil, fmt.Errorf("create job client: %w", err)
	}
	r := &Runner{
		pool:     pool,
		logger:   logger,
		tracer:   tracers.Tracer("bothy"),
		inserter: inserter,
		workers:  river.NewWorkers(),
		queues:   map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: defaultWorkers}},
		kinds:    map[string]*kind{},
	}
	r.registerReindex()
	return r, nil
}

// Handle registers the handler of the jobs with arguments T. An error makes River try again with backoff.
func Handle[T Args](r *Runner, options Options, handle func(ctx context.Context, args T) error) {
	var zero T
	r.kinds[zero.Kind()] = &kind{perform: func(ctx context.Context, job *rivertype.JobRow) error {
		var args T
		if err := json.Unmarshal(job.EncodedArgs, &args); err != nil {
			return err
		}
		return handle(ctx, args)
	}}
	queue := cmp.Or(insertOptsOf(zero).Queue, river.QueueDefault)
	r.queues[queue] = river.QueueConfig{MaxWorkers: max(r.queues[queue].MaxWorkers, options.Workers, 1)}
	river.AddWorker(r.workers, &worker[T]{runner: r, timeout: options.Timeout})
}

// Schedule makes one node of the instance queue a job at its start and then once per interval. Handle must have
// registered T. Unless T asks for more attempts, a failed round is not retried; the next one follows.
func Schedule[T Args](r *Runner, interval time.Duration) {
	var args T
	r.schedule(args, river.PeriodicInterval(interval), &river.PeriodicJobOpts{RunOnStart: true})
}

func (r *Runner) schedule(args Args, when river.PeriodicSchedule, options *river.PeriodicJobOpts) {
	r.kinds[args.Kind()].periodic = true
	r.periodic = append(r.periodic, river.NewPeriodicJob(when, func() (river.JobArgs, *river.InsertOpts) {
		return args, &river.InsertOpts{MaxAttempts: cmp.Or(insertOptsOf(args).MaxAttempts, 1)}
	}, options))
}

// Every is Handle and Schedule for a job that needs no Options.
func Every[T Args](r *Runner, interval time.Duration, handle func(ctx context.Context) error) {
	Handle(r, Options{}, func(ctx context.Context, _ T) error { return handle(ctx) })
	Schedule[T](r, interval)
}

func insertOptsOf(args Args) river.InsertOpts {
	if withOpts, ok := args.(river.JobArgsWithInsertOpts); ok {
		return withOpts.InsertOpts()
	}
	return river.InsertOpts{}
}

// Insert queues a job in the unit of work. The options may be nil, and their Metadata is replaced by the trace.
// A job that its UniqueOpts make a duplicate is dropped, which is no error.
func (r *Runner) Insert(ctx context.Context, args Args, options *river.InsertOpts) error {
	traced := *cmp.Or(options, &river.InsertOpts{})
	if r.kinds[args.Kind()] == nil {
		return fmt.Errorf("job %s has no handler", args.Kind())
	}
	if _, worked := r.queues[traced.Queue]; traced.Queue != "" && !worked {
		return fmt.Errorf("job %s: the queue %s has no workers", args.Kind(), traced.Queue)
	}
	tx, err := txn.Tx(ctx)
	if err != nil {
		return err
	}
	if traced.Metadata, err = metadataFor(ctx); err != nil {
		return err
	}
	_, err = r.inserter.InsertTx(ctx, tx, args, &traced)
	return err
}

// Perform calls the handler of one job.
func (r *Runner) Perform(ctx context.Context, job *rivertype.JobRow) error {
	registered := r.kinds[job.Kind]
	if registered == nil {
		return fmt.Errorf("job %s has no handler", job.Kind)
	}
	if registered.periodic { // Their spans would drown all others.
		return registered.perform(ctx, job)
	}
	return r.traced(ctx, job, registered.perform)
}
