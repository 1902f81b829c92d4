package lifecycle_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/lifecycle"
	"example.com/bothy/services/server/internal/platform/config"
	h "example.com/bothy/services/server/test/harness"
)

func inBatchesOf(n int) h.Option {
	return h.Configure(func(c *config.Config) { c.Retention.Batch, c.Retention.BusyPercent = n, 100 })
}

func keepDays(w *h.World, channel api.Channel, days int) {
	w.SetChannel(channel, h.Object{"retention_days": days})
}

func textsIn(c *h.Client, threadID ids.ID) []string {
	texts := []string{}
	for _, m := range c.History(threadID) {
		texts = append(texts, m.ContentMd)
	}
	return texts
}

func threadNow(c *h.Client, id ids.ID) api.Thread {
	return h.Decode[api.Thread](c.Get("/threads/%s", id))
}

func TestRetention_IsOffUntilAPeriodIsSet(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	dm := w.Alex.OpenDM(w.Sam)
	w.Alex.Say(w.Main, "old")
	w.Alex.Say(dm.MainThreadID, "old")
	w.Expire(4000 * h.Day)
	assert.Equal(t, 2, w.Count("messages"))
	assert.Equal(t, api.Retention{}, h.Decode[api.Retention](w.Owner.Get("/retention")))
}

func TestRetention_RemovesNothingWhileItIsPaused(t *testing.T) {
	t.Parallel()
	w := h.New(t, h.Configure(func(c *config.Config) { c.Retention.Paused, c.Retention.AuditDays = true, 1 }))
	w.Alex.Say(w.Main, "old")
	keepDays(w, w.Allgemein, 1)
	entries := len(h.Decode[h.Object](w.Owner.Get("/audit"))["items"].([]any))
	w.Expire(2 * h.Day)
	assert.Equal(t, []string{"old"}, textsIn(w.Alex, w.Main))
	assert.Len(t, h.Decode[h.Object](w.Owner.Get("/audit"))["items"], entries)
}

func TestRetention_AChannelOverridesItsSpace(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	forGood, longer := w.Eskalation, w.AddChannel(api.ChannelCreate{Name: "Longer"})
	archived := w.AddChannel(api.ChannelCreate{Name: "Archived", Private: true})
	dm := w.Owner.OpenDM(w.Sam)
	for _, channel := range []api.Channel{w.Allgemein, forGood, longer, archived, dm} {
		w.Owner.Say(channel.MainThreadID, "old")
	}
	w.SetChannel(archived, h.Object{"archived": true})
	keepDays(w, forGood, 0)
	keepDays(w, longer, 60)
	w.Time.Advance(31 * h.Day)

	preview := h.Decode[api.RetentionPreview](w.Owner.Get("/spaces/%s/retention-preview?days=30", w.Support.ID))
	assert.Equal(t, [2]int64{2, 2}, [2]int64{preview.Messages, preview.Channels})
	w.Owner.Patch(h.Object{"retention_days": 30}, "/spaces/%s", w.Support.ID).OK()
	w.RunJobs() // Setting it has queued the pass.
	for channel, left := range map[*api.Channel]int{&w.Allgemein: 0, &archived: 0, &forGood: 1, &longer: 1, &dm: 1} {
		assert.Len(t, w.Owner.History(channel.MainThreadID), left, channel.Name)
	}
	assert.Equal(t, 30, h.Decode[api.Space](w.Sam.Get("/spaces/%s", w.Support.ID)).RetentionDays)
	assert.Equal(t, new(0), h.Decode[api.Channel](w.Alex.Get("/channels/%s", forGood.ID)).RetentionDays)

	assert.Nil(t, w.SetChannel(forGood, h.Object{"clear_retention": true}).RetentionDays)
	w.RunJobs()
	assert.Empty(t, w.Owner.History(forGood.MainThreadID))
	assert.Equal(t, 1, w.Count("audit_log WHERE action = 'space.updated' AND details->>'retention_days' = '30'"))
	assert.Equal(t, 1, w.Count("audit_log WHERE target_id = $1 AND details->>'changed' = 'retention_days'", longer.ID))
}

