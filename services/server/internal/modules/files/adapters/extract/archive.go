package extract

import (
	"archive/zip"
	"encoding/xml"
	"errors"
	"io"
	"strconv"
	"strings"

	"golang.org/x/text/encoding"
)

// zipEncrypted is the flag of an entry that needs a password.
const zipEncrypted = 1

// archive is the zip file that holds the XML parts of an office document.
type archive struct {
	entries map[string]*zip.File
	// bytesLeft is what may still be unpacked. Pictures and other parts that are never opened do not count.
	bytesLeft uint64
}

// readArchive opens file as an archive for the reader of a format.
func readArchive(file *io.SectionReader, bounds limits, w *writer, read func(*archive, *writer) error) error {
	directory, err := zip.NewReader(file, file.Size())
	if err != nil {
		return err
	}
	if len(directory.File) > bounds.entries {
		return errTooComplex
	}
	a := &archive{entries: map[string]*zip.File{}, bytesLeft: bounds.unpackedBytes}
	for _, entry := range directory.File {
		a.entries[entryKey(entry.Name)] = entry
	}
	return read(a, w)
}

// entryKey ignores case, as Office does, and accepts the backslashes that some Windows libraries write.
func entryKey(name string) string {
	return strings.TrimPrefix(strings.ToLower(strings.ReplaceAll(name, `\`, "/")), "/")
}

func (a *archive) has(name string) bool { return a.entries[entryKey(name)] != nil }

// open starts to read a part. It can go by the size that the entry declares, because archive/zip stops there.
func (a *archive) open(name string) (*xml.Decoder, error) {
	entry := a.entries[entryKey(name)]
	switch {
	case entry == nil:
		return nil, errDamaged
	case entry.Flags&zipEncrypted != 0:
		return nil, errEncrypted
	case entry.UncompressedSize64 > a.bytesLeft:
		return nil, errTooComplex
	}
	a.bytesLeft -= entry.UncompressedSize64
	content, err := entry.Open() // It holds nothing but memory, so it need not be closed.
	if err != nil {
		return nil, err
	}
	decoder := xml.NewDecoder(decode(content, encoding.Nop))
	// A part is in UTF-8 or UTF-16, and both have been decoded when the declaration is read.
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	return decoder, nil
}

// unmarshal reads a whole part into value.
func (a *archive) unmarshal(name string, value any) error {
	decoder, err := a.open(name)
	if err != nil {
		return err
	}
	return decoder.Decode(value)
}

// walk hands each token of a part to visit, until the text is full. visit may go on reading from the decoder.
func (a *archive) walk(name string, w *writer, visit func(*xml.Decoder, xml.Token) error) error {
	decoder, err := a.open(name)
	if err != nil {
		return err
	}
	for w.err == nil {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return err
		}
		if err := visit(decoder, token); err != nil {
			return err
		}
	}
	return nil
}

// attribute returns the value of an attribute in any namespace, or "".
func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// count returns the value of an attribute that says how often something stands, which is at least once.
func count(element xml.StartElement, name string) int {
	n, _ := strconv.Atoi(attribute(element, name))
	return max(n, 1)
}
