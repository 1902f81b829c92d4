package picture

import (
	"bytes"
	"encoding/binary"
	"image"
	"io"
	"math"

	"golang.org/x/image/webp"
)

// webpFrame is a still WebP, or the first frame of an animated one.
type webpFrame struct {
	bounds  image.Rectangle
	profile []byte
	// alpha and pixels are whole chunks. A lossless frame has its alpha in its pixels.
	alpha, pixels *io.SectionReader
	lossless      bool
}

func webpHeader(in io.ReaderAt, canvas image.Point) header {
	frame := firstWebPFrame(in, canvas)
	return header{
		canvas:       canvas,
		decoderBytes: frame.decoderBytes(),
		colors:       colorSpace{channels: 3, profile: frame.profile},
		decode:       frame.decode,
	}
}

// firstWebPFrame returns a frame without pixels if the file has none, or a frame that leaves the canvas.
func firstWebPFrame(in io.ReaderAt, canvas image.Point) webpFrame {
	const frameHeadBytes = 16
	frame := webpFrame{bounds: image.Rectangle{Max: canvas}}
	for at := int64(riffHeadBytes); frame.pixels == nil; {
		var head [chunkHeadBytes + frameHeadBytes]byte
		if n, _ := in.ReadAt(head[:], at); n < chunkHeadBytes || !readable(string(head[:4])) {
			break
		}
		length := int64(binary.LittleEndian.Uint32(head[4:]))
		whole := chunkHeadBytes + length + length%2
		switch name := string(head[:4]); {
		case name == "ICCP" && length <= maxProfileBytes && frame.profile == nil:
			// A file that ends here has no pixels to show with it.
			frame.profile, _ = io.ReadAll(io.NewSectionReader(in, at+chunkHeadBytes, length))
		case name == "ANMF":
			field := func(i int) int { return int(binary.LittleEndian.Uint32(head[chunkHeadBytes+3*i:]) & (1<<24 - 1)) }
			frame.bounds = image.Rect(0, 0, field(2)+1, field(3)+1).Add(image.Pt(2*field(0), 2*field(1)))
			if !frame.bounds.In(image.Rectangle{Max: canvas}) {
				return webpFrame{}
			}
			whole = int64(len(head)) // The chunks of the frame follow inside this one.
		case name == "ALPH":
			frame.alpha = io.NewSectionReader(in, at, whole)
		case name == "VP8 ", name == "VP8L":
			frame.pixels, frame.lossless = io.NewSectionReader(in, at, whole), name == "VP8L"
		}
		at += whole
	}
	return frame
}

func (f webpFrame) decoderBytes() int64 {
	size := f.bounds.Size()
	switch {
	case f.pixels == nil:
		return 0
	case f.lossless:
		return losslessBytes(size, f.pixels.Size())
	}
	// The decoder holds the chunk, three planes, and a little for each block.
	total := f.pixels.Size() + area(roundUp(size, image.Pt(16, 16)))*8/5
	if f.alpha != nil {
		total += area(size) + losslessBytes(size, f.alpha.Size())
	}
	return total
}

// losslessBytes is the worst case, because only decoding tells which transforms and how many codes a stream has.
func losslessBytes(size image.Point, streamBytes int64) int64 {
	// A palette takes two bytes a pixel beside the four of the result, and the tables of the transforms less than one.
	const pixelBytes = 7
	// A group of Huffman codes serves a tile of 4 by 4 pixels or more, and the largest can be written in about 16 bytes.
	const groupBytes, maxGroups = 53 << 10, 2600
	tiles := area(roundUp(size, image.Pt(4, 4))) / 16
	return pixelBytes*area(size) + groupBytes*min(maxGroups, 1+tiles, streamBytes/16)
}

// decode hands the frame to the decoder as a still image, because that knows
// no animation. It refuses pixels of another size than the frame states.
func (f webpFrame) decode() (image.Image, error) {
	if f.pixels == nil {
		return nil, ErrMalformed
	}
	const hasAlpha = 1 << 4
	var flags byte
	chunks, length := io.Reader(f.pixels), f.pixels.Size()
	if f.alpha != nil && !f.lossless {
		flags, chunks, length = hasAlpha, io.MultiReader(f.alpha, f.pixels), length+f.alpha.Size()
	}
	width, height := f.bounds.Dx()-1, f.bounds.Dy()-1
	//nolint:gosec // Each number is cut into its bytes.
	start := []byte{
		'W', 'E', 'B', 'P', 'V', 'P', '8', 'X', 10, 0, 0, 0, flags, 0, 0, 0,
		byte(width), byte(width >> 8), byte(width >> 16), byte(height), byte(height >> 8), byte(height >> 16),
	}
	length += int64(len(start))
	if length < 0 || length > math.MaxUint32 {
		return nil, ErrMalformed
	}
	start = append(binary.LittleEndian.AppendUint32([]byte("RIFF"), uint32(length)), start...)
	decoded, err := webp.Decode(io.MultiReader(bytes.NewReader(start), chunks))
	switch pixels := decoded.(type) {
	case *image.NRGBA:
		pixels.Rect = f.bounds
	case *image.YCbCr:
		pixels.Rect = f.bounds
		expandRange(pixels)
	case *image.NYCbCrA:
		pixels.Rect = f.bounds
		expandRange(&pixels.YCbCr)
	}
	return decoded, err
}

// expandRange turns the samples of lossy WebP, which have the range of video, into the full range that
// image.YCbCr stands for.
func expandRange(pixels *image.YCbCr) {
	stretch := func(plane []byte, zero, newZero, span float64) {
		var table [256]byte
		for i := range table {
			table[i] = uint8(math.Round(max(0, min(newZero+(float64(i)-zero)*255/span, 255))))
		}
		for i, sample := range plane {
			plane[i] = table[sample]
		}
	}
	stretch(pixels.Y, 16, 0, 219)
	stretch(pixels.Cb, 128, 128, 224)
	stretch(pixels.Cr, 128, 128, 224)
}
