package location

import (
	"errors"
	"iter"
	"slices"
	"strings"

	"example.com/bothy/services/server/internal/modules/files/domain/isobox"
)

// keptBoxes names, for each box that is entered, the children that players need. Every other child is blanked, so
// that the boxes which each maker invents go too. The key "" stands for the file.
var keptBoxes = map[string][]string{
	"": {
		"ftyp", "styp", "pdin", "moov", "mdat", "moof", "mfra", "sidx", "ssix", "prft",
		"JXL ", "jxll", "jxli", "jxlc", "jxlp", "jhgm",
	},
	"moov": {"mvhd", "iods", "trak", "mvex", "pssh", "ctab", "clip"},
	"trak": {"tkhd", "tref", "trgr", "edts", "mdia", "tapt", "load", "clip", "matt", "imap", "txas", "senc"},
	"mdia": {"mdhd", "hdlr", "elng", "minf"},
	"minf": {"vmhd", "smhd", "hmhd", "nmhd", "sthd", "gmhd", "hdlr", "dinf", "stbl"},
	"moof": {"mfhd", "traf", "pssh"},
	"traf": {"tfhd", "tfdt", "trun", "sbgp", "sgpd", "subs", "sdtp", "saiz", "saio", "senc"},
}

// keptUUIDs start the ids of the box for 360 degree video, and of the three that Smooth Streaming needs.
var keptUUIDs = []string{"\xff\xcc\x82\x63", "\x6d\x1d\x9b\x05", "\xd4\x80\x7e\xf2", "\xa2\x39\x4f\x52"}

// boxFile is a file in the ISO base media format: MP4, QuickTime, 3GP, HEIF, AVIF or JPEG XL.
type boxFile struct {
	*file
	// media has the content of each mdat box, in order.
	media []span
	// described is true once a box has said what the file shows.
	described bool
	// items has the pieces of all items of a still image.
	items []span
	// defaultSizes has, by the id of a track, the field that states the usual size of a sample in its fragments.
	defaultSizes map[int64]span
	// hasPositionIndex is true if a dashboard camera has listed positions that lie between the frames.
	hasPositionIndex bool
}

func body(box isobox.Box) span { return span{box.Body, box.End} }

func (f *file) cleanBoxFile() {
	b := &boxFile{file: f, defaultSizes: map[int64]span{}}
	const boxBytes = 32
	// Samples and items can precede the boxes that point to them.
	var others []isobox.Box
	for box, err := range isobox.Walk(f.content, 0, f.size) {
		// A recording that breaks off within its samples has lost nothing that describes it.
		cutOff := errors.Is(err, isobox.ErrMalformed) && box.Type == "mdat" && b.statesMoreThanIsThere(box)
		if (err != nil || !isBoxType(box.Type)) && !cutOff {
			// Only padding may follow the last box.
			f.require(f.isZero(span{box.Start, f.size}))
			break
		}
		if !f.remember(boxBytes) {
			return
		}
		if box.Type == "mdat" {
			b.media = append(b.media, body(box))
		} else {
			others = append(others, box)
		}
	}
	for _, box := range others {
		b.cleanBox("", box)
	}
	b.cleanSamples(others)
	f.require(b.described)
}

// statesMoreThanIsThere tells a box that is cut off from one whose size is too small for its own header.
func (b *boxFile) statesMoreThanIsThere(box isobox.Box) bool {
	size := b.fields(span{box.Start, box.Body}).number(4)
	if size == 1 {
		size = b.fields(span{box.Body - 8, box.Body}).number(8)
	}
	return size > box.End-box.Start
}

// isBoxType reports whether name can be that of a box. Anything else shows that a size before it was wrong.
func isBoxType(name string) bool {
	const copyrightSign = 0xa9
	return !slices.ContainsFunc([]byte(name), func(c byte) bool { return c < ' ' || c > '~' && c != copyrightSign })
}

// children yields the boxes in s, which must all be whole.
func (f *file) children(s span) iter.Seq[isobox.Box] {
	return func(yield func(isobox.Box) bool) {
		for box, err := range isobox.Walk(f.content, s.start, s.end) {
			if !f.require(err == nil) || !yield(box) {
				return
			}
		}
	}
}

// child returns the content of the first box on a path of types. It is empty if there is none.
func (f *file) child(s span, path ...string) span {
	if len(path) == 0 {
		return s
	}
	for box := range f.children(s) {
		if box.Type == path[0] {
			return f.child(body(box), path[1:]...)
		}
	}
	return span{}
}

// versioned returns the fields of a box that starts with a version and flags.
func (f *file) versioned(s span) (r *fields, version, flags int64) {
	r = f.fields(s)
	return r, r.number(1), r.number(3)
}

// handler returns the kind that the hdlr box among the boxes in s names, or "".
func (f *file) handler(s span) string {
	const kindAt = 8
	start := f.startOf(f.child(s, "hdlr"), kindAt+4)
	return start[min(kindAt, len(start)):]
}

// cleanBox follows keptBoxes, in which no box leads back to itself, so the depth is bounded.
func (b *boxFile) cleanBox(parent string, box isobox.Box) {
	switch {
	case box.Type == "udta":
		b.cleanUserData(box)
	case box.Type == "meta":
		b.cleanMeta(box)
	case box.Type == "uuid" && slices.Contains(keptUUIDs, b.startOf(body(box), 4)):
	case slices.Contains(keptBoxes[parent], box.Type):
		b.described = b.described || box.Type == "trak" || strings.HasPrefix(box.Type, "jxl")
		if keptBoxes[box.Type] == nil {
			return
		}
		for child := range b.children(body(box)) {
			b.cleanBox(box.Type, child)
		}
	default:
		b.hasPositionIndex = b.hasPositionIndex || box.Type == "gps "
		b.blankBox(box)
	}
}

// blankBox turns a box into free space. Free space itself is emptied too: editors leave old metadata in it.
func (f *file) blankBox(box isobox.Box) {
	if box.Type != "wide" && box.Type != "skip" {
		f.replace(span{box.Start + 4, box.Start + 8}, []byte("free"))
	}
	f.zero(body(box))
}

// inMedia returns the part of s that the file has, and requires that it lies in one mdat box. Data that lies
// anywhere else would be blanked with its box.
func (b *boxFile) inMedia(s span) span {
	s = span{min(s.start, b.size), min(s.end, b.size)}
	_, found := slices.BinarySearchFunc(b.media, s, func(media, s span) int {
		switch {
		case media.end < s.end:
			return -1
		case media.start > s.start:
			return 1
		}
		return 0
	})
	b.require(found || s.start == b.size)
	return s
}
