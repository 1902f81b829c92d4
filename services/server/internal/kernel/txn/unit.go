package txn

import (
	"context"
	"reflect"

	"github.com/jackc/pgx/v5"
)

// unit is one attempt at a unit of work. One goroutine uses it at a time.
type unit struct {
	db   *DB
	conn *pgx.Conn
	// deferred are the statements that are pipelined with the next one.
	deferred pgx.Batch
	// pipelineErr is the error of a pipeline that has failed. The unit can then no longer commit.
	pipelineErr error

	firstAttempt, optimistic bool

	locals       map[reflect.Type]any
	rerunOn      []string
	beforeCommit []func(ctx context.Context) error
	// lastHook runs after all of beforeCommit, and closing is set from then on.
	lastHook func(ctx context.Context) error
	closing  bool
	afterEnd []func(committed bool)
}

type unitKey struct{}

func unitOf(ctx context.Context) *unit {
	u, _ := ctx.Value(unitKey{}).(*unit)
	return u
}

// mustUnit panics because a missing unit is a fault in the code, never in the input.
func mustUnit(ctx context.Context) *unit {
	u := unitOf(ctx)
	if u == nil {
		panic("txn: called outside a unit of work")
	}
	return u
}

// finish runs the hooks of the last attempt, after its connection has gone back to the pool.
func (u *unit) finish(committed bool) {
	for _, hook := range u.afterEnd {
		hook(committed)
	}
}

// InUnit reports whether ctx carries a unit of work.
func InUnit(ctx context.Context) bool { return unitOf(ctx) != nil }

// Join returns a context with the values of request, such as its actor, inside
// the unit of unitCtx. It lets one unit work for several requests, none of
// which can cancel it.
func Join(unitCtx, request context.Context) context.Context {
	return joined{Context: unitCtx, request: context.WithoutCancel(request)}
}

// joined takes its unit and its deadline from the embedded context, and all other values from request.
type joined struct {
	context.Context
	request context.Context
}

// Value implements context.Context.
func (j joined) Value(key any) any {
	if key == (unitKey{}) {
		return j.Context.Value(key)
	}
	return j.request.Value(key)
}

// Local returns the unit's own value of type T, so each user declares a type
// of its own. It starts as the zero value, also on a rerun.
func Local[T any](ctx context.Context) *T {
	u, key := mustUnit(ctx), reflect.TypeFor[T]()
	if value, ok := u.locals[key]; ok {
		return value.(*T)
	}
	if u.locals == nil {
		u.locals = map[reflect.Type]any{}
	}
	value := new(T)
	u.locals[key] = value
	return value
}

// Optimistic reports whether this is the first attempt of the unit, which may
// then leave out reads and rely on the database to fail if a guess was wrong.
// Once it has returned true, any failure that is not Transient makes the unit
// run again, and in that attempt it returns false.
func Optimistic(ctx context.Context) bool {
	u := mustUnit(ctx)
	u.optimistic = u.firstAttempt
	return u.optimistic
}

// RerunOnViolation makes the unit run once more if it violates that unique
// constraint. The rerun sees the row that won the race.
func RerunOnViolation(ctx context.Context, constraint string) {
	u := mustUnit(ctx)
	u.rerunOn = append(u.rerunOn, constraint)
}

// BeforeCommit calls hook when the work of the unit is done. An error rolls it back.
func BeforeCommit(ctx context.Context, hook func(ctx context.Context) error) {
	u := mustUnit(ctx)
	if u.closing {
		panic("txn: BeforeCommit is called too late for its hook to run")
	}
	u.beforeCommit = append(u.beforeCommit, hook)
}

// LastBeforeCommit is BeforeCommit for the one hook that follows all others. It
// belongs to the event log, whose counter is the last lock that a unit takes.
func LastBeforeCommit(ctx context.Context, hook func(ctx context.Context) error) {
	u := mustUnit(ctx)
	if u.lastHook != nil {
		panic("txn: the unit already has its last hook")
	}
	u.lastHook = hook
}

// runCommitHooks also runs the hooks that hooks add.
func (u *unit) runCommitHooks(ctx context.Context) error {
	for i := 0; i < len(u.beforeCommit); i++ {
		if err := u.beforeCommit[i](ctx); err != nil {
			return err
		}
	}
	if u.closing = true; u.lastHook == nil {
		return nil
	}
	return u.lastHook(ctx)
}

// AfterCommit calls hook once the outermost unit has committed. The hook gets
// the values of ctx, such as the actor, but neither its unit nor its deadline.
func AfterCommit(ctx context.Context, hook func(ctx context.Context)) {
	u := mustUnit(ctx)
	u.afterEnd = append(u.afterEnd, func(committed bool) {
		if committed {
			hook(detach(ctx))
		}
	})
}

// Outside is AfterCommit for a hook that also follows a rollback, and that runs
// at once if there is no unit. It is for writes that must survive a rollback;
// taking a second connection inside the unit could exhaust the pool.
func Outside(ctx context.Context, hook func(ctx context.Context)) {
	u := unitOf(ctx)
	if u == nil {
		hook(ctx)
		return
	}
	u.afterEnd = append(u.afterEnd, func(bool) { hook(detach(ctx)) })
}

// detach returns the values of ctx outside its unit and its step, with no deadline.
func detach(ctx context.Context) context.Context {
	return context.WithValue(context.WithValue(context.WithoutCancel(ctx), unitKey{}, nil), stepKey{}, nil)
}
