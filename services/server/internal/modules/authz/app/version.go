package app

import (
	"context"
	"sync/atomic"

	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/txn"
	"example.com/bothy/services/server/internal/modules/authz/adapters/postgres/sqlcgen"
)

// Version implements authorize.Version.
type Version struct {
	queries, deferred *sqlcgen.Queries
	// latest is the committed version that this process saw last.
	latest atomic.Int64
	// highest is the newest version that a cache of this process can hold an entry for.
	highest atomic.Int64
	// turn guards the last shared read, and lets one run at a time.
	turn chan struct{}
	// started numbers the reads, and finished is the one that gave value.
	started         atomic.Int64
	finished, value int64
}

// NewVersion returns the permission version in db.
func NewVersion(db *txn.DB) *Version {
	return &Version{queries: sqlcgen.New(db), deferred: sqlcgen.New(txn.Deferred{DB: db}), turn: make(chan struct{}, 1)}
}

// Pin implements authorize.Version.
func (v *Version) Pin(ctx context.Context) (context.Context, error) {
	if authorize.Raised(ctx) {
		// Its own version may yet roll back, and it uses no cache anyway.
		return ctx, nil
	}
	version, err := v.Read(ctx)
	if err != nil {
		return ctx, err
	}
	return authorize.WithVersion(ctx, version), nil
}

// Presume implements authorize.Version.
func (v *Version) Presume(ctx context.Context) context.Context {
	return authorize.WithPresumedVersion(ctx, v.latest.Load())
}

// Expect implements authorize.Version.
func (v *Version) Expect(ctx context.Context) (int64, error) {
	version := v.latest.Load()
	return version, v.deferred.ExpectVersion(ctx, version)
}

// Read implements authorize.Version. Concurrent requests share a query. Each takes
// only the result of one that started after it arrived, so none misses a revocation.
func (v *Version) Read(ctx context.Context) (int64, error) {
	if txn.InUnit(ctx) || txn.IsStep(ctx) {
		return v.query(ctx) // it holds a connection that the others may be waiting for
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
		value, err := v.query(ctx)
		if err != nil {
			return 0, err
		}
		v.finished, v.value = number, value
	}
	return v.value, nil
}

func (v *Version) query(ctx context.Context) (int64, error) {
	version, err := v.queries.Version(ctx)
	// A unit that has raised the version may yet roll back.
	if err == nil && !authorize.Raised(ctx) {
		v.saw(version)
	}
	return version, err
}

func (v *Version) saw(version int64) {
	v.latest.Store(version)
	for highest := v.highest.Load(); version > highest && !v.highest.CompareAndSwap(highest, version); {
		highest = v.highest.Load()
	}
}

// Raise implements authorize.Version.
func (v *Version) Raise(ctx context.Context) error {
	if authorize.Raised(ctx) {
		return nil
	}
	authorize.MarkRaised(ctx)
	version, err := v.queries.RaiseVersion(ctx)
	if err == nil {
		txn.AfterCommit(ctx, func(context.Context) { v.saw(version) })
	}
	return err
}

// versionsToSkip is more than the former server can have counted beyond what
// this process has seen, by the time its last query there is answered.
const versionsToSkip = 1_000_000

// OutdateCaches raises the version beyond every one that this process has seen,
// in a unit of work. It is for a database that may have gone back in time, where
// the same numbers would come again with other rights.
func (v *Version) OutdateCaches(ctx context.Context) error {
	if err := v.queries.SkipVersions(ctx, v.highest.Load()+versionsToSkip); err != nil {
		return err
	}
	return v.Raise(ctx)
}
