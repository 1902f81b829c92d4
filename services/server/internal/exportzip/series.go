package exportzip

import (
	"cmp"
	"fmt"
	"sort"
	"time"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
)

// A page ends after so many items, or with the item that brings it to so many bytes.
const (
	pageItems = 250
	pageBytes = 512 << 10
)

// series is a run of pages with links from each to the next. Only the last one is in memory.
type series struct {
	name, title string
	pages       []page
	body        markup
	// items counts those on the last page, and total all.
	items, total int64
}

// page is what links to a page need.
type page struct {
	name string
	// threadID and seq say where it begins.
	threadID api.ID
	seq      int64
	from, to time.Time
}

func (s *series) full() bool {
	return len(s.pages) == 0 || s.items >= pageItems || s.body.Len() >= pageBytes
}

func (s *series) last() *page { return &s.pages[len(s.pages)-1] }

// count notes an item of that time on the last page.
func (s *series) count(at time.Time) {
	s.items, s.total = s.items+1, s.total+1
	p := s.last()
	if p.from.IsZero() || at.Before(p.from) {
		p.from = at
	}
	if at.After(p.to) {
		p.to = at
	}
}

// find returns the name of the page with that place in a thread, or "" if the pages begin after it.
func (s *series) find(threadID api.ID, seq int64) string {
	after := sort.Search(len(s.pages), func(i int) bool {
		return cmp.Or(ids.Compare(s.pages[i].threadID, threadID), cmp.Compare(s.pages[i].seq, seq)) > 0
	})
	if after == 0 {
		return ""
	}
	return s.pages[after-1].name
}

// makeRoom begins a page if the last is full, and reports whether it has.
func (w *Writer) makeRoom(s *series, next page) (bool, error) {
	if !s.full() {
		return false, nil
	}
	return true, w.turn(s, next)
}

// turn writes the last page, and begins the next. That is numbered unless it has a name.
func (w *Writer) turn(s *series, next page) error {
	next.name = cmp.Or(next.name, fmt.Sprintf("%s-%d.html", s.name, len(s.pages)+1))
	err := w.writePage(s, next.name)
	s.pages, s.items = append(s.pages, next), 0
	s.body.Reset()
	return err
}

// writePage writes the last page, if there is one.
func (w *Writer) writePage(s *series, next string) error {
	if len(s.pages) == 0 {
		return nil
	}
	var nav markup
	nav.f(`<nav><a href="../index.html">Contents</a>`)
	if n := len(s.pages); n > 1 {
		nav.f(` <a rel="prev" href="%s">Previous</a>`, s.pages[n-2].name)
	}
	if next != "" {
		nav.f(` <a rel="next" href="%s">Next</a>`, next)
	}
	nav.f(" <span>Page %s. Times are in UTC.</span></nav>\n", len(s.pages))
	whole := &w.site.whole
	whole.Reset()
	whole.head(s.title, "../")
	whole.f("<h1><bdi>%s</bdi></h1>\n", s.title)
	for _, part := range [][]byte{nav.Bytes(), []byte("<main>\n"), s.body.Bytes(), []byte("</main>\n"), nav.Bytes()} {
		whole.Write(part)
	}
	whole.f("</body></html>\n")
	return w.put("pages/"+s.last().name, whole.Bytes())
}

// end writes the last page of each series, and lets go of its memory.
func (w *Writer) end(all ...*series) error {
	for _, s := range all {
		if err := w.writePage(s, ""); err != nil {
			return err
		}
		s.body = markup{}
	}
	return nil
}
