package sync_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	h "example.com/bothy/services/server/test/harness"
)

func snapshot(c *h.Client) api.Snapshot { return h.Decode[api.Snapshot](c.Get("/sync/snapshot")) }

func putDraft(c *h.Client, threadID ids.ID, text string) api.Draft {
	return h.Decode[api.Draft](c.Put(api.DraftPut{ContentMd: text}, "/threads/%s/draft", threadID))
}

// assertResync checks that both routes refuse a cursor.
func assertResync(w *h.World, query string) {
	w.T.Helper()
	w.Sam.Get("/events?%s", query).Refused(http.StatusGone, "resync_required")
	socket := w.Sam.Dial("%s", query)
	assert.Equal(w.T, api.GatewayOpResyncRequired, socket.Next().Op)
	assert.Equal(w.T, 1000, closeCode(socket))
}

func prune(w *h.World) {
	w.Time.Advance(w.Config.Sync.EventRetention + time.Second)
	w.RunPeriodic("sync.prune_events")
}

func TestPagesAdvanceOverWhatOneMayNotSee(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	start := w.Head()
	fill(w, 5000)
	w.Grant(w.Robin, w.Eskalation, api.LevelRead)
	page := h.Decode[api.EventPage](w.Robin.Get("/events?after=%d", start))
	assert.Empty(t, page.Events)
	assert.True(t, start < page.NextCursor && page.NextCursor < page.HeadSeq, "the work for one page is bounded")
	assert.Equal(t, []string{"access.changed"}, h.Types(w.Robin.Events(start)))

	page = h.Decode[api.EventPage](w.Sam.Get("/events?after=%d&limit=2", start))
	assert.Equal(t, []int64{start + 1, start + 2, start + 2}, append(seqs(page.Events), page.NextCursor))
}

func TestRetentionAndResync(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	old := w.Alex.Say(w.Main, "old")
	edge := w.Head()
	w.Time.Advance(w.Config.Sync.EventRetention)
	w.Alex.Say(w.Main, "young")
	w.Time.Advance(time.Second)
	w.RunPeriodic("sync.prune_events")

	assert.Equal(t, []int64{edge + 1}, seqs(w.Logged(0)))
	assert.Len(t, w.Sam.Dial("after=%d", edge).CatchUp(), 1)
	assertResync(w, fmt.Sprint("after=", edge-1))
	assertResync(w, fmt.Sprint("after=", w.Head()+1))
	assertResync(w, fmt.Sprint("after=", edge, "&epoch=", ids.New()))
	assert.Equal(t, old, w.Sam.Message(old.ID), "messages outlive their events")

	prune(w)
	require.Empty(t, w.Logged(0))
	fresh := snapshot(w.Sam)
	m := w.Alex.Say(w.Main, "after the snapshot")
	events := w.Sam.Dial("after=%d&epoch=%s", fresh.HeadSeq, fresh.SyncEpoch).CatchUp()
	require.Len(t, events, 1)
	assert.Equal(t, m, message(events[0]))
}

func TestALiveSocketNeverStepsOverPrunedEvents(t *testing.T) {
	t.Parallel()
	w := h.New(t, onlyNotified)
	socket := w.Sam.Listen()
	w.Alex.Say(w.Main, "seen")
	cursor := socket.Next().Event.Seq
	// As if the node had been cut off from the database while an event came and went.
	w.Exec("UPDATE event_counter SET last_seq = last_seq + 1, pruned_seq = last_seq + 1")
	w.Alex.Say(w.Main, "after the gap")
	events, code := socket.Closed()
	assert.Empty(t, events)
	assert.Equal(t, 4013, code)
	assertResync(w, fmt.Sprint("after=", cursor))
}

func TestSnapshot(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	forum := w.AddChannel(api.ChannelCreate{Name: "Forum", Kind: "forum"})
	w.Grant(w.Sam, forum, api.LevelRead)
	dm := h.Decode[api.Channel](w.Sam.Post(api.DMCreate{UserIDs: []ids.ID{w.Alex.ID}}, "/dms"))
	post := h.Decode[api.ThreadCreated](
		w.Alex.Post(api.ThreadCreate{FirstMessage: new(h.Text("post"))}, "/channels/%s/threads", forum.ID),
	).Thread
	read := w.Alex.OpenThread(w.Allgemein)
	mentioning := w.Alex.OpenThread(w.Allgemein)
	moved := w.Alex.OpenThread(w.Allgemein)
	w.Alex.OpenThread(w.Allgemein) // of no interest to Sam
	w.Sam.Put(api.ReadStatePut{LastReadSeq: w.Alex.Say(read.ID, "read").ThreadSeq}, "/threads/%s/read-state", read.ID).
		OK()
	w.Alex.Say(mentioning.ID, "@sam")
	w.Alex.Say(moved.ID, "@sam")
	draft := putDraft(w.Sam, w.Main, "draft")
	putDraft(w.Sam, moved.ID, "out of reach")
	w.Move(moved.ID, w.Eskalation)

	got := snapshot(w.Sam)
	reads := api.MyAccess{Level: api.LevelRead, Capabilities: []api.Capability{}}
	w.Support.MyAccess, w.Allgemein.MyAccess, forum.MyAccess = api.MyAccess{}, reads, reads
	assert.Equal(t, []any{w.Head(), w.Sam.Principal, []api.Space{w.Support}, []api.Draft{draft}}, []any{
		got.HeadSeq, got.Me, got.Spaces, got.Drafts,
	})
	assert.ElementsMatch(t, []api.Channel{w.Allgemein, forum, dm}, got.Channels)
	var want []api.ReadState
	for _, id := range []ids.ID{w.Main, dm.MainThreadID, post.ID, read.ID, mentioning.ID} {
		want = append(want, h.Decode[api.ReadState](w.Sam.Get("/threads/%s/read-state", id)))
	}
	assert.ElementsMatch(t, want, got.ReadStates)

	nothing := snapshot(w.Robin)
	assert.Zero(t, len(nothing.Spaces)+len(nothing.Channels)+len(nothing.ReadStates)+len(nothing.Drafts))
}
