package lifecycle_test

import (
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	h "example.com/bothy/services/server/test/harness"
)

func TestReadingAThreadWhoseBeginningIsGone(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	keepForTenDays(w)
	start := w.Head()
	thread := h.Decode[api.ThreadCreated](w.Alex.Post(h.Object{
		"title": "Wheatear", "parent_message_id": w.Alex.Say(w.Main, "parent").ID,
	}, "/channels/%s/threads", w.Allgemein.ID)).Thread
	old := w.Alex.Say(thread.ID, "@sam plover one")
	w.Alex.Say(thread.ID, "plover two")
	w.Sam.Put(api.ReadStatePut{LastReadSeq: 0, MarkUnread: true}, "/threads/%s/read-state", thread.ID).OK()
	w.Alex.Put(api.DraftPut{ContentMd: "mine", ReplyToMessageID: old.ID}, "/threads/%s/draft", thread.ID).OK()
	w.Owner.Put(api.DraftPut{ReplyToMessageID: old.ID}, "/threads/%s/draft", thread.ID).OK()
	w.Time.Advance(6 * h.Day)
	young := []ids.ID{w.Alex.Say(thread.ID, "plover three").ID, w.Alex.Say(thread.ID, "@sam plover four").ID}
	found := func(word string) (messageIDs []ids.ID) {
		require.NoError(t, w.Index(t.Context()))
		for _, hit := range h.Decode[api.SearchResult](w.Sam.Get("/search?q=%s", word)).Items {
			messageIDs = append(messageIDs, hit.Message.ID)
		}
		return messageIDs
	}
	require.Equal(t, []ids.ID{old.ID}, found("wheatear"))

	w.Expire(5 * h.Day)

	page := h.Decode[api.MessagePage](w.Sam.Get("/threads/%s/messages?limit=1", thread.ID))
	assert.True(t, page.HasMoreBefore)
	page = h.Decode[api.MessagePage](w.Sam.Get("/threads/%s/messages?before_seq=4", thread.ID))
	assert.False(t, page.HasMoreBefore)
	require.Len(t, page.Items, 1)
	assert.ElementsMatch(t, young, found("plover"))
	assert.Equal(t, young[:1], found("wheatear"), "the title passes to the first message that is left")

	state := h.Decode[api.ReadState](w.Sam.Get("/threads/%s/read-state", thread.ID))
	assert.Equal(t, []int{2, 1}, []int{state.UnreadCount, state.MentionCount})
	assert.Zero(t, w.Count("inbox_items WHERE message_id = $1", old.ID))
	inbox := h.Decode[api.InboxPage](w.Sam.Get("/me/inbox"))
	require.NotEmpty(t, inbox.Items)
	for _, item := range inbox.Items {
		assert.Contains(t, young, item.MessageID)
	}
	draft := h.Decode[api.Draft](w.Alex.Get("/threads/%s/draft", thread.ID))
	assert.Equal(t, "mine", draft.ContentMd)
	assert.Zero(t, draft.ReplyToMessageID)
	assert.Empty(t, h.Decode[api.Snapshot](w.Owner.Get("/sync/snapshot")).Drafts)

	var created []ids.ID
	events := w.Sam.Events(start)
	for _, event := range events {
		if event.Type == api.EventTypeMessageCreated {
			created = append(created, event.Resource.ID)
		}
	}
	assert.Equal(t, young, created)
	assert.Contains(t, h.Types(events), "messages.expired")

	// A rebuild finds the thread although no message has the first number.
	w.Exec("DELETE FROM read_states")
	w.Exec("DELETE FROM event_followers")
	require.NoError(t, w.Index(t.Context()))
	assert.Equal(t, 1, w.Count("read_states WHERE principal_id = $1 AND following AND follow_seq = 0", w.Alex.ID))
}

