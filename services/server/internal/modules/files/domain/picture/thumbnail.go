package picture

import (
	"bytes"
	"fmt"
	"image"
	_ "image/gif" // for image.Decode
	"image/jpeg"
	"image/png"
	"io"

	"golang.org/x/image/draw"
	_ "golang.org/x/image/webp" // for image.Decode
)

const thumbnailQuality = 82

// Thumbnail is an encoded, upright preview.
type Thumbnail struct {
	Data          []byte
	MIMEType      string
	Width, Height int
}

// Measure reads the size of the stored pixels from the header, without decoding them.
func Measure(in io.Reader) (width, height int, err error) {
	header, _, err := image.DecodeConfig(in)
	return header.Width, header.Height, err
}

// Thumbnails returns one preview for each longest side, given in descending
// order. None is larger than the image. The caller has judged the size by Measure.
func Thumbnails(in io.Reader, orientation Orientation, edges ...int) (thumbnails []Thumbnail, err error) {
	// A decoder that trips over a damaged file would do so in every retry.
	defer func() {
		if cause := recover(); cause != nil {
			thumbnails, err = nil, fmt.Errorf("decoder panicked: %v", cause)
		}
	}()
	source, _, err := image.Decode(in)
	if err != nil {
		return nil, err
	}
	if source.Bounds().Empty() {
		return nil, ErrMalformed
	}
	for _, edge := range edges {
		fitted := fit(source, edge)
		thumbnail, err := encode(turn(fitted, orientation))
		if err != nil {
			return nil, err
		}
		thumbnails, source = append(thumbnails, thumbnail), fitted
	}
	return thumbnails, nil
}

// fit shrinks by at most half in each step. That looks at every pixel, as the
// library's kernel scalers do, without their buffer of 32 bytes a pixel.
func fit(source image.Image, edge int) *image.RGBA {
	size := source.Bounds().Size()
	target := size
	if longest := max(size.X, size.Y); longest > edge {
		target = image.Pt(max(1, (size.X*edge+longest/2)/longest), max(1, (size.Y*edge+longest/2)/longest))
	}
	for {
		size = image.Pt(max(target.X, size.X/2), max(target.Y, size.Y/2))
		smaller := image.NewRGBA(image.Rectangle{Max: size})
		draw.ApproxBiLinear.Scale(smaller, smaller.Rect, source, source.Bounds(), draw.Src, nil)
		if size == target {
			return smaller
		}
		source = smaller
	}
}

func turn(stored *image.RGBA, orientation Orientation) *image.RGBA {
	if orientation == Upright {
		return stored
	}
	width, height := stored.Rect.Dx(), stored.Rect.Dy()
	upright := image.NewRGBA(image.Rectangle{Max: image.Pt(orientation.Apply(width, height))})
	for y := range height {
		for x := range width {
			shownX, shownY := orientation.place(x, y, width, height)
			upright.SetRGBA(shownX, shownY, stored.RGBAAt(x, y))
		}
	}
	return upright
}

func encode(pixels *image.RGBA) (Thumbnail, error) {
	var data bytes.Buffer
	var err error
	mediaType := "image/jpeg"
	if pixels.Opaque() {
		err = jpeg.Encode(&data, pixels, &jpeg.Options{Quality: thumbnailQuality})
	} else {
		mediaType, err = "image/png", png.Encode(&data, pixels)
	}
	return Thumbnail{Data: data.Bytes(), MIMEType: mediaType, Width: pixels.Rect.Dx(), Height: pixels.Rect.Dy()}, err
}
