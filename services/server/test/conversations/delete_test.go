package conversations_test

import (
	"bytes"
	"context"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/lifecycle"
	"example.com/bothy/services/server/internal/modules/files"
	"example.com/bothy/services/server/internal/modules/files/adapters/clamd/clamdtest"
	"example.com/bothy/services/server/internal/modules/files/domain/picture/picturetest"
	h "example.com/bothy/services/server/test/harness"
)

// secret is in every text and file name that must be gone after a delete.
const secret = "zanzibar"

// statistics selects the samples of values that ANALYZE has kept.
const statistics = `SELECT coalesce(string_agg(s::text, ' '), '') FROM pg_stats s WHERE schemaname = 'public'`

func assertForgotten(w *h.World) {
	w.T.Helper()
	dump := strings.ToLower(w.Dump() + w.Log() + h.Scalar[string](w.Server, statistics))
	if at := strings.Index(dump, secret); at >= 0 {
		w.T.Errorf("deleted content is left in: %s", dump[max(at-600, 0):min(at+200, len(dump))])
	}
}

func TestDeleteLeavesATombstone(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	mine, theirs := w.Alex.Say(w.Main, "mine @sam"), w.Owner.Say(w.Main, "theirs")
	head := w.Head()
	w.Alex.Delete("/messages/%s", theirs.ID).Refused(http.StatusForbidden, "forbidden", "capability_missing")
	w.Alex.With("If-Match", `"7"`).
		Delete("/messages/%s", mine.ID).
		Refused(http.StatusPreconditionFailed, "version_conflict")
	w.Owner.Delete("/messages/%s", mine.ID).Is(http.StatusNoContent)
	w.Alex.Delete("/messages/%s", mine.ID).Is(http.StatusNoContent)

	tombstone := mine
	tombstone.ContentMd, tombstone.MentionIDs, tombstone.Version, tombstone.DeletedAt = "", []ids.ID{}, mine.Version+1, w.Clock.Now()
	assert.Equal(t, []api.Message{tombstone, theirs}, w.Sam.History(w.Main))
	events := w.Sam.Events(head)
	require.Equal(t, []string{"message.deleted"}, h.Types(events))
	assert.Equal(t, tombstone, h.Payload[api.MessagePayload](events[0]).Message)
}

func TestDeleteRemovesEveryCopy(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	forum := w.AddChannel(api.ChannelCreate{Name: "Forum", Kind: "forum"})
	once := func(key string) *h.Client { return w.Alex.With("Idempotency-Key", key) }

	// A message that was drafted, carries a file, is edited, and gives two threads their titles.
	file := once("upload").Upload(w.Allgemein, "Zanzibar.txt", []byte("content"))
	w.Alex.Put(api.DraftPut{ContentMd: "Zanzibar"}, "/threads/%s/draft", w.Main).OK()
	w.Alex.Put(api.DraftPut{ContentMd: "Zanzibar plans", FileIDs: []ids.ID{file.ID}}, "/threads/%s/draft", w.Main).OK()
	request := h.Text("Zanzibar plans", file.ID)
	request.ClearDraft = true
	m := h.Decode[api.Message](w.Alex.Send(w.Main, request))
	w.RunJobs()
	opening := api.ThreadCreate{ParentMessageID: m.ID}
	under := h.Decode[api.ThreadCreated](once("thread").Post(opening, "/channels/%s/threads", w.Allgemein.ID)).Thread
	once("close").Post(nil, "/threads/%s/close", under.ID).OK()
	edit(w.Alex, m, "Zanzibar again").OK()
	w.Move(under.ID, w.Eskalation)
	post := h.Decode[api.ThreadCreated](
		once(
			"post",
		).Post(api.ThreadCreate{FirstMessage: new(h.Text("Zanzibar post"))}, "/channels/%s/threads", forum.ID),
	)
	w.Alex.Patch(h.Object{"title": "Set by Alex"}, "/threads/%s", post.Thread.ID).OK()
	index(w)
	require.Len(t, search(w.Alex, secret), 2)
	require.Contains(t, w.Dump(), "Zanzibar.txt")
	w.Exec("ANALYZE")

	w.Alex.Delete("/messages/%s", m.ID).OK()
	w.Alex.Delete("/messages/%s", post.FirstMessage.ID).OK()
	assertForgotten(w)
	assert.Empty(t, search(w.Alex, secret))
	assert.Equal(t, "Set by Alex", h.Decode[api.Thread](w.Alex.Get("/threads/%s", post.Thread.ID)).Title)
	once("thread").Post(opening, "/channels/%s/threads", w.Allgemein.ID).Refused(http.StatusGone, "gone")
	assert.Equal(t, w.Alex.Message(m.ID), h.Decode[api.Message](w.Alex.Send(w.Main, request)),
		"a late repeat gets the tombstone")
	index(w)
	assertForgotten(w)
}

