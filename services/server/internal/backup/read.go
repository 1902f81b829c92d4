package backup

import (
	"archive/tar"
	"bufio"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"regexp"

	"github.com/go-json-experiment/json"
)

// Why an archive is refused.
var (
	ErrNotABackup = errors.New("this is not a Bothy backup; if it was compressed or encrypted, undo that first")
	ErrTruncated  = errors.New("the backup is incomplete: it ends too early")
	ErrDamaged    = errors.New("the backup is damaged")
	ErrNewer      = errors.New("the backup is from a newer release")
)

// maxJSONBytes is far above any real header.
const maxJSONBytes = 1 << 20

// A key becomes a path, so nothing but these characters may pass.
var (
	rowsName   = regexp.MustCompile(`^` + databaseFolder + `(\w+)/\d+\.gz$`)
	objectName = regexp.MustCompile(`^` + filesFolder + `(f/[0-9a-f]{2}/[0-9a-f]{2}/[0-9a-f-]{36}/[a-z0-9-]{1,64})$`)
)

// Archive is a backup that has been read to its end and found whole.
type Archive struct {
	Summary
	content *io.SectionReader
}

// Verify reads all of an archive and writes nothing.
func Verify(ctx context.Context, content *io.SectionReader, progress Progress) (*Archive, error) {
	summary, err := walk(ctx, content, visitor{
		rows:     func(string, io.Reader) error { return nil },
		object:   func(string, *io.SectionReader) error { return nil },
		progress: func(done int64) { progress("verifying", done, content.Size()) },
	})
	if err != nil {
		return nil, err
	}
	return &Archive{Summary: summary, content: content}, nil
}

// visitor receives the entries of an archive. It need not read them.
type visitor struct {
	rows func(table string, gzipped io.Reader) error
	// object can read its content more than once, as a retry must.
	object   func(key string, content *io.SectionReader) error
	progress func(bytesRead int64)
}

// walk checks the digest each time, since the file can change between two readings.
func walk(ctx context.Context, content *io.SectionReader, visit visitor) (summary Summary, err error) {
	source := &trackedReader{ctx: ctx, from: io.NewSectionReader(content, 0, content.Size()), progress: visit.progress}
	buffered := bufio.NewReaderSize(source, bufferBytes)
	entries, digest := tar.NewReader(buffered), sha256.New()
	body := io.TeeReader(entries, digest)

	entry, err := entries.Next()
	if source.failure != nil {
		return summary, source.failure
	} else if err != nil || entry.Name != headerEntry {
		return summary, ErrNotABackup
	}
	digestEntry(digest, entry.Name, entry.Size)
	if summary.Header, err = readHeader(body); err != nil {
		return summary, err
	}
	for {
		if entry, err = entries.Next(); err != nil {
			return summary, explain(err)
		}
		if entry.Name == endEntry {
			break
		}
		digestEntry(digest, entry.Name, entry.Size)
		section := io.NewSectionReader(content, source.read-int64(buffered.Buffered()), entry.Size)
		if err := visit.entry(summary.Header, entry, body, section); err != nil {
			return summary, err
		}
		if _, err := io.Copy(io.Discard, body); err != nil {
			return summary, explain(err)
		}
	}
	end, err := readJSON(entries)
	if err != nil {
		return summary, err
	}
	if json.Unmarshal(end, &summary.End) != nil || summary.SHA256 != hex.EncodeToString(digest.Sum(nil)) {
		return summary, fmt.Errorf("%w: its content does not match its checksum", ErrDamaged)
	}
	return summary, nil
}

func (v visitor) entry(header Header, entry *tar.Header, body io.Reader, section *io.SectionReader) error {
	if entry.Typeflag == tar.TypeReg {
		if match := rowsName.FindStringSubmatch(entry.Name); match != nil && len(header.Tables[match[1]]) > 0 {
			return v.rows(match[1], body)
		}
		if match := objectName.FindStringSubmatch(entry.Name); match != nil {
			return v.object(match[1], section)
		}
	}
	return fmt.Errorf("%w: it holds the unexpected entry %.200q", ErrDamaged, entry.Name)
}

func readHeader(body io.Reader) (header Header, err error) {
	content, err := readJSON(body)
	if err != nil {
		return header, err
	}
	// A later format may give the other members other types.
	var version struct {
		Format  int    `json:"format"`
		Release string `json:"release"`
		Schema  int64  `json:"schema"`
	}
	if json.Unmarshal(content, &version) == nil && (version.Format > formatVersion || version.Schema > ours().latest) {
		return header, fmt.Errorf("%w (%.40q, format %d, schema %d): restore it with that release or a later one",
			ErrNewer, version.Release, version.Format, version.Schema)
	}
	if json.Unmarshal(content, &header) != nil || header.Format < 1 || header.Schema < 1 {
		return header, fmt.Errorf("%w: %s cannot be read", ErrDamaged, headerEntry)
	}
	return header, nil
}

func readJSON(body io.Reader) ([]byte, error) {
	content, err := io.ReadAll(io.LimitReader(body, maxJSONBytes))
	return content, explain(err)
}

// explain names what an error of the tar reader means for a backup.
func explain(err error) error {
	switch {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return ErrTruncated
	case errors.Is(err, tar.ErrHeader), errors.Is(err, tar.ErrFieldTooLong), errors.Is(err, tar.ErrInsecurePath):
		return fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return err
}

// trackedReader reports its progress and ends with ctx.
type trackedReader struct {
	ctx      context.Context
	from     io.Reader
	progress func(int64)
	read     int64
	// failure is an error that says nothing about the content.
	failure error
}

func (r *trackedReader) Read(p []byte) (n int, err error) {
	if err = r.ctx.Err(); err == nil {
		n, err = r.from.Read(p)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		r.failure = err
	}
	r.read += int64(n)
	r.progress(r.read)
	return n, err
}
