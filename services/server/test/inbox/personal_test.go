package inbox_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/platform/config"
	h "example.com/bothy/services/server/test/harness"
)

func putDraft(c *h.Client, threadID ids.ID, text string) api.Draft {
	return h.Decode[api.Draft](c.Put(api.DraftPut{ContentMd: text}, "/threads/%s/draft", threadID))
}

func drafts(c *h.Client) []api.Draft { return h.Decode[api.DraftList](c.Get("/me/drafts")).Items }

func readState(c *h.Client, threadID ids.ID) api.ReadState {
	return h.Decode[api.ReadState](c.Get("/threads/%s/read-state", threadID))
}

func markRead(c *h.Client, threadID ids.ID, seq int64) api.ReadState {
	return h.Decode[api.ReadState](c.Put(api.ReadStatePut{LastReadSeq: seq}, "/threads/%s/read-state", threadID))
}

func TestDraftsReachOnlyTheirAuthor(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	start := w.Head()
	putDraft(w.Sam, w.Main, "first thought")
	draft := putDraft(w.Sam, w.Main, "second thought")
	assert.Equal(t, []api.Draft{draft}, drafts(w.Sam))
	events := w.Sam.Events(start)
	require.Equal(t, []string{"draft.updated"}, h.Types(events), "only the last change is kept")
	assert.Equal(t, draft, h.Payload[api.DraftPayload](events[0]).Draft)
	assert.NotContains(t, w.Dump(), "first thought")
	assert.Empty(t, w.Owner.Events(start))
	assert.Empty(t, drafts(w.Owner))

	w.Revoke(w.SamGrant)
	assert.Empty(t, drafts(w.Sam))
	w.Grant(w.Sam, w.Allgemein, api.LevelRead)
	assert.Equal(t, []api.Draft{draft}, drafts(w.Sam))

	start = w.Head()
	w.Sam.Delete("/threads/%s/draft", w.Main).Is(http.StatusNoContent)
	w.Sam.Delete("/threads/%s/draft", w.Main).Is(http.StatusNoContent)
	assert.Equal(t, []string{"draft.deleted"}, h.Types(w.Sam.Events(start)))
	assert.NotContains(t, w.Dump(), "second thought")
}

func TestASendClearsOnlyItsAuthorsDraft(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	mine, theirs := putDraft(w.Alex, w.Main, "mine"), putDraft(w.Sam, w.Main, "theirs")
	w.Alex.Say(w.Main, "from another device")
	assert.Equal(t, []api.Draft{mine}, drafts(w.Alex))
	request := h.Text("mine")
	request.ClearDraft = true
	w.Alex.Send(w.Main, request).OK()
	assert.Empty(t, drafts(w.Alex))
	assert.Equal(t, []api.Draft{theirs}, drafts(w.Sam))

	next := putDraft(w.Alex, w.Main, "next")
	w.Alex.Send(w.Main, request).Is(http.StatusOK)
	assert.Equal(t, []api.Draft{next}, drafts(w.Alex), "a repeated send leaves the new draft alone")
}

func TestDraftLimits(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	start := w.Head()
	longest := putDraft(w.Sam, w.Main, strings.Repeat("x", int(w.Config.Message.MaxContentBytes)))
	assert.True(t, w.Sam.Events(start)[0].Truncated)
	put := func(request api.DraftPut) *h.Response { return w.Sam.Put(request, "/threads/%s/draft", w.Main) }
	put(api.DraftPut{ContentMd: longest.ContentMd + "x"}).Is(http.StatusRequestEntityTooLarge)
	put(api.DraftPut{ContentMd: "a\x00b"}).Is(http.StatusBadRequest)
	var fileIDs []ids.ID
	for range w.Config.Message.MaxAttachments + 1 {
		fileIDs = append(fileIDs, ids.New())
	}
	put(api.DraftPut{FileIDs: fileIDs}).Invalid("/file_ids", "limit_reached")
	assert.Equal(t, []api.Draft{longest}, drafts(w.Sam))
}

