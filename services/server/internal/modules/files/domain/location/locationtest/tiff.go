package locationtest

import (
	"encoding/binary"
	"slices"
)

// tiffPixels is a grey picture of four by four pixels.
const tiffPixels = "0123456789abcdef"

// WhiteBalance is what the maker note of a raw photo holds besides the place.
const WhiteBalance = "white balance"

// tiffFile writes a TIFF from its end to its start, so that each directory knows the offsets that it points to.
type tiffFile struct {
	order binary.AppendByteOrder
	// width is that of an offset: 4, or 8 in BigTIFF.
	width int
	data  []byte
}

type tiffTag struct {
	id, kind, count int
	value           []byte
}

func newTIFF(order binary.AppendByteOrder, width int) *tiffFile {
	f := &tiffFile{order: order, width: width, data: []byte("II")}
	if order == binary.AppendByteOrder(binary.BigEndian) {
		f.data = []byte("MM")
	}
	if width == 4 {
		f.add(number(order, 42, 2), make([]byte, 4))
	} else {
		f.add(number(order, 43, 2), number(order, 8, 2), make([]byte, 10))
	}
	return f
}

func (f *tiffFile) add(pieces ...[]byte) (offset int) {
	offset, f.data = len(f.data), append(f.data, slices.Concat(pieces...)...)
	f.data = append(f.data, make([]byte, len(f.data)%2)...)
	return offset
}

func (f *tiffFile) short(id, value int) tiffTag { return tiffTag{id, 3, 1, number(f.order, value, 2)} }
func (f *tiffFile) long(id, value int) tiffTag  { return tiffTag{id, 4, 1, number(f.order, value, 4)} }

func text(id int, value string) tiffTag {
	return tiffTag{id, 2, len(value) + 1, []byte(value + "\x00")}
}
func blob(id int, value []byte) tiffTag { return tiffTag{id, 7, len(value), value} }

func (f *tiffFile) directory(next int, tags ...tiffTag) (offset int) {
	slices.SortFunc(tags, func(a, b tiffTag) int { return a.id - b.id })
	entries := number(f.order, len(tags), max(2, f.width/8*8))
	for _, tag := range tags {
		value := slices.Concat(tag.value, make([]byte, f.width))[:f.width]
		if len(tag.value) > f.width {
			value = number(f.order, f.add(tag.value), f.width)
		}
		entries = slices.Concat(entries,
			number(f.order, tag.id, 2), number(f.order, tag.kind, 2), number(f.order, tag.count, f.width), value)
	}
	return f.add(entries, number(f.order, next, f.width))
}

// page adds a picture with a GPS directory.
func (f *tiffFile) page(next, photometric int, more ...tiffTag) (offset int) {
	var latitude []byte
	for _, part := range []int{570686, 10000, 0, 1, 0, 1} {
		latitude = append(latitude, number(f.order, part, 4)...)
	}
	positions := f.directory(0, text(1, "N"), tiffTag{2, 5, 3, latitude}, blob(0x1c, []byte("ASCII\x00\x00\x00"+Place)))
	return f.directory(next, append(more,
		f.short(0x100, 4), f.short(0x101, 4), f.short(0x102, 8), f.short(0x103, 1), f.short(0x106, photometric),
		f.long(0x111, f.add([]byte(tiffPixels))), f.short(0x112, 6), f.short(0x115, 1), f.short(0x116, 4),
		f.long(0x117, len(tiffPixels)), f.long(0x8825, positions))...)
}

func (f *tiffFile) startingAt(first int) []byte {
	copy(f.data[f.width:], number(f.order, first, f.width))
	return f.data
}

// pages returns two pages, of which the second has a smaller version, a preview and a maker note.
func (s Studio) pages(f *tiffFile) []byte {
	preview := s.photo()
	second := f.page(0, 1,
		f.long(0x14a, f.page(0, 1)), f.long(0x201, f.add(preview)), f.long(0x202, len(preview)),
		f.long(0x8769, f.directory(0, blob(0x927c, []byte("taken in "+Place)))))
	return f.startingAt(f.page(second, 1, blob(0x2bc, []byte("<x:xmpmeta>"+Place+"</x:xmpmeta>"))))
}

// Raw returns a raw photo of that maker: a small picture, with the values of the sensor below it.
func (Studio) Raw(maker string, note []byte) []byte {
	const colourFilterArray = 32803
	f := newTIFF(binary.BigEndian, 4)
	return f.startingAt(f.page(0, 1, text(0x10f, maker), f.long(0x14a, f.page(0, colourFilterArray)),
		f.long(0x8769, f.directory(0, blob(0x927c, note)))))
}

func nikonNote() []byte {
	f := newTIFF(binary.BigEndian, 4)
	first := f.directory(0, text(0x05, WhiteBalance), blob(0x39, []byte("0100\x01GBR\x01"+Place+"\x00")))
	return append([]byte("Nikon\x00\x02\x10\x00\x00"), f.startingAt(first)...)
}

// ClippingPath is the resource of Photoshop that a retouched picture has besides its metadata.
const ClippingPath = "8BIM\x07\xd0\x04Path\x00\x00\x00\x00\x05knots\x00"

func retouched() []byte {
	resource := func(id, data string) string {
		return "8BIM" + id + "\x00\x00" + string(number(binary.BigEndian, len(data), 4)) + data + "\x00"[:len(data)%2]
	}
	resources := resource("\x04\x04", "\x1c\x02\x5a\x00\x07"+Place) + ClippingPath +
		resource("\x04\x24", "<x:xmpmeta>"+Place+"</x:xmpmeta>")
	f := newTIFF(binary.LittleEndian, 4)
	return f.startingAt(f.page(0, 1, blob(0x8649, []byte(resources))))
}

// staleTIFF returns a picture whose pointer to the GPS directory leads into pixels that read like a directory.
func staleTIFF(offsetsTag, lengthsTag int) []byte {
	const pixels = "\x01\x00\x02\x00" + tiffPixels
	f := newTIFF(binary.LittleEndian, 4)
	at := f.add([]byte(pixels))
	return f.startingAt(f.directory(0,
		f.short(0x106, 1), f.long(offsetsTag, at), f.long(lengthsTag, len(pixels)), f.long(0x8825, at)))
}
