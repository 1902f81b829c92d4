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

// fewSockets is compared with twice as many, which must cost the same queries.
const fewSockets = 6

// listeners opens a socket for each of n new readers of Allgemein. Every other one is a guest.
func listeners(w *h.World, n int) (sockets []*h.Socket) {
	for i := range n {
		add := []func(string) *h.Client{w.AddUser, w.AddGuest}[i%2]
		person := add(fmt.Sprint("person", i))
		w.Grant(person, w.Allgemein, api.LevelRead)
		sockets = append(sockets, person.Listen())
	}
	return sockets
}

// lookups counts, by name, the queries about principals from a change until every socket has the next message.
func lookups(w *h.World, sockets []*h.Socket, change func()) map[string]int {
	counts := map[string]int{
		"ValidCredentials": 0, "TokenBySecret": 0, "DMsOf": 0, "MemberByID": 0, "MembersByIDs": 0, "GrantsTo": 0,
	}
	for _, name := range slices.Concat(w.RoundTrips(func() {
		change()
		w.Alex.Say(w.Main, "Hello")
		for _, socket := range sockets {
			socket.Until(api.EventTypeMessageCreated)
		}
	})...) {
		if _, counted := counts[name]; counted {
			counts[name]++
		}
	}
	return counts
}

func TestAChangeCostsNoQueryPerSocket(t *testing.T) {
	t.Parallel()
	costs := func(n int) map[string]map[string]int {
		w := h.New(t, onlyNotified)
		sockets := listeners(w, n)
		lookups(w, sockets, func() {})
		byChange := map[string]map[string]int{}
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
			byChange[c.name] = lookups(w, sockets, c.change)
			assert.Equal(t, c.checks, byChange[c.name]["ValidCredentials"], c.name)
		}
		return byChange
	}
	assert.Equal(t, costs(fewSockets), costs(2*fewSockets))
}

func TestAChangeWhileProgressIsReadCostsNoQueryPerWatcher(t *testing.T) {
	t.Parallel()
	costs := func(n int) map[string]int {
		w := h.New(t, onlyNotified)
		run := startRun(w)
		sockets := listeners(w, n)
		lookups(w, sockets, func() {})
		for _, socket := range sockets {
			focus(socket, run.ThreadID)
		}
		// The tail waits for the text, and reads the version of the grant right behind it.
		release := w.Hold("LOCK TABLE run_text")
		w.Lotse.Post(h.Object{"status_line": "Reading"}, "/runs/%s/progress", run.ID).OK()
		w.AwaitLockWaits(1)
		w.Grant(w.Robin, w.Eskalation, api.LevelRead)
		return lookups(w, sockets, release)
	}
	few := costs(fewSockets)
	assert.Equal(t, 1, few["ValidCredentials"])
	assert.Equal(t, few, costs(2*fewSockets))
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