func TestRetention_OfDirectConversationsIsAKey(t *testing.T) {
	t.Parallel()
	w := h.New(t, h.Configure(func(c *config.Config) { c.Retention.DirectDays = 7 }))
	dm := w.Alex.OpenDM(w.Sam)
	assert.Equal(t, new(7), dm.RetentionDays)
	w.Alex.Say(dm.MainThreadID, "old")
	w.Alex.Say(w.Main, "old")
	w.Expire(7 * h.Day)
	w.Sam.Say(dm.MainThreadID, "young")
	assert.Equal(t, []string{"old", "young"}, textsIn(w.Sam, dm.MainThreadID), "it is not older than its period yet")
	assert.EqualValues(t, 1, h.Decode[api.RetentionPreview](w.Owner.Get("/retention/direct-preview?days=6")).Messages)
	w.Expire(time.Second)
	assert.Equal(t, []string{"young"}, textsIn(w.Sam, dm.MainThreadID))
	assert.Equal(t, []string{"old"}, textsIn(w.Sam, w.Main))
	assert.Equal(t, http.StatusForbidden, w.Alex.Patch(h.Object{"retention_days": 0}, "/channels/%s", dm.ID).Status)
}

func TestRetention_ThePreviewCountsAndChangesNothing(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	file := w.Alex.Upload(w.Allgemein, "notes.txt", []byte("notes"))
	w.Alex.Say(w.Main, "with a file", file.ID)
	w.Owner.Put(nil, "/messages/%s/pin", w.Alex.Say(w.Main, "pinned").ID).OK()
	w.Alex.Delete("/messages/%s", w.Alex.Say(w.Main, "deleted").ID).OK()
	w.Time.Advance(3 * h.Day)
	w.Alex.Say(w.Main, "young")
	preview := h.Decode[api.RetentionPreview](w.Owner.Get("/channels/%s/retention-preview?days=2", w.Allgemein.ID))
	assert.WithinDuration(t, w.Time.Now().Add(-2*h.Day), preview.Before, time.Millisecond)
	assert.Equal(t, api.RetentionPreview{
		Before: preview.Before, Messages: 2, WithFiles: 1, Pinned: 1, Channels: 1,
	}, preview)
	w.Expire(0)
	assert.Len(t, w.Alex.History(w.Main), 4)
}

func TestRetention_Refusals(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	channel, space := "/channels/"+w.Allgemein.ID.String(), "/spaces/"+w.Support.ID.String()
	for _, path := range []string{channel + "/retention-preview", space + "/retention-preview", "/retention/direct-preview"} {
		w.Alex.Get("%s?days=1", path).Is(http.StatusForbidden)
		w.Owner.Get("%s?days=0", path).Is(http.StatusBadRequest)
		w.Owner.Get("%s", path).Is(http.StatusBadRequest)
	}
	w.Robin.Get("%s/retention-preview?days=1", channel).Missing()
	w.Alex.Get("/retention").Is(http.StatusForbidden)
	for _, path := range []string{channel, space} {
		w.Alex.Patch(h.Object{"retention_days": 1}, "%s", path).Is(http.StatusForbidden)
		for _, days := range []any{-1, 36501, 1.5, "30"} {
			w.Owner.Patch(h.Object{"retention_days": days}, "%s", path).Is(http.StatusBadRequest)
		}
	}
	w.Owner.Patch(h.Object{"retention_days": 1, "clear_retention": true}, "%s", channel).
		Invalid("/retention_days", "invalid")
}

