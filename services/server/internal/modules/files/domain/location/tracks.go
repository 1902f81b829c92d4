package location

import (
	"bytes"
	"iter"
	"regexp"
	"slices"
	"strings"

	"example.com/bothy/services/server/internal/modules/files/domain/isobox"
)

var (
	// playedTracks are the handlers of video, sound, image sequences, transparency, time codes and closed captions.
	playedTracks = []string{"vide", "soun", "pict", "auxv", "tmcd", "clcp"}
	textTracks   = []string{"text", "sbtl", "subt", "subp"}
	// rawFormats start the sample formats of Canon's CR3, Blackmagic RAW and ProRes RAW. They cannot be developed
	// without their maker's metadata.
	rawFormats  = []string{"CRAW", "br", "apr"}
	jpegFormats = []string{"jpeg", "mjpa", "MJPG"}
)

// coordinates matches two numbers with as many decimals as a position has.
var coordinates = regexp.MustCompile(`(?s)\d\.\d{4}.*\d\.\d{4}`)

// track is a trak box and what it says about its samples.
type track struct {
	box             isobox.Box
	id              int64
	handler, format string
	// table is the content of its stbl box.
	table span
}

// cleanSamples cleans what lies in the mdat boxes. top has the other boxes of the file.
func (b *boxFile) cleanSamples(top []isobox.Box) {
	var tracks []track
	for _, box := range top {
		if box.Type == "moov" {
			tracks = append(tracks, b.readTracks(box)...)
		}
	}
	if len(tracks) == 0 {
		b.blankBetweenItems()
		return
	}
	fragments := slices.DeleteFunc(top, func(box isobox.Box) bool { return box.Type != "moof" })
	for _, t := range tracks {
		b.cleanTrack(t, fragments)
	}
	if slices.ContainsFunc(tracks, func(t track) bool { return t.handler == "vide" }) && len(b.media) > 0 {
		b.cleanBetweenFrames(b.media[0])
	}
}

func (b *boxFile) readTracks(movie isobox.Box) (tracks []track) {
	const trackBytes, formatAt = 100, 12
	for box := range b.children(body(movie)) {
		if box.Type == "mvex" {
			b.readDefaultSizes(body(box))
		}
		if box.Type != "trak" || !b.remember(trackBytes) {
			continue
		}
		header, version, _ := b.versioned(b.child(body(box), "tkhd"))
		header.skip(8 << min(version, 1)) // Two times precede the id.
		media := b.child(body(box), "mdia")
		t := track{box: box, id: header.number(4), handler: b.handler(media), table: b.child(media, "minf", "stbl")}
		descriptions := b.startOf(b.child(t.table, "stsd"), formatAt+4)
		t.format = descriptions[min(formatAt, len(descriptions)):]
		b.require(t.handler != "")
		tracks = append(tracks, t)
	}
	return tracks
}

func (b *boxFile) cleanTrack(t track, fragments []isobox.Box) {
	samples := b.samples(t, fragments)
	isPlayed := slices.Contains(playedTracks, t.handler)
	switch {
	case isPlayed && slices.Contains(jpegFormats, t.format):
		for sample := range samples {
			b.cleanPicture(sample)
		}
	case isPlayed:
		b.require(!slices.ContainsFunc(rawFormats, func(raw string) bool { return strings.HasPrefix(t.format, raw) }))
		for start := range b.chunkStarts(t) {
			b.inMedia(span{start, start})
		}
	case slices.Contains(textTracks, t.handler) && !b.isTelemetry(t, samples):
	default:
		for sample := range samples {
			b.zero(sample)
		}
		// Fragments refer to their track, and count their offsets from each other. There it stays, with empty samples.
		if len(fragments) == 0 {
			b.blankBox(t.box)
		}
	}
}

// isTelemetry tells the text tracks of drones and dashboard cameras from subtitles and chapters.
func (f *file) isTelemetry(t track, samples iter.Seq[span]) bool {
	const longestText = 4 << 10
	for sample := range samples {
		text := f.read(span{sample.start, min(sample.end, sample.start+longestText)})
		if coordinates.Match(text) {
			return true
		}
		if t.format != "text" && t.format != "tx3g" || sample.size() < 2 {
			continue
		}
		// These two formats start with the length of the text, which has zeros only in UTF-16.
		length := int(text[0])<<8 | int(text[1])
		words := text[2:min(len(text), 2+length)]
		isUTF16 := bytes.HasPrefix(words, []byte("\xfe\xff")) || bytes.HasPrefix(words, []byte("\xff\xfe"))
		if int64(2+length) > sample.size() || !isUTF16 && bytes.Contains(words, []byte{0}) ||
			length == 0 && bytes.HasPrefix(text[2:], []byte("PNDM")) {
			return true
		}
	}
	return false
}

// cleanBetweenFrames looks for what cameras write into the video data itself. They do so every second, so a video
// whose start has none of it is not read further.
func (b *boxFile) cleanBetweenFrames(media span) {
	const (
		probeBytes = 8 << 20
		// dashcamBlock follows the size of a block that belongs to no track.
		dashcamBlock = "freeGPS "
		// camcorderMessage starts the AVCHD metadata within a frame, which cannot be changed in place.
		camcorderMessage = "\x20\x0c\x9a\x66MDPM"
		overlap          = int64(len(dashcamBlock) - 1)
	)
	readAll := b.hasPositionIndex
	for at := media.start; at < media.end && (readAll || at < media.start+probeBytes) && !b.damaged; {
		piece := b.read(span{at, min(media.end, at+pieceBytes)})
		b.doubt = b.doubt || bytes.Contains(piece, []byte(camcorderMessage))
		found := int64(bytes.Index(piece, []byte(dashcamBlock)))
		if found < 0 {
			at += pieceBytes - overlap
			continue
		}
		blockAt := at + found - 4
		block := span{at + found + 4, blockAt + b.fields(span{blockAt, media.end}).number(4)}
		if b.require(block.size() >= 4) {
			b.zero(b.inMedia(block))
		}
		at, readAll = block.end, true
	}
}
