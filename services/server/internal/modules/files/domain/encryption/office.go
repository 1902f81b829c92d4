package encryption

import (
	"archive/zip"
	"encoding/binary"
	"io"
	"regexp"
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

func officeLock(content io.ReaderAt) Lock {
	named, err := streams(content)
	switch {
	case err != nil:
		return None
	// The second is what rights management makes of the old formats.
	case named["encryptedpackage"] != nil, named["drmcontent"] != nil,
		isLockedText(named["worddocument"]), isLockedSlides(named["current user"], named["powerpoint document"]):
		return Secret
	case named["workbook"] != nil:
		return workbookLock(named["workbook"])
	case named["book"] != nil && workbookLock(named["book"]) != None:
		return Secret
	}
	return None
}

// field returns the little-endian number at an offset of a stream, or zero if there is none.
func field(stream *mscfb.File, offset int64) uint32 {
	var number [4]byte
	if stream != nil {
		_, _ = stream.ReadAt(number[:], offset)
	}
	return binary.LittleEndian.Uint32(number[:])
}

// isLockedText reads the flag fEncrypted of a Word document ([MS-DOC], FibBase).
func isLockedText(document *mscfb.File) bool {
	const flagsAt, encrypted = 10, 1 << 8
	return field(document, flagsAt)&encrypted != 0
}

// isLockedSlides reads the token of a presentation ([MS-PPT], CurrentUserAtom). Not every version sets that, but
// all make the record of the last edit longer by a reference to the key (UserEditAtom).
func isLockedSlides(user, document *mscfb.File) bool {
	const tokenAt, encryptedToken = 12, 0xf3d1c4df
	const lastEditAt, editHeader, lengthWithKey = 16, 0x0ff5 << 16, 32
	if field(user, tokenAt) == encryptedToken {
		return true
	}
	lastEdit := int64(field(user, lastEditAt))
	return field(document, lastEdit+4) == lengthWithKey && field(document, lastEdit) == editHeader
}

var encryptionData = regexp.MustCompile(`<(\w+:)?encryption-data\b`)

// isLockedOpenDocument reads the manifest, which describes the cipher of each entry. The zip itself is not encrypted.
func isLockedOpenDocument(content io.ReaderAt, size int64) bool {
	const manifestBytes = 1 << 20
	archive, err := zip.NewReader(content, size)
	if err != nil {
		return false
	}
	for _, entry := range archive.File {
		if entry.Name == "META-INF/manifest.xml" {
			manifest, err := entry.Open()
			if err != nil {
				return false
			}
			defer manifest.Close()
			return encryptionData.Match(readUpTo(manifest, manifestBytes))
		}
	}
	return false
}