func TestAThreadThatHasLeftDisturbsNoOther(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	keepForTenDays(w)
	start := w.Head()
	thread := w.Alex.OpenThread(w.Allgemein)
	w.Alex.Say(thread.ID, "@sam look")
	w.Alex.Put(api.DraftPut{ContentMd: "dunlin"}, "/threads/%s/draft", thread.ID).OK()
	w.Sam.Put(api.ReadStatePut{LastReadSeq: 1}, "/threads/%s/read-state", thread.ID).OK()
	require.NoError(t, w.Index(t.Context()))
	other := w.Node()
	w.Alex.On(other).Say(thread.ID, "this node knows the thread too")
	socket := w.Sam.Listen()
	socket.Tell(api.GatewayOpFocus, api.GatewayFocus{ThreadIDs: []ids.ID{thread.ID}})

	w.Expire(11 * h.Day)

	for _, table := range []string{"drafts", "read_states", "inbox_items", "search_documents", "event_log"} {
		assert.Zero(t, w.Count(table+" WHERE thread_id = $1", thread.ID), table)
	}
	var requests sync.WaitGroup
	for _, node := range []*h.Server{w.Server, other} {
		alex, mark := w.Alex.On(node), api.ReadStatePut{MarkUnread: true}
		for range 8 {
			requests.Go(func() { alex.Send(thread.ID, h.Text("late")).Missing() })
			requests.Go(func() { alex.Say(w.Main, "on time") })
			requests.Go(func() { alex.Put(mark, "/threads/%s/read-state", thread.ID).Missing() })
			requests.Go(func() { alex.Put(mark, "/threads/%s/read-state", w.Main).OK() })
		}
	}
	requests.Wait()
	assert.Len(t, w.Alex.History(w.Main), 16)
	assert.Contains(t, h.Types(socket.Until(api.EventTypeMessageCreated)), "messages.expired")
	for _, event := range w.Sam.Events(start) {
		assert.NotEqual(t, thread.ID, event.Scope.ThreadID, event.Type)
	}
	for _, state := range h.Decode[api.Snapshot](w.Sam.Get("/sync/snapshot")).ReadStates {
		assert.NotEqual(t, thread.ID, state.ThreadID)
	}

	for _, node := range []*h.Server{w.Server, other} {
		alex := w.Alex.On(node)
		alex.Put(api.DraftPut{ContentMd: "dunlin"}, "/threads/%s/draft", thread.ID).Missing()
		file := alex.Upload(w.Allgemein, "late.txt", []byte("late"))
		alex.Send(thread.ID, h.Text("late", file.ID)).Missing()
		alex.Say(w.Main, "the upload is still there", file.ID)
	}

	// This stands for a draft that was on its way while the thread left.
	w.Alex.Put(api.DraftPut{ContentMd: "dunlin"}, "/threads/%s/draft", w.Main).OK()
	w.Exec("UPDATE drafts SET thread_id = $1 WHERE thread_id = $2", thread.ID, w.Main)
	w.Alex.Put(api.DraftPut{ContentMd: "kept"}, "/threads/%s/draft", w.Main).OK()
	w.RunPeriodic("inbox.drop_stray_drafts")
	assert.NotContains(t, w.Dump(), "dunlin")
	assert.Len(t, h.Decode[api.Snapshot](w.Alex.Get("/sync/snapshot")).Drafts, 1)
}

func TestAnItemThatIsBeingWrittenLeavesWithItsMessage(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	keepForTenDays(w)
	require.NoError(t, w.Index(t.Context()))
	w.Alex.Say(w.Main, "@sam look")
	w.Time.Advance(11 * h.Day)
	release := w.Hold("SELECT FROM event_counter FOR UPDATE")
	var both sync.WaitGroup

	both.Go(func() { assert.NoError(t, w.Index(t.Context())) })
	w.AwaitLockWaits(1)
	both.Go(func() { w.RunPeriodic("lifecycle.retention") })
	w.AwaitLockWaits(2)
	release()
	both.Wait()

	assert.Zero(t, w.Count("messages"))
	assert.Zero(t, w.Count("inbox_items"))
	assert.Zero(t, w.Count("search_documents"))
}
