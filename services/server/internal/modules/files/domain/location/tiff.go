package location

import (
	"regexp"
	"slices"
	"strings"
)

// tiffStart matches TIFF and BigTIFF in both byte orders, and the variants of Panasonic and Olympus.
var tiffStart = regexp.MustCompile(`^(II[*+U]\x00|MM\x00[*+]|IIR[OS]|MMOR)`)

const (
	lastGPSTag       = 0x001f
	tagPhotometric   = 0x0106
	tagMake          = 0x010f
	tagStripOffsets  = 0x0111
	tagStripLengths  = 0x0117
	tagCompression   = 0x0103
	tagTileOffsets   = 0x0144
	tagTileLengths   = 0x0145
	tagPhotoshop     = 0x8649
	tagSubIFDs       = 0x014a
	tagPreviewOffset = 0x0201
	tagPreviewLength = 0x0202
	tagTiePoints     = 0x8482
	tagTransform     = 0x85d8
	tagExifIFD       = 0x8769
	tagGPSIFD        = 0x8825
	tagMakerNote     = 0x927c
	tagDNGVersion    = 0xc612
	tagDNGPrivate    = 0xc634
	tagPadding       = 0xea1c
)

// removedTags hold XMP, IPTC, the camera's comment, the original inside a DNG, and C2PA.
// Unknown tags stay: scanners, microscopes and cameras keep in them what their files cannot be read without.
var removedTags = []int64{0x02bc, 0x83bb, 0x9286, 0xc68c, 0xcd41}

// removedNikonTags hold the name of the place, and the edits of Nikon's software with their IPTC.
var removedNikonTags = []int64{0x0039, 0x0e01}

// placelessMakers write no location into the maker note of a raw photo.
var placelessMakers = []string{"CANON", "SONY", "OLYMPUS", "OM DIGITAL", "PENTAX", "RICOH"}

// typeBytes has the size of one value of each type.
var typeBytes = []int64{1: 1, 1, 2, 4, 8, 1, 1, 2, 4, 8, 4, 8, 4, 16: 8, 8, 8}

// tiff is a TIFF structure: a file, or a maker note in one.
type tiff struct {
	*file
	// base is where its offsets count from.
	base         int64
	littleEndian bool
	// The widths of an offset and of the length of a directory are larger in BigTIFF.
	offsetWidth, countWidth int64
}

// directory is an IFD.
type directory struct {
	span
	entries []entry
	next    int64
}

type entry struct {
	span
	tag, count int64
	value      span
}

func (d directory) find(tag int64) (entry, bool) {
	i := slices.IndexFunc(d.entries, func(e entry) bool { return e.tag == tag })
	if i < 0 {
		return entry{}, false
	}
	return d.entries[i], true
}

// openTIFF reads the header at base, and returns the offset of the first directory.
func (f *file) openTIFF(base int64) (t tiff, first int64) {
	const bigTIFF = 43
	t = tiff{file: f, base: base, offsetWidth: 4, countWidth: 2}
	t.littleEndian = f.startOf(span{base, f.size}, 2) == "II"
	r := t.numbers(span{base + 2, f.size})
	if r.number(2) == bigTIFF {
		t.offsetWidth, t.countWidth = 8, 8
		r.skip(4)
	}
	return t, r.number(t.offsetWidth)
}

func (t tiff) numbers(s span) *fields {
	return &fields{span: s, file: t.file, littleEndian: t.littleEndian}
}

// first returns the first number of a tag, or 0.
func (t tiff) first(d directory, tag int64) int64 {
	e, _ := d.find(tag)
	if e.value.size() == 0 {
		return 0
	}
	return t.numbers(e.value).number(e.value.size() / e.count)
}

