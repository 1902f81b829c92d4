package authorize

import (
	"cmp"
	"context"
	"sync/atomic"
	"time"

	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/txn"
)

// Lease is how long a process may use a permission version, counted by the
// monotonic clock from the moment when its read began. A unit of work that
// raises the version waits as long after its commit, so every lease on the old
// version has ended before the change is answered. It is part of the protocol
// between nodes and must be equal on all of them, so it is not configurable.
const Lease = 10 * time.Millisecond

// Versions are the two counters by which caches know that they are out of date.
type Versions struct {
	// Permission rises with each change of what a principal holds or can sign in with.
	Permission int64
	// Directory rises with each administrative change, a rename as well as a grant.
	Directory int64
}

// Before reports whether v was read before a change that other knows. Permission decides first, because only that
// counter skips ahead when the database has gone back in time.
func (v Versions) Before(other Versions) bool {
	return cmp.Or(cmp.Compare(v.Permission, other.Permission), cmp.Compare(v.Directory, other.Directory)) < 0
}

// Version reads and raises the Versions, which lie in one row. Caches key on them, so
// a revocation binds on every node with the next request and no node has to be told.
type Version interface {
	// PinLeased is Pin for the start of a request. It takes a version that is
	// within its Lease, and so knows every change that has been answered. It can
	// miss a change that has committed and is still waiting for its answer.
	PinLeased(ctx context.Context) (context.Context, error)
	// Pin reads the version and returns a context whose cached lookups are at
	// least that fresh. A context that is already pinned is refreshed in place.
	// Whoever has just seen an event or a locked row needs Pin, not PinLeased.
	Pin(ctx context.Context) (context.Context, error)
	// AwaitLeases returns once no process can hold a lease on a version older than
	// those that this one has read. Whoever hands out events calls it first, so
	// that a client which acts on one finds its change on every node.
	AwaitLeases()
	// RaiseDirectory must come before any other lock in a unit of work that changes
	// something cached. It makes such units run one at a time, and makes each wait
	// for the Lease after it has ended. One that then finds its work already done
	// needs that wait too, because the other unit may not have been answered yet.
	RaiseDirectory(ctx context.Context) error
	// Raise is RaiseDirectory that also raises the permission version. A unit that
	// holds the lock already calls it once it knows that it has changed rights.
	Raise(ctx context.Context) error
}

// VersionChannel is the PostgreSQL channel on which each Raise of the permission version is announced.
const VersionChannel = "permission_version"

// RightsChanged is published after a unit of work has changed what these
// principals may do, and before it takes any lock but that of RaiseDirectory.
// Publishing it raises the permission version.
type RightsChanged struct {
	PrincipalIDs []ids.ID
	// ChannelID or SpaceID is set if rights differ only there. The principals are told
	// of it, so each must be able to read it now, or have been until this change.
	ChannelID, SpaceID ids.ID
	// FormerGuest is set if one of the principals has stopped being a guest.
	FormerGuest bool
}

type pinKey struct{}

// WithVersion records the versions that Pin read.
func WithVersion(ctx context.Context, versions Versions) context.Context {
	pin, pinned := ctx.Value(pinKey{}).(*atomic.Pointer[Versions])
	if !pinned {
		pin = new(atomic.Pointer[Versions])
		ctx = context.WithValue(ctx, pinKey{}, pin)
	}
	pin.Store(&versions)
	return ctx
}

// VersionOf returns the versions that ctx is pinned to, or zero.
func VersionOf(ctx context.Context) Versions {
	if pin, pinned := ctx.Value(pinKey{}).(*atomic.Pointer[Versions]); pinned {
		return *pin.Load()
	}
	return Versions{}
}

// raised is set in a unit of work that has raised either version.
type raised bool

// MarkRaised takes the current unit of work off the caches: it must see its
// own changes, and must not publish them before they are committed.
func MarkRaised(ctx context.Context) { *txn.Local[raised](ctx) = true }

// Raised reports whether ctx carries a unit of work that has raised either version.
func Raised(ctx context.Context) bool { return txn.InUnit(ctx) && bool(*txn.Local[raised](ctx)) }
