package runs_test

import (
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	h "example.com/bothy/services/server/test/harness"
)

// A delete or a move holds the run's thread before it knows of the trigger's.
// Whoever waits for the former while holding the latter deadlocks with it.
func TestRun_WhoWaitsForItsThreadLeavesTheMainThreadFree(t *testing.T) {
	t.Parallel()
	for name, act := range map[string]func(*h.World, started){
		"finish":             func(_ *h.World, s started) { s.finish("done").OK() },
		"deleting a trigger": func(w *h.World, s started) { w.Alex.Delete("/messages/%s", s.trigger.ID).OK() },
		"revoking many runs": func(w *h.World, _ started) { w.Revoke(w.AlexGrant) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := h.New(t)
			start(w)
			s := start(w)
			tx, err := w.Pool.Begin(t.Context())
			require.NoError(t, err)
			_, err = tx.Exec(t.Context(), "SELECT FROM threads WHERE id = $1 FOR NO KEY UPDATE", s.ThreadID)
			assert.NoError(t, err)
			var waiting sync.WaitGroup
			waiting.Go(func() { act(w, s) })
			w.AwaitLockWaits(1)

			_, err = tx.Exec(t.Context(), "SELECT FROM threads WHERE id = $1 FOR NO KEY UPDATE NOWAIT", w.Main)
			assert.NoError(t, err)
			assert.NoError(t, tx.Rollback(t.Context()))
			waiting.Wait()
			assert.NotEqual(t, api.RunStateRunning, w.Owner.Run(s.ID).State)
		})
	}
}
