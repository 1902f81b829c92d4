package location

import (
	"slices"
	"strings"

	"example.com/bothy/services/server/internal/modules/files/domain/isobox"
)

// keptTags are the boxes in user data and in iTunes lists that name a work, its chapters or its encoder.
var keptTags = []string{
	"\xa9nam", "\xa9ART", "\xa9alb", "\xa9wrt", "\xa9gen", "\xa9day", "\xa9lyr", "\xa9too", "\xa9swr", "\xa9enc",
	"aART", "gnre", "trkn", "disk", "cpil", "tmpo", "pgap", "stik", "cprt", "name", "titl", "chpl", "kind", "tagc",
}

// keptKeys do the same for tags that are named by a key, as those of Apple and Android are.
var keptKeys = []string{
	"major_brand", "minor_version", "compatible_brands", "encoder", "title", "com.android.version",
	"com.android.capture.fps", "com.apple.quicktime.full-frame-rate-playback-intent",
}

// isList reports whether s consists of whole boxes. Some cameras fill user data with a format of their own.
func (f *file) isList(s span) bool {
	for _, err := range isobox.Walk(f.content, s.start, s.end) {
		if err != nil {
			return false
		}
	}
	return true
}

func (b *boxFile) cleanUserData(userData isobox.Box) {
	if !b.isList(body(userData)) {
		b.blankBox(userData)
		return
	}
	for tag := range b.children(body(userData)) {
		if tag.Type == "meta" {
			b.cleanMeta(tag)
		} else if !slices.Contains(keptTags, tag.Type) {
			b.blankBox(tag)
		}
	}
}

// cleanMeta handles the box that holds either tags or the items of a still image.
func (b *boxFile) cleanMeta(meta isobox.Box) {
	content := body(meta)
	// QuickTime leaves out the version and the flags.
	if b.startOf(content, 4) == "\x00\x00\x00\x00" {
		content.start += 4
	}
	if !b.isList(content) {
		b.require(b.handler(content) != "pict")
		b.blankBox(meta)
		return
	}
	switch kind := b.handler(content); {
	case kind == "pict":
		b.cleanItems(content)
	case kind == "mdir", kind == "mdta" && b.hasOnlyKeptKeys(content):
		b.cleanTagList(content, kind == "mdta")
	default:
		// Apple allows no free space between keyed tags, so they go together.
		for _, extent := range b.itemExtents(content) {
			b.zero(extent.span)
		}
		b.blankBox(meta)
	}
}

func (f *file) hasOnlyKeptKeys(meta span) bool {
	const listAt, longestKey = 8, 100
	keys := f.child(meta, "keys")
	for key := range f.children(span{keys.start + listAt, keys.end}) {
		if !slices.Contains(keptKeys, f.startOf(body(key), longestKey)) {
			return false
		}
	}
	return true
}

func (f *file) cleanTagList(meta span, keyed bool) {
	for box := range f.children(meta) {
		switch {
		case box.Type == "hdlr", keyed && (box.Type == "keys" || box.Type == "ilst"):
		case box.Type == "ilst" && f.isList(body(box)):
			for tag := range f.children(body(box)) {
				f.cleanTag(tag)
			}
		default:
			f.blankBox(box)
		}
	}
}

func (f *file) cleanTag(tag isobox.Box) {
	const valueAt, freeFormNameBytes = 8, 64
	switch {
	case tag.Type == "covr":
		for cover := range f.children(body(tag)) {
			f.cleanPicture(span{min(cover.Body+valueAt, cover.End), cover.End})
		}
	case tag.Type == "----" && strings.Contains(f.startOf(body(tag), freeFormNameBytes), "iTunSMPB"):
		// It says how much silence the encoder has added.
	case !slices.Contains(keptTags, tag.Type):
		f.blankBox(tag)
	}
}
