package location

import (
	"errors"
	"iter"
	"slices"
	"strings"

	"example.com/bothy/services/server/internal/modules/files/domain/ebml"
)

const (
	idEBML         = "\x1a\x45\xdf\xa3"
	idVoid         = "\xec"
	idChecksum     = "\xbf"
	idTrackNumber  = "\xd7"
	idCodec        = "\x86"
	idEncodings    = "\x6d\x80"
	idCluster      = "\x1f\x43\xb6\x75"
	idBlockGroup   = "\xa0"
	idBlock        = "\xa1"
	idSimpleBlock  = "\xa3"
	idTags         = "\x12\x54\xc3\x67"
	idTag          = "\x73\x73"
	idSimpleTag    = "\x67\xc8"
	idTagName      = "\x45\xa3"
	idAttachments  = "\x19\x41\xa4\x69"
	idAttachedFile = "\x61\xa7"
	idFileData     = "\x46\x5c"
)

// keptMatroskaTags name a work or its encoder, or give the statistics of a track.
var keptMatroskaTags = []string{
	"TITLE", "ARTIST", "ALBUM", "ALBUM_ARTIST", "COMPOSER", "GENRE", "DATE", "PART_NUMBER", "LANGUAGE", "ENCODER",
	"MAJOR_BRAND", "MINOR_VERSION", "COMPATIBLE_BRANDS", "HANDLER_NAME", "VENDOR_ID", "TIMECODE", "ALPHA_MODE",
	"STEREO_MODE", "SPHERICAL-VIDEO", "DURATION", "BPS", "NUMBER_OF_FRAMES", "NUMBER_OF_BYTES",
	"_STATISTICS_TAGS", "_STATISTICS_WRITING_APP", "_STATISTICS_WRITING_DATE_UTC",
}

func content(e ebml.Element) span { return span{e.Body, e.End} }

// fontStarts start the only attachments that are known to hold no location.
var fontStarts = []string{"\x00\x01\x00\x00", "OTTO", "true", "ttcf", "wOFF", "wOF2"}

// blockKind says what the blocks of a track are examined for.
type blockKind int

const (
	cueBlocks blockKind = iota + 1
	// firstFrame becomes stillFrames, or ends the watch on its track.
	firstFrame
	stillFrames
)

// cleanMatroska reads the file as one flat list, by stepping into the elements that may have no size. No two elements
// of that list overlap, so no change can reach the frames of another.
func (f *file) cleanMatroska() {
	const longestHeader = 12
	var watched map[int64]blockKind
	// checksums has the first and the latest of the current cluster: its own, and that of a group of blocks.
	var checksums []ebml.Element
	for at := int64(0); at < f.size && !f.damaged; {
		e, err := ebml.Read(f.content, at, f.size)
		// A recording that breaks off within its frames has lost nothing that describes it.
		cutOff := errors.Is(err, ebml.ErrMalformed) && (f.size-at < longestHeader ||
			slices.Contains([]string{ebml.Segment, idCluster, idBlockGroup, idBlock, idSimpleBlock}, e.ID))
		if !f.require(err == nil || cutOff) || e.ID == "" {
			return
		}
		at = e.End
		switch e.ID {
		case ebml.Segment:
			at = e.Body
		case idCluster, idBlockGroup:
			if e.ID == idCluster {
				checksums = nil
			}
			// Blocks that precede the list of tracks cannot be judged.
			f.doubt = f.doubt || watched == nil
			if e.Unsized || len(watched) > 0 {
				at = e.Body
			}
		case idChecksum:
			checksums = append(checksums[:min(len(checksums), 1)], e)
		case idBlock, idSimpleBlock:
			before := f.changes()
			if f.cleanBlock(content(e), watched); f.changes() > before {
				for _, checksum := range checksums {
					f.void(checksum)
				}
				checksums = nil
			}
		case ebml.Tracks:
			watched = f.watchedTracks(e)
		case idTags, idAttachments:
			f.cleanElement(e, 0)
		case idVoid:
			f.zero(content(e))
		}
		f.require(!e.Unsized || at == e.Body)
	}
}

