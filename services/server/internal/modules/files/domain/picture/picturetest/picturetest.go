// Package picturetest builds small images that carry metadata in every place their format has for it.
package picturetest

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/color"
	"image/gif"
	"image/jpeg"
	"image/png"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// Location is what a camera wrote into all of that metadata.
const Location = "GPS-57.0686N-3.6690W"

// Colours of Pixels.
var (
	Corner = color.RGBA{R: 255, A: 255}
	Ground = color.RGBA{B: 255, A: 255}
)

// Pixels returns an image whose top left quarter has the colour Corner.
func Pixels(width, height int) image.Image {
	pixels := image.NewPaletted(image.Rect(0, 0, width, height), color.Palette{Ground, Corner})
	for y := range height / 2 {
		for x := range width / 2 {
			pixels.SetColorIndex(x, y, 1)
		}
	}
	return pixels
}

// Plain returns Pixels as image/jpeg, image/png or image/gif, without metadata.
func Plain(t testing.TB, mediaType string, width, height int) []byte {
	t.Helper()
	var out bytes.Buffer
	switch pixels := Pixels(width, height); mediaType {
	case "image/jpeg":
		require.NoError(t, jpeg.Encode(&out, pixels, nil))
	case "image/png":
		require.NoError(t, png.Encode(&out, pixels))
	default:
		require.NoError(t, gif.Encode(&out, pixels, nil))
	}
	return out.Bytes()
}

// exif is little-endian, as from most phones, with a GPS directory that names Location.
func exif(orientation byte) []byte {
	return append([]byte{
		'I', 'I', 42, 0, 8, 0, 0, 0,
		2, 0,
		0x12, 0x01, 3, 0, 1, 0, 0, 0, orientation, 0, 0, 0,
		0x25, 0x88, 4, 0, 1, 0, 0, 0, 38, 0, 0, 0, // the GPS directory is at 38
		0, 0, 0, 0,
		1, 0,
		0x1c, 0, 7, 0, byte(len(Location)), 0, 0, 0, 56, 0, 0, 0, // its area name is at 56
		0, 0, 0, 0,
	}, Location...)
}

func length(data []byte) uint32 { return uint32(len(data)) } //nolint:gosec // A few bytes.

// Segment returns a JPEG segment.
func Segment(marker byte, payload string) []byte {
	size := binary.BigEndian.AppendUint32(nil, length([]byte(payload))+2)
	return slices.Concat([]byte{0xff, marker}, size[2:], []byte(payload))
}

// JPEG has Exif, XMP, IPTC, a comment after the scan, and a second picture after its end.
func JPEG(t testing.TB, width, height int, orientation byte) []byte {
	t.Helper()
	plain := Plain(t, "image/jpeg", width, height)
	start, body, end := plain[:2], plain[2:len(plain)-2], plain[len(plain)-2:]
	tags := Segment(0xe1, "Exif\x00\x00"+string(exif(orientation)))
	return slices.Concat(
		start,
		tags,
		Segment(0xe1, "http://ns.adobe.com/xap/1.0/\x00"+Location),
		Segment(0xed, "Photoshop 3.0\x00"+Location),
		body,
		Segment(0xfe, Location),
		end,
		start,
		tags,
		body,
		end,
	)
}

// PNG has Exif before the pixels, and text after them.
func PNG(t testing.TB, width, height int, orientation byte) []byte {
	t.Helper()
	chunk := func(name string, data []byte) []byte {
		named := append([]byte(name), data...)
		return binary.BigEndian.AppendUint32(
			append(binary.BigEndian.AppendUint32(nil, length(data)), named...),
			crc32.ChecksumIEEE(named),
		)
	}
	plain := Plain(t, "image/png", width, height)
	header, end := 33, len(plain)-12
	return slices.Concat(plain[:header], chunk("eXIf", exif(orientation)), plain[header:end],
		chunk("tEXt", []byte("Comment\x00"+Location)), plain[end:], []byte(Location))
}

// GIF has a comment and XMP.
func GIF(t testing.TB, width, height int) []byte {
	t.Helper()
	plain := Plain(t, "image/gif", width, height)
	blocks := slices.Concat([]byte{byte(len(Location))}, []byte(Location), []byte{0})
	end := len(plain) - 1
	return slices.Concat(
		plain[:end],
		[]byte("\x21\xfe"),
		blocks,
		[]byte("\x21\xff\x0bXMP DataXMP"),
		blocks,
		plain[end:],
	)
}

// WebP is one transparent pixel with Exif and XMP.
func WebP(orientation byte) []byte {
	chunk := func(name string, data []byte) []byte {
		return slices.Concat(
			[]byte(name),
			binary.LittleEndian.AppendUint32(nil, length(data)),
			data,
			make([]byte, len(data)%2),
		)
	}
	const hasExifAndXMP = 0x0c
	return chunk("RIFF", slices.Concat([]byte("WEBP"),
		chunk("VP8X", []byte{hasExifAndXMP, 0, 0, 0, 0, 0, 0, 0, 0, 0}),
		chunk("VP8L", []byte("\x2f\x00\x00\x00\x10\x07\x10\x11\x11\x88\x88\xfe\x07")),
		chunk("EXIF", exif(orientation)), chunk("XMP ", []byte(Location+"."))))
}
