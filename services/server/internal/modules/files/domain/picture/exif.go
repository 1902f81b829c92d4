package picture

import (
	"bytes"
	"encoding/binary"
)

// Orientation is the Exif value, from 1 to 8, that says how to turn the stored
// pixels for display.
type Orientation uint8

// Upright needs no turning.
const Upright Orientation = 1

// exifMark precedes the block in a JPEG. Some programs write it in other formats too.
const exifMark = "Exif\x00\x00"

// The layout of the first directory in a TIFF structure, which an Exif block is.
const (
	tiffHeaderBytes = 8
	tiffEntryBytes  = 12
	orientationTag  = 0x0112
)

// orientationIn returns Upright for a block that is damaged or names none.
func orientationIn(block []byte) Orientation {
	block = bytes.TrimPrefix(block, []byte(exifMark))
	if len(block) < tiffHeaderBytes {
		return Upright
	}
	var order binary.ByteOrder = binary.BigEndian
	if block[0] == 'I' {
		order = binary.LittleEndian
	}
	directory := int64(order.Uint32(block[4:]))
	if directory+2 > int64(len(block)) {
		return Upright
	}
	entries := block[directory+2:]
	for count := order.Uint16(block[directory:]); count > 0 && len(entries) >= tiffEntryBytes; count-- {
		if value := order.Uint16(entries[8:]); order.Uint16(entries) == orientationTag && value >= 1 && value <= 8 {
			return Orientation(value)
		}
		entries = entries[tiffEntryBytes:]
	}
	return Upright
}

// BareExif returns an Exif block that has the orientation of block, and nothing else.
func BareExif(block []byte) []byte { return orientationIn(block).exif() }

func (o Orientation) exif() []byte {
	return []byte{
		'M', 'M', 0, 42, 0, 0, 0, 8, // big-endian, directory at 8
		0, 1, // one entry
		0x01, 0x12, 0, 3, 0, 0, 0, 1, 0, byte(o), 0, 0, // orientation: one short
		0, 0, 0, 0, // no further directory
	}
}

// exifBytes is the length of what exif returns.
const exifBytes = 26

// Apply returns the size at which an image of width by height pixels is shown.
func (o Orientation) Apply(width, height int) (int, int) {
	if o.transposes() {
		return height, width
	}
	return width, height
}

func (o Orientation) transposes() bool { return o >= 5 }

// place returns where the stored pixel at x, y is shown.
func (o Orientation) place(x, y, width, height int) (int, int) {
	if o == 2 || o == 3 || o == 7 || o == 8 {
		x = width - 1 - x
	}
	if o == 3 || o == 4 || o == 6 || o == 7 {
		y = height - 1 - y
	}
	return o.Apply(x, y)
}
