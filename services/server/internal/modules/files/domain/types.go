package domain

import (
	"path"
	"slices"
	"strings"

	"github.com/gabriel-vasile/mimetype"
)

// DeniedType reports whether mediaType is one of the denied types, by any of its names.
func DeniedType(denied []string, mediaType string) bool {
	known := mimetype.Lookup(mediaType)
	return slices.ContainsFunc(denied, func(d string) bool { return d == mediaType || known != nil && known.Is(d) })
}

// DeniedName reports whether name has the extension of a denied type.
func DeniedName(denied []string, name string) bool {
	extension := path.Ext(name)
	return extension != "" && slices.ContainsFunc(denied, func(d string) bool {
		known := mimetype.Lookup(d)
		return known != nil && strings.EqualFold(known.Extension(), extension)
	})
}

// Inline reports whether a browser may show the type in place. These are the
// raster images that browsers know, audio and video: none can hold a script.
func Inline(mediaType string) bool {
	switch mediaType {
	case "image/jpeg", "image/png", "image/apng", "image/gif", "image/webp", "image/avif", "image/bmp":
		return true
	}
	return strings.HasPrefix(mediaType, "audio/") || strings.HasPrefix(mediaType, "video/")
}
