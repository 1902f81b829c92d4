package location

import (
	"slices"

	"example.com/bothy/services/server/internal/modules/files/domain/picture"
)

var (
	keptItemBoxes = []string{"hdlr", "dinf", "pitm", "iloc", "iinf", "iref", "iprp", "idat", "grpl", "ipro"}
	// pictureItems are coded pictures, those that are put together from others, masks and regions.
	pictureItems = []string{
		"hvc1", "lhv1", "av01", "avc1", "vvc1", "j2k1", "unci", "grid", "iden", "iovl", "tmap", "mski", "rgan",
	}
)

// blankItem is the type that an emptied item gets. Readers pass over types that they do not know.
const blankItem = "free"

// extent is one piece of an item.
type extent struct {
	span
	item int64
}

// cleanItems handles a HEIF or AVIF image, in which pictures, Exif and XMP are all items.
func (b *boxFile) cleanItems(meta span) {
	b.described = true
	for box := range b.children(meta) {
		if !slices.Contains(keptItemBoxes, box.Type) {
			b.blankBox(box)
		}
	}
	extents := map[int64][]span{}
	for _, extent := range b.itemExtents(meta) {
		extents[extent.item] = append(extents[extent.item], extent.span)
		b.items = append(b.items, extent.span)
	}
	// The items that describe a track of a sequence have no primary one.
	primaryID := int64(-1)
	if box := b.child(meta, "pitm"); box.size() > 0 {
		primary, version, _ := b.versioned(box)
		primaryID = primary.number(idWidth(version >= 1))
	}
	list, version, _ := b.versioned(b.child(meta, "iinf"))
	list.skip(idWidth(version >= 1))
	var shown []span
	for entry := range b.children(list.span) {
		info, version, _ := b.versioned(body(entry))
		id := info.number(idWidth(version >= 3))
		info.skip(2)
		typeField := info.skip(4)
		b.require(version >= 2) // Older entries have no type.
		switch kind, pieces := string(b.read(typeField)), extents[id]; {
		case slices.Contains(pictureItems, kind):
			shown = append(shown, pieces...)
		case kind == "jpeg" && len(pieces) == 1:
			shown = append(shown, pieces...)
			b.cleanPicture(pieces[0])
		case kind == "Exif" && len(pieces) == 1:
			b.cleanExifItem(pieces[0], typeField)
		case id != primaryID && slices.Contains([]string{"Exif", "mime", "uri ", blankItem}, kind):
			b.blankItem(typeField, pieces...)
		default:
			shown, b.doubt = append(shown, pieces...), true
		}
		delete(extents, id)
	}
	b.require(len(extents) == 0)
	b.shown = append(b.shown, slices.Values(shown))
}

func idWidth(wide bool) int64 {
	if wide {
		return 4
	}
	return 2
}

func (f *file) blankItem(typeField span, pieces ...span) {
	f.replace(typeField, []byte(blankItem))
	for _, piece := range pieces {
		f.zero(piece)
	}
}

// cleanExifItem leaves the orientation, which some programs take from there. The item starts with the length of
// what precedes the Exif block.
func (f *file) cleanExifItem(item, typeField span) {
	const start = "\x00\x00\x00\x06Exif\x00\x00"
	r := f.fields(item)
	blockAt := r.number(4) + r.start
	bare := append([]byte(start), picture.BareExif([]byte(f.startOf(span{blockAt, item.end}, pieceBytes)))...)
	if int64(len(bare)) > item.size() {
		f.blankItem(typeField, item)
		return
	}
	f.replace(item, bare)
}

// itemExtents reads the iloc box among the boxes in meta.
func (b *boxFile) itemExtents(meta span) (extents []extent) {
	const inFile, inItemData, mapEntryBytes = 0, 1, 64
	locations, itemData := b.child(meta, "iloc"), b.child(meta, "idat")
	if locations.size() == 0 {
		return nil
	}
	r, version, _ := b.versioned(locations)
	widths := r.number(2)
	offsetWidth, lengthWidth, baseWidth, indexWidth := widths>>12, widths>>8&0xf, widths>>4&0xf, widths&0xf
	if version == 0 {
		indexWidth = 0
	}
	for items := r.count(idWidth(version >= 2), 1); items > 0 && !b.damaged; items-- {
		id, method := r.number(idWidth(version >= 2)), int64(inFile)
		if version >= 1 {
			method = r.number(2) & 0xf
		}
		// The other kinds of item lie in another file, or within another item.
		b.require(r.number(2) == 0 && method <= inItemData)
		base := r.number(baseWidth)
		for pieces := r.number(2); pieces > 0 && b.remember(mapEntryBytes); pieces-- {
			r.skip(indexWidth)
			start := base + r.number(offsetWidth)
			piece := span{start, start + r.number(lengthWidth)}
			if method == inItemData {
				piece = span{itemData.start + piece.start, itemData.start + piece.end}
				b.require(piece.end <= itemData.end)
			}
			// A length of zero stands for all that follows.
			if piece.size() == 0 && method == inItemData {
				piece.end = itemData.end
			} else if piece.size() == 0 {
				piece.end = b.size
			}
			if method == inFile {
				piece = b.inMedia(piece)
			}
			extents = append(extents, extent{piece, id})
		}
	}
	return extents
}

// blankBetweenItems empties what no item of a still image uses, such as the Exif block from before an edit.
func (b *boxFile) blankBetweenItems() {
	used := merged(b.items)
	for _, media := range b.media {
		at := media.start
		for ; len(used) > 0 && used[0].start < media.end; used = used[1:] {
			if used[0].start >= at {
				b.zero(span{at, used[0].start})
				at = used[0].end
			}
		}
		b.zero(span{at, media.end})
	}
}
