package picture

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"image"
	"image/jpeg"
	"io"
	"iter"
	"slices"
)

// The markers that start a frame and a scan.
const (
	markerBaseline    = 0xc0
	markerExtended    = 0xc1
	markerProgressive = 0xc2
	markerScan        = 0xda
)

// profileMark starts each piece of an ICC profile in a JPEG. Its number and the count of pieces follow.
const profileMark = "ICC_PROFILE\x00"

// maxScans is far above the ten or so that encoders write. Each scan takes a
// few bytes and a pass over all pixels, so a small file could take hours.
const maxScans = 100

func jpegHeader(in io.ReaderAt, canvas image.Point) header {
	var components []byte
	var pieces [256][]byte
	var progressive, untransformed bool
	var scans, profileBytes int
	for marker, payload := range jpegSegments(fromStart(in)) {
		const componentsAt, transformAt = 6, 11
		switch piece, isProfile := bytes.CutPrefix(payload, []byte(profileMark)); {
		case marker == markerScan:
			scans++
		case marker == markerBaseline, marker == markerExtended, marker == markerProgressive:
			if components == nil && len(payload) > componentsAt {
				components, progressive = slices.Clone(payload[componentsAt:]), marker == markerProgressive
			}
		case marker == markerApp14 && len(payload) > transformAt && payload[transformAt] == 0:
			untransformed = true
		case marker == markerApp2 && isProfile && len(piece) > 2:
			if profileBytes += len(piece) - 2; profileBytes <= maxProfileBytes {
				pieces[piece[0]] = slices.Clone(piece[2:])
			}
		}
	}
	names, samples := jpegSamples(canvas, components)
	h := header{canvas: canvas, decoderBytes: samples, colors: colorSpace{channels: len(names)}}
	if progressive {
		h.decoderBytes += 4 * samples // All coefficients are kept until the last scan.
	}
	if len(names) == 4 || names == "RGB" || len(names) == 3 && untransformed {
		h.decoderBytes += 4 * area(canvas) // The planes are copied into one.
	}
	if profileBytes <= maxProfileBytes {
		h.colors.profile = slices.Concat(pieces[:]...)
	}
	h.decode = func() (image.Image, error) {
		if scans > maxScans {
			return nil, ErrMalformed
		}
		return jpeg.Decode(fromStart(in))
	}
	return h
}

// jpegSamples returns the names of the components of a frame, and how many samples they have together.
func jpegSamples(canvas image.Point, components []byte) (names string, samples int64) {
	const componentBytes, blockSide = 3, 8
	var blocksInUnit int64
	unit := image.Pt(1, 1)
	for ; len(components) >= componentBytes; components = components[componentBytes:] {
		blocks := image.Pt(int(components[1]>>4), int(components[1]&0x0f))
		names, blocksInUnit = names+string(components[:1]), blocksInUnit+area(blocks)
		unit = image.Pt(max(unit.X, blocks.X), max(unit.Y, blocks.Y))
	}
	return names, area(roundUp(canvas, unit.Mul(blockSide))) / area(unit) * blocksInUnit
}

// jpegSegments yields the marker and the payload of each segment, also between
// and after the scans, where the decoder obeys them too. A payload is valid until the next.
func jpegSegments(in *bufio.Reader) iter.Seq2[byte, []byte] {
	return func(yield func(byte, []byte) bool) {
		buffer := make([]byte, 1<<16)
		for {
			if _, err := in.ReadSlice(markerFill); errors.Is(err, bufio.ErrBufferFull) {
				continue
			}
			next, err := in.Peek(3)
			if err != nil || next[0] == markerEnd {
				return
			}
			marker := next[0]
			if marker == markerStuffing || marker == markerFill || marker >= markerRestart0 && marker <= markerStart {
				continue
			}
			// The length counts its own two bytes.
			segment := buffer[:1+max(2, int(binary.BigEndian.Uint16(next[1:])))]
			if _, err := io.ReadFull(in, segment); err != nil || !yield(marker, segment[3:]) {
				return
			}
		}
	}
}
