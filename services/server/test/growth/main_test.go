// Package growth_test checks that lists and searches find what they should in large tables, and that they read
// few rows to do so. What they look for lies in the oldest rows, so that a query without a fitting index reads all.
package growth_test

import (
	"testing"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	h "example.com/bothy/services/server/test/harness"
)

func TestMain(m *testing.M) { h.Main(m) }

// idOf is SQL for an id that sorts by the column n, and before the ids that the server makes.
const idOf = `('0100000000007000800' || lpad(to_hex(n), 13, '0'))::uuid`

// list is what all lists have in common.
type list struct {
	Items []struct {
		ID      ids.ID `json:"id"`
		Message struct {
			ID ids.ID `json:"id"`
		} `json:"message"`
	} `json:"items"`
	NextCursor ids.ID `json:"next_cursor"`
}

// pages returns the ids on the first three pages of a list, with ten to a page. A hit has the id of its message.
func pages(c *h.Client, pathAndQuery string) []ids.ID {
	c.Server.T.Helper()
	found, cursor := []ids.ID{}, ""
	for range 3 {
		page := h.Decode[list](c.Get("%s&limit=10%s", pathAndQuery, cursor))
		for _, item := range page.Items {
			if item.ID == ids.None {
				item.ID = item.Message.ID
			}
			found = append(found, item.ID)
		}
		if page.NextCursor == ids.None {
			break
		}
		cursor = "&cursor=" + page.NextCursor.String()
	}
	return found
}

// expected returns what pages should: the first ids of a FROM clause with its order.
func expected(w *h.World, from string, args ...any) []ids.ID {
	w.T.Helper()
	return h.Scalar[[]ids.ID](w.Server, "SELECT ARRAY(SELECT id FROM "+from+" LIMIT 30)", args...)
}

// rowsForAPage returns how many rows of a table the first page of a list reads. It asks often enough
// beforehand that PostgreSQL may have settled on one plan for all arguments.
func rowsForAPage(c *h.Client, table, pathAndQuery string) int {
	c.Server.T.Helper()
	ask := func() { c.Get("%s&limit=10", pathAndQuery).OK() }
	for range 6 {
		ask()
	}
	return c.Server.RowsRead(table, ask)
}

// readerOfManyChannels adds channels to Support, and a person who reads them all. For so many,
// a list treats the visible channels as a filter and not as the condition of an index.
func readerOfManyChannels(w *h.World) *h.Client {
	w.Exec(`INSERT INTO channels (id, space_id, name, name_key, kind, private, topic, created_at)
		SELECT gen_random_uuid(), $1, n, n, 'forum', false, '', now() FROM generate_series(1, 33) n`, w.Support.ID)
	reader := w.AddUser("reader")
	w.Grant(reader, w.Support, api.LevelRead)
	return reader
}
