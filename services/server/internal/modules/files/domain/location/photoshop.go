package location

import "slices"

var (
	// metadataResources hold a caption, IPTC, Exif in two versions, and XMP.
	metadataResources  = []int64{0x03f0, 0x0404, 0x0422, 0x0423, 0x0424}
	thumbnailResources = []int64{0x0409, 0x040c}
)

// cleanPhotoshopResources empties those that hold metadata. Paths, guides, channels and all others stay.
func (f *file) cleanPhotoshopResources(s span) {
	const (
		shortestHeader, thumbnailAt = 12, 28
		// unusedID is the last of those for plug-ins. Programs pass over an id that they do not know.
		unusedID = "\x13\x87"
	)
	r := f.fields(s)
	for r.size() >= shortestHeader && f.startsWith(r.span, "8BIM", "PHUT", "AgHg", "DCSR", "MeSa") {
		r.skip(4)
		idField := r.skip(2)
		// The name with its length, and the data, are each padded to an even size.
		r.skip(r.number(1) | 1)
		data := r.skip(r.number(4))
		r.skip(min(data.size()%2, max(r.size(), 0)))
		switch id := f.fields(idField).number(2); {
		case slices.Contains(metadataResources, id):
			f.replace(idField, []byte(unusedID))
			f.zero(data)
		case slices.Contains(thumbnailResources, id):
			f.cleanPicture(span{data.start + thumbnailAt, data.end})
		}
	}
	f.doubt = f.doubt || !f.isZero(r.span)
}
