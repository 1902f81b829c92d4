// Package isobox walks the boxes of the ISO base media file format, which MP4, QuickTime, 3GP, HEIF and AVIF share.
//
// A file is a sequence of boxes. Each starts with its size and a type of four bytes, and some hold further boxes.
// The walker reads only these headers, so its memory does not depend on the file.
package isobox

import (
	"encoding/binary"
	"errors"
	"io"
	"iter"
)

// ErrMalformed means that a box does not fit into what holds it.
var ErrMalformed = errors.New("a box does not fit into its container")

const (
	headerBytes     = 8
	longHeaderBytes = 16
)

// Box is the place of one box in its file.
type Box struct {
	Type string
	// Start is the offset of its header, Body that of its content, and End that of the byte after it.
	Start, Body, End int64
}

// Walk yields the boxes that follow each other from start to end. It ends after the first error, which is
// ErrMalformed or that of r. A box that is cut off comes with ErrMalformed, and with end as its End. Fewer bytes
// than a header at the end are ignored, because QuickTime closes some lists with four zeros.
func Walk(r io.ReaderAt, start, end int64) iter.Seq2[Box, error] {
	return func(yield func(Box, error) bool) {
		for at := start; end-at >= headerBytes; {
			box, err := read(r, at, end)
			if !yield(box, err) || err != nil {
				return
			}
			at = box.End
		}
	}
}

func read(r io.ReaderAt, start, end int64) (Box, error) {
	header := make([]byte, min(longHeaderBytes, end-start))
	if n, err := r.ReadAt(header, start); n < len(header) {
		return Box{}, err
	}
	box := Box{Type: string(header[4:headerBytes]), Start: start, Body: start + headerBytes, End: end}
	size := int64(binary.BigEndian.Uint32(header))
	switch {
	case size == 0:
		// The box extends to the end.
		return box, nil
	case size == 1 && len(header) == longHeaderBytes:
		box.Body = start + longHeaderBytes
		size = int64(binary.BigEndian.Uint64(header[headerBytes:])) //nolint:gosec // A negative size is refused below.
	}
	if size < box.Body-start || size > end-start {
		return box, ErrMalformed
	}
	box.End = start + size
	return box, nil
}