func TestDeleteRemovesWhatARunHasCopied(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	trigger := w.Alex.Say(w.Main, "@lotse about Zanzibar")
	runID := w.Alex.RunFor(trigger.ID).ID
	model := w.Lotse.As(w.Lotse.StartRun(runID))
	model.With("Idempotency-Key", "progress").Post(h.Object{
		"text_delta":  "Zanzibar is",
		"status_line": "Reading Zanzibar",
		"steps":       []h.Object{{"id": "1", "title": "Zanzibar map"}},
	}, "/runs/%s/progress", runID).OK()
	run := h.Decode[api.Run](model.With("Idempotency-Key", "finish").Post(
		api.RunFinish{
			State: api.RunEndStateCompleted,
			Reply: &api.RunReply{ContentMd: "Zanzibar is far"},
		}, "/runs/%s/finish", runID),
	)
	index(w)

	w.Exec("ANALYZE")
	w.Owner.Delete("/messages/%s", run.ReplyMessageID).OK()
	w.Owner.Delete("/messages/%s", trigger.ID).OK()
	assertForgotten(w)
}

func TestDeleteTakesTheFileAlong(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	file := w.Alex.Upload(w.Allgemein, "Zanzibar.png", picturetest.Plain(t, "image/png", 900, 600))
	m := w.Alex.Say(w.Main, "", file.ID)
	w.RunJobs()
	paths := []string{"", "/content", "/thumbnails/small", "/thumbnails/large"}
	for _, path := range paths {
		w.Sam.Get("/files/%s%s", file.ID, path).OK()
	}
	require.NotEmpty(t, w.Stored())

	w.Alex.Delete("/messages/%s", m.ID).OK()
	for _, path := range paths {
		for _, c := range []*h.Client{w.Sam, w.Alex, w.Owner} {
			c.Get("/files/%s%s", file.ID, path).Missing()
		}
	}
	assertForgotten(w)
	w.Pass(5 * time.Minute)
	w.RunPeriodic("files.purge_objects")
	assert.Empty(t, w.Stored())
}

// gate stops whoever passes it until it is opened.
type gate struct{ reached, opened chan struct{} }

func newGate() gate { return gate{make(chan struct{}), make(chan struct{})} }

func (g gate) pass() {
	close(g.reached)
	<-g.opened
}

// stopAt holds the unit of work that publishes an E open, with all its locks.
func stopAt[E any](g gate) h.Option {
	return h.Subscribe(func(context.Context, E) error {
		g.pass()
		return nil
	})
}

// race starts second once first has reached the gate, and opens that when second waits for a lock.
func race(w *h.World, g gate, first, second func()) {
	var running sync.WaitGroup
	defer running.Wait()
	defer close(g.opened)
	running.Go(first)
	<-g.reached
	running.Go(second)
	w.AwaitLockWaits(1)
}

// indexUncommitted indexes, and stops before the commit.
func indexUncommitted(w *h.World, g gate) func() {
	return func() {
		assert.NoError(w.T, w.DB.Run(w.T.Context(), func(ctx context.Context) error {
			defer g.pass()
			return w.Index(ctx)
		}))
	}
}

func TestDeleteRaces(t *testing.T) {
	t.Parallel()
	content := []byte("the file's content")
	prepare := func(t *testing.T, options ...h.Option) (w *h.World, remove func()) {
		t.Parallel()
		w = h.New(t, options...)
		m := w.Alex.Say(w.Main, "Zanzibar", w.Alex.Upload(w.Allgemein, "Zanzibar.txt", content).ID)
		return w, func() { w.Alex.Delete("/messages/%s", m.ID).OK() }
	}
	t.Run("the indexer is first", func(t *testing.T) {
		g := newGate()
		w, remove := prepare(t)
		race(w, g, indexUncommitted(w, g), remove)
		assertForgotten(w)
	})
	t.Run("the indexer is second", func(t *testing.T) {
		g := newGate()
		w, remove := prepare(t, stopAt[lifecycle.Delete](g))
		race(w, g, remove, func() { index(w) })
		assertForgotten(w)
	})
	t.Run("the check is first", func(t *testing.T) {
		g := newGate()
		w, remove := prepare(t, stopAt[files.FileFinalized](g))
		race(w, g, w.RunJobs, remove)
		assertForgotten(w)
	})
	t.Run("the check is second", func(t *testing.T) {
		g := newGate()
		w, remove := prepare(t, stopAt[lifecycle.Delete](g))
		race(w, g, remove, w.RunJobs)
		assertForgotten(w)
	})
	t.Run("in the middle of the scan", func(t *testing.T) {
		w, remove := prepare(t)
		w.Clamd.Answer(func(scanned []byte) string {
			if bytes.Equal(scanned, content) {
				remove()
			}
			return clamdtest.Judge(scanned)
		})
		w.RunJobs()
		assertForgotten(w)
		w.Pass(5 * time.Minute)
		w.RunPeriodic("files.purge_objects")
		assert.Empty(t, w.Stored())
	})
}
