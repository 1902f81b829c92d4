package location

import (
	"iter"
	"math"

	"example.com/bothy/services/server/internal/modules/files/domain/isobox"
)

// The flags of tfhd and trun boxes, which say which fields follow.
const (
	hasBaseOffset       = 0x1
	hasDescriptionIndex = 0x2
	hasDefaultDuration  = 0x8
	hasDefaultSize      = 0x10
	baseIsFragment      = 0x20000

	hasDataOffset = 0x1
	hasFirstFlags = 0x4
	hasDurations  = 0x100
	hasSizes      = 0x200
	hasFlags      = 0x400
	hasTimeShifts = 0x800
)

// samples yields where the samples of a track lie: first those of its table, then those of the fragments.
func (b *boxFile) samples(t track, fragments []isobox.Box) iter.Seq[span] {
	return func(yield func(span) bool) {
		inMedia := func(sample span) bool {
			sample = b.inMedia(sample)
			return !b.damaged && (sample.size() == 0 || yield(sample))
		}
		if !b.tableSamples(t, inMedia) {
			return
		}
		for _, fragment := range fragments {
			if !b.fragmentSamples(map[int64]bool{t.id: true}, fragment, inMedia) {
				return
			}
		}
	}
}

// allSamples yields the samples of several tracks wherever they lie, and walks the fragments only once.
func (b *boxFile) allSamples(tracks []track, fragments []isobox.Box) iter.Seq[span] {
	return func(yield func(span) bool) {
		ids := map[int64]bool{}
		for _, t := range tracks {
			if ids[t.id] = true; !b.tableSamples(t, yield) {
				return
			}
		}
		for _, fragment := range fragments {
			if !b.fragmentSamples(ids, fragment, yield) {
				return
			}
		}
	}
}

// chunkStarts yields the offsets of the runs of samples in the table of a track.
func (f *file) chunkStarts(t track) iter.Seq[int64] {
	return func(yield func(int64) bool) {
		offsets, width := f.child(t.table, "stco"), int64(4)
		if offsets.size() == 0 {
			offsets, width = f.child(t.table, "co64"), 8
		}
		r, _, _ := f.versioned(offsets)
		for n := r.count(4, width); n > 0 && !f.damaged; n-- {
			if !yield(r.number(width)) {
				return
			}
		}
	}
}

// tableSamples reports whether yield wants more. Uncompressed sound has thousands of samples a second, so sound whose
// samples have one size comes in whole chunks.
func (f *file) tableSamples(t track, yield func(span) bool) bool {
	const ruleBytes = 12
	sizes, _, _ := f.versioned(f.child(t.table, "stsz"))
	commonSize := sizes.skip(4)
	left := sizes.number(4)
	// Each rule says from which chunk on the chunks have how many samples.
	rules, _, _ := f.versioned(f.child(t.table, "stsc"))
	rulesLeft := rules.count(4, ruleBytes)
	var chunk, perChunk int64
	for at := range f.chunkStarts(t) {
		chunk++
		for rulesLeft > 0 && !f.damaged && f.fields(rules.span).number(4) <= chunk {
			rules.skip(4)
			perChunk = rules.number(4)
			rules.skip(4)
			rulesLeft--
		}
		if size := f.fields(commonSize).number(4); t.handler == "soun" && size > 0 {
			n := min(perChunk, left)
			if left -= n; !yield(span{at, at + f.soundBytes(t, n, size)}) {
				return false
			}
			continue
		}
		for n := min(perChunk, left); n > 0 && !f.damaged; n, left = n-1, left-1 {
			// Reading it for each sample lets the limit on reads end a table of billions.
			size := f.fields(commonSize).number(4)
			if size == 0 {
				size = sizes.number(4)
			}
			if !yield(span{at, at + size}) {
				return false
			}
			at += size
		}
	}
	return f.require(left == 0)
}

// soundBytes returns the size of n samples of sound. Old QuickTime files state a size of 1, and leave the true one to
// the description of the track.
func (f *file) soundBytes(t track, n, size int64) int64 {
	const versionAt, bitsPerByte = 24, 8
	if size == 1 {
		r := f.fields(f.child(t.table, "stsd"))
		r.skip(versionAt)
		version := r.number(2)
		r.skip(6)
		channels, bits := r.number(2), r.number(2)
		switch {
		case version == 1 && r.size() >= 20:
			r.skip(8)
			samplesPerPacket := max(r.number(4), 1)
			r.skip(4)
			n, size = n/samplesPerPacket, r.number(4)
		case version == 0 && (t.format == "ulaw" || t.format == "alaw"):
			size = channels
		case version == 0:
			size = channels * bits / bitsPerByte
		}
	}
	if !f.require(size > 0 && n <= math.MaxInt32) {
		return 0
	}
	return min(n*size, f.size)
}

// readDefaultSizes notes where the trex boxes state the size of a sample whose fragment does not.
func (b *boxFile) readDefaultSizes(extends span) {
	const mapEntryBytes = 32
	for box := range b.children(extends) {
		if box.Type == "trex" && b.remember(mapEntryBytes) {
			r, _, _ := b.versioned(body(box))
			id := r.number(4)
			r.skip(8)
			b.defaultSizes[id] = r.skip(4)
		}
	}
}

// fragmentSamples reports whether yield wants more. It follows all tracks, because the samples of one can start
// where those of the previous one end.
func (b *boxFile) fragmentSamples(ids map[int64]bool, fragment isobox.Box, yield func(span) bool) bool {
	at := fragment.Start
	for part := range b.children(body(fragment)) {
		if part.Type != "traf" {
			continue
		}
		header, _, flags := b.versioned(b.child(body(part), "tfhd"))
		id := header.number(4)
		if flags&hasBaseOffset != 0 {
			at = header.number(8)
		} else if flags&baseIsFragment != 0 {
			at = fragment.Start
		}
		header.optional(flags & hasDescriptionIndex)
		header.optional(flags & hasDefaultDuration)
		base, defaultSize := at, b.defaultSizes[id]
		if flags&hasDefaultSize != 0 {
			defaultSize = header.skip(4)
		}
		for run := range b.children(body(part)) {
			if run.Type != "trun" {
				continue
			}
			r, _, flags := b.versioned(body(run))
			count := r.number(4)
			if flags&hasDataOffset != 0 {
				at = base + r.number(4)<<32>>32 // The offset has a sign.
			}
			r.optional(flags & hasFirstFlags)
			for ; count > 0 && !b.damaged; count-- {
				r.optional(flags & hasDurations)
				sizeField := defaultSize
				if flags&hasSizes != 0 {
					sizeField = r.skip(4)
				}
				r.optional(flags & hasFlags)
				r.optional(flags & hasTimeShifts)
				sample := span{at, at + b.fields(sizeField).number(4)}
				if ids[id] && !yield(sample) {
					return false
				}
				at = sample.end
			}
		}
	}
	return !b.damaged
}

// optional passes over a field of four bytes if its flag is set.
func (r *fields) optional(flag int64) {
	if flag != 0 {
		r.skip(4)
	}
}
