package exportzip

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/gabriel-vasile/mimetype"
	"golang.org/x/text/unicode/norm"

	"example.com/bothy/services/server/internal/api"
)

// maxStemBytes leaves room for the folder that an export is unpacked into, within the 260 characters of a path on
// Windows, and for the longer form in which macOS stores accents.
const maxStemBytes = 80

// inert are the endings under which neither a browser nor a desktop runs what a file holds. Opened from a disk, a file
// has no media type but its ending.
var inert = strings.Fields(`
	.png .jpg .jpeg .gif .webp .avif .heic .heif .bmp .tif .tiff .ico .psd
	.mp3 .m4a .aac .ogg .oga .opus .wav .flac .weba .webm .mp4 .m4v .mov .mkv .avi .ogv
	.txt .md .csv .tsv .json .jsonl .log .yaml .yml .toml .diff .patch .ics .vcf
	.pdf .rtf .epub .doc .docx .xls .xlsx .ppt .pptx .odt .ods .odp .odg .pages .numbers .key
	.zip .gz .tgz .bz2 .xz .zst .7z .rar .tar`)

// filePath returns the path of the nth file. The number keeps apart the names that a file system takes for equal, and
// no name that begins with it is reserved on Windows, hidden or an option.
func filePath(n int, file api.File) string {
	name := strings.Trim(strings.Map(plainRune, norm.NFC.String(file.OriginalName)), ". ")
	ending := path.Ext(name)
	if !slices.Contains(inert, strings.ToLower(ending)) || len(ending) != len(strings.ToLower(ending)) {
		ending = inertEnding(file.MimeType)
		if own := path.Ext(name); len(own) < 12 {
			ending = own + ending
		}
	}
	stem := name
	if own := path.Ext(name); strings.HasPrefix(ending, own) {
		stem = strings.TrimSuffix(name, own)
	}
	stem = strings.ToValidUTF8(stem[:min(len(stem), maxStemBytes)], "")
	return fmt.Sprintf("files/%03d/%06d-%s%s", n/1000, n, cmp.Or(stem, "file"), ending)
}

// plainRune keeps what is a harmless part of a name everywhere.
func plainRune(r rune) rune {
	if unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) || strings.ContainsRune(" .,-_()+", r) {
		return r
	}
	return '_'
}

// inertEnding returns the ending that is added to a name whose own is not inert.
func inertEnding(mediaType string) string {
	mediaType, _, _ = strings.Cut(mediaType, ";")
	known := mimetype.Lookup(mediaType)
	if known != nil && slices.Contains(inert, known.Extension()) {
		return known.Extension()
	}
	for ; known != nil; known = known.Parent() {
		if known.Is("text/plain") {
			return ".txt"
		}
	}
	if strings.HasPrefix(mediaType, "text/") {
		return ".txt"
	}
	return ".bin"
}
