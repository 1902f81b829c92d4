package mediatype

import (
	"archive/zip"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/gabriel-vasile/mimetype"
	"github.com/richardlehane/mscfb"
)

// officeTypes maps the folder of the main part of an Office Open XML file to its type.
var officeTypes = map[string]string{
	"word": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
	"xl":   "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
	"ppt":  "application/vnd.openxmlformats-officedocument.presentationml.presentation",
}

// documentType returns the type of the Office or OpenDocument file that a zip archive is, or else fallback.
// Programs write the entries in any order, so only the directory tells.
func documentType(content io.ReaderAt, size int64, fallback string) string {
	archive, err := zip.NewReader(content, size)
	if err != nil {
		return fallback
	}
	named := func(name string) int {
		return slices.IndexFunc(archive.File, func(entry *zip.File) bool { return entry.Name == name })
	}
	if i := named("mimetype"); i >= 0 {
		if stated := statedType(archive.File[i]); descends(stated, "application/zip") {
			return name(stated)
		}
	}
	if named("[Content_Types].xml") >= 0 {
		for _, entry := range archive.File {
			folder, _, _ := strings.Cut(entry.Name, "/")
			if mediaType, ok := officeTypes[folder]; ok {
				return mediaType
			}
		}
	}
	// The library takes any archive that starts with such a folder for a document.
	if slices.Contains(slices.Collect(maps.Values(officeTypes)), fallback) {
		return "application/zip"
	}
	return fallback
}

// compoundTypes maps the main stream of a file in the older formats of Office to its type.
var compoundTypes = map[string]string{
	"WordDocument":        "application/msword",
	"Workbook":            "application/vnd.ms-excel",
	"PowerPoint Document": "application/vnd.ms-powerpoint",
}

// compoundType returns the type of the Office file that a compound file is, or else fallback.
func compoundType(content io.ReaderAt, fallback string) string {
	compound, err := mscfb.New(content)
	if err != nil {
		return fallback
	}
	for _, entry := range compound.File {
		if mediaType, ok := compoundTypes[entry.Name]; ok && len(entry.Path) == 0 {
			return mediaType
		}
	}
	return fallback
}

// statedType returns the format that the entry "mimetype" of an OpenDocument file names, or nil.
func statedType(entry *zip.File) *mimetype.MIME {
	const longestType = 255
	content, err := entry.Open()
	if err != nil {
		return nil
	}
	defer content.Close()
	stated, _ := io.ReadAll(io.LimitReader(content, longestType))
	return mimetype.Lookup(string(stated))
}
