// Package backup writes an instance to one archive and restores it from there.
// docs/operations/backup.md describes the format, which every later release must read.
package backup

import (
	"archive/tar"
	"bufio"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// formatVersion rises when an older release could misread the entries. A
// migration does not change it.
const formatVersion = 1

// The entries of an archive, in their order.
const (
	headerEntry    = "bothy-backup.json"
	databaseFolder = "database/"
	filesFolder    = "files/"
	endEntry       = "end.json"
)

const bufferBytes = 256 << 10

// Header opens an archive.
type Header struct {
	Format    int       `json:"format"`
	Release   string    `json:"release"`
	CreatedAt time.Time `json:"created_at"`
	// Schema is the number of the last migration that the rows have gone through.
	Schema int64 `json:"schema"`
	// WithFiles is false for the dump before a migration, which leaves the files in their store.
	WithFiles bool `json:"with_files"`
	// Tables holds the columns of each table, in the order of its rows' fields.
	Tables map[string][]string `json:"tables"`
}

// End closes an archive.
type End struct {
	Rows    int64 `json:"rows"`
	Objects int64 `json:"objects"`
	// Faults counts the objects that the store had lost or changed.
	Faults int64 `json:"faults"`
	// SHA256 covers the name, size and content of every entry before this one.
	SHA256 string `json:"sha256"`
}

// Summary describes a whole archive.
type Summary struct {
	Header
	End
}

// Progress is told that a stage has done so many of its steps.
type Progress func(stage string, done, total int64)

func digestEntry(digest hash.Hash, name string, size int64) {
	fmt.Fprintf(digest, "%s\n%d\n", name, size)
}

// writer appends entries to an archive.
type writer struct {
	buffer *bufio.Writer
	tar    *tar.Writer
	digest hash.Hash
	at     time.Time
}

func newWriter(w io.Writer, at time.Time) *writer {
	buffer := bufio.NewWriterSize(w, bufferBytes)
	return &writer{buffer: buffer, tar: tar.NewWriter(buffer), digest: sha256.New(), at: at}
}

// begin starts an entry, which then takes exactly size bytes through Write.
func (w *writer) begin(name string, size int64) error {
	digestEntry(w.digest, name, size)
	return w.tar.WriteHeader(&tar.Header{Typeflag: tar.TypeReg, Name: name, Size: size, Mode: 0o600, ModTime: w.at})
}

// BeginObject implements files.Archive.
func (w *writer) BeginObject(key string, size int64) error { return w.begin(filesFolder+key, size) }

func (w *writer) Write(p []byte) (int, error) {
	w.digest.Write(p)
	return w.tar.Write(p)
}

func (w *writer) add(name string, content []byte) error {
	if err := w.begin(name, int64(len(content))); err != nil {
		return err
	}
	_, err := w.Write(content)
	return err
}

func (w *writer) addJSON(name string, value any) error {
	content, err := json.Marshal(value, json.Deterministic(true), jsontext.Multiline(true))
	if err != nil {
		return err
	}
	return w.add(name, append(content, '\n'))
}

// finish writes the end, without which no restore takes the archive.
func (w *writer) finish(end *End) error {
	end.SHA256 = hex.EncodeToString(w.digest.Sum(nil))
	if err := w.addJSON(endEntry, end); err != nil {
		return err
	}
	return errors.Join(w.tar.Close(), w.buffer.Flush())
}
