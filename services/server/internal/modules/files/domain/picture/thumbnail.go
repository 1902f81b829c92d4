package picture

import (
	"fmt"
	"image"
	"io"
)

const (
	// thumbnailBytesPerPixel covers a thumbnail, its turned copy, and its encoding in a buffer that grows.
	thumbnailBytesPerPixel = 16
	// codecBytes covers the tables and buffers of decoders and encoders, and the copies of a profile.
	codecBytes = 2 << 20
)

// Thumbnail is an encoded, upright preview.
type Thumbnail struct {
	Data          []byte
	MIMEType      string
	Width, Height int
}

// Size is how large an image is.
type Size struct {
	// Width and Height are those of the stored pixels.
	Width, Height int
	// MemoryBytes is the most that Thumbnails needs for it.
	MemoryBytes int64
}

// Pixels returns the width times the height.
func (s Size) Pixels() int64 { return area(image.Pt(s.Width, s.Height)) }

// Measure reads the size of an image without decoding it. edges are those for Thumbnails.
func Measure(in io.ReaderAt, edges ...int) (Size, error) {
	h, err := readHeader(in)
	if err != nil {
		return Size{}, err
	}
	memory := codecBytes + h.decoderBytes
	source := h.canvas
	for _, edge := range edges {
		target := fitted(source, edge)
		memory += scalerBytesPerColumn*int64(source.X) + thumbnailBytesPerPixel*area(target)
		source = target
	}
	return Size{Width: h.canvas.X, Height: h.canvas.Y, MemoryBytes: memory}, nil
}

// Thumbnails returns one preview of the first frame for each longest side, given in descending
// order. None is larger than the image. The caller has judged the size by Measure.
//
// A preview carries the profile or the PNG chunks that describe the colours of the image, so that every screen
// shows both alike. No profile is applied, so the colours of a CMYK image are only approximate.
func Thumbnails(in io.ReaderAt, orientation Orientation, edges ...int) (thumbnails []Thumbnail, err error) {
	// A decoder that trips over a damaged file would do so in every retry.
	defer func() {
		if cause := recover(); cause != nil {
			thumbnails, err = nil, fmt.Errorf("decoder panicked: %v", cause)
		}
	}()
	h, err := readHeader(in)
	if err != nil {
		return nil, err
	}
	source, err := h.decode()
	if err != nil {
		return nil, err
	}
	pixels := shrink(source, h.canvas, fitted(h.canvas, edges[0]))
	for _, edge := range edges {
		if size := pixels.Rect.Size(); fitted(size, edge) != size {
			pixels = shrink(pixels, size, fitted(size, edge))
		}
		thumbnail, err := encode(turn(pixels, orientation), h.colors)
		if err != nil {
			return nil, err
		}
		thumbnails = append(thumbnails, thumbnail)
	}
	return thumbnails, nil
}
