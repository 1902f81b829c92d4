package location

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"example.com/bothy/services/server/internal/modules/files/domain/picture"
)

const (
	jpegStart   = "\xff\xd8\xff"
	pngStart    = "\x89PNG\r\n\x1a\n"
	jpegComment = 0xfe
)

// boxedStillStart matches WebP, and JPEG 2000 and JPEG XL with boxes.
var boxedStillStart = regexp.MustCompile(`(?s)^(RIFF.{1,4}WEBP|\x00\x00\x00\x0c(jP  |JXL ))`)

func (f *file) startsWith(s span, starts ...string) bool {
	const longestStart = 16
	head := f.startOf(s, longestStart)
	return slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(head, start) })
}

// isStill reports whether a frame is a picture file of its own, in a format that has a place for metadata.
func (f *file) isStill(frame span) bool {
	const headBytes = 12
	head := f.startOf(frame, headBytes)
	return f.startsWith(frame, jpegStart, pngStart) || tiffStart.MatchString(head) || boxedStillStart.MatchString(head)
}

// cleanPicture handles a cover, a preview, a frame or an attachment. Only a JPEG can be cleaned in place, and only a
// PNG or a bitmap can be seen to need no cleaning.
func (f *file) cleanPicture(s span) {
	switch {
	case f.startsWith(s, jpegStart):
		f.cleanJPEG(s)
	case f.startsWith(s, pngStart):
		f.doubt = f.doubt || f.pngMayHoldLocation(s)
	case s.size() > 0 && !f.startsWith(s, "BM"):
		f.doubt = true
	}
}

func (f *file) pngMayHoldLocation(s span) bool {
	const headerBytes, checksumBytes = 8, 4
	for r := f.fields(span{s.start + int64(len(pngStart)), s.end}); r.size() >= headerBytes && !f.damaged; {
		length, kind := r.number(4), string(f.read(r.skip(4)))
		if length+checksumBytes > r.size() {
			break
		}
		data := r.skip(length + checksumBytes)
		switch kind {
		case "eXIf", "exIf", "zxIf", "zTXt", "iTXt", "caBX":
			return true
		case "tEXt":
			if text := f.startOf(data, pieceBytes); namesLocation([]byte(text)) || mayNamePosition(text) {
				return true
			}
		case "IEND":
			return !f.isZero(r.span)
		}
	}
	return true
}

// segment is the content of a segment of a JPEG.
type segment struct {
	span
	marker int64
}

// jpegMetadata returns the segments with Exif, XMP, IPTC, C2PA and comments that precede the pixels, and where those
// start. It returns no segments unless s is a JPEG that is sound up to there.
func (f *file) jpegMetadata(s span) (metadata []segment, pixelsAt int64, sound bool) {
	const (
		fill, startOfScan, endOfImage = 0xff, 0xda, 0xd9
		app1, app11, app13            = 0xe1, 0xeb, 0xed
		mostSegments                  = 1 << 10
	)
	if !f.startsWith(s, jpegStart) {
		return nil, 0, false
	}
	for r := f.fields(span{s.start + 2, s.end}); r.size() >= 2 && r.number(1) == fill; {
		marker := r.number(1)
		if marker == fill {
			r.start--
			continue
		}
		if marker == startOfScan || marker == endOfImage {
			return metadata, r.start, true
		}
		if r.size() < 2 || len(metadata) == mostSegments {
			break
		}
		length := r.number(2) - 2 // It counts its own two bytes.
		if length < 0 || length > r.size() {
			break
		}
		if payload := r.skip(length); slices.Contains([]int64{app1, app11, app13, jpegComment}, marker) {
			metadata = append(metadata, segment{payload, marker})
		}
	}
	return nil, 0, false
}

// cleanJPEG empties the segments with metadata. The others stay, because Motion JPEG and raw formats keep offsets and
// tables in them.
func (f *file) cleanJPEG(s span) {
	const exifMark, motionJPEGMark = "Exif\x00\x00", "\x00\x00\x00\x00mjpg"
	metadata, pixelsAt, sound := f.jpegMetadata(s)
	isPhoto := false
	for _, segment := range metadata {
		content := f.read(segment.span)
		bare := append([]byte(exifMark), picture.BareExif(content)...)
		switch text := string(content); {
		case strings.HasPrefix(text, exifMark) && len(bare) <= len(content):
			isPhoto = true
			f.replace(segment.span, bare)
		case segment.marker == jpegComment && strings.HasPrefix(text, "Lavc"), strings.HasPrefix(text, motionJPEGMark):
			// FFmpeg signs every frame, and QuickTime keeps the offsets of the fields there.
		default:
			f.zero(segment.span)
		}
	}
	f.doubt = f.doubt || !sound || isPhoto && f.holdsAnotherFile(span{pixelsAt, s.end})
}

// holdsAnotherFile looks for what phones append to a photo: a clip, or a picture with metadata of its own.
func (f *file) holdsAnotherFile(s span) bool {
	const overlap = 16
	for at := s.start; at < s.end && !f.damaged; at += pieceBytes - overlap {
		piece := f.read(span{at, min(s.end, at+pieceBytes)})
		if picture.HoldsMetadata(piece) || bytes.Contains(piece, []byte("\x00\x00\x00\x6cmvhd")) ||
			bytes.Contains(piece, []byte("\x00\x00\x00\x78mvhd")) {
			return true
		}
	}
	return false
}
