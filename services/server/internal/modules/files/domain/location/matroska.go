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

// cleanMatroska reads the file as one flat list, by stepping into the elements that may have no size.
func (f *file) cleanMatroska() {
	const longestText, longestHeader = 4 << 10, 12
	var subtitles []int64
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
			if e.Unsized || len(subtitles) > 0 {
				at = e.Body
			}
		case idBlock, idSimpleBlock:
			// A block starts with the number of its track, whose highest bit says that it has one byte.
			if len(subtitles) > 0 && e.End > e.Body && slices.Contains(subtitles, f.fields(content(e)).number(1)^0x80) {
				f.doubt = f.doubt || coordinates.MatchString(f.startOf(content(e), longestText))
			}
		case ebml.Tracks:
			subtitles = f.subtitleTracks(e)
		case idTags, idAttachments:
			f.cleanElement(e, 0)
		case idVoid:
			f.zero(content(e))
		}
		f.require(!e.Unsized || at == e.Body)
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

// subtitleTracks returns their numbers. A track of any other data cannot be judged.
func (f *file) subtitleTracks(tracks ebml.Element) (numbers []int64) {
	const video, audio, subtitle, mostTracks = 1, 2, 0x11, 126
	for entry := range f.elements(tracks) {
		if entry.ID != ebml.TrackEntry {
			continue
		}
		values := map[string]int64{}
		for e := range f.elements(entry) {
			if e.ID == idTrackNumber || e.ID == ebml.TrackType {
				values[e.ID] = f.fields(content(e)).number(min(e.End-e.Body, 8))
			}
		}
		kind, number := values[ebml.TrackType], values[idTrackNumber]
		if kind == subtitle && number <= mostTracks && !slices.Contains(numbers, number) {
			numbers = append(numbers, number)
		} else if kind != video && kind != audio {
			f.doubt = true
		}
	}
	return numbers
}

// cleanElement cleans the tags or the attachments, or an element at that depth within them.
func (f *file) cleanElement(parent ebml.Element, depth int) {
	const deepest = 8
	var checksum ebml.Element
	before := len(f.patches) + len(f.zeros)
	f.require(depth <= deepest)
	for e := range f.elements(parent) {
		switch {
		case e.ID == idChecksum:
			checksum = e
		case e.ID == idVoid, e.ID == idSimpleTag && !f.isKeptTag(e):
			f.void(e)
		case e.ID == idTag, e.ID == idSimpleTag, e.ID == idAttachedFile:
			f.cleanElement(e, depth+1)
		case e.ID == idFileData:
			f.cleanPicture(content(e))
		}
	}
	if checksum.ID != "" && len(f.patches)+len(f.zeros) > before {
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
