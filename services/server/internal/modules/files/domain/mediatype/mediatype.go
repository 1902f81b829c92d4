// Package mediatype tells the media type of a file from its bytes. Its name only chooses among types of text.
//
// The mimetype library names a format by the first bytes. Three kinds of file need a second look: text, which can
// start like any format; containers of audio and video, whose tracks decide between the two; and zip archives
// and compound files, whose directory at the end says whether they are documents. Where that look fails, because the file is damaged
// or its reader refuses to go on, the library's answer stands.
package mediatype

import (
	"bytes"
	"io"
	"strings"

	"github.com/gabriel-vasile/mimetype"
)

// HeadBytes is how much of a file's start is always read.
const HeadBytes = 128 << 10

func init() { mimetype.SetLimit(HeadBytes) }

// Detect returns the media type of content, without parameters. Its time and memory grow with what it reads, so a
// reader of untrusted bytes must set a limit.
func Detect(content io.ReaderAt, size int64) string {
	head := make([]byte, min(size, HeadBytes))
	n, _ := content.ReadAt(head, 0)
	head = head[:n]
	format := mimetype.Detect(head)
	if text, ok := asText(head); ok && !isWrittenAsText(format, text) {
		return textType(text)
	}
	if text, ok := asText(withoutStrayNULs(head)); ok && format.Parent() == nil {
		return textType(text)
	}
	if format.Is("application/pdf") {
		// A PDF may start with other bytes, but those of an archive that holds one make it that archive.
		before, _, _ := bytes.Cut(head, []byte("%PDF-"))
		if holder := mimetype.Detect(before); holder.Parent() != nil && !descends(holder, plainText) {
			format = holder
		}
	}
	switch mediaType := name(format); {
	case descends(format, "application/x-ole-storage"):
		return compoundType(content, mediaType)
	case descends(format, "application/zip"):
		return documentType(content, size, mediaType)
	case descends(format, "application/ogg"):
		return oggTracks(head).choose("audio/ogg", "video/ogg", mediaType)
	case mediaType == "video/webm":
		return matroskaTracks(head).choose("audio/webm", mediaType, mediaType)
	case mediaType == "video/matroska":
		return matroskaTracks(head).choose("audio/matroska", mediaType, mediaType)
	case mediaType == "audio/mp4":
		return movieTracks(content, size).choose(mediaType, "video/mp4", mediaType)
	case mediaType == "video/quicktime", strings.HasPrefix(mediaType, "video/") && descends(format, "video/mp4"):
		return movieTracks(content, size).choose("audio/mp4", mediaType, mediaType)
	default:
		return mediaType
	}
}

// name returns the media type of a format without parameters.
func name(format *mimetype.MIME) string {
	mediaType, _, _ := strings.Cut(format.String(), ";")
	return mediaType
}

// descends reports whether format is ancestor or a special case of it.
func descends(format *mimetype.MIME, ancestor string) bool {
	for ; format != nil; format = format.Parent() {
		if format.Is(ancestor) {
			return true
		}
	}
	return false
}
