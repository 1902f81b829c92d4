package sync_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/platform/config"
	h "example.com/bothy/services/server/test/harness"
)

func TestAChangeCostsNoQueryPerSocket(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	const people = 12
	var sockets []*h.Socket
	for i := range people {
		add := []func(string) *h.Client{w.AddUser, w.AddGuest}[i%2]
		person := add(fmt.Sprint("person", i))
		w.Grant(person, w.Allgemein, api.LevelRead)
		sockets = append(sockets, person.Listen())
	}
	// queriesOf counts, by name, the queries from a change until every socket has the next message.
	queriesOf := func(change func()) map[string]int {
		counts := map[string]int{}
		for _, name := range slices.Concat(w.RoundTrips(func() {
			change()
			w.Alex.Say(w.Main, "Hello")
			for _, socket := range sockets {
				socket.Until("message.created")
			}
		})...) {
			counts[name]++
		}
		return counts
	}
	queriesOf(func() {})

	for _, c := range []struct {
		name   string
		checks int
		change func()
	}{
		{"a grant", 1, func() { w.Grant(w.Robin, w.Eskalation, api.LevelRead) }},
		{"a rename", 0, func() { w.Robin.Patch(h.Object{"display_name": "R"}, "/users/%s", w.Robin.ID).OK() }},
		{"an agent", 0, func() { w.Owner.Patch(h.Object{"display_name": "L"}, "/agents/%s", w.Lotse.ID).OK() }},
		{"a conversation", 0, func() { w.Alex.Post(api.DMCreate{UserIDs: []ids.ID{w.Sam.ID}}, "/dms").OK() }},
	} {
		counts := queriesOf(c.change)
		assert.Equal(t, c.checks, counts["ValidCredentials"], c.name)
		assert.LessOrEqual(t, counts["TokenBySecret"], 2, "%s: only those of the two requests", c.name)
		assert.LessOrEqual(t, counts["DMsOf"], 1, c.name)
		for _, query := range []string{"MemberByID", "MembersByIDs", "GrantsTo"} {
			assert.Less(t, counts[query], people, "%s: %s", c.name, query)
		}
	}
}

func TestASocketClosesAtAnEndThatWasSetWhileItWasOpen(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	socket := w.Sam.Listen()
	w.Owner.Patch(h.Object{"expires_at": w.Time.Now().Add(time.Hour)}, "/users/%s", w.Sam.ID).OK()
	socket.Until("user.updated")

	w.Time.Advance(time.Hour)
	w.Alex.Say(w.Main, "Too late")

	events, code := socket.Closed()
	assert.Empty(t, events)
	assert.Equal(t, 4012, code)
}

func TestAnOpenSocketCountsAsAUseOfItsToken(t *testing.T) {
	t.Parallel()
	w := h.New(t, h.Configure(func(c *config.Config) { c.Sync.PingInterval = 500 * time.Millisecond }))
	socket := w.Sam.Listen()
	socket.CloseRead(t.Context()) // answers the pings
	opened := w.Time.Now()

	require.Eventually(t, func() bool {
		w.Time.Advance(w.Config.Auth.LastUsedInterval)
		return w.Count("tokens WHERE principal_id = $1 AND last_used_at > $2", w.Sam.ID, opened) > 0
	}, time.Minute, 50*time.Millisecond)
}
