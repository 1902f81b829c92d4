package authorize

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func pinned(t *testing.T, permission, directory int64) context.Context {
	return WithVersion(t.Context(), Versions{Permission: permission, Directory: directory})
}

func TestWhichVersionsEmptyWhichCache(t *testing.T) {
	for _, c := range []struct {
		name                  string
		permission, directory int64
		names, rights         bool
	}{
		{"the same", 5, 9, true, true},
		{"earlier ones", 4, 8, true, true},
		{"after a rename", 5, 10, false, true},
		{"after a grant", 6, 10, false, false},
		{"after a failover that lost renames", 1_000_005, 7, false, false},
		{"no pin", 0, 0, false, false},
	} {
		load := func(context.Context, int) (string, error) { return "value", nil }
		names, rights := NewCache(load), NewRightsCache(load)
		for cache, want := range map[*Cache[int, string]]bool{names: c.names, rights: c.rights} {
			_, err := cache.Get(pinned(t, 5, 9), 1)
			require.NoError(t, err)
			_, cached := cache.Peek(pinned(t, c.permission, c.directory), 1)
			assert.Equal(t, want, cached, c.name)
		}
	}
}

func TestRequestsShareALoadButNotItsFailure(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var loads, failures atomic.Int32
		release := make(chan struct{})
		shared := NewShared(func(context.Context) (int32, error) {
			<-release
			if loads.Add(1) == 1 {
				return 0, context.Canceled
			}
			return loads.Load(), nil
		})
		for range 10 {
			go func() {
				if _, err := shared.Get(pinned(t, 1, 1)); err != nil {
					failures.Add(1)
				}
			}()
		}
		synctest.Wait()
		close(release)
		synctest.Wait()
		assert.Equal(t, []int32{2, 1}, []int32{loads.Load(), failures.Load()})

		value, err := shared.GetValid(pinned(t, 1, 1), func(value int32) bool { return value > 2 })
		require.NoError(t, err)
		assert.EqualValues(t, 3, value)
	})
}

func TestGetAllLoadsOnlyWhatIsMissingOrOutdated(t *testing.T) {
	cache := NewRightsCache[int, int64](nil)
	get := func(version int64, keys ...int) []int64 {
		ctx := pinned(t, version, 1)
		values, err := cache.GetAll(ctx, keys, func(_ context.Context, keys []int) (map[int]int64, error) {
			loaded := map[int]int64{}
			for _, key := range keys {
				loaded[key] = version
			}
			return loaded, nil
		})
		require.NoError(t, err)
		return values
	}
	get(1, 1)
	get(3, 2)

	assert.Equal(t, []int64{2, 3, 2}, get(2, 1, 2, 3), "each value is the version under which it was loaded")
}
