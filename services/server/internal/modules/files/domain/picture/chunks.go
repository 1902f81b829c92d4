package picture

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"
)

// chunkHeadBytes covers the name and the length that start a chunk of PNG or WebP.
const chunkHeadBytes = 8

var keptPNGChunks = []string{
	"IHDR", "PLTE", "IDAT", "IEND", "tRNS", "CgBI", // pixels
	"gAMA", "cHRM", "sRGB", "iCCP", "cICP", "mDCV", "cLLI", "sBIT", "bKGD", "pHYs", // colour and scale
	"acTL", "fcTL", "fdAT", // animation
}

func (s *stripper) png() error {
	if err := s.keep(pngSignatureBytes); err != nil {
		return err
	}
	for {
		head, err := s.peek(chunkHeadBytes)
		if err != nil {
			return err
		}
		name, length := string(head[4:]), int64(binary.BigEndian.Uint32(head))
		switch whole := chunkHeadBytes + length + pngChecksumBytes; {
		case !readable(name):
			return ErrMalformed
		case slices.Contains(keptPNGChunks, name), s.atDiagram(name, length):
			err = s.keep(whole)
		case name == "eXIf":
			var exif []byte
			if exif, err = s.readExifChunk(length + pngChecksumBytes); exif != nil {
				s.write(pngChunk(name, exif))
			}
		default:
			err = s.drop(whole)
		}
		if err != nil || name == "IEND" {
			return err
		}
	}
}

func (s *stripper) readExifChunk(length int64) ([]byte, error) {
	if err := s.drop(chunkHeadBytes); err != nil {
		return nil, err
	}
	return s.readExif(length)
}

// readable reports whether name can be that of a chunk. Anything else shows
// that a length was wrong, and what follows would be dropped by mistake.
func readable(name string) bool {
	return !slices.ContainsFunc([]byte(name), func(b byte) bool { return b < ' ' || b > '~' })
}

var keptWebPChunks = []string{"VP8X", "VP8 ", "VP8L", "ALPH", "ANIM", "ANMF", "ICCP"}

// The start of a WebP file: "RIFF", the length, "WEBP", and in the extended
// format a chunk VP8X whose first byte says which other chunks there are.
const (
	riffLengthAt  = 4
	riffHeadBytes = 12
	webpFlagsAt   = riffHeadBytes + chunkHeadBytes
	webpHasXMP    = 1 << 2
	webpHasExif   = 1 << 3
)

func (s *stripper) webp() error {
	start, err := s.peek(webpFlagsAt + 1)
	if err != nil {
		return err
	}
	stated := int64(binary.LittleEndian.Uint32(start[riffLengthAt:]))
	removed, err := s.webpChunks(stated + chunkHeadBytes)
	if err != nil && !ended(err) {
		return err
	}
	length := stated - removed
	if s.written <= webpFlagsAt || length < 0 || length > math.MaxUint32 {
		return ErrMalformed
	}
	flushErr := s.out.Flush()
	_, lengthErr := s.patch.WriteAt(binary.LittleEndian.AppendUint32(nil, uint32(length)), riffLengthAt)
	var flagsErr error
	if string(start[riffHeadBytes:riffHeadBytes+4]) == "VP8X" {
		flags := start[webpFlagsAt] &^ webpHasXMP
		if s.orientation == Upright {
			flags &^= webpHasExif
		}
		_, flagsErr = s.patch.WriteAt([]byte{flags}, webpFlagsAt)
	}
	return errors.Join(flushErr, lengthErr, flagsErr)
}

// webpChunks copies up to the offset end, and returns by how much the file got shorter.
func (s *stripper) webpChunks(end int64) (removed int64, err error) {
	err = s.keep(riffHeadBytes)
	for err == nil && s.written+removed < end {
		var head []byte
		if head, err = s.peek(chunkHeadBytes); err != nil {
			break
		}
		name, length := string(head[:4]), int64(binary.LittleEndian.Uint32(head[4:]))
		length += length % 2
		switch whole := chunkHeadBytes + length; {
		case !readable(name):
			return 0, ErrMalformed
		case slices.Contains(keptWebPChunks, name):
			err = s.keep(whole)
		case name == "EXIF":
			removed += whole
			var exif []byte
			if exif, err = s.readExifChunk(length); exif != nil {
				s.write([]byte(name), []byte{exifBytes, 0, 0, 0}, exif)
				removed -= chunkHeadBytes + exifBytes
			}
		default:
			removed += whole
			err = s.drop(whole)
		}
	}
	return removed, err
}
