package conversations_test

import (
	"fmt"
	"net/url"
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

func index(w *h.World) {
	w.T.Helper()
	require.NoError(w.T, w.Index(w.T.Context()))
}

// search returns the ids of the hits on all pages.
func search(c *h.Client, q string, filters ...string) []ids.ID {
	c.Server.T.Helper()
	found, query := []ids.ID{}, strings.Join(append(filters, "q="+url.QueryEscape(q)), "&")
	for cursor := ""; ; {
		result := h.Decode[api.SearchResult](c.Get("/search?%s%s", query, cursor))
		for _, hit := range result.Items {
			found = append(found, hit.Message.ID)
		}
		if result.NextCursor == ids.None {
			return found
		}
		cursor = "&cursor=" + result.NextCursor.String()
	}
}

func idsOf(messages ...api.Message) []ids.ID {
	list := []ids.ID{}
	for _, m := range messages {
		list = append(list, m.ID)
	}
	return list
}

// bury puts so many newer documents on top that a search for anything else
// has to use the index of words.
func bury(w *h.World) {
	w.Exec(
		`INSERT INTO search_documents SELECT gen_random_uuid(), $1, $2, $3, false, $4, ' filler ' FROM generate_series(1, 2600)`,
		w.Main,
		w.Allgemein.ID,
		w.Owner.ID,
		w.Clock.Now().Add(time.Hour),
	)
}

// bothWays runs check while the messages are recent, and again once they are buried.
func bothWays(w *h.World, check func(way string)) {
	index(w)
	check("walking")
	bury(w)
	check("through the index")
}

func TestSearchFindsWordsPrefixesAndPhrases(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	say := func(text string, files ...ids.ID) api.Message { return w.Alex.Say(w.Main, text, files...) }
	shanghai, beach, miller := say("我家在上海东边。"), say("晚上，海边很美"), say("Grüße von Herrn **Müller**")
	tokyo, fox, other := say("東京のサーバーがダウンした"), say("The quick brown fox"), say("brown, quick and foxy")
	report := say("see the", w.Alex.Upload(w.Allgemein, "Quartalsübersicht_2026.pdf", []byte("x")).ID)

	bothWays(w, func(way string) {
		for q, want := range map[string][]api.Message{
			"上海":                      {shanghai},
			"海":                       {beach, shanghai},
			"东边 我家":                   {shanghai},
			"海上":                      nil,
			"muller":                  {miller},
			"MÜL":                     {miller},
			"grusse":                  {miller},
			"uller":                   nil,
			"サーバー":                    {tokyo},
			"ｻｰﾊﾞｰ":                   {tokyo},
			"東京 ダウン":                  {tokyo},
			"タウン":                     nil,
			"fox quick":               {other, fox},
			`"fox"`:                   {fox},
			`"quick brown"`:           {fox},
			"“brown quick”":           {other},
			`"quick bro"`:             nil,
			"fox wolf":                nil,
			"quartalsubersicht":       {report},
			"see 2026.pdf":            {report},
			`"the quartalsubersicht"`: nil,
		} {
			assert.Equal(t, idsOf(want...), search(w.Sam, q), "%s, %s", q, way)
		}
	})
	hit := h.Decode[api.SearchResult](w.Sam.Get("/search?q=muller")).Items[0]
	assert.Equal(
		t,
		api.SearchHit{
			Message: w.Sam.Message(miller.ID),
			Snippet: miller.ContentMd,
			Matches: []api.SearchRange{{Start: 18, End: 24}},
		},
		hit,
	)
	assert.NotContains(t, w.Log(), "muller")
}

func TestNoTextMakesSearchFail(t *testing.T) {
	t.Parallel()
	w := h.New(t, h.Configure(func(c *config.Config) { c.Message.MaxContentBytes = 1500000 }))
	var distinct strings.Builder
	for i := range 6000 {
		fmt.Fprintf(&distinct, "%0200d ", i)
	}
	beyondAVector := w.Alex.Say(w.Main, distinct.String()+"omega point")
	long := w.Alex.Say(w.Main, strings.Repeat("to be or ", 7000)+"not to sleep")
	oneWord := w.Alex.Say(w.Main, strings.Repeat("ж", 5000))
	w.Alex.Say(w.Main, `?!... '\' :* & | %_`)

	bothWays(w, func(way string) {
		for q, want := range map[string][]api.Message{
			`"omega point"`: {beyondAVector}, `"point omega"`: nil, `"or not to sleep"`: {long}, `"not to be"`: nil,
			strings.Repeat("ж", 1000): {oneWord}, strings.Repeat("漢", 1000): nil, strings.Repeat("ﷺ", 1000): nil,
			"": nil, `"`: nil, "*": nil, "%": nil, `?!... '\' :* & | %_`: nil, `sleep' | !(`: {long}, "\u0301": nil,
		} {
			assert.Equal(t, idsOf(want...), search(w.Sam, q), "%.30s, %s", q, way)
		}
	})
	assert.Equal(t, "#query/q", w.Sam.Get("/search?q=a%%00b").Refused(400, "validation_failed").Errors[0].Pointer)
	assert.Equal(t, "#query/q", w.Sam.Get("/search?q=a%%FFb").Refused(400, "validation_failed").Errors[0].Pointer)
}

func TestSearchFiltersAndPages(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	var m []api.Message
	for _, say := range []func() api.Message{
		func() api.Message { return w.Alex.Say(w.Main, "budget") },
		func() api.Message { return w.Owner.Say(w.Main, "budget") },
		func() api.Message { return w.Alex.Say(w.Eskalation.MainThreadID, "budget") },
		func() api.Message {
			return w.Alex.Say(w.Main, "", w.Alex.Upload(w.Allgemein, "budget.txt", []byte("x")).ID)
		},
	} {
		w.Time.Advance(time.Second)
		m = append(m, say())
	}
	at := func(m api.Message) string { return m.CreatedAt.Format(time.RFC3339Nano) }
	bothWays(w, func(way string) {
		for filter, want := range map[string][]api.Message{
			"limit=1":                                   {m[3], m[2], m[1], m[0]},
			"channel_id=" + w.Eskalation.ID.String():    {m[2]},
			"channel_id=" + w.Allgemein.ID.String():     {m[3], m[1], m[0]},
			"author_id=" + w.Owner.ID.String():          {m[1]},
			"has_file=true":                             {m[3]},
			"has_file=false":                            {m[2], m[1], m[0]},
			"limit=1&before=" + at(m[2]):                {m[1], m[0]},
			"after=" + at(m[2]):                         {m[3]},
			"after=" + at(m[0]) + "&before=" + at(m[2]): {m[1]},
		} {
			assert.Equal(t, idsOf(want...), search(w.Alex, "budget", filter), "%s, %s", filter, way)
		}
		assert.Equal(t, idsOf(m[3], m[1], m[0]), search(w.Sam, "budget"))
		assert.Empty(t, search(w.Sam, "budget", "channel_id="+w.Eskalation.ID.String()))
		assert.Empty(t, search(w.Robin, "budget"))
	})

	// One page joins what the walk and the index have found.
	w.Time.Advance(2 * time.Hour)
	newest := w.Alex.Say(w.Main, "budget")
	index(w)
	assert.Equal(t, idsOf(newest, m[3], m[2], m[1], m[0]), search(w.Alex, "budget", "limit=3"))
	w.Alex.Delete("/messages/%s", m[2].ID).OK()
	after := h.Decode[api.SearchResult](w.Alex.Get("/search?q=budget&limit=1&cursor=%s", m[2].ID))
	assert.Equal(t, m[1].ID, after.Items[0].Message.ID, "a deleted cursor keeps its place")
}

func TestSearchFollowsEditsAndMoves(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	thread := w.Alex.OpenThread(w.Allgemein)
	m := w.Alex.Say(thread.ID, "apples")
	index(w)
	w.Alex.Patch(api.MessageEdit{ContentMd: "pears"}, "/messages/%s", m.ID).OK()
	assert.Empty(t, search(w.Sam, "apples"), "also before the index has caught up")
	index(w)
	assert.Equal(t, idsOf(m), search(w.Sam, "pears"))

	w.Move(thread.ID, w.Eskalation)
	assert.Empty(t, search(w.Sam, "pears"))
	assert.Equal(t, idsOf(m), search(w.Alex, "pears", "channel_id="+w.Eskalation.ID.String()))

	w.Alex.Patch(api.MessageEdit{ContentMd: "???"}, "/messages/%s", m.ID).OK()
	index(w)
	assert.Zero(t, w.Count("search_documents WHERE message_id = $1", m.ID))
}

func TestIndexSurvivesLosingItsPlace(t *testing.T) {
	t.Parallel()
	for name, lose := range map[string]func(*h.World){
		"pruned": func(w *h.World) {
			w.Time.Advance(w.Config.Sync.EventRetention + time.Second)
			w.RunPeriodic("sync.prune_events")
		},
		"another epoch": func(w *h.World) {
			w.Exec("UPDATE event_followers SET seq = $1, sync_epoch = gen_random_uuid()", w.Head())
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := h.New(t)
			sent := idsOf(w.Alex.Say(w.Main, "unseen"))
			// More than one batch of messages, of which the log knows nothing.
			w.Exec(
				`INSERT INTO messages (id, thread_id, channel_id, thread_seq, author_principal_id, client_msg_id, client_payload_sha256,
					origin, kind, content_md, silent, created_at)
				SELECT gen_random_uuid(), $1, $2, n, $3, gen_random_uuid(), '', 'human', 'text', 'old', false, now() FROM generate_series(1, 600) n`,
				w.Eskalation.MainThreadID,
				w.Eskalation.ID,
				w.Alex.ID,
			)
			lose(w)
			sent = slices.Insert(sent, 0, w.Alex.Say(w.Main, "unseen too").ID)
			index(w)
			assert.Equal(t, sent, search(w.Sam, "unseen"))
			assert.Equal(t, 602, w.Count("search_documents"))
			assert.Equal(t, 1, w.Count("event_followers WHERE name = 'search' AND seq = $1", w.Head()))
			assert.Equal(t, 1, w.Count("search_rebuild WHERE rebuild_before IS NULL"))
		})
	}
}

func TestLongMessagesAreIndexedAFewAtATime(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	var sent []ids.ID
	for range 9 {
		sent = slices.Insert(sent, 0, w.Alex.Say(w.Main, "long"+strings.Repeat(".", 250<<10)).ID)
	}
	for _, way := range []string{"from the log", "in a rebuild"} {
		queries := slices.Concat(w.RoundTrips(func() { index(w) })...)
		assert.Len(t, slices.DeleteFunc(queries, func(name string) bool { return name != "PutDocuments" }), 3, way)
		assert.Equal(t, sent, search(w.Sam, "long"), way)
		w.Exec("DELETE FROM search_documents; UPDATE event_followers SET sync_epoch = gen_random_uuid()")
	}
}

func TestWorkersIndexByThemselves(t *testing.T) {
	t.Parallel()
	w := h.New(t, h.Live())
	w.Node()
	m := w.Alex.Say(w.Main, "unprompted")
	for deadline := time.Now().Add(time.Minute); len(search(w.Sam, "unprompted")) == 0; time.Sleep(20 * time.Millisecond) {
		require.True(t, time.Now().Before(deadline), "the message was never indexed")
	}
	assert.Equal(t, idsOf(m), search(w.Sam, "unprompted"))
}