func TestRetention_PagesBeginWhereTheThreadDoes(t *testing.T) {
	t.Parallel()
	w := h.New(t, inBatchesOf(4))
	for range 6 {
		w.Alex.Say(w.Main, "old")
	}
	w.Time.Advance(2 * h.Day)
	for range 5 {
		w.Alex.Say(w.Main, "young")
	}
	keepDays(w, w.Allgemein, 1)
	w.RunJobs()
	require.EqualValues(t, 7, threadNow(w.Sam, w.Main).FirstSeq)

	pageOf := func(query string) string {
		page := h.Decode[api.MessagePage](w.Sam.Get("/threads/%s/messages?limit=3&%s", w.Main, query))
		var seqs []int64
		for _, m := range page.Items {
			seqs = append(seqs, m.ThreadSeq)
		}
		return fmt.Sprint(page.HasMoreBefore, seqs, page.HasMoreAfter)
	}
	for query, want := range map[string]string{
		"":             "true [9 10 11] false",
		"before_seq=9": "false [7 8] true",
		"before_seq=7": "false [] true",
		"before_seq=2": "false [] true",
		"after_seq=0":  "false [7 8 9] true",
		"after_seq=7":  "true [8 9 10] true",
		"around_seq=1": "false [7 8 9] true",
		"around_seq=9": "true [8 9 10] true",
	} {
		assert.Equal(t, want, pageOf(query), query)
	}
	w.Expire(2 * h.Day)
	for _, query := range []string{"", "before_seq=5", "after_seq=0", "after_seq=11", "around_seq=3"} {
		assert.Equal(t, "false [] false", pageOf(query), query)
	}
	assert.EqualValues(t, 12, w.Alex.Say(w.Main, "next").ThreadSeq)
}

func TestRetention_AThreadOutlivesItsParentAndLeavesWithItsLastMessage(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	living, finished := w.Alex.OpenThread(w.Allgemein), w.Alex.OpenThread(w.Allgemein)
	neverUsed := w.Alex.OpenThread(w.Allgemein)
	w.Alex.Patch(h.Object{"title": "Plans"}, "/threads/%s", neverUsed.ID).OK()
	quoted := w.Alex.Say(living.ID, "old")
	w.Alex.Say(finished.ID, "old")
	w.Time.Advance(2 * h.Day)
	reply := h.Text("young")
	reply.ReplyToMessageID = quoted.ID
	w.Alex.Send(living.ID, reply).OK()
	keepDays(w, w.Allgemein, 1)
	head := w.Head()
	w.RunJobs()

	now := threadNow(w.Sam, living.ID)
	assert.Equal(t, []any{ids.None, "", int64(2)}, []any{now.ParentMessageID, now.Title, now.FirstSeq})
	left := w.Sam.History(living.ID)
	require.Len(t, left, 1)
	assert.Equal(t, ids.None, left[0].ReplyToMessageID)
	w.Sam.Get("/messages/%s", quoted.ID).Missing()
	for _, gone := range []ids.ID{finished.ID, neverUsed.ID} {
		w.Sam.Get("/threads/%s", gone).Missing()
		w.Alex.Send(gone, h.Text("too late")).Missing()
	}
	events := w.Sam.Events(head)
	require.Equal(t, []string{"thread.updated", "messages.expired", "messages.expired"}, h.Types(events))
	first := h.Payload[api.ExpiredPayload](events[1])
	assert.ElementsMatch(t,
		[]api.ThreadStart{{ThreadID: w.Main, FirstSeq: 4}, {ThreadID: living.ID, FirstSeq: 2}}, first.Threads)
	assert.Equal(t, []ids.ID{finished.ID}, first.RemovedThreadIDs)
	assert.Equal(t, []ids.ID{neverUsed.ID}, h.Payload[api.ExpiredPayload](events[2]).RemovedThreadIDs)
	assert.Empty(t, w.Robin.Events(head))
	for _, text := range []string{"A topic", "Plans", `"old"`} {
		assert.NotContains(t, w.Dump(), text)
	}

	w.Alex.Say(living.ID, "A new topic")
	assert.Equal(t, "A new topic", threadNow(w.Sam, living.ID).Title)
}

