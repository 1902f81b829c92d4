package main

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
)

const (
	// A document has this many of the texts, which is about ten pages.
	textsPerDocument = 300
	// One document in longDocumentEvery is this many times as long, and so above file.text.max_bytes.
	longDocumentEvery, longDocumentTimes = 50, 40
)

// documentSearches are timed on a tenth of the documents and on all of them.
var documentSearches = []struct {
	name, query string
	hits        bool
}{
	{"common word", commonWord, true},
	{"common prefix", commonWord[:2], true},
	{"rare word", rareWord, true},
	{"absent word", commonWord + "s", false},
	{"absent phrase", `"` + commonWord + " " + commonWord + `"`, false},
}

func measureDocuments(ctx context.Context, r *rig) error {
	return r.withSite(ctx, 1, []string{"BOTHY_FILE__SCAN__MODE=off"}, func(ctx context.Context, s *site) error {
		c, err := s.node.dial(ctx, s.person(0).token)
		if err != nil {
			return err
		}
		if err := s.shareDocuments(ctx, c, 0, r.documents/10); err != nil {
			return err
		}
		few, err := timeDocumentSearches(c)
		if err != nil {
			return err
		}
		began := time.Now()
		if err := s.shareDocuments(ctx, c, r.documents/10, r.documents); err != nil {
			return err
		}
		rate := float64(r.documents-r.documents/10) / time.Since(began).Seconds()
		s.report.add(figure{name: "documents from upload to findable", unit: "/s", value: rate})
		all, err := timeDocumentSearches(c)
		for i, taken := range all {
			s.report.add(figure{
				name:      documentSearches[i].name,
				unit:      "ms",
				value:     taken,
				against:   "a tenth",
				reference: few[i],
				atMost:    3,
			})
		}
		return err
	})
}

// shareDocuments sends the documents with those numbers, and returns once search finds them.
func (s *site) shareDocuments(ctx context.Context, c *conn, from, to int) error {
	for number := from; number < to; number++ {
		text := document(number)
		head := c.head(http.MethodPost, fmt.Sprintf("/channels/%s/files?name=notes.txt", s.rooms[0].ID),
			int64(len(text)), "Content-Type: application/octet-stream")
		answer, err := c.exchange(append(head, text...))
		if err != nil {
			return err
		}
		var file api.File
		if err := json.Unmarshal(answer, &file); err != nil {
			return err
		}
		create := api.MessageCreate{ClientMsgID: ids.New(), AttachmentFileIDs: []ids.ID{file.ID}}
		var sent api.Message
		if err := c.call(http.MethodPost, messagesPath(s.rooms[0].MainThreadID), create, &sent); err != nil {
			return err
		}
		s.ledger.add(
			message{clientID: sent.ClientMsgID, author: sent.Author.ID, thread: sent.ThreadID, seq: sent.ThreadSeq},
		)
	}
	// Not await: the time for all documents has no bound but that of the scenario.
	for indexed := 0; indexed < to; {
		if err := pause(ctx, 50*time.Millisecond); err != nil {
			return err
		}
		err := s.db.QueryRow(ctx, `SELECT count(*) FROM search_documents WHERE file_words IS NOT NULL`).Scan(&indexed)
		if err != nil {
			return err
		}
	}
	return nil
}

func document(number int) string {
	count := textsPerDocument
	if number%longDocumentEvery == longDocumentEvery-1 {
		count *= longDocumentTimes
	}
	first := number * textsPerDocument % (len(texts()) - count)
	text := strings.Join(texts()[first:first+count], "\n")
	if number < rareHits {
		text += "\n" + rareWord
	}
	return text
}

// timeDocumentSearches returns the median time of each of documentSearches, in milliseconds.
func timeDocumentSearches(c *conn) (medians []float64, err error) {
	const repeats = 15
	for _, search := range documentSearches {
		var taken latencies
		for range repeats {
			var result api.SearchResult
			began := time.Now()
			if err := c.call(
				http.MethodGet,
				"/search?limit=20&q="+url.QueryEscape(search.query),
				nil,
				&result,
			); err != nil {
				return nil, err
			}
			taken = append(taken, time.Since(began))
			if found := len(result.Items) > 0; found != search.hits || found && result.Items[0].FileName == "" {
				return nil, fmt.Errorf("the search for the %s has %d hits", search.name, len(result.Items))
			}
		}
		medians = append(medians, taken.percentile(50))
	}
	return medians, nil
}
