package domain

import (
	"slices"
	"sort"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"example.com/bothy/services/server/internal/api"
)

// EventPayload encodes a message for an event in at most maxBytes, and reports
// whether it had to leave something out.
func EventPayload(m api.Message, maxBytes int) (payload jsontext.Value, truncated bool, err error) {
	encode := func() { payload, err = json.Marshal(api.MessagePayload{Message: m}) }
	if len(m.ContentMd) <= maxBytes {
		if encode(); err != nil || len(payload) <= maxBytes {
			return payload, false, err
		}
	}
	content := m.ContentMd
	m.ContentMd, m.ContentTruncated = "", true
	if encode(); len(payload) > maxBytes {
		// A long diff on a card, or very many files. The client fetches the message anyway.
		m.Components, m.Attachments, m.MentionIDs, m.Reactions = nil, nil, nil, nil
		encode()
	}
	m.ContentMd = longestPrefix(content, maxBytes-len(payload))
	encode()
	return payload, true, err
}

// longestPrefix returns the most whole characters of text that take at most room bytes in JSON.
func longestPrefix(text string, room int) string {
	prefix := func(n int) string {
		for n < len(text) && !utf8.RuneStart(text[n]) {
			n--
		}
		return text[:n]
	}
	var quoted []byte
	tooLong := sort.Search(max(min(len(text), room), 0)+1, func(n int) bool {
		quoted, _ = jsontext.AppendQuote(slices.Delete(quoted, 0, len(quoted)), prefix(n)) // stored text is valid UTF-8
		return len(quoted)-len(`""`) > room
	})
	return prefix(max(tooLong-1, 0))
}
