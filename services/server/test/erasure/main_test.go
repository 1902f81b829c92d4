// Package erasure_test erases people, and looks for what is left of them.
package erasure_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	h "example.com/bothy/services/server/test/harness"
)

func TestMain(m *testing.M) { h.Main(m) }

func request(w *h.World, personID ids.ID, messages string) *h.Response {
	return w.Owner.Post(h.Object{"messages": messages}, "/users/%s/erase", personID)
}

// erase disables a person, erases them and waits for the end.
func erase(w *h.World, personID ids.ID, messages string) api.Erasure {
	w.T.Helper()
	if !h.Decode[api.Principal](w.Owner.Get("/users/%s", personID)).Disabled {
		w.Owner.Post(nil, "/users/%s/disable", personID).OK()
	}
	request(w, personID, messages).Is(http.StatusAccepted)
	w.RunJobs()
	erasure := h.Decode[api.Erasure](w.Owner.Get("/users/%s/erasure", personID))
	require.NotZero(w.T, erasure.FinishedAt)
	return erasure
}

// assertGone fails for each of the words that a dump holds, and shows where.
func assertGone(w *h.World, words ...string) {
	w.T.Helper()
	dump := strings.ToLower(w.Dump())
	for _, word := range words {
		if at := strings.Index(dump, strings.ToLower(word)); at >= 0 {
			assert.Failf(w.T, "left in the database", "%s in: %s", word, dump[max(at-400, 0):min(at+100, len(dump))])
		}
	}
}

// keyed returns the client with an Idempotency-Key, so that its next answer is stored.
func keyed(c *h.Client) *h.Client { return c.With("Idempotency-Key", ids.New().String()) }

// index lets the followers of the log catch up.
func index(w *h.World) { require.NoError(w.T, w.Index(w.T.Context())) }