// cleanBlock handles a block, which starts with the number of its track, a time and flags.
func (f *file) cleanBlock(block span, watched map[int64]blockKind) {
	// The highest bit of the number says that it has one byte.
	const headerBytes, oneByte, lacingFlags = 4, 0x80, 0x06
	if len(watched) == 0 || block.size() <= headerBytes {
		return
	}
	header, data := f.read(span{block.start, block.start + headerBytes}), span{block.start + headerBytes, block.end}
	number := int64(header[0] ^ oneByte)
	switch kind := watched[number]; {
	case header[0]&oneByte == 0, kind != 0 && header[headerBytes-1]&lacingFlags != 0:
		// The data of such a block starts later, or is that of several frames.
		f.doubt = true
	case kind == cueBlocks:
		f.doubt = f.doubt || data.size() > pieceBytes || mayNamePosition(f.startOf(data, pieceBytes))
	case kind == stillFrames, kind == firstFrame && f.isStill(data):
		watched[number] = stillFrames
		f.cleanPicture(data)
	default:
		delete(watched, number)
	}
}

// elements yields the children of parent, which must all be whole.
func (f *file) elements(parent ebml.Element) iter.Seq[ebml.Element] {
	return func(yield func(ebml.Element) bool) {
		for e, err := range ebml.Walk(f.content, parent.Body, parent.End) {
			if !f.require(err == nil && !e.Unsized) || !yield(e) {
				return
			}
		}
	}
}

// watchedTracks returns the tracks of video and of text by their numbers. A track of any other data cannot be judged,
// and neither can text or pictures that are compressed once more.
func (f *file) watchedTracks(tracks ebml.Element) map[int64]blockKind {
	const video, audio, subtitle, mostTracks = 1, 2, 0x11, 126
	watched := map[int64]blockKind{}
	for entry := range f.elements(tracks) {
		if entry.ID != ebml.TrackEntry {
			continue
		}
		values := map[string]span{}
		for e := range f.elements(entry) {
			if slices.Contains([]string{idTrackNumber, ebml.TrackType, idCodec, idEncodings}, e.ID) {
				values[e.ID] = content(e)
			}
		}
		numberOf := func(id string) int64 { return f.fields(values[id]).number(min(values[id].size(), 8)) }
		kind, number, encoded := numberOf(ebml.TrackType), numberOf(idTrackNumber), values[idEncodings].size() > 0
		switch {
		case kind == audio, kind == subtitle && f.startsWith(values[idCodec], "S_VOBSUB", "S_HDMV/PGS", "S_DVBSUB"):
		case number > mostTracks:
			f.doubt = true
		case kind == video && (!encoded || !f.startsWith(values[idCodec], "V_MJPEG", "V_MS/VFW", "V_QUICKTIME")):
			watched[number] = firstFrame
		case kind == subtitle && !encoded:
			watched[number] = cueBlocks
		default:
			f.doubt = true
		}
	}
	return watched
}

// cleanElement cleans the tags or the attachments, or an element at that depth within them.
func (f *file) cleanElement(parent ebml.Element, depth int) {
	const deepest = 8
	var checksum ebml.Element
	before := f.changes()
	f.require(depth <= deepest)
	for e := range f.elements(parent) {
		switch {
		case e.ID == idChecksum:
			checksum = e
		case e.ID == idVoid, e.ID == idSimpleTag && !f.isKeptTag(e):
			f.void(e)
		case e.ID == idTag, e.ID == idSimpleTag, e.ID == idAttachedFile:
			f.cleanElement(e, depth+1)
		case e.ID == idFileData && !f.startsWith(content(e), fontStarts...):
			f.cleanPicture(content(e))
		}
	}
	if checksum.ID != "" && f.changes() > before {
		f.void(checksum)
	}
}

func (f *file) isKeptTag(tag ebml.Element) bool {
	const longestName = 64
	for e := range f.elements(tag) {
		if e.ID == idTagName {
			return slices.Contains(keptMatroskaTags, strings.ToUpper(f.startOf(content(e), longestName)))
		}
	}
	return false
}

// void turns an element into padding.
func (f *file) void(e ebml.Element) {
	if e.ID == idVoid {
		f.zero(content(e))
		return
	}
	whole := span{e.Start, e.End}
	width := min(whole.size()-1, 8)
	size := f.fields(whole).encode((whole.size()-1-width)|1<<(7*width), width)
	f.replace(whole, append([]byte(idVoid), size...))
}
