package domain

import (
	"path"

	"example.com/bothy/services/server/internal/kernel/ids"
)

// ZipsFolder holds the zips of exports. It lies beside ObjectsFolder, so nothing that walks the files meets them.
const ZipsFolder = "exports/"

// ZipPrefix starts the key of a zip, and of what a write that was cut off has left of it.
func ZipPrefix(id ids.ID) string { return ZipsFolder + id.String() + "/" }

// ZipKey is the key of a zip.
func ZipKey(id ids.ID) string { return ZipPrefix(id) + "export.zip" }

// ZipOf returns the zip that a key belongs to, or ids.None if Bothy makes no such key.
func ZipOf(key string) ids.ID {
	var id ids.ID
	if id.UnmarshalText([]byte(path.Base(path.Dir(key)))) != nil || key != ZipKey(id) {
		return ids.None
	}
	return id
}
