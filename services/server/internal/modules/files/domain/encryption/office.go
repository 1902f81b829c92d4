package encryption

import (
	"archive/zip"
	"encoding/binary"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/richardlehane/mscfb"
)

// compoundMagic starts a compound file, which holds the streams of doc, xls, ppt and every encrypted Office file.
const compoundMagic = "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"

// streams returns the top level of a compound file by name, in lower case because Office ignores the case.
func streams(content io.ReaderAt) (map[string]*mscfb.File, error) {
	compound, err := mscfb.New(content)
	if err != nil {
		return nil, err
	}
	named := map[string]*mscfb.File{}
	for _, entry := range compound.File {
		if len(entry.Path) == 0 {
			named[strings.ToLower(entry.Name)] = entry
		}
	}
	return named, nil
}

func officeLock(content io.ReaderAt, size int64) Lock {
	named, err := streams(content)
	fields := fieldReader{fileBytes: size}
	switch {
	case err != nil:
		return Unknown
	// The second is what rights management makes of the old formats.
	case named["encryptedpackage"] != nil, named["drmcontent"] != nil, fields.isLockedText(named["worddocument"]),
		fields.isLockedSlides(named["current user"], named["powerpoint document"]):
		return Secret
	case fields.failed:
		return Unknown
	case named["workbook"] != nil:
		return workbookLock(named["workbook"])
	case named["book"] != nil:
		// Unlock does not know this older format.
		if lock := workbookLock(named["book"]); lock != DefaultPassword {
			return lock
		}
		return Secret
	}
	return None
}

// fieldReader reads numbers from the streams of a compound file, and remembers if one could not be read.
type fieldReader struct {
	fileBytes int64
	failed    bool
}

// field returns the little-endian number at an offset of a stream, or zero if there is none.
func (r *fieldReader) field(stream *mscfb.File, offset int64) uint32 {
	var number [4]byte
	switch {
	case stream == nil || offset+int64(len(number)) > stream.Size:
	case stream.Size > r.fileBytes: // Its sectors are missing, or run in a circle.
		r.failed = true
	default:
		_, err := stream.ReadAt(number[:], offset)
		r.failed = r.failed || err != nil
	}
	return binary.LittleEndian.Uint32(number[:])
}

// isLockedText reads the flag fEncrypted of a Word document ([MS-DOC], FibBase).
func (r *fieldReader) isLockedText(document *mscfb.File) bool {
	const flagsAt, encrypted = 10, 1 << 8
	return r.field(document, flagsAt)&encrypted != 0
}

// isLockedSlides reads the token of a presentation ([MS-PPT], CurrentUserAtom). Not every version sets that, but
// all make the record of the last edit longer by a reference to the key (UserEditAtom).
func (r *fieldReader) isLockedSlides(user, document *mscfb.File) bool {
	const tokenAt, encryptedToken = 12, 0xf3d1c4df
	const lastEditAt, editHeader, lengthWithKey = 16, 0x0ff5 << 16, 32
	if r.field(user, tokenAt) == encryptedToken {
		return true
	}
	lastEdit := int64(r.field(user, lastEditAt))
	return r.field(document, lastEdit+4) == lengthWithKey && r.field(document, lastEdit) == editHeader
}

var encryptionData = regexp.MustCompile(`<(\w+:)?encryption-data\b`)

// openDocumentLock reads the manifest, which describes the cipher of each entry. The zip itself is not encrypted.
func openDocumentLock(content io.ReaderAt, size int64) Lock {
	const manifestBytes = 1 << 20
	archive, err := zip.NewReader(content, size)
	if err != nil {
		return Unknown
	}
	i := slices.IndexFunc(archive.File, func(entry *zip.File) bool { return entry.Name == "META-INF/manifest.xml" })
	if i < 0 {
		return None
	}
	entry, err := archive.File[i].Open()
	if err != nil {
		return Unknown
	}
	defer entry.Close()
	switch manifest, err := readUpTo(entry, manifestBytes); {
	case encryptionData.Match(manifest):
		return Secret
	case err != nil, len(manifest) == manifestBytes:
		return Unknown
	}
	return None
}
