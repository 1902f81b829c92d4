package mediatype

import (
	"bytes"
	"errors"
	"io"
	"regexp"

	"example.com/bothy/services/server/internal/modules/files/domain/ebml"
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

// matroskaTracks reads the list of tracks of a WebM or Matroska file, which precedes the samples.
func matroskaTracks(head []byte) (found tracks) {
	content := bytes.NewReader(head)
	var descend func(start, end int64, path ...string)
	descend = func(start, end int64, path ...string) {
		if len(path) == 0 {
			found.video = found.video || bytes.HasSuffix(head[start:end], []byte{1})
			found.audio = found.audio || bytes.HasSuffix(head[start:end], []byte{2})
			return
		}
		// An element that is longer than the head comes with an error, and is read as far as it goes.
		for element, err := range ebml.Walk(content, start, end) {
			if element.ID == path[0] && (err == nil || errors.Is(err, ebml.ErrMalformed)) {
				descend(element.Body, element.End, path[1:]...)
			}
		}
	}
	descend(0, content.Size(), ebml.Segment, ebml.Tracks, ebml.TrackEntry, ebml.TrackType)
	return found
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
