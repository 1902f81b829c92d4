package mediatype

import (
	"bytes"
	"io"
	"iter"
	"math/bits"
	"regexp"

	"example.com/bothy/services/server/internal/modules/files/domain/isobox"
)

// tracks says which kinds of track a container has. The zero value stands for one that could not be read.
type tracks struct{ audio, video bool }

func (t tracks) choose(audioOnly, video, unknown string) string {
	switch {
	case t.video:
		return video
	case t.audio:
		return audioOnly
	}
	return unknown
}

// movieTracks reads the handlers of an MP4, 3GP or QuickTime file. A recorder writes them last, after the samples.
func movieTracks(content io.ReaderAt, size int64) tracks {
	var found tracks
	var descend func(start, end int64, path ...string) bool
	descend = func(start, end int64, path ...string) bool {
		if len(path) == 0 {
			// The kind follows the version, the flags and a reserved field.
			kind := make([]byte, 4)
			_, err := content.ReadAt(kind, start+8)
			found.audio = found.audio || string(kind) == "soun"
			found.video = found.video || string(kind) == "vide"
			return err == nil
		}
		for box, err := range isobox.Walk(content, start, end) {
			if err != nil || box.Type == path[0] && !descend(box.Body, box.End, path[1:]...) {
				return false
			}
			// A file has one, and a recording in fragments has thousands of boxes after it.
			if box.Type == "moov" {
				break
			}
		}
		return true
	}
	if !descend(0, size, "moov", "trak", "mdia", "hdlr") {
		return tracks{}
	}
	return found
}

// The ids of the Matroska elements that lead to the kind of a track.
const (
	idSegment    = "\x18\x53\x80\x67"
	idTracks     = "\x16\x54\xae\x6b"
	idTrackEntry = "\xae"
	idTrackType  = "\x83"
)

// matroskaTracks reads the list of tracks of a WebM or Matroska file, which precedes the samples.
func matroskaTracks(head []byte) (found tracks) {
	for segment := range elements(head, idSegment) {
		for list := range elements(segment, idTracks) {
			for entry := range elements(list, idTrackEntry) {
				for kind := range elements(entry, idTrackType) {
					found.video = found.video || bytes.HasSuffix(kind, []byte{1})
					found.audio = found.audio || bytes.HasSuffix(kind, []byte{2})
				}
			}
		}
	}
	return found
}

// elements yields the content of each EBML element in data that has that id. One that is longer than data ends with
// it. That includes one of unknown size, which browsers write while they record.
func elements(data []byte, id string) iter.Seq[[]byte] {
	// The leading zeros of an id or a size say how many more bytes it has.
	width := func(at int) int {
		if at >= len(data) {
			return 1
		}
		return bits.LeadingZeros8(data[at]) + 1
	}
	return func(yield func([]byte) bool) {
		for at := 0; ; {
			sizeAt := at + width(at)
			body := sizeAt + width(sizeAt)
			if body > len(data) {
				return
			}
			size := int(data[sizeAt] & (0xff >> width(sizeAt)))
			for _, b := range data[sizeAt+1 : body] {
				size = min(size<<8|int(b), len(data))
			}
			if data[sizeAt] == 0xff {
				size = len(data)
			}
			end := min(body+size, len(data))
			if string(data[at:sizeAt]) == id && !yield(data[body:end]) {
				return
			}
			at = end
		}
	}
}

// An Ogg stream begins with a page of its own, whose one segment starts with the name of the codec.
const oggFirstPage = `(?s)OggS\x00\x02.{6,23}`

var (
	oggAudio = regexp.MustCompile(oggFirstPage + `(OpusHead|vorbis|FLAC|Speex   )`)
	oggVideo = regexp.MustCompile(oggFirstPage + `(theora|video|OVP80|BBCD)`)
)

// oggTracks reads the first pages of all streams, which precede all other pages.
func oggTracks(head []byte) tracks {
	return tracks{audio: oggAudio.Match(head), video: oggVideo.Match(head)}
}
