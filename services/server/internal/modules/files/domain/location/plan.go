package location

import (
	"cmp"
	"io"
	"slices"
	"sort"
)

// Plan says what can be done about the location in one file.
type Plan struct {
	// Cleans is true if the file, once the plan is applied, is without the metadata that its format provides for.
	Cleans bool
	// MayRemain is true if the file may hold a location even then.
	MayRemain bool

	// Both lists are in order, and neither overlaps itself. Where they overlap each other, the zeros win.
	patches []patch
	zeros   []span
}

// span is the bytes from start up to, and without, end.
type span struct{ start, end int64 }

func (s span) size() int64 { return s.end - s.start }

// patch replaces the bytes at an offset.
type patch struct {
	at   int64
	data []byte
}

func (p patch) end() int64 { return p.at + int64(len(p.data)) }

// Changes reports whether there is anything to remove.
func (p Plan) Changes() bool { return len(p.patches)+len(p.zeros) > 0 }

// touches reports whether the plan changes a byte of s.
func (p Plan) touches(s span) bool {
	i := sort.Search(len(p.patches), func(i int) bool { return p.patches[i].end() > s.start })
	j := sort.Search(len(p.zeros), func(j int) bool { return p.zeros[j].end > s.start })
	return s.size() > 0 &&
		(i < len(p.patches) && p.patches[i].at < s.end || j < len(p.zeros) && p.zeros[j].start < s.end)
}

// Apply returns the cleaned file. original must be at its start.
func (p Plan) Apply(original io.Reader) io.Reader { return &cleaned{original: original, rest: p} }

type cleaned struct {
	original io.Reader
	offset   int64
	// rest has the changes that end after offset.
	rest Plan
}

func (c *cleaned) Read(p []byte) (int, error) {
	n, err := c.original.Read(p)
	start, end := c.offset, c.offset+int64(n)
	c.offset = end
	for ; len(c.rest.patches) > 0 && c.rest.patches[0].at < end; c.rest.patches = c.rest.patches[1:] {
		next := c.rest.patches[0]
		copy(p[max(next.at-start, 0):n], next.data[max(start-next.at, 0):])
		if next.end() > end {
			break
		}
	}
	for ; len(c.rest.zeros) > 0 && c.rest.zeros[0].start < end; c.rest.zeros = c.rest.zeros[1:] {
		next := c.rest.zeros[0]
		clear(p[max(next.start-start, 0) : min(next.end, end)-start])
		if next.end > end {
			break
		}
	}
	return n, err
}

// merged sorts spans, and joins those that touch.
func merged(spans []span) []span {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	joined := spans[:0]
	for _, next := range spans {
		if last := len(joined) - 1; last >= 0 && next.start <= joined[last].end {
			joined[last].end = max(joined[last].end, next.end)
		} else {
			joined = append(joined, next)
		}
	}
	return joined
}
