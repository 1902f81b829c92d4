// Package page cuts lists that are ordered by id into pages.
package page

import (
	"sort"

	"example.com/bothy/services/server/internal/kernel/ids"
)

// Request names one page. The HTTP chain has already applied the default and
// the maximum to Limit.
type Request struct {
	// Cursor is the last id of the page before, or zero for the first page.
	Cursor ids.ID
	Limit  int
}

// Fetch is the number of rows to query. The extra one shows whether more follow.
func (r Request) Fetch() int64 { return int64(r.Limit) + 1 }

// Cut turns the fetched rows into the items of the page and the cursor of the
// next one, which is zero at the end. view returns an item and its id.
func Cut[Row, Item any](r Request, rows []Row, view func(Row) (Item, ids.ID)) (items []Item, next ids.ID) {
	for _, row := range rows[:min(len(rows), r.Limit)] {
		var item Item
		item, next = view(row)
		items = append(items, item)
	}
	if len(rows) <= r.Limit {
		return items, ids.None
	}
	return items, next
}

// Of is Cut for a whole list that is in memory, in ascending order of id.
func Of[Item any](r Request, all []Item, id func(Item) ids.ID) (items []Item, next ids.ID) {
	for len(all) > 0 && ids.Compare(id(all[0]), r.Cursor) <= 0 {
		all = all[1:]
	}
	return Cut(r, all, func(item Item) (Item, ids.ID) { return item, id(item) })
}

// Filter is Of for those rows that view accepts. It looks only at the rows from the cursor to the end of the page.
func Filter[Row, Item any](
	r Request, all []Row, id func(*Row) ids.ID, view func(*Row) (Item, bool),
) (items []Item, next ids.ID) {
	var last ids.ID
	start := sort.Search(len(all), func(i int) bool { return ids.Compare(id(&all[i]), r.Cursor) > 0 })
	for i := start; i < len(all); i++ {
		item, accepted := view(&all[i])
		if !accepted {
			continue
		}
		if len(items) == r.Limit {
			return items, last
		}
		items, last = append(items, item), id(&all[i])
	}
	return items, ids.None
}
