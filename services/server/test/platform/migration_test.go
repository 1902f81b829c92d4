package platform_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	h "example.com/bothy/services/server/test/harness"
)

func TestUpgrade_SearchKeepsItsCursorAndItsRebuild(t *testing.T) {
	t.Parallel()
	const rebuildBefore = "01900000-0000-7000-8000-000000000000"
	s := h.Upgraded(t, `UPDATE event_counter SET last_seq = 7, pruned_seq = 7;
		UPDATE search_cursor SET seq = 7, rebuild_before = '`+rebuildBefore+`'`)
	assert.Equal(
		t,
		1,
		s.Count("event_followers JOIN event_counter USING (sync_epoch) WHERE name = 'search' AND seq = 7"),
	)
	assert.Equal(t, rebuildBefore, h.Scalar[string](s, "SELECT rebuild_before::text FROM search_rebuild"))
	require.NoError(t, s.Index(t.Context()))
	assert.NotContains(t, s.Log(), "lost its place")
}
