package messages_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/platform/config"
	h "example.com/bothy/services/server/test/harness"
)

// In each case Alex sends through a node that has not heard of a change made on another.
func TestSend_IsDecidedByTheRightsOfNow(t *testing.T) {
	t.Parallel()
	disable := func(w *h.World) { w.Owner.Post(nil, "/users/%s/disable", w.Alex.ID).OK() }
	revoke := func(w *h.World) { w.Revoke(w.AlexGrant) }
	onlyRead := func(w *h.World) {
		w.Revoke(w.AlexGrant)
		w.Grant(w.Alex, w.Support, api.LevelRead)
	}
	earlier := h.Text("earlier")
	for name, c := range map[string]struct {
		change          func(*h.World)
		request         any
		status, denials int
	}{
		"disabled":                  {disable, h.Text("new"), http.StatusUnauthorized, 0},
		"disabled, with a bad body": {disable, h.Object{"nonsense": 1}, http.StatusUnauthorized, 0},
		"disabled, with a repeat":   {disable, earlier, http.StatusUnauthorized, 0},
		"revoked":                   {revoke, h.Text("new"), http.StatusNotFound, 0},
		"revoked, with no text":     {revoke, h.Text(""), http.StatusNotFound, 0},
		"revoked, with a repeat":    {revoke, earlier, http.StatusNotFound, 0},
		"revoked, calling an agent": {revoke, h.Text("@lotse help"), http.StatusNotFound, 0},
		"may only read":             {onlyRead, h.Text("new"), http.StatusForbidden, 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := h.New(t)
			alex := w.Alex.On(w.Node())
			alex.History(w.Main) // fills the caches
			alex.Send(w.Main, earlier).Is(http.StatusCreated)
			c.change(w)
			head := w.Head()
			alex.Send(w.Main, c.request).Is(c.status)
			assert.Equal(t, []string{"earlier"}, contents(w.Owner.History(w.Main)))
			assert.Equal(t, head, w.Head())
			assert.Equal(t, c.denials, w.Count("audit_log WHERE action = 'access.denied'"))
		})
	}
}

func TestSend_ARevokedTokenIsNeitherLimitedNorRecordedAsUsed(t *testing.T) {
	t.Parallel()
	for _, later := range []time.Duration{0, 2 * time.Hour} {
		w := h.New(t, h.Configure(func(c *config.Config) {
			c.RateLimit.Enabled, c.RateLimit.Send = true, config.Rate{PerSecond: 1, Burst: 1}
		}))
		alex := w.Alex.On(w.Node())
		alex.Say(w.Main, "takes the whole burst")
		alex.Send(w.Main, h.Text("too soon")).Is(http.StatusTooManyRequests)
		used := w.Time.Now()
		w.Owner.Post(nil, "/users/%s/disable", w.Alex.ID).OK()
		w.Time.Advance(later)
		alex.Send(w.Main, h.Text("too late")).Is(http.StatusUnauthorized)
		assert.Zero(t, w.Count("tokens WHERE last_used_at > $1", used))
	}
}

func TestSend_RecordsTheUseOfItsToken(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	w.Alex.Say(w.Main, "first")
	w.Time.Advance(2 * time.Hour)
	w.Alex.Say(w.Main, "second")
	assert.Equal(t, 1, w.Count("tokens WHERE last_used_at = $1", w.Time.Now()))
}

func TestSend_UsesARightThatAnotherNodeHasJustGiven(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	sam := w.Sam.On(w.Node())
	denials := func() int { return w.Count("audit_log WHERE action = 'access.denied'") }
	for range 2 {
		sam.Send(w.Main, h.Text("too early")).Is(http.StatusForbidden)
	}
	assert.Equal(t, 2, denials())
	w.Grant(w.Sam, w.Allgemein, api.LevelWrite)
	sam.Say(w.Main, "now")
	assert.Equal(t, 2, denials())

	w.Owner.Post(nil, "/users/%s/disable", w.Alex.ID).OK()
	assert.Empty(t, sam.Say(w.Main, "@alex").MentionIDs)
	w.Owner.Post(nil, "/users/%s/enable", w.Alex.ID).OK()
	assert.Len(t, sam.Say(w.Main, "@alex").MentionIDs, 1)
}
