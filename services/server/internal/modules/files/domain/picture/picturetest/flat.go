package picturetest

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"hash/crc32"
	"image/color"
	"math/big"
	"slices"
	"strings"
)

// The images of this file have one colour, so that they can be written in the variants that Go's encoders lack.

func bigEndian(size int, numbers ...int) (data []byte) {
	for _, number := range numbers {
		data = append(data, big.NewInt(int64(number)).FillBytes(make([]byte, size))...)
	}
	return data
}

func littleEndian(size int, numbers ...int) (data []byte) {
	for _, number := range numbers {
		digits := bigEndian(size, number)
		slices.Reverse(digits)
		data = append(data, digits...)
	}
	return data
}

// FlatJPEG describes a JPEG whose samples are all 128.
type FlatJPEG struct {
	Width, Height int
	// Sampling has one byte for each component, such as 0x22, 0x11, 0x11 for 4:2:0.
	Sampling []byte
	// Scans above zero make it progressive.
	Scans int
	// Untransformed says that the components are RGB or CMYK.
	Untransformed bool
}

// Bytes returns the file.
func (j FlatJPEG) Bytes() []byte {
	components := bigEndian(1, len(j.Sampling))
	frame, scan := slices.Concat([]byte{8}, bigEndian(2, j.Height, j.Width), components), components
	blocks := 0
	for i, sampling := range j.Sampling {
		frame = append(frame, bigEndian(1, i+1, int(sampling), 0)...)
		scan = append(scan, bigEndian(1, i+1, 0)...)
		blocks += int(sampling>>4) * int(sampling&15)
	}
	unitWidth, unitHeight := 8*int(j.Sampling[0]>>4), 8*int(j.Sampling[0]&15)
	blocks *= (j.Width + unitWidth - 1) / unitWidth * ((j.Height + unitHeight - 1) / unitHeight)
	// The one code of each table is a zero bit: no difference, and the end of the block.
	onlyZero := "\x01" + strings.Repeat("\x00", 16)
	frameMarker, bits, selection := byte(0xc0), 2*blocks, "\x00\x3f\x00"
	if j.Scans > 0 {
		frameMarker, bits, selection = 0xc2, blocks, "\x00\x00\x00"
	}
	var adobe []byte
	if j.Untransformed {
		adobe = Segment(0xee, "Adobe\x00\x64\x00\x00\x00\x00\x00")
	}
	return slices.Concat(
		[]byte{0xff, 0xd8}, adobe, Segment(0xdb, "\x00"+strings.Repeat("\x01", 64)),
		Segment(frameMarker, string(frame)), Segment(0xc4, "\x00"+onlyZero+"\x10"+onlyZero),
		bytes.Repeat(append(Segment(0xda, string(scan)+selection), make([]byte, (bits+7)/8)...), max(1, j.Scans)),
		[]byte{0xff, 0xd9},
	)
}

// FlatPNG describes a PNG whose samples are all zero. An interlaced one has sides that are multiples of 8.
type FlatPNG struct {
	Width, Height int
	// Depth is 8 or 16, and ColorType is 0, 2, 4 or 6.
	Depth, ColorType int
	Interlaced       bool
}

// Bytes returns the file.
func (p FlatPNG) Bytes() []byte {
	rows, interlace := p.Height, 0
	if p.Interlaced {
		rows, interlace = p.Height*15/8, 1
	}
	channels := map[int]int{0: 1, 2: 3, 4: 2, 6: 4}[p.ColorType]
	return slices.Concat(
		[]byte("\x89PNG\r\n\x1a\n"),
		PNGChunk("IHDR", bigEndian(4, p.Width, p.Height), bigEndian(1, p.Depth, p.ColorType, 0, 0, interlace)),
		PNGChunk("IDAT", Deflate(make([]byte, rows+p.Width*p.Height*channels*p.Depth/8))),
		PNGChunk("IEND"),
	)
}

// Deflate returns data in the format of zlib.
func Deflate(data []byte) []byte {
	var packed bytes.Buffer
	packer := zlib.NewWriter(&packed)
	_, _ = packer.Write(data) // A buffer takes everything.
	_ = packer.Close()
	return packed.Bytes()
}

// PNGChunk returns a chunk with its length and checksum.
func PNGChunk(name string, data ...[]byte) []byte {
	named := append([]byte(name), slices.Concat(data...)...)
	return binary.BigEndian.AppendUint32(append(bigEndian(4, len(named)-4), named...), crc32.ChecksumIEEE(named))
}

// WithChunks returns a PNG with chunks after its header.
func WithChunks(png []byte, chunks ...[]byte) []byte {
	const header = 33
	return slices.Concat(png[:header], slices.Concat(chunks...), png[header:])
}

// WebPChunk returns a chunk with its length and padding.
func WebPChunk(name string, data ...[]byte) []byte {
	joined := slices.Concat(data...)
	return slices.Concat([]byte(name), littleEndian(4, len(joined)), joined, make([]byte, len(joined)%2))
}

// ExtendedWebP returns a WebP with a chunk VP8X, and chunks after it.
func ExtendedWebP(flags byte, width, height int, chunks ...[]byte) []byte {
	return WebPChunk("RIFF", []byte("WEBP"),
		WebPChunk("VP8X", []byte{flags, 0, 0, 0}, littleEndian(3, width-1, height-1)), slices.Concat(chunks...))
}

// WebPFrame returns a frame of an animation at an even offset.
func WebPFrame(x, y, width, height int, chunks []byte) []byte {
	return WebPChunk("ANMF", littleEndian(3, x/2, y/2, width-1, height-1, 100), []byte{0}, chunks)
}

// FlatVP8L returns the chunk of a lossless WebP.
func FlatVP8L(width, height int, fill color.NRGBA) []byte {
	stream, used := new(big.Int), uint(0)
	put := func(value int, bits uint) {
		stream.Or(stream, new(big.Int).Lsh(big.NewInt(int64(value)), used))
		used += bits
	}
	put(0x2f, 8)
	put(width-1, 14)
	put(height-1, 14)
	put(1, 7) // It has alpha, and no transform, cache or further codes.
	for _, symbol := range []uint8{fill.G, fill.R, fill.B, fill.A, 0} {
		put(0b101, 3) // This code has one symbol of eight bits.
		put(int(symbol), 8)
	}
	data := stream.FillBytes(make([]byte, 16))
	slices.Reverse(data)
	return WebPChunk("VP8L", data)
}
