package picture

import (
	"bufio"
	"image"
	"image/gif"
	"io"
	"math"
)

// header is what can be known of an image without decoding its pixels.
type header struct {
	// canvas is the size of the image. The first frame of an animation may cover only a part of it.
	canvas image.Point
	// decoderBytes is the most that decode allocates. It follows from the source of each decoder, and
	// TestTheEstimateCoversWhatIsAllocated notices when that changes.
	decoderBytes int64
	colors       colorSpace
	// decode returns the first frame, whose bounds say where it lies on the canvas.
	decode func() (image.Image, error)
}

func readHeader(in io.ReaderAt) (header, error) {
	config, format, err := image.DecodeConfig(withoutPNGExtras(fromStart(in)))
	if err != nil {
		return header{}, err
	}
	canvas := image.Pt(config.Width, config.Height)
	if canvas.X <= 0 || canvas.Y <= 0 {
		return header{}, ErrMalformed
	}
	switch format {
	case "jpeg":
		return jpegHeader(in, canvas), nil
	case "png":
		return pngHeader(in, canvas), nil
	case "webp":
		return webpHeader(in, canvas), nil
	}
	return header{
		canvas:       canvas,
		decoderBytes: 2 * area(canvas), // An interlaced frame is copied once.
		decode:       func() (image.Image, error) { return gif.Decode(fromStart(in)) },
	}, nil
}

func fromStart(in io.ReaderAt) *bufio.Reader {
	const bufferBytes = 32 << 10
	return bufio.NewReaderSize(io.NewSectionReader(in, 0, math.MaxInt64), bufferBytes)
}

// area stops at a number of pixels that no budget admits, so that sums of bytes cannot overflow.
func area(size image.Point) int64 { return min(int64(size.X)*int64(size.Y), 1<<48) }

// roundUp returns size in whole blocks, as JPEG and lossy WebP store it.
func roundUp(size, block image.Point) image.Point {
	return image.Pt((size.X+block.X-1)/block.X*block.X, (size.Y+block.Y-1)/block.Y*block.Y)
}
