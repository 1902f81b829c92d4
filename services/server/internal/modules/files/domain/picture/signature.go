package picture

import (
	"bytes"
	"slices"
)

// signatures start an Exif block in either byte order, XMP, IPTC, and any of them as text in a PNG.
var signatures = [][]byte{
	[]byte("II*\x00\x08\x00\x00\x00"), []byte("MM\x00*\x00\x00\x00\x08"),
	[]byte("<x:xmpmeta"), []byte("Photoshop 3.0\x00"), []byte("Raw profile type"),
}

// longestSignature is the length of the last one.
const longestSignature = 16

// HoldsMetadata reports whether a block of metadata starts anywhere in data.
func HoldsMetadata(data []byte) bool {
	return slices.ContainsFunc(signatures, func(signature []byte) bool { return bytes.Contains(data, signature) })
}

// metadataWatcher applies HoldsMetadata to bytes that come in pieces.
type metadataWatcher struct {
	found bool
	// recent ends with the bytes that came last.
	recent []byte
}

func (w *metadataWatcher) watch(data []byte) {
	tail := w.recent[max(0, len(w.recent)-longestSignature):]
	w.recent = append(append(w.recent[:0], tail...), data...)
	w.found = w.found || HoldsMetadata(w.recent)
}
