// Package encryption recognizes the encrypted files that clamd calls clean.
//
// clamd reports encrypted zip and 7z archives and PDFs. It passes Office and OpenDocument files, RAR archives, and
// the output of GnuPG, age and OpenSSL. Each of these says in a header that it is encrypted, and only that is read.
// Excel also encrypts a workbook that is merely protected against changes, with a password that it tries by itself.
// Such a workbook opens for everybody, and malware uses that to hide, so Unlock decrypts it for a second scan.
package encryption

import (
	"bytes"
	"io"
	"regexp"
	"strings"
)

// Lock says what it takes to read a file.
type Lock int

// The kinds of lock.
const (
	// None means that the file is in none of the encrypted forms that the package knows.
	None Lock = iota
	// Secret means that the file needs a password or a key.
	Secret
	// DefaultPassword marks a workbook that Unlock can decrypt.
	DefaultPassword
	// Unknown marks a document whose structure cannot be read. Office forgives more damage, and may ask for a password.
	Unknown
)

// headBytes covers the headers that stand at the start of a file or a stream.
const headBytes = 32 << 10

// sealed matches the start of the output of age and of "openssl enc", each also in its text form.
var sealed = regexp.MustCompile(
	`\A(age-encryption\.org/v1\n-> |\s*-----BEGIN AGE ENCRYPTED FILE-----|Salted__[^\x00]*?[^\t\n\r -~]|U2FsdGVkX1)`)

// Inspect returns the lock of content, which has that media type. Its time and memory grow with what it reads, so
// a reader of untrusted bytes must set a limit.
func Inspect(content io.ReaderAt, size int64, mediaType string) Lock {
	head, _ := readUpTo(io.NewSectionReader(content, 0, size), headBytes)
	switch {
	case bytes.HasPrefix(head, []byte(compoundMagic)):
		return officeLock(content, size)
	case strings.HasPrefix(mediaType, "application/vnd.oasis.opendocument."):
		return openDocumentLock(content, size)
	case isLockedRAR(head), isPGPMessage(head), sealed.Match(head):
		return Secret
	}
	return None
}

// readUpTo returns as much of the first limit bytes as can be read.
func readUpTo(r io.Reader, limit int64) ([]byte, error) { return io.ReadAll(io.LimitReader(r, limit)) }
