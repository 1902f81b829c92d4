package picture

import (
	"image"
	"image/draw"
	"iter"
)

// scalerBytesPerColumn covers one row of the source, and the sums of its four channels.
const scalerBytesPerColumn = 4 + 4*8

// fitted returns the size of the thumbnail whose longest side is at most edge.
func fitted(size image.Point, edge int) image.Point {
	longest := max(size.X, size.Y)
	if longest <= edge {
		return size
	}
	return image.Pt(max(1, (size.X*edge+longest/2)/longest), max(1, (size.Y*edge+longest/2)/longest))
}

// shrink scales a canvas to target. What source does not cover of it is transparent.
func shrink(source image.Image, canvas, target image.Point) *image.RGBA {
	if planes, ok := source.(*image.YCbCr); ok && planes.Rect == (image.Rectangle{Max: canvas}) {
		return shrinkPlanes(planes, target)
	}
	row := image.NewRGBA(image.Rect(0, 0, canvas.X, 1))
	pix := average(canvas, target, 4, func(y int) []byte {
		clear(row.Pix)
		draw.Draw(row, row.Rect, source, image.Pt(0, y), draw.Src)
		return row.Pix
	})
	return &image.RGBA{Pix: pix, Stride: 4 * target.X, Rect: image.Rectangle{Max: target}}
}

// shrinkPlanes converts a photo to RGB only once it is small, which is several times quicker.
func shrinkPlanes(source *image.YCbCr, target image.Point) *image.RGBA {
	plane := func(samples []byte, stride int, size image.Point) []byte {
		return average(size, target, 1, func(y int) []byte { return samples[y*stride:][:size.X] })
	}
	size := source.Rect.Size()
	chroma := image.Pt(source.COffset(size.X-1, 0)+1, source.COffset(0, size.Y-1)/source.CStride+1)
	small := &image.YCbCr{
		Y:  plane(source.Y, source.YStride, size),
		Cb: plane(source.Cb, source.CStride, chroma), Cr: plane(source.Cr, source.CStride, chroma),
		YStride: target.X, CStride: target.X, SubsampleRatio: image.YCbCrSubsampleRatio444,
		Rect: image.Rectangle{Max: target},
	}
	pixels := image.NewRGBA(small.Rect)
	draw.Draw(pixels, pixels.Rect, small, image.Point{}, draw.Src)
	return pixels
}

// average gives each pixel of target the mean of the area that it covers. It needs one row of the source
// at a time. The scalers of x/image skip pixels, or take 32 bytes for each row of the source and column of the target.
func average(size, target image.Point, channels int, row func(y int) []byte) []byte {
	result := make([]byte, 0, target.X*target.Y*channels)
	sums := make([]int64, size.X*channels)
	total := area(size)
	for targetY := range target.Y {
		clear(sums)
		for y, weight := range covered(targetY, size.Y, target.Y) {
			for i, sample := range row(y)[:len(sums)] {
				sums[i] += weight * int64(sample)
			}
		}
		for targetX := range target.X {
			var pixel [4]int64
			for x, weight := range covered(targetX, size.X, target.X) {
				for channel, sum := range sums[x*channels:][:channels] {
					pixel[channel] += weight * sum
				}
			}
			for _, sum := range pixel[:channels] {
				result = append(result, byte((sum+total/2)/total)) //nolint:gosec // It is a mean of bytes.
			}
		}
	}
	return result
}

// covered yields the pixels of a line of length that one pixel of a line of targetLength covers,
// with weights that add up to length.
func covered(index, length, targetLength int) iter.Seq2[int, int64] {
	return func(yield func(int, int64) bool) {
		start, end := index*length, (index+1)*length
		for i := start / targetLength; i*targetLength < end; i++ {
			if !yield(i, int64(min(end, (i+1)*targetLength)-max(start, i*targetLength))) {
				return
			}
		}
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
