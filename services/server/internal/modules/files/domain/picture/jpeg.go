package picture

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
)

// JPEG markers, each of which follows a byte 0xff.
const (
	markerStuffing   = 0x00
	markerTemporary  = 0x01
	markerRestart0   = 0xd0
	markerStart      = 0xd8
	markerEnd        = 0xd9
	markerApp0       = 0xe0
	markerApp1       = 0xe1
	markerApp2       = 0xe2
	markerApp14      = 0xee
	markerApp15      = 0xef
	markerComment    = 0xfe
	markerFill       = 0xff
	segmentHeadBytes = 4
)

// keptSegments are the application segments that change how the pixels look,
// with the text that each starts with.
var keptSegments = map[byte]string{markerApp0: "JFIF\x00", markerApp2: "ICC_PROFILE\x00", markerApp14: "Adobe"}

// jpeg treats pixel data and stray bytes alike: it copies up to the next
// marker. So it also finds metadata between the scans of a progressive image.
func (s *stripper) jpeg() error {
	// Some encoders leave a few bytes between segments, too few for a position.
	const harmlessStrays = 8
	inScan, strays := false, 0
	for {
		passed, err := s.keepUntilMarker()
		if !inScan {
			strays += passed
			s.damaged = s.damaged || strays > harmlessStrays
		}
		if err != nil {
			return err
		}
		next, err := s.peek(2)
		if err != nil {
			return err
		}
		switch marker := next[1]; {
		case marker == markerEnd:
			return s.keep(2)
		case marker == markerFill:
			err = s.keep(1)
		case marker == markerStart && s.damaged && !inScan:
			// This is the preview in an Exif block of the wrong length. Its end would be taken for that of the photo.
			return ErrMalformed
		case marker == markerStuffing, marker == markerTemporary, marker >= markerRestart0 && marker <= markerStart:
			err = s.keep(2)
		default:
			s.damaged = s.damaged || marker < markerBaseline
			inScan = marker == markerScan
			err = s.jpegSegment(marker)
		}
		if err != nil {
			return err
		}
	}
}

// keepUntilMarker returns how many bytes it has kept, not counting zeros.
func (s *stripper) keepUntilMarker() (passed int, err error) {
	for {
		data, err := s.in.ReadSlice(markerFill)
		if err == nil {
			data = data[:len(data)-1]
		}
		s.pass(data)
		passed += len(data) - bytes.Count(data, []byte{0})
		if err == nil {
			return passed, s.in.UnreadByte()
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return passed, err
		}
	}
}

func (s *stripper) jpegSegment(marker byte) error {
	head, err := s.peek(segmentHeadBytes)
	if err != nil {
		return err
	}
	// The length counts its own two bytes.
	payload := int(binary.BigEndian.Uint16(head[2:])) - 2
	if payload < 0 {
		s.damaged = true
		return s.keep(segmentHeadBytes)
	}
	whole := int64(segmentHeadBytes + payload)
	startsWith := func(text string) bool {
		start, _ := s.in.Peek(segmentHeadBytes + min(len(text), payload))
		return bytes.Equal(start[segmentHeadBytes:], []byte(text))
	}
	describes := marker >= markerApp0 && marker <= markerApp15 || marker == markerComment
	if text, kept := keptSegments[marker]; !describes || kept && startsWith(text) {
		return s.keep(whole)
	}
	if marker != markerApp1 || !startsWith(exifMark) {
		return s.drop(whole)
	}
	if err := s.drop(segmentHeadBytes); err != nil {
		return err
	}
	exif, err := s.readExif(int64(payload))
	if exif != nil {
		s.write([]byte{markerFill, markerApp1, 0, byte(2 + len(exifMark) + exifBytes)}, []byte(exifMark), exif)
	}
	return err
}
