package authorize

import (
	"context"

	lru "github.com/hashicorp/golang-lru/v2"

	"example.com/bothy/services/server/internal/kernel/txn"
)

// cacheEntries bounds the memory of one cache. A miss costs only a query.
const cacheEntries = 16384

// Cache remembers lookups until the Versions rise. Callers must not modify the values.
//
// An entry carries the versions that its loader was pinned to, and the load began after those were read. So it serves
// every context that is pinned to the same or to earlier ones. A context without a pin, and a unit of work that has
// raised a version, neither read nor fill the cache.
type Cache[K comparable, V any] struct {
	load    func(context.Context, K) (V, error)
	entries *lru.Cache[K, versioned[V]]
	// onlyRights is set if the directory version does not concern the values.
	onlyRights bool
}

type versioned[V any] struct {
	versions Versions
	value    V
}

// NewCache returns a cache in front of load, which every administrative change empties. Errors are not remembered.
func NewCache[K comparable, V any](load func(context.Context, K) (V, error)) *Cache[K, V] {
	entries, _ := lru.New[K, versioned[V]](cacheEntries) // fails only for a size below 1
	return &Cache[K, V]{load: load, entries: entries}
}

// NewRightsCache returns a cache that only the permission version empties. Its values must hold no names, and whatever
// changes one of them must call Raise.
func NewRightsCache[K comparable, V any](load func(context.Context, K) (V, error)) *Cache[K, V] {
	c := NewCache(load)
	c.onlyRights = true
	return c
}

// pinOf returns the versions that an entry must have for ctx, and whether ctx may use the cache at all.
func (c *Cache[K, V]) pinOf(ctx context.Context) (pin Versions, ok bool) {
	if pin = VersionOf(ctx); c.onlyRights {
		pin.Directory = 0
	}
	return pin, pin.Permission != 0 && !Raised(ctx)
}

// Get returns the value for key.
func (c *Cache[K, V]) Get(ctx context.Context, key K) (V, error) {
	if value, ok := c.Peek(ctx, key); ok {
		return value, nil
	}
	return c.reload(ctx, key)
}

func (c *Cache[K, V]) reload(ctx context.Context, key K) (V, error) {
	pin, cacheable := c.pinOf(ctx)
	value, err := c.load(ctx, key)
	if err == nil && cacheable {
		c.entries.Add(key, versioned[V]{pin, value})
	}
	return value, err
}

// Peek returns the value that Get would return without loading, if there is one.
func (c *Cache[K, V]) Peek(ctx context.Context, key K) (value V, ok bool) {
	pin, cacheable := c.pinOf(ctx)
	if !cacheable {
		return value, false
	}
	entry, ok := c.entries.Get(key)
	return entry.value, ok && !entry.versions.Before(pin)
}

// GetAll returns the values for many keys in their order, and loads the missing ones with one call of loadAll. A key
// that loadAll leaves out gets the zero value.
func (c *Cache[K, V]) GetAll(
	ctx context.Context, keys []K, loadAll func(context.Context, []K) (map[K]V, error),
) ([]V, error) {
	pin, cacheable := c.pinOf(ctx)
	values := make([]V, len(keys))
	var missing []K
	for i, key := range keys {
		if value, ok := c.Peek(ctx, key); ok {
			values[i] = value
		} else {
			missing = append(missing, key)
		}
	}
	if len(missing) == 0 {
		return values, nil
	}
	loaded, err := loadAll(ctx, missing)
	if err != nil {
		return nil, err
	}
	for i, key := range keys {
		if value, ok := loaded[key]; ok {
			if values[i] = value; cacheable {
				c.entries.Add(key, versioned[V]{pin, value})
			}
		}
	}
	return values, nil
}

// Shared is a cache for one large value, such as all people. Requests that miss it together share one load.
type Shared[V any] struct {
	cache *Cache[struct{}, V]
	// loading has room for one request, so that the others wait for its result.
	loading chan struct{}
}

// NewShared is NewCache for a single value.
func NewShared[V any](load func(context.Context) (V, error)) *Shared[V] {
	cache := NewCache(func(ctx context.Context, _ struct{}) (V, error) { return load(ctx) })
	return &Shared[V]{cache: cache, loading: make(chan struct{}, 1)}
}

// NewSharedRights is NewRightsCache for a single value.
func NewSharedRights[V any](load func(context.Context) (V, error)) *Shared[V] {
	s := NewShared(load)
	s.cache.onlyRights = true
	return s
}

// Get returns the value.
func (s *Shared[V]) Get(ctx context.Context) (V, error) {
	return s.GetValid(ctx, func(V) bool { return true })
}

// GetValid is Get for a value that can also expire. It replaces one that valid rejects.
func (s *Shared[V]) GetValid(ctx context.Context, valid func(V) bool) (none V, err error) {
	if value, ok := s.cache.Peek(ctx, struct{}{}); ok && valid(value) {
		return value, nil
	}
	// Whoever holds a connection must not wait for another request, which may be waiting for that connection.
	if !txn.InUnit(ctx) && !txn.IsStep(ctx) {
		select {
		case s.loading <- struct{}{}:
			defer func() { <-s.loading }()
		case <-ctx.Done():
			return none, ctx.Err()
		}
		if value, ok := s.cache.Peek(ctx, struct{}{}); ok && valid(value) {
			return value, nil
		}
	}
	return s.cache.reload(ctx, struct{}{})
}
