package location

import (
	"bytes"
	"cmp"
	"io"
	"iter"
	"slices"
)

// pieceBytes is the most that is read at once to look through a long span.
const pieceBytes = 64 << 10

// limitedReads ends a walk through tables that point to each other, or claim billions of entries.
type limitedReads struct {
	content io.ReaderAt
	left    int64
}

func (l *limitedReads) ReadAt(p []byte, at int64) (int, error) {
	if l.left--; l.left < 0 {
		return 0, io.ErrNoProgress
	}
	return l.content.ReadAt(p, at)
}

// file is a file that is being examined, with the changes found so far. Its methods return no errors. They set
// damaged instead, after which every read gives zeros and every loop must end.
type file struct {
	content *limitedReads
	size    int64
	// room is how many more bytes may be remembered.
	room int64

	patches []patch
	zeros   []span
	// shown yields the pixels, the samples and whatever else has to stay. It is walked only if there are changes.
	shown   []iter.Seq[span]
	damaged bool
	// doubt means that something which may hold a location has to stay.
	doubt bool
}

// require marks the file as damaged unless ok, and reports whether it is still sound.
func (f *file) require(ok bool) bool {
	f.damaged = f.damaged || !ok
	return !f.damaged
}

func (f *file) has(s span) bool { return 0 <= s.start && s.start <= s.end && s.end <= f.size }

// remember accounts for one more entry of a list, which holds extra bytes besides its offsets.
func (f *file) remember(extra int) bool {
	const entryBytes = 16
	f.room -= int64(entryBytes + extra)
	return f.require(f.room >= 0)
}

// read returns the bytes of s, whose size the caller has bounded.
func (f *file) read(s span) []byte {
	data := make([]byte, max(s.size(), 0))
	if len(data) > 0 && f.require(f.has(s)) {
		n, _ := f.content.ReadAt(data, s.start)
		f.require(n == len(data))
	}
	return data
}

// startOf returns the first n bytes of s, or all if it has fewer.
func (f *file) startOf(s span, n int64) string {
	return string(f.read(span{s.start, min(s.end, s.start+n)}))
}

// zero plans to fill s with zeros.
func (f *file) zero(s span) {
	if !f.require(f.has(s)) || s.size() == 0 {
		return
	}
	if last := len(f.zeros) - 1; last >= 0 && f.zeros[last].end == s.start {
		f.zeros[last].end = s.end
		return
	}
	// Padding is no reason to write a file again. Once there is a reason, reading it would be wasted.
	if (f.changes() > 0 || !f.isZero(s)) && f.remember(0) {
		f.zeros = append(f.zeros, s)
	}
}

func (f *file) isZero(s span) bool {
	for at := s.start; at < s.end && !f.damaged; at += pieceBytes {
		if len(bytes.TrimLeft(f.read(span{at, min(s.end, at+pieceBytes)}), "\x00")) > 0 {
			return false
		}
	}
	return true
}

// replace plans to put data at the start of s, and zeros after it.
func (f *file) replace(s span, data []byte) {
	const sliceBytes = 16
	next := patch{s.start, data}
	if !f.require(next.end() <= s.end) {
		return
	}
	if !bytes.Equal(f.read(span{next.at, next.end()}), data) && f.remember(sliceBytes+len(data)) {
		f.patches = append(f.patches, next)
	}
	f.zero(span{next.end(), s.end})
}

func (f *file) plan(cleanable bool) Plan {
	slices.SortFunc(f.patches, func(a, b patch) int { return cmp.Compare(a.at, b.at) })
	// Two entries can point to one preview.
	f.patches = slices.CompactFunc(f.patches, func(a, b patch) bool {
		return a.at == b.at && bytes.Equal(a.data, b.data)
	})
	for i := 1; i < len(f.patches); i++ {
		f.require(f.patches[i-1].end() <= f.patches[i].at)
	}
	plan := Plan{Cleans: cleanable, MayRemain: f.doubt, patches: f.patches, zeros: merged(f.zeros)}
	if !f.damaged && plan.Changes() {
		f.requireShownIntact(plan)
	}
	if !f.require(f.content.left >= 0) {
		return Plan{MayRemain: true}
	}
	return plan
}

// requireShownIntact refuses a plan that a wrong offset or length has directed at what the file shows. Only the
// metadata of a JPEG may change there.
func (f *file) requireShownIntact(plan Plan) {
	for _, spans := range f.shown {
		for s := range spans {
			if s.end = min(s.end, f.size); plan.touches(s) {
				metadata, _, _ := f.jpegMetadata(s)
				for _, segment := range metadata {
					f.require(!plan.touches(span{s.start, segment.start}))
					s.start = segment.end
				}
				f.require(!plan.touches(s))
			}
			if f.damaged {
				return
			}
		}
	}
}

// changes grows with each change that does not directly follow the previous one.
func (f *file) changes() int { return len(f.patches) + len(f.zeros) }

// fields reads numbers one after the other from the span that remains.
type fields struct {
	span
	file         *file
	littleEndian bool
}

func (f *file) fields(s span) *fields { return &fields{span: s, file: f} }

// skip passes over n bytes and returns where they are.
func (r *fields) skip(n int64) span {
	skipped := span{r.start, r.start + n}
	r.file.require(skipped.end <= r.end)
	r.start = skipped.end
	return skipped
}

// number reads an unsigned number of up to eight bytes. No sum of a few of them overflows.
func (r *fields) number(width int64) (value int64) {
	const largest = 1 << 56
	data := r.file.read(r.skip(width))
	if r.littleEndian {
		slices.Reverse(data)
	}
	for _, b := range data {
		if !r.file.require(value < largest>>8) {
			return 0
		}
		value = value<<8 | int64(b)
	}
	return value
}

// encode is the reverse of number.
func (r *fields) encode(value, width int64) []byte {
	data := make([]byte, width)
	for i := range data {
		data[i] = byte(value >> (8 * i) & 0xff)
	}
	if !r.littleEndian {
		slices.Reverse(data)
	}
	return data
}

// count reads the length of a list whose entries follow and have at least entryBytes each.
func (r *fields) count(width, entryBytes int64) int64 {
	n := r.number(width)
	if !r.file.require(n*entryBytes <= r.size()) {
		return 0
	}
	return n
}
