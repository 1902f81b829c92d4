package conversations_test

import (
	"crypto/sha256"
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
	"example.com/bothy/services/server/internal/modules/files/adapters/transcription/transcriptiontest"
	"example.com/bothy/services/server/internal/platform/config"
	h "example.com/bothy/services/server/test/harness"
)

// indexFiles checks the files, extracts their texts and indexes those.
func indexFiles(w *h.World) {
	w.T.Helper()
	w.RunJobs()
	index(w)
	w.RunJobs()
}

// share sends text files, which are named by their position.
func share(w *h.World, threadID ids.ID, caption string, texts ...string) api.Message {
	var fileIDs []ids.ID
	for i, text := range texts {
		fileIDs = append(fileIDs, w.Alex.Upload(w.Allgemein, fmt.Sprintf("notes-%d.txt", i+1), []byte(text)).ID)
	}
	w.Time.Advance(time.Second)
	return w.Alex.Say(threadID, caption, fileIDs...)
}

// quoted returns the file name and the snippet of the only hit, with its matches in brackets.
func quoted(c *h.Client, q string) string {
	c.Server.T.Helper()
	hits := h.Decode[api.SearchResult](c.Get("/search?q=%s", url.QueryEscape(q))).Items
	require.Len(c.Server.T, hits, 1, q)
	snippet := []rune(hits[0].Snippet)
	for _, match := range slices.Backward(hits[0].Matches) {
		snippet = slices.Insert(slices.Insert(snippet, match.End, ']'), match.Start, '[')
	}
	return hits[0].FileName + ": " + string(snippet)
}

func TestSearchFindsAMessageByTheTextOfItsFilesAndNamesTheFile(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	filler := strings.Repeat("Grüße an alle. ", 40_000)
	m := share(w, w.Main, "the offer", "Robin needs a ladder", filler+"Delivery to the Zürich office, 我家在上海东边")
	index(w)
	assert.Empty(t, search(w.Sam, "ladder"), "not before the check")
	indexFiles(w)

	assert.Equal(t, "notes-1.txt: Robin needs a [ladder]", quoted(w.Sam, "ladd"))
	assert.Equal(t, "notes-1.txt: Robin needs a [ladder]", quoted(w.Sam, "offer ladder"))
	assert.Regexp(t, `^notes-2.txt: ….* Delivery to the \[Zürich office\], 我`, quoted(w.Sam, `an "zurich office"`))
	assert.Regexp(t, `^notes-2.txt: ….*在\[上海\]东边$`, quoted(w.Sam, "上海"))
	assert.Equal(t, ": [the] offer", quoted(w.Sam, "the"), "the message outranks its files")
	assert.Equal(t, idsOf(m), search(w.Sam, "ladder zurich"))
	hit := h.Decode[api.SearchResult](w.Sam.Get("/search?q=delivery")).Items[0]
	assert.Equal(t, m.Attachments[1].File.ID, hit.FileID)

	for _, absent := range []string{`"office zurich"`, `"ladd"`, `"ladder grusse"`, "ladder hammer", "海上"} {
		assert.Empty(t, search(w.Sam, absent), absent)
	}
	for _, filter := range []string{
		"has_file=false", "author_id=" + w.Sam.ID.String(), "channel_id=" + w.Eskalation.ID.String(),
		"before=" + m.CreatedAt.Format(time.RFC3339Nano), "after=" + m.CreatedAt.Format(time.RFC3339Nano),
	} {
		assert.Empty(t, search(w.Alex, "ladder", filter), filter)
	}
	assert.Empty(t, search(w.Robin, "ladder"))
}

func TestSearchInFilesNeedsTheScopeToReadFiles(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	m := share(w, w.Main, "apples", "a ladder")
	indexFiles(w)
	without := w.AddApp("without", api.ScopeMessagesRead)
	with := w.AddApp("with", api.ScopeMessagesRead, api.ScopeFilesRead)
	for _, app := range []*h.Client{without, with} {
		w.Grant(app, w.Allgemein, api.LevelRead)
		assert.Equal(t, idsOf(m), search(app, "apples"))
	}
	assert.Equal(t, idsOf(m), search(with, "ladder"))
	assert.Empty(t, search(without, "ladder"))

	// The index still finds the message by a word that now only its file holds.
	w.Alex.Patch(api.MessageEdit{ContentMd: "ladder"}, "/messages/%s", m.ID).OK()
	indexFiles(w)
	w.Alex.Patch(api.MessageEdit{ContentMd: "pears"}, "/messages/%s", m.ID).OK()
	assert.Empty(t, search(without, "ladder"))
}

