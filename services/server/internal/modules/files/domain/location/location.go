// Package location removes the place where a photo, video or recording was made, without moving a byte.
//
// Find reads only the structure of a file and returns a Plan: the ranges to fill with zeros, and the few bytes to
// replace so that readers skip those ranges. Plan.Apply makes these changes while the file streams past once. The
// size and every offset stay, so nothing is encoded again and no index has to be rewritten. A damaged file gets no
// changes at all, because a wrong length would direct them at the picture. For the same reason each plan is compared
// with the pixels and samples that the file lists, and dropped if it touches them. JPEG, PNG, GIF and WebP files have
// no offsets, and package picture rewrites them instead.
package location

import (
	"bytes"
	"io"
	"regexp"
	"slices"
	"strings"

	"example.com/bothy/services/server/internal/modules/files/domain/picture"
)

// unknownType is the media type of many camera formats.
const unknownType = "application/octet-stream"

// plainImages are drawings, icons and bare pixels, which no camera writes a location into.
var plainImages = []string{
	"image/bmp", "image/svg+xml", "image/x-icon", "image/x-icns", "image/x-xpixmap", "image/x-portable-bitmap",
	"image/x-portable-graymap", "image/x-portable-pixmap", "image/x-portable-arbitrarymap", "image/x-gimp-gbr",
	"image/x-gimp-pat", "image/vnd.dwg", "image/vnd.dxf", "image/vnd.djvu", "image/vnd.radiance",
}

// Concerns reports whether Find has to look at files of that media type.
func Concerns(mediaType string) bool {
	kind, _, _ := strings.Cut(mediaType, "/")
	if kind == "image" {
		return !picture.Supported(mediaType) && !slices.Contains(plainImages, mediaType)
	}
	return kind == "video" || kind == "audio" ||
		slices.Contains([]string{unknownType, "application/ogg", "application/vnd.rn-realmedia-vbr"}, mediaType)
}

// Find plans the cleaning of a file whose type it Concerns. It takes about maxPlanBytes of memory at most, and a
// number of reads in proportion to the size. A file that needs more counts as damaged, and so does any failure of
// content.
func Find(content io.ReaderAt, size int64, mediaType string, maxPlanBytes int64) Plan {
	f, cleanable := examine(content, size, mediaType, maxPlanBytes)
	return f.plan(cleanable)
}

func examine(content io.ReaderAt, size int64, mediaType string, maxPlanBytes int64) (f *file, cleanable bool) {
	const headBytes, planBytesPerRead, fileBytesPerRead = 1 << 10, 8, 64
	limited := &limitedReads{content, maxPlanBytes/planBytesPerRead + size/fileBytesPerRead}
	f = &file{content: limited, size: size, room: maxPlanBytes}
	head := f.read(span{0, min(size, headBytes)})
	cleanable = true
	switch {
	case tiffStart.Match(head):
		f.cleanTIFF()
	case startsWithBox(head):
		f.cleanBoxFile()
	case bytes.HasPrefix(head, []byte(idEBML)):
		f.cleanMatroska()
	case strings.HasPrefix(mediaType, "audio/"), strings.HasSuffix(mediaType, "/ogg"),
		mediaType == unknownType && f.startsWith(span{0, size}, soundFormats...):
		cleanable, f.doubt = false, f.tagsNameLocation()
	case mediaType == unknownType:
		cleanable, f.doubt = false, isCameraFormat(head) || isoPosition.Match(head)
	default:
		// A JPEG XL file without boxes has no place for metadata.
		cleanable, f.doubt = false, mediaType != "image/jxl"
	}
	return f, cleanable
}

// startsWithBox knows the first box of MP4, HEIF and JPEG XL files, and those that QuickTime allows.
func startsWithBox(head []byte) bool {
	first := []string{"ftyp", "JXL ", "moov", "mdat", "wide", "free", "skip", "pnot"}
	return len(head) >= 8 && slices.Contains(first, string(head[4:8]))
}

// cameraFormats start the raw formats of Fujifilm, Canon (CRW), Sigma, Minolta and Phase One, and video in MXF, NUT,
// WTV, DV and Magic Lantern's format.
var cameraFormats = []string{
	"FUJIFILMCCD-RAW", "II\x1a\x00\x00\x00HEAPCCDR", "FOVb", "\x00MRM", "IIII", "\x06\x0e\x2b\x34",
	"nut/multimedia", "\xb7\xd8\x00\x20\x37\x49\xda\x11", "\x1f\x07\x00\x3f", "\x1f\x07\x00\xbf", "MLVI",
}

// soundFormats start recordings whose type is not recognised: CAF, the large variants of WAV, WavPack, TTA, TAK, DSD,
// and anything in RIFF or IFF or behind an ID3 tag.
var soundFormats = []string{
	"caff", "RF64", "BW64", "riff", "wvpk", "TTA1", "tBaK", "DSD ", "FRM8", "RIFF", "RIFX", "FORM", "ID3",
}

// isCameraFormat reports whether a file of no known type is a photo or a video all the same.
func isCameraFormat(head []byte) bool {
	// Each packet of an MPEG transport stream starts with the same byte. Camcorders put a time before it.
	const packetBytes, timeBytes, syncByte = 188, 4, 0x47
	hasPackets := func(first, stride int) bool {
		for at := first; at < len(head); at += stride {
			if head[at] != syncByte {
				return false
			}
		}
		return len(head) > first+3*stride
	}
	return hasPackets(0, packetBytes) || hasPackets(timeBytes, timeBytes+packetBytes) ||
		slices.ContainsFunc(cameraFormats, func(start string) bool { return bytes.HasPrefix(head, []byte(start)) })
}

var (
	// isoPosition matches a position after ISO 6709.
	isoPosition = regexp.MustCompile(`[+-]\d\d\.\d{3,}[+-]\d{3}\.\d{3}`)
	// locationWords adds what ID3, Vorbis comments, iXML and GUANO call a location.
	locationWords = regexp.MustCompile(`location|latitude|loc position|` + isoPosition.String())
)

func namesLocation(tags []byte) bool {
	// Without its zeros, UTF-16 reads like ASCII.
	return picture.HoldsMetadata(tags) || locationWords.Match(bytes.ToLower(bytes.ReplaceAll(tags, []byte{0}, nil)))
}

// tagsNameLocation looks at both ends of a recording, where all formats of audio keep their tags and cover.
func (f *file) tagsNameLocation() bool {
	const tagBytes = 128 << 10
	return namesLocation(f.read(span{0, min(f.size, tagBytes)})) ||
		namesLocation(f.read(span{max(0, f.size-tagBytes), f.size}))
}
