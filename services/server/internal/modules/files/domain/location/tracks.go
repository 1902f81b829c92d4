package location

import (
	"bytes"
	"iter"
	"slices"
	"strings"

	"example.com/bothy/services/server/internal/modules/files/domain/isobox"
)

var (
	// pictureTracks are the handlers of video, image sequences and transparency.
	pictureTracks = []string{"vide", "pict", "auxv"}
	// playedTracks add sound, time codes and closed captions.
	playedTracks = append([]string{"soun", "tmcd", "clcp"}, pictureTracks...)
	textTracks   = []string{"text", "sbtl", "subt", "subp"}
	dataTracks   = []string{"meta", "camm", "data"}
	// rawFormats start the sample formats of Canon's CR3, Blackmagic RAW and ProRes RAW. They cannot be developed
	// without their maker's metadata.
	rawFormats = []string{"CRAW", "br", "apr"}
)

// track is a trak box and what it says about its samples.
type track struct {
	box             isobox.Box
	id              int64
	handler, format string
	// table is the content of its stbl box.
	table span
	// playable is true if it has the header of picture or sound, whatever its handler says.
	playable bool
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
	var kept []track
	for _, t := range tracks {
		if b.cleanTrack(t, fragments) {
			kept = append(kept, t)
		}
	}
	b.shown = append(b.shown, b.allSamples(kept, fragments))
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
		t.playable = b.child(media, "minf", "vmhd").size()+b.child(media, "minf", "smhd").size() > 0
		b.require(t.handler != "")
		tracks = append(tracks, t)
	}
	return tracks
}

// cleanTrack reports whether the track stays.
func (b *boxFile) cleanTrack(t track, fragments []isobox.Box) (stays bool) {
	samples := b.samples(t, fragments)
	switch {
	case slices.Contains(playedTracks, t.handler):
		b.require(!slices.ContainsFunc(rawFormats, func(raw string) bool { return strings.HasPrefix(t.format, raw) }))
		for start := range b.chunkStarts(t) {
			b.inMedia(span{start, start})
		}
		if slices.Contains(pictureTracks, t.handler) {
			b.cleanFrames(samples)
		}
		return true
	case slices.Contains(textTracks, t.handler):
		if !b.isTelemetry(t, samples) {
			return true
		}
	case t.playable || !slices.Contains(dataTracks, t.handler):
		b.doubt = true
		return true
	}
	for sample := range samples {
		b.zero(sample)
	}
	// Fragments refer to their track, and count their offsets from each other. There it stays, with empty samples.
	if len(fragments) == 0 {
		b.blankBox(t.box)
	}
	return false
}

// cleanFrames cleans a video that consists of still pictures. Its first frame tells, because the names of formats
// do not.
func (f *file) cleanFrames(frames iter.Seq[span]) {
	stills := false
	for frame := range frames {
		if stills = stills || f.isStill(frame); !stills {
			return
		}
		f.cleanPicture(frame)
	}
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
