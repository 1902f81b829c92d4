package messages_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	h "example.com/bothy/services/server/test/harness"
)

// The round trips of the busiest paths are pinned by name, so that one more is a decision and not an accident.
func TestRoundTrips(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	head := w.Head()
	for range 30 {
		w.Alex.Say(w.Main, "hello @sam")
	}
	w.Sam.History(w.Main)
	w.Sam.Events(head)

	assert.Equal(t, [][]string{
		{"BEGIN", "SET", "LockThreadsIfUnchanged", "InsertMessages", "AdvanceThreads", "AppendEvents", "COMMIT"},
	}, w.RoundTrips(func() { w.Alex.Say(w.Main, "hello") }), "a send")
	assert.Len(t, w.RoundTrips(func() { w.Alex.Say(w.Main, "hello @sam") }), 1, "a mention that is not the first")
	assert.Len(t, w.RoundTrips(func() { w.Alex.Say(w.Main, "@a @b @c @d") }), 2, "all handles are looked up at once")
	assert.Equal(t, [][]string{
		{"Thread"}, {"MessageRange"}, {"Mentions", "Reactions"}, {"ThreadsUnder"},
	}, w.RoundTrips(func() { w.Sam.Get("/threads/%s/messages", w.Main).OK() }), "a history page")
	assert.Equal(t, [][]string{
		{"Head", "Events", "Head", "Version"},
	}, w.RoundTrips(func() { w.Sam.Get("/events?after=%d", head).OK() }), "a catch-up page")
}

func TestCreate_NoFilesCallWithoutAttachments(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	fileQueries := func(fn func()) (n int) {
		for _, name := range slices.Concat(w.RoundTrips(fn)...) {
			if name == "Records" || strings.Contains(name, "Attach") || strings.Contains(name, "File") {
				n++
			}
		}
		return n
	}
	history := func() { w.Sam.History(w.Main) }
	assert.Zero(t, fileQueries(func() { w.Alex.Say(w.Main, "plain") }))
	assert.Zero(t, fileQueries(history))
	for range 3 {
		w.Alex.Say(w.Main, "", upload(w.Alex, w.Allgemein, "a.txt"))
	}
	assert.Equal(t, 1, fileQueries(history), "one query for the whole page")
}