func (t tiff) readDirectory(offset int64) directory {
	const mostEntries = 1 << 12
	r := t.numbers(span{t.base + offset, t.size})
	d := directory{span: r.span}
	entryBytes := 4 + 2*t.offsetWidth
	count := r.count(t.countWidth, entryBytes)
	for t.require(count <= mostEntries); count > 0 && !t.damaged; count-- {
		e := entry{span: r.skip(entryBytes)}
		field := t.numbers(e.span)
		e.tag = field.number(2)
		kind := field.number(2)
		e.count = field.number(t.offsetWidth)
		var size int64
		if kind < int64(len(typeBytes)) {
			size = e.count * typeBytes[kind]
		}
		start := field.start
		if size > t.offsetWidth {
			start = t.base + field.number(t.offsetWidth)
		}
		e.value = span{start, start + size}
		d.entries = append(d.entries, e)
	}
	d.next = r.number(t.offsetWidth)
	d.end = r.start
	return d
}

// remove writes a directory again without some entries, and empties their values.
func (t tiff) remove(d directory, tags []int64) {
	var kept []byte
	count := int64(len(d.entries))
	for _, e := range d.entries {
		if !slices.Contains(tags, e.tag) {
			kept = append(kept, t.read(e.span)...)
			continue
		}
		count--
		if e.value.size() > t.offsetWidth {
			t.zero(e.value)
		}
	}
	if r := t.numbers(d.span); count < int64(len(d.entries)) {
		t.replace(d.span, slices.Concat(r.encode(count, t.countWidth), kept, r.encode(d.next, t.offsetWidth)))
	}
}

// eachDirectory visits every page, and the directories below it, once.
func (t tiff) eachDirectory(first int64, visit func(directory)) {
	const mapEntryBytes = 16
	type link struct {
		offset int64
		isPage bool
	}
	seen := map[int64]bool{0: true}
	var queue []link
	follow := func(next link) {
		if !seen[next.offset] && t.remember(mapEntryBytes) {
			seen[next.offset], queue = true, append(queue, next)
		}
	}
	for follow(link{first, true}); len(queue) > 0 && !t.damaged; queue = queue[1:] {
		d := t.readDirectory(queue[0].offset)
		visit(d)
		// Cameras leave anything in this field of an Exif directory.
		if queue[0].isPage {
			follow(link{d.next, true})
		}
		for _, e := range d.entries {
			if e.tag != tagSubIFDs && e.tag != tagExifIFD {
				continue
			}
			for r := t.numbers(e.value); r.size() > 0 && !t.damaged; {
				follow(link{r.number(e.value.size() / e.count), e.tag == tagSubIFDs})
			}
		}
	}
}

func (f *file) cleanTIFF() {
	t, first := f.openTIFF(0)
	maker, needsMakerNote := t.camera(first)
	removed := append([]int64{tagGPSIFD}, removedTags...)
	if !needsMakerNote {
		removed = append(removed, tagMakerNote, tagDNGPrivate)
	}
	t.require(first != 0)
	t.eachDirectory(first, func(d directory) {
		if offset := t.first(d, tagGPSIFD); offset != 0 {
			positions := t.readDirectory(offset)
			for _, e := range positions.entries {
				// Any other tag shows that the pointer is stale.
				t.require(e.tag <= lastGPSTag || e.tag == tagPadding)
				t.zero(e.value)
			}
			t.zero(positions.span)
		}
		if note, found := d.find(tagMakerNote); found && needsMakerNote {
			t.cleanMakerNote(note.value, maker)
		}
		// The coordinates of a map are its content.
		t.doubt = t.doubt ||
			slices.ContainsFunc(d.entries, func(e entry) bool { return e.tag == tagTiePoints || e.tag == tagTransform })
		if resources, found := d.find(tagPhotoshop); found {
			t.cleanPhotoshopResources(resources.value)
		}
		t.cleanPreviews(d, removed)
		t.remove(d, removed)
	})
	f.shown = append(f.shown, func(yield func(span) bool) {
		more := true
		t.eachDirectory(first, func(d directory) { more = more && t.shownBy(d, removed, yield) })
	})
}