func TestRetention_AYoungDraftKeepsItsThread(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	thread := w.Alex.OpenThread(w.Allgemein)
	w.Alex.Say(thread.ID, "old")
	keepDays(w, w.Allgemein, 2)
	w.Time.Advance(h.Day)
	w.Owner.Put(api.DraftPut{ContentMd: "Half a thought"}, "/threads/%s/draft", thread.ID).OK()
	w.Expire(h.Day + time.Hour)
	assert.Empty(t, w.Owner.History(thread.ID))
	assert.Equal(t, "Half a thought", h.Decode[api.Draft](w.Owner.Get("/threads/%s/draft", thread.ID)).ContentMd)
	w.Expire(h.Day)
	w.Owner.Get("/threads/%s", thread.ID).Missing()
	assert.NotContains(t, w.Dump(), "Half a thought")
}

func TestRetention_AMovedThreadHasThePeriodOfItsNewChannel(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	saved, doomed := w.Alex.OpenThread(w.Allgemein), w.Alex.OpenThread(w.Eskalation)
	w.Alex.Say(saved.ID, "old")
	w.Alex.Say(doomed.ID, "old")
	w.Move(saved.ID, w.Eskalation)
	w.Move(doomed.ID, w.Allgemein)
	keepDays(w, w.Allgemein, 1)
	w.Expire(2 * h.Day)
	assert.Equal(t, []string{"old"}, textsIn(w.Alex, saved.ID))
	assert.Empty(t, threadNow(w.Alex, saved.ID).Title)
	w.Alex.Get("/threads/%s", doomed.ID).Missing()
	w.Alex.Get("/messages/%s", doomed.ParentMessageID).OK()
	assert.Contains(t, h.Types(w.Sam.Events(0)), "thread.moved_out")
}

func TestRetention_ALongerPeriodStopsAPass(t *testing.T) {
	t.Parallel()
	var w *h.World
	w = h.New(t, inBatchesOf(2), h.Subscribe(func(context.Context, lifecycle.Delete) error {
		keepDays(w, w.Allgemein, 30)
		return nil
	}))
	for range 6 {
		w.Alex.Say(w.Main, "old")
	}
	keepDays(w, w.Allgemein, 1)
	w.Expire(2 * h.Day)
	assert.Len(t, w.Alex.History(w.Main), 4)
}

// Whatever the order of the times and the size of the batches, exactly the old texts go, and no thread gets a gap.
func TestRetention_TimesInAnyOrder(t *testing.T) {
	t.Parallel()
	for seed := range uint64(4) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(seed, 1)) //nolint:gosec // It must repeat.
			w := h.New(t, inBatchesOf(1+random.IntN(8)))
			threads := []ids.ID{w.Main, w.Alex.OpenThread(w.Allgemein).ID, w.Alex.OpenThread(w.Allgemein).ID}
			written := map[ids.ID]time.Time{}
			for range 30 {
				m := w.Alex.Say(threads[random.IntN(len(threads))], "text")
				written[m.ID] = w.Time.Now().Add(-time.Duration(random.IntN(6)) * h.Day)
				w.Exec("UPDATE messages SET created_at = $2 WHERE id = $1", m.ID, written[m.ID])
			}
			keepDays(w, w.Allgemein, 4)
			for range 6 {
				w.Expire(h.Day)
				for id, at := range written {
					kept := w.Count("messages WHERE id = $1 AND content_md = 'text'", id) == 1
					require.Equal(t, !at.Before(w.Time.Now().Add(-4*h.Day)), kept)
				}
				require.Zero(t, w.Count(`threads t WHERE last_seq - first_seq + 1 <> (SELECT count(*) FROM messages
					WHERE thread_id = t.id AND thread_seq BETWEEN first_seq AND last_seq)`))
			}
			assert.Zero(t, w.Count("messages"), "the tombstones have left too")
			assert.Zero(t, w.Count("threads WHERE kind = 'thread'"))
		})
	}
}
