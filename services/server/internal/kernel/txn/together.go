package txn

import (
	"cmp"
	"context"
	"iter"

	"github.com/jackc/pgx/v5"
)

// Step is one of the reads that Together runs.
type Step func(ctx context.Context) error

// Together runs steps so that their queries share round trips: the first queries
// of all steps are pipelined, then their second ones, and so on. PostgreSQL runs
// them in the order of the steps, each with its own snapshot. Together returns
// the error of the first step that has one.
//
// A step only reads. It panics if it writes, locks, defers a statement or starts
// a unit of work. Nor may it wait for another request, because the connection is
// held meanwhile. The steps take turns and never run at once.
func (db *DB) Together(ctx context.Context, steps ...Step) error {
	if IsStep(ctx) {
		// The enclosing call has the connection, and sends these one by one.
		for _, run := range steps {
			if err := run(ctx); err != nil {
				return err
			}
		}
		return nil
	}
	p := &pipeline{batch: new(pgx.Batch)}
	u := unitOf(ctx)
	if u != nil {
		p.batch = &u.deferred
	}
	failures := make([]error, len(steps))
	for i, run := range steps {
		s := &coroutine{pipeline: p}
		resume, stop := iter.Pull(func(pause func(struct{}) bool) {
			s.pause = pause
			failures[i] = run(context.WithValue(ctx, stepKey{}, s))
		})
		defer stop()
		s.resume = resume
		resume()
	}
	for p.waiting > 0 {
		batch := *p.batch
		*p.batch = pgx.Batch{}
		var err error
		if u == nil {
			err = db.sendAlone(ctx, &batch)
		} else if err = u.conn.SendBatch(ctx, &batch).Close(); err != nil {
			u.failPipeline(err)
		}
		if err != nil {
			return cmp.Or(cmp.Or(failures...), err)
		}
	}
	return cmp.Or(failures...)
}

func (db *DB) sendAlone(ctx context.Context, batch *pgx.Batch) error {
	conn, release, err := db.acquire(ctx)
	if err != nil {
		return err
	}
	defer release()
	return conn.SendBatch(ctx, batch).Close()
}

// IsStep reports whether ctx belongs to a step of Together.
func IsStep(ctx context.Context) bool { return stepOf(ctx) != nil }

// pipeline collects the queries of the steps for their next round trip.
type pipeline struct {
	batch *pgx.Batch
	// waiting is the number of steps that are paused at a query.
	waiting int
}

// coroutine runs a step. It pauses at each statement until its result has arrived.
type coroutine struct {
	*pipeline
	pause  func(struct{}) bool
	resume func() (struct{}, bool)
}

type stepKey struct{}

func stepOf(ctx context.Context) *coroutine {
	s, _ := ctx.Value(stepKey{}).(*coroutine)
	return s
}

// send queues a query and pauses the step. The step goes on inside pgx's callback, while its rows are the next to read.
func (s *coroutine) send(sql string, args []any) (pgx.BatchResults, error) {
	mustOnlyRead(sql)
	var results pgx.BatchResults
	s.batch.Queue(sql, args...).Fn = func(arrived pgx.BatchResults) error {
		results = arrived
		s.waiting--
		s.resume()
		return nil
	}
	s.waiting++
	if !s.pause(struct{}{}) {
		return nil, context.Canceled // the round trip has failed, and Together reports why
	}
	return sharedResults{results}, nil
}

// sharedResults cannot be closed, because later steps still have to read from them.
type sharedResults struct{ pgx.BatchResults }

// Close implements pgx.BatchResults.
func (sharedResults) Close() error { return nil }
