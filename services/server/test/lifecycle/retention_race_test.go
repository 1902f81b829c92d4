package lifecycle_test

import (
	"context"
	"net/http"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/chat"
	h "example.com/bothy/services/server/test/harness"
)

// Two passes run while people write in the threads that are leaving. Whatever was acknowledged must be there afterwards.
func TestRetention_BesideWriters(t *testing.T) {
	t.Parallel()
	w := h.New(t, inBatchesOf(3))
	var old []api.Message
	for range 40 {
		old = append(old, w.Alex.Say(w.Alex.OpenThread(w.Allgemein).ID, "old"), w.Alex.Say(w.Main, "old"))
	}
	keepDays(w, w.Allgemein, 1)
	w.Time.Advance(2 * h.Day)

	var group sync.WaitGroup
	var stored sync.Map
	for _, node := range []*h.Server{w.Server, w.Node()} {
		group.Go(func() { node.RunPeriodic("lifecycle.retention") })
	}
	send := func(m api.Message, quoted ids.ID) *h.Response {
		request := h.Text("young")
		request.ReplyToMessageID = quoted
		answer := w.Alex.Send(m.ThreadID, request)
		if answer.Status == http.StatusCreated {
			stored.Store(h.Decode[api.Message](answer).ID, nil)
		}
		return answer
	}
	for i, write := range []func(api.Message) *h.Response{
		func(m api.Message) *h.Response { return send(m, ids.None) },
		func(m api.Message) *h.Response { return send(m, m.ID) },
		func(m api.Message) *h.Response {
			return w.Alex.Patch(api.MessageEdit{ContentMd: "old, edited"}, "/messages/%s", m.ID)
		},
		func(m api.Message) *h.Response { return w.Alex.Put(nil, "/messages/%s/reactions/👍", m.ID) },
		func(m api.Message) *h.Response {
			return w.Alex.Post(api.ThreadCreate{ParentMessageID: m.ID}, "/channels/%s/threads", m.ChannelID)
		},
		func(m api.Message) *h.Response { return w.Sam.Get("/threads/%s/messages", m.ThreadID) },
	} {
		group.Go(func() {
			for n := i % 3; n < len(old); n += 3 {
				assert.Less(t, write(old[n]).Status, http.StatusInternalServerError)
			}
		})
	}
	group.Wait()

	acknowledged := 0
	for id := range stored.Range {
		acknowledged++
		require.Equal(t, "young", w.Sam.Message(id.(ids.ID)).ContentMd)
	}
	assert.Equal(t, acknowledged, w.Count("messages"))
	assert.Zero(t, w.Count(
		"threads t WHERE last_seq - first_seq + 1 <> (SELECT count(*) FROM messages WHERE thread_id = t.id)"))
	assert.NotContains(t, w.Dump(), "old, edited")
}

// The old message stands behind a young one, so the pass is about to make it a tombstone when its thread moves away.
func TestRetention_SparesAThreadThatMovesMeanwhile(t *testing.T) {
	t.Parallel()
	var w *h.World
	w = h.New(t, h.Subscribe(func(context.Context, chat.ThreadMoved) error {
		w.AwaitLockWaits(1)
		return nil
	}))
	thread := w.Alex.OpenThread(w.Allgemein)
	w.Alex.Say(thread.ID, "young")
	old := w.Alex.Say(thread.ID, "old")
	w.Exec("UPDATE messages SET created_at = $2 WHERE id = $1", old.ID, w.Time.Now().Add(-2*h.Day))
	keepDays(w, w.Allgemein, 1)
	release := w.Hold("SELECT FROM threads WHERE id = $1 FOR UPDATE", thread.ID)
	var both sync.WaitGroup

	both.Go(func() { w.RunPeriodic("lifecycle.retention") })
	w.AwaitLockWaits(1)
	both.Go(func() { w.Move(thread.ID, w.Eskalation) })
	w.AwaitLockWaits(2)
	release()
	both.Wait()

	assert.Equal(t, []string{"young", "old"}, textsIn(w.Alex, thread.ID))
}
