package app

import (
	"context"
	"sync"
	"time"

	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/txn"
	"example.com/bothy/services/server/internal/modules/authz/adapters/postgres/sqlcgen"
)

// Version implements authorize.Version.
type Version struct {
	queries, deferred *sqlcgen.Queries
	// querying has room for one request, so that the others wait for its result.
	querying chan struct{}

	mu sync.Mutex
	// latest is the result of the finished read that began last, at latestBegan.
	// That time is real, because the wait of another node is real too.
	latest      authorize.Versions
	latestBegan time.Time
	// highest is the newest version that a cache of this process can hold an entry for.
	highest authorize.Versions
	// highestSince is when this process first read it, which is after its commit.
	highestSince time.Time
}

// versionQuery is one of the queries that read the version.
type versionQuery func(context.Context) (sqlcgen.VersionRow, error)

// NewVersion returns the permission version in db.
func NewVersion(db *txn.DB) *Version {
	return &Version{
		queries: sqlcgen.New(db), deferred: sqlcgen.New(txn.Deferred{}), querying: make(chan struct{}, 1),
	}
}

// PinLeased implements authorize.Version.
func (v *Version) PinLeased(ctx context.Context) (context.Context, error) {
	version, err := v.readAfter(ctx, time.Now().Add(-authorize.Lease), v.renewLease)
	if err != nil {
		return ctx, err
	}
	return authorize.WithVersion(ctx, version), nil
}

func (v *Version) renewLease(ctx context.Context) (sqlcgen.VersionRow, error) {
	row, err := v.queries.RenewLease(ctx)
	return sqlcgen.VersionRow(row), err
}

// Pin implements authorize.Version.
func (v *Version) Pin(ctx context.Context) (context.Context, error) {
	if authorize.Raised(ctx) {
		// Its own version may yet roll back, and it uses no cache anyway.
		return ctx, nil
	}
	version, err := v.current(ctx)
	if err != nil {
		return ctx, err
	}
	return authorize.WithVersion(ctx, version), nil
}

// current returns the versions as they are at some time during the call.
func (v *Version) current(ctx context.Context) (authorize.Versions, error) {
	if txn.InUnit(ctx) || txn.IsStep(ctx) {
		// It must not wait for another request, which may be waiting for its connection.
		return v.read(ctx, v.queries.Version)
	}
	return v.readAfter(ctx, time.Now(), v.queries.Version)
}

// readAfter returns the result of a read that began after that moment. If there
// is none yet, concurrent requests share one query.
func (v *Version) readAfter(ctx context.Context, moment time.Time, query versionQuery) (authorize.Versions, error) {
	if version, ok := v.latestAfter(moment); ok {
		return version, nil
	}
	select {
	case v.querying <- struct{}{}:
		defer func() { <-v.querying }()
	case <-ctx.Done():
		return authorize.Versions{}, ctx.Err()
	}
	if version, ok := v.latestAfter(moment); ok {
		return version, nil
	}
	return v.read(ctx, query)
}

func (v *Version) latestAfter(moment time.Time) (version authorize.Versions, ok bool) {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.latest, v.latestBegan.After(moment)
}

// read asks the database, and thereby renews the lease.
func (v *Version) read(ctx context.Context, query versionQuery) (authorize.Versions, error) {
	began := time.Now()
	row, err := query(ctx)
	version := authorize.Versions{Permission: row.Version, Directory: row.DirectoryVersion}
	if err != nil || authorize.Raised(ctx) { // a unit that has raised the version may yet roll back
		return version, err
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.highest.Before(version) {
		v.highest, v.highestSince = version, time.Now()
	}
	if began.After(v.latestBegan) {
		v.latest, v.latestBegan = version, began
	}
	return version, nil
}

// AwaitLeases implements authorize.Version.
func (v *Version) AwaitLeases() {
	v.mu.Lock()
	since := v.highestSince
	v.mu.Unlock()
	time.Sleep(time.Until(since.Add(authorize.Lease)))
}

// RaiseDirectory implements authorize.Version.
func (v *Version) RaiseDirectory(ctx context.Context) error {
	if authorize.Raised(ctx) {
		return nil
	}
	authorize.MarkRaised(ctx)
	// The unit also waits after a failure, because a commit whose answer was lost may have taken effect.
	txn.Outside(ctx, func(context.Context) { time.Sleep(authorize.Lease) })
	return v.queries.RaiseDirectoryVersion(ctx)
}

// Raise implements authorize.Version.
func (v *Version) Raise(ctx context.Context) error {
	if err := v.RaiseDirectory(ctx); err != nil {
		return err
	}
	return v.deferred.RaiseVersion(ctx)
}

// versionsToSkip is more than the former server can have counted beyond what
// this process has seen, by the time its last query there is answered.
const versionsToSkip = 1_000_000

// OutdateCaches raises the version beyond every one that this process has seen,
// in a unit of work. It is for a database that may have gone back in time, where
// the same numbers would come again with other rights.
func (v *Version) OutdateCaches(ctx context.Context) error {
	v.mu.Lock()
	highest := v.highest.Permission
	v.mu.Unlock()
	if err := v.queries.SkipVersions(ctx, highest+versionsToSkip); err != nil {
		return err
	}
	return v.Raise(ctx)
}
