package location

import (
	"strings"

	"example.com/bothy/services/server/internal/modules/files/domain/picture"
)

const jpegStart = "\xff\xd8\xff"

// cleanPicture handles a cover, a preview or a frame. Only a JPEG can be cleaned in place.
func (f *file) cleanPicture(s span) {
	if f.startOf(s, int64(len(jpegStart))) == jpegStart {
		f.cleanJPEG(s)
	} else if picture.HoldsMetadata([]byte(f.startOf(s, pieceBytes))) {
		f.doubt = true
	}
}

// cleanJPEG empties the segments with Exif, XMP, IPTC, C2PA and comments that precede the pixels. The others stay,
// because Motion JPEG and raw formats keep offsets and tables in them.
func (f *file) cleanJPEG(s span) {
	const (
		fill, startOfScan, endOfImage = 0xff, 0xda, 0xd9
		app1, app11, app13, comment   = 0xe1, 0xeb, 0xed, 0xfe
		exifMark, motionJPEGMark      = "Exif\x00\x00", "\x00\x00\x00\x00mjpg"
	)
	r := f.fields(span{s.start + 2, s.end})
	for r.size() >= 4 && !f.damaged {
		if r.number(1) != fill {
			f.doubt = true
			return
		}
		marker := r.number(1)
		if marker == fill {
			r.start--
			continue
		}
		if marker == startOfScan || marker == endOfImage {
			return
		}
		length := r.number(2) - 2 // It counts its own two bytes.
		if length < 0 || length > r.size() {
			f.doubt = true
			return
		}
		payload := r.skip(length)
		if marker != app1 && marker != app11 && marker != app13 && marker != comment {
			continue
		}
		content := f.read(payload)
		bare := append([]byte(exifMark), picture.BareExif(content)...)
		switch text := string(content); {
		case strings.HasPrefix(text, exifMark) && len(bare) <= len(content):
			f.replace(payload, bare)
		case marker == comment && strings.HasPrefix(text, "Lavc"), strings.HasPrefix(text, motionJPEGMark):
			// FFmpeg signs every frame, and QuickTime keeps the offsets of the fields there.
		default:
			f.zero(payload)
		}
	}
}
