package authorize

import (
	"context"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/txn"
)

// Lease is how long a process may use a permission version, counted by the
// monotonic clock from the moment when its read began. A unit of work that
// raises the version waits as long after its commit, so every lease on the old
// version has ended before the change is answered. It is part of the protocol
// between nodes and must be equal on all of them, so it is not configurable.
const Lease = 10 * time.Millisecond

// Version is the permission version: one number that every change of rights
// raises. Caches key on it, so a revocation binds on every node with the next
// request and no node has to be told.
type Version interface {
	// PinLeased is Pin for the start of a request. It takes a version that is
	// within its Lease, and so knows every change that has been answered. It can
	// miss a change that has committed and is still waiting for its answer.
	PinLeased(ctx context.Context) (context.Context, error)
	// Pin reads the version and returns a context whose cached lookups are at
	// least that fresh. A context that is already pinned is refreshed in place.
	// Whoever has just seen an event or a locked row needs Pin, not PinLeased.
	Pin(ctx context.Context) (context.Context, error)
	// Read returns the version as it is at some time during the call.
	Read(ctx context.Context) (int64, error)
	// AwaitLeases returns once no process can hold a lease on a version older than
	// those that this one has read. Whoever hands out events calls it first, so
	// that a client which acts on one finds its change on every node.
	AwaitLeases()
	// Raise must come before any other lock in a unit of work that changes
	// rights. It makes such units run one at a time, and makes each wait for
	// the Lease after it has ended.
	Raise(ctx context.Context) error
}

// VersionChannel is the PostgreSQL channel on which each Raise is announced.
const VersionChannel = "permission_version"

// RightsChanged is published after a unit of work has changed what these
// principals may do, and before it takes any lock but that of Raise.
type RightsChanged struct {
	PrincipalIDs []ids.ID
}

type pinKey struct{}

// WithVersion records the version that Pin read.
func WithVersion(ctx context.Context, version int64) context.Context {
	pin, pinned := ctx.Value(pinKey{}).(*atomic.Int64)
	if !pinned {
		pin = new(atomic.Int64)
		ctx = context.WithValue(ctx, pinKey{}, pin)
	}
	pin.Store(version)
	return ctx
}

// VersionOf returns the version that ctx is pinned to, or zero.
func VersionOf(ctx context.Context) int64 {
	if pin, pinned := ctx.Value(pinKey{}).(*atomic.Int64); pinned {
		return pin.Load()
	}
	return 0
}

// raised is set in a unit of work that has raised the version.
type raised bool

// MarkRaised takes the current unit of work off the caches: it must see its
// own changes, and must not publish them before they are committed.
func MarkRaised(ctx context.Context) { *txn.Local[raised](ctx) = true }

// Raised reports whether ctx carries a unit of work that has raised the version.
func Raised(ctx context.Context) bool { return txn.InUnit(ctx) && bool(*txn.Local[raised](ctx)) }

// cacheEntries bounds the memory of one cache. A miss costs only a query.
const cacheEntries = 16384

// Cache remembers lookups whose answers change only with the permission
// version. Callers must not modify the values.
type Cache[K comparable, V any] struct {
	load    func(context.Context, K) (V, error)
	entries *lru.Cache[K, versioned[V]]
}

type versioned[V any] struct {
	version int64
	value   V
}

// NewCache returns a cache in front of load. Errors are not remembered.
func NewCache[K comparable, V any](load func(context.Context, K) (V, error)) *Cache[K, V] {
	entries, _ := lru.New[K, versioned[V]](cacheEntries) // fails only for a size below 1
	return &Cache[K, V]{load: load, entries: entries}
}

// Get returns the value for key. Without a pinned version it always loads.
func (c *Cache[K, V]) Get(ctx context.Context, key K) (V, error) {
	if value, ok := c.Peek(ctx, key); ok {
		return value, nil
	}
	version := VersionOf(ctx)
	value, err := c.load(ctx, key)
	if err == nil && version != 0 && !Raised(ctx) {
		c.entries.Add(key, versioned[V]{version, value})
	}
	return value, err
}

// Peek returns the value that Get would return without loading, if there is one.
func (c *Cache[K, V]) Peek(ctx context.Context, key K) (value V, ok bool) {
	version := VersionOf(ctx)
	if version == 0 || Raised(ctx) {
		return value, false
	}
	entry, ok := c.entries.Get(key)
	return entry.value, ok && entry.version >= version
}