func TestAListOfIdentifiersIsFoundThroughFewKeys(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	var list strings.Builder
	identifier := func(n int) string { return fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, n)))[:12] }
	for n := range 60_000 {
		list.WriteString(identifier(n) + "\n")
	}
	m := share(w, w.Main, "", list.String())
	indexFiles(w)
	assert.Less(t, h.Scalar[int](w.Server, "SELECT cardinality(file_keys) FROM search_documents"), 10_000)
	for _, q := range []string{identifier(7), identifier(8)[:2], `"` + identifier(9) + " " + identifier(10) + `"`} {
		assert.Equal(t, idsOf(m), search(w.Sam, q), q)
	}
	assert.Empty(t, search(w.Sam, identifier(-1)))
}

func TestTheFollowerPassesADocumentWhoseFilesAreBeingIndexed(t *testing.T) {
	t.Parallel()
	w := h.New(t, h.Configure(func(c *config.Config) { c.Database.LockTimeout = time.Second }))
	m := share(w, w.Main, "apples", "a ladder")
	indexFiles(w)
	w.Hold("SELECT FROM search_documents FOR NO KEY UPDATE")
	w.Alex.Patch(api.MessageEdit{ContentMd: "Apples!"}, "/messages/%s", m.ID).OK()
	next := w.Alex.Say(w.Main, "pears")
	index(w)
	assert.Equal(t, idsOf(next), search(w.Sam, "pears"))
}

func TestSearchInFilesFollowsAttachingEditingAndMoving(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	thread := w.Alex.OpenThread(w.Allgemein)
	file := w.Alex.Upload(w.Allgemein, "???", []byte("a ladder"))
	indexFiles(w)
	assert.Empty(t, search(w.Alex, "ladder"))
	m := w.Alex.Say(thread.ID, "apples", file.ID)
	indexFiles(w)
	assert.Equal(t, idsOf(m), search(w.Sam, "apples ladder"))

	w.Alex.Patch(api.MessageEdit{ContentMd: "!"}, "/messages/%s", m.ID).OK()
	indexFiles(w)
	assert.Equal(t, idsOf(m), search(w.Sam, "ladder"), "although the message itself has no word")
	assert.Zero(t, w.Count("search_documents WHERE file_words LIKE '%apples%'"))

	w.Move(thread.ID, w.Eskalation)
	assert.Empty(t, search(w.Sam, "ladder"))
	w.RunJobs()
	assert.Empty(t, search(w.Sam, "ladder"))
	assert.Equal(t, idsOf(m), search(w.Alex, "ladder"))
}

func TestHitsInMessagesAndInFilesShareOneOrder(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	var want []ids.ID
	for i := range 12 {
		caption, text := "budget", "nothing"
		switch i % 4 {
		case 0, 1:
			caption, text = "nothing", "budget"
		case 2:
			text = "budget"
		}
		want = slices.Insert(want, 0, share(w, w.Main, caption, text).ID)
	}
	indexFiles(w)
	check := func(way string) {
		for _, limit := range []string{"limit=1", "limit=2", "limit=5", "limit=50"} {
			assert.Equal(t, want, search(w.Sam, "budget", limit), "%s, %s", way, limit)
		}
	}
	check("a rare word")

	// Copies in a hidden channel make the word common: first older ones, then so many newer that a walk finds nothing.
	for _, shift := range []string{"-1 hour", "1 hour"} {
		w.Exec(`INSERT INTO search_documents
			SELECT gen_random_uuid(), thread_id, $1, author_id, true, created_at + $2::text::interval, ' x ',
				file_texts, file_words, file_keys, file_marks
			FROM search_documents, generate_series(1, 600) WHERE message_id = $3`, w.Eskalation.ID, shift, want[11])
		check(shift)
	}
}

func TestLongTextsShareTheSearchedBytesOfTheirMessage(t *testing.T) {
	t.Parallel()
	w := h.New(t, h.Configure(func(c *config.Config) { c.File.Text.SearchedBytes = 1000 }))
	long := func(first, last string) string { return first + strings.Repeat(" pad", 200) + " " + last }
	m := share(w, w.Main, "", long("apples", "pears"), "plums", long("figs", "dates"))
	indexFiles(w)
	assert.Equal(t, idsOf(m), search(w.Sam, "apples plums figs"))
	assert.Empty(t, search(w.Sam, "pears"))
	assert.Empty(t, search(w.Sam, "dates"))
}

func TestSearchFindsAVoiceMessageByItsTranscript(t *testing.T) {
	t.Parallel()
	service := transcriptiontest.NewFake(t)
	service.Answer(transcriptiontest.Text("Bring the long ladder."))
	w := h.New(t, h.Configure(service.Configure))
	recording := w.Alex.Upload(w.Allgemein, "memo.wav", transcriptiontest.WAV())
	w.RunJobs()
	w.Alex.Send(w.Main, h.Voice("", recording.ID)).OK()
	index(w)
	indexFiles(w)
	assert.Equal(t, "memo.wav: Bring the [long ladder].", quoted(w.Sam, `"long ladder"`))
	assert.Equal(t, ": [memo].wav", quoted(w.Sam, "memo ladder"), "the name outranks the transcript")
}