func TestReadStatesAndCounts(t *testing.T) {
	t.Parallel()
	w := h.New(t, h.Configure(func(c *config.Config) { c.Sync.UnreadCountMax = 5 }))
	counts := func(s api.ReadState) [3]int { return [3]int{int(s.LastReadSeq), s.UnreadCount, s.MentionCount} }
	w.Owner.Say(w.Main, "one @alex")
	w.Alex.Say(w.Main, "own @alex")
	w.Owner.Delete("/messages/%s", w.Owner.Say(w.Main, "deleted @alex").ID).OK()
	last := w.Owner.Say(w.Main, "four")
	assert.Equal(t, [3]int{0, 2, 1}, counts(readState(w.Alex, w.Main)))
	w.Owner.Patch(api.MessageEdit{ContentMd: "four @alex"}, "/messages/%s", last.ID).OK()

	start := w.Head()
	assert.Equal(t, [3]int{1, 1, 1}, counts(markRead(w.Alex, w.Main, 1)))
	assert.Equal(t, [3]int{4, 0, 0}, counts(markRead(w.Alex, w.Main, 99)), "no further than the thread goes")
	assert.Equal(t, [3]int{4, 0, 0}, counts(markRead(w.Alex, w.Main, 2)), "a late request does not go back")
	back := h.Decode[api.ReadState](
		w.Alex.Put(api.ReadStatePut{LastReadSeq: 0, MarkUnread: true}, "/threads/%s/read-state", w.Main),
	)
	assert.Equal(t, [3]int{0, 2, 2}, counts(back))
	events := w.Alex.Events(start)
	require.Len(t, events, 1)
	assert.Equal(t, back, h.Payload[api.ReadStatePayload](events[0]).ReadState)
	assert.Empty(t, w.Owner.Events(start))

	for range 5 {
		w.Owner.Say(w.Main, "@alex")
	}
	assert.Equal(t, [3]int{0, 5, 5}, counts(readState(w.Alex, w.Main)))
	w.SetChannel(w.Allgemein, h.Object{"archived": true})
	assert.Equal(t, [3]int{9, 0, 0}, counts(markRead(w.Alex, w.Main, 9)), "reading is no write")
}

func TestALiveSocketGetsTheCountsOfNow(t *testing.T) {
	t.Parallel()
	w := h.New(t, h.Configure(func(c *config.Config) { c.Sync.TailPollInterval = time.Hour }))
	w.Alex.Say(w.Main, "one")
	w.Alex.Say(w.Main, "two @sam")
	start, phone, other := w.Head(), w.Sam.On(w.Node()).Listen(), w.Alex.Listen()

	state := markRead(w.Sam, w.Main, 1)
	event := phone.Next().Event
	assert.Equal(t, state, h.Payload[api.ReadStatePayload](event).ReadState)
	assert.Equal(t, []api.Event{event}, w.Sam.Events(start), "both routes give the same event")

	w.Alex.Say(w.Main, "three")
	assert.Equal(t, []string{"message.created"}, h.Types(other.Until("message.created")), "nothing of Sam's")
	later := h.Payload[api.ReadStatePayload](w.Sam.Events(start)[0]).ReadState
	assert.Equal(t, readState(w.Sam, w.Main), later)
	assert.Equal(t, 2, later.UnreadCount)
}

func TestAChangeFollowsItsThreadOutOfReach(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	thread := w.Alex.OpenThread(w.Allgemein)
	seq, start := w.Alex.Say(thread.ID, "hello").ThreadSeq, w.Head()
	putDraft(w.Sam, thread.ID, "draft")
	markRead(w.Sam, thread.ID, seq)
	w.Move(thread.ID, w.Eskalation)

	assert.Equal(t, []string{"thread.moved_out"}, slices.DeleteFunc(h.Types(w.Sam.Events(start)), func(t string) bool {
		return strings.HasPrefix(t, "message.") // the note that stays behind
	}))
	w.Sam.Put(api.DraftPut{}, "/threads/%s/draft", thread.ID).Is(http.StatusNotFound)
	w.Sam.Put(api.ReadStatePut{}, "/threads/%s/read-state", thread.ID).Is(http.StatusNotFound)
	w.Sam.Put(api.ReadStatePut{}, "/threads/%s/read-state", ids.New()).Is(http.StatusNotFound)
}

func TestPagesOfDraftsStepOverUnreadableOnes(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	var want, got []api.Draft
	for i := range 9 {
		thread := w.Alex.OpenThread(w.Allgemein)
		if draft := putDraft(w.Sam, thread.ID, "draft"); i%3 == 0 {
			want = append(want, draft)
		} else {
			w.Move(thread.ID, w.Eskalation)
		}
	}
	for cursor, pages := "", 1; ; pages++ {
		list := h.Decode[api.DraftList](w.Sam.Get("/me/drafts?limit=2%s", cursor))
		if got, cursor = append(got, list.Items...), "&cursor="+list.NextCursor.String(); list.NextCursor == ids.None {
			assert.Equal(t, 2, pages)
			break
		}
	}
	assert.Equal(t, want, got)
}
