// Package ebml walks the elements of Matroska and WebM files.
//
// An element starts with an id and a size, both of variable length, and some hold further elements. The walker reads
// only these headers, so its memory does not depend on the file.
package ebml

import (
	"errors"
	"io"
	"iter"
	"math/bits"
)

// ErrMalformed means that an element has no valid header, or does not fit into what holds it.
var ErrMalformed = errors.New("an element does not fit into its container")

// The ids of the elements that lead to the kind of a track.
const (
	Segment    = "\x18\x53\x80\x67"
	Tracks     = "\x16\x54\xae\x6b"
	TrackEntry = "\xae"
	TrackType  = "\x83"
)

const (
	longestID   = 4
	longestSize = 8
)

// Element is the place of one element in its file.
type Element struct {
	ID string
	// Start is the offset of its header, Body that of its content, and End that of the byte after it.
	Start, Body, End int64
	// Unsized is true if the header states no size, as browsers write it while they record. End is then that of
	// the container, although the element ends at the first id that cannot be its child.
	Unsized bool
}

// Walk yields the elements that follow each other from start to end. It ends after the first error, which is
// ErrMalformed or that of r. An element that is cut off comes with ErrMalformed, and with end as its End.
func Walk(r io.ReaderAt, start, end int64) iter.Seq2[Element, error] {
	return func(yield func(Element, error) bool) {
		for at := start; at < end; {
			element, err := Read(r, at, end)
			if !yield(element, err) || err != nil {
				return
			}
			at = element.End
		}
	}
}

// Read returns the first element that Walk would yield. start must be below end.
func Read(r io.ReaderAt, start, end int64) (Element, error) {
	header := make([]byte, min(longestID+longestSize, end-start))
	if n, err := r.ReadAt(header, start); n < len(header) {
		return Element{}, err
	}
	sizeAt := widthOf(header[0])
	if sizeAt > longestID || sizeAt >= len(header) {
		return Element{}, ErrMalformed
	}
	width := widthOf(header[sizeAt])
	if width > longestSize || sizeAt+width > len(header) {
		return Element{}, ErrMalformed
	}
	size := int64(header[sizeAt] & (0xff >> width))
	for _, b := range header[sizeAt+1 : sizeAt+width] {
		size = size<<8 | int64(b)
	}
	element := Element{ID: string(header[:sizeAt]), Start: start, Body: start + int64(sizeAt+width), End: end}
	switch {
	case size == 1<<(7*width)-1:
		element.Unsized = true
	case size > end-element.Body:
		return element, ErrMalformed
	default:
		element.End = element.Body + size
	}
	return element, nil
}

// widthOf returns how many bytes an id or a size has that starts with first.
func widthOf(first byte) int { return bits.LeadingZeros8(first) + 1 }
