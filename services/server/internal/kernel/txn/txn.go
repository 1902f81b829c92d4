// Package txn is the unit of work: one READ COMMITTED transaction per write,
// carried in the context, with events whose subscribers run inside it.
//
// No object store, scanner or network call belongs inside a unit. It holds a
// connection and locks, and it may run more than once.
package txn

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"slices"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

// begin travels with the first statement of a unit.
const begin = "BEGIN ISOLATION LEVEL READ COMMITTED"

// keepPlans follows it. The statements of a unit look rows up by key, and
// PostgreSQL would plan those that take an array anew for each call.
const keepPlans = "SET LOCAL plan_cache_mode = force_generic_plan"

// commitGrace is how long a commit may outlast the deadline of its unit. It is
// shorter than the time that the HTTP server keeps for a late answer.
const commitGrace = 2 * time.Second

// DB runs units of work and the queries of all modules.
type DB struct {
	pool        *pgxpool.Pool
	retryMax    int
	commits     atomic.Int64
	check       func(ctx context.Context) error
	subscribers map[reflect.Type][]subscriber
}

// New returns a DB that reruns a unit up to retryMax times after a deadlock
// or a lock timeout.
func New(pool *pgxpool.Pool, retryMax int) *DB {
	return &DB{pool: pool, retryMax: retryMax, subscribers: map[reflect.Type][]subscriber{}}
}

// Run calls fn in a unit of work and commits if it returns nil. Inside another
// unit it joins that one, and an error must then reach the outermost caller.
// fn may be called again, so it must not change anything but the database and
// its own results.
func (db *DB) Run(ctx context.Context, fn func(ctx context.Context) error) error {
	if InUnit(ctx) {
		return fn(ctx)
	}
	if IsStep(ctx) {
		panic("txn: a step of Together starts a unit of work")
	}
	retries, reranConflict := 0, false
	for {
		u := &unit{db: db}
		err := u.attempt(ctx, fn)
		switch {
		case contended(err) && retries < db.retryMax:
			retries++
		case !reranConflict && slices.Contains(u.rerunOn, violatedConstraint(err)):
			reranConflict = true
		default:
			if err == nil {
				db.commits.Add(1)
			}
			u.finish(err == nil)
			return err
		}
	}
}

// Commits returns how many units of work this DB has committed.
func (db *DB) Commits() int64 { return db.commits.Load() }

// Result is Run for a function that returns a value.
func Result[T any](ctx context.Context, db *DB, fn func(ctx context.Context) (T, error)) (T, error) {
	var result T
	err := db.Run(ctx, func(ctx context.Context) (err error) {
		result, err = fn(ctx)
		return err
	})
	return result, err
}

func (u *unit) attempt(ctx context.Context, fn func(ctx context.Context) error) error {
	conn, release, err := u.db.acquire(ctx)
	if err != nil {
		return err
	}
	defer release()
	u.conn = conn
	u.deferred.Queue(begin)
	u.deferred.Queue(keepPlans)
	defer func() {
		const idle = 'I'
		if u.conn.PgConn().TxStatus() != idle {
			// If this fails too, the pool drops the connection, which also rolls back.
			_, _ = u.conn.Exec(context.WithoutCancel(ctx), "ROLLBACK")
		}
	}()

	ctx = context.WithValue(ctx, unitKey{}, u)
	if err := fn(ctx); err != nil {
		return err
	}
	for _, hook := range u.beforeCommit {
		if err := hook(ctx); err != nil {
			return err
		}
	}
	return u.commit(ctx)
}

// commit sends the deferred statements and COMMIT in one round trip, so that
// the locks they take are held for no network delay.
func (u *unit) commit(ctx context.Context) error {
	if err := cmp.Or(u.lost, ctx.Err()); err != nil {
		return err
	}
	u.deferred.Queue("COMMIT").Exec(func(tag pgconn.CommandTag) error {
		if tag.String() != "COMMIT" {
			return errors.New("the transaction was rolled back by an error that was ignored")
		}
		return nil
	})
	// Giving up now leaves the outcome unknown, so only a commit that hangs is given up.
	patient := context.WithoutCancel(ctx)
	if deadline, ok := ctx.Deadline(); ok {
		var cancel context.CancelFunc
		patient, cancel = context.WithDeadline(patient, deadline.Add(commitGrace))
		defer cancel()
	}
	return u.flush(patient)
}
