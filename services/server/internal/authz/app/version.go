package app

import (
	"context"
	"sync/atomic"

	"example.com/bothy/services/server/internal/authz/adapters/postgres/sqlcgen"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/txn"
)

// Version implements authorize.Version.
type Version struct {
	queries *sqlcgen.Queries
	// turn guards the last read, and lets one run at a time.
	turn chan struct{}
	// started numbers the reads, and finished is the one that gave value.
	started         atomic.Int64
	finished, value int64
}

// NewVersion returns the permission version in db.
func NewVersion(db *txn.DB) *Version {
	return &Version{queries: sqlcgen.New(db), turn: make(chan struct{}, 1)}
}

// Pin implements authorize.Version.
func (v *Version) Pin(ctx context.Context) (context.Context, error) {
	if authorize.Raised(ctx) {
		// Its own version may yet roll back, and it uses no cache anyway.
		return ctx, nil
	}
	version, err := v.read(ctx)
	if err != nil {
		return ctx, err
	}
	return authorize.WithVersion(ctx, version), nil
}

// read lets concurrent requests share a query. Each takes only the result of
// one that started after it arrived, so none misses a revocation.
func (v *Version) read(ctx context.Context) (int64, error) {
	if txn.InUnit(ctx) {
		return v.queries.Version(ctx) // it holds a connection that the others may be waiting for
	}
	arrived := v.started.Load()
	select {
	case v.turn <- struct{}{}:
		defer func() { <-v.turn }()
	case <-ctx.Done():
		return 0, ctx.Err()
	}
	if v.finished <= arrived {
		number := v.started.Add(1)
		value, err := v.queries.Version(ctx)
		if err != nil {
			return 0, err
		}
		v.finished, v.value = number, value
	}
	return v.value, nil
}

// Raise implements authorize.Version.
func (v *Version) Raise(ctx context.Context) error {
	if authorize.Raised(ctx) {
		return nil
	}
	authorize.MarkRaised(ctx)
	return v.queries.RaiseVersion(ctx)
}
