package authorize

import (
	"context"
	"errors"
	"sync/atomic"

	"example.com/bothy/services/server/internal/kernel/txn"
)

// ErrOutdated says that a request cannot go on with the version that it has
// presumed. The HTTP chain then starts it again with the current one.
var ErrOutdated = errors.New("the request needs the current permission version")

// presumption stays as it is when the context is pinned again, because the
// decisions that were made on it stay too.
type presumption struct {
	version   int64
	confirmed atomic.Bool
}

type presumptionKey struct{}

// WithPresumedVersion records the version that Presume took.
func WithPresumedVersion(ctx context.Context, version int64) context.Context {
	return context.WithValue(WithVersion(ctx, version), presumptionKey{}, &presumption{version: version})
}

// Presumed reports whether the decisions of a request still wait for Confirm.
func Presumed(ctx context.Context) bool {
	p, ok := ctx.Value(presumptionKey{}).(*presumption)
	return ok && !p.confirmed.Load()
}

// Confirm makes the decisions of a request final once the unit of work commits,
// or returns ErrOutdated. current comes from Version.Read or Version.Expect in that unit.
func Confirm(ctx context.Context, current int64) error {
	p, ok := ctx.Value(presumptionKey{}).(*presumption)
	if !ok || p.confirmed.Load() {
		return nil
	}
	if p.version != current {
		return ErrOutdated
	}
	txn.AfterCommit(ctx, func(context.Context) { p.confirmed.Store(true) })
	return nil
}