// shownBy yields the strips, the tiles, the preview and the values of a directory that stay as they are. It reports
// whether yield wants more.
func (t tiff) shownBy(d directory, removed []int64, yield func(span) bool) bool {
	for _, e := range d.entries {
		stays := e.tag != tagMakerNote && e.tag != tagPhotoshop && !slices.Contains(removed, e.tag)
		if stays && e.value.size() > t.offsetWidth && !yield(e.value) {
			return false
		}
	}
	for _, tags := range [][2]int64{
		{tagStripOffsets, tagStripLengths}, {tagTileOffsets, tagTileLengths}, {tagPreviewOffset, tagPreviewLength},
	} {
		offsets, _ := d.find(tags[0])
		lengths, _ := d.find(tags[1])
		starts, sizes := t.numbers(offsets.value), t.numbers(lengths.value)
		for starts.size() > 0 && !t.damaged {
			// Pixels without a length may reach to the end.
			pixels := span{starts.number(offsets.value.size() / offsets.count), t.size}
			if sizes.size() > 0 {
				pixels.end = pixels.start + sizes.number(lengths.value.size()/lengths.count)
			}
			if !yield(pixels) {
				return false
			}
		}
	}
	return true
}

// camera returns the maker in upper case, and whether this is a raw photo in that maker's own format. Such a photo
// cannot be developed without the curves and the white balance in its maker note.
func (t tiff) camera(first int64) (maker string, needsMakerNote bool) {
	const lastOrdinaryPhotometric, makerBytes = 10, 32
	start := t.startOf(span{0, t.size}, 10)
	isRaw, isDNG := !strings.ContainsAny(start[2:4], "*+") || strings.HasSuffix(start, "CR"), false
	t.eachDirectory(first, func(d directory) {
		if e, found := d.find(tagMake); found && maker == "" {
			maker = strings.ToUpper(t.startOf(e.value, makerBytes))
		}
		_, hasPixels := d.find(tagStripOffsets)
		_, hasPhotometric := d.find(tagPhotometric)
		_, hasVersion := d.find(tagDNGVersion)
		isRaw = isRaw || hasPixels && !hasPhotometric || t.first(d, tagPhotometric) > lastOrdinaryPhotometric
		isDNG = isDNG || hasVersion
	})
	return maker, isRaw && !isDNG
}

func (t tiff) cleanMakerNote(note span, maker string) {
	const nikonMark, nikonHeaderBytes = "Nikon\x00\x02", 10
	if t.startOf(note, int64(len(nikonMark))) == nikonMark {
		inner, first := t.openTIFF(note.start + nikonHeaderBytes)
		inner.remove(inner.readDirectory(first), removedNikonTags)
		return
	}
	t.doubt = t.doubt ||
		!slices.ContainsFunc(placelessMakers, func(name string) bool { return strings.HasPrefix(maker, name) })
}

// cleanPreviews cleans the JPEG pictures that a directory points to, or has as a value that stays.
func (t tiff) cleanPreviews(d directory, removed []int64) {
	const oldJPEG, newJPEG, shortestJPEG = 6, 7, 100
	pointedTo := func(offsetTag, lengthTag int64) span {
		start := t.first(d, offsetTag)
		return span{start, start + t.first(d, lengthTag)}
	}
	previews := []span{pointedTo(tagPreviewOffset, tagPreviewLength)}
	if compression := t.first(d, tagCompression); compression == oldJPEG || compression == newJPEG {
		previews = append(previews, pointedTo(tagStripOffsets, tagStripLengths))
	}
	for _, e := range d.entries {
		if e.count == e.value.size() && !slices.Contains(removed, e.tag) {
			previews = append(previews, e.value)
		}
	}
	for _, preview := range previews {
		preview.end = min(preview.end, t.size)
		if preview.size() >= shortestJPEG && t.startOf(preview, int64(len(jpegStart))) == jpegStart {
			t.cleanJPEG(preview)
		}
	}
}
