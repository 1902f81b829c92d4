package bothyexport

import (
	"bufio"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"iter"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/tidwall/gjson"

	"example.com/bothy/services/server/internal/exportzip"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/importer/domain"
)

func edited(how string, arguments ...any) error {
	return fmt.Errorf("is damaged or was changed after the export: %s. Export the channel again",
		fmt.Sprintf(how, arguments...))
}

func (e *export) readManifest() error {
	file, err := e.tree.OpenNamed(exportzip.ManifestPath)
	if err != nil || e.tree.Single() {
		if err == nil {
			_ = file.Close() // It was only opened.
		}
		return errors.New("is no export of Bothy: name the zip, or the folder that holds manifest.json")
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, e.limits.MaxRecordBytes))
	if err != nil || !gjson.ValidBytes(text) {
		return edited("manifest.json cannot be read")
	}
	// These two come first, because another version may have other members.
	if gjson.GetBytes(text, "format").Str != exportzip.Format {
		return errors.New("is no export of Bothy: its manifest.json is that of another program")
	}
	if version := gjson.GetBytes(text, "version").Int(); version > exportzip.Version {
		return fmt.Errorf("has version %d of the format, and this Bothy reads up to version %d: upgrade it first",
			version, exportzip.Version)
	}
	switch err := json.Unmarshal(text, &e.manifest); {
	case err != nil:
		return edited("manifest.json cannot be read")
	case e.manifest.PersonID != ids.None:
		return errors.New("is the export of a person, which holds only their side of each conversation: " +
			"export the channel instead")
	}
	return nil
}

// verify compares the parts with the manifest, before anything is stored.
func (e *export) verify(ctx context.Context) error {
	for _, list := range slices.Sorted(maps.Keys(e.manifest.Data)) {
		for _, part := range e.manifest.Data[list] {
			file, err := e.OpenFile(&domain.File{Path: part.Path, Sha256: part.Sha256})
			if errors.Is(err, fs.ErrNotExist) {
				return edited("%q is missing", part.Path)
			} else if err != nil {
				return fmt.Errorf("cannot be read: %w", err)
			}
			size, err := io.Copy(io.Discard, file)
			if errors.Join(err, file.Close(), ctx.Err()) != nil {
				return edited("%q is not what manifest.json says", part.Path)
			}
			if list == exportzip.Messages || list == exportzip.Replies {
				e.size += size
			}
		}
	}
	return nil
}

// OpenFile implements domain.Export.
func (e *export) OpenFile(file *domain.File) (io.ReadCloser, error) {
	content, err := e.tree.OpenNamed(file.Path)
	if err != nil {
		return nil, err
	}
	return &checked{content, sha256.New(), file.Sha256}, nil
}

// checked fails at the end of bytes that have another hash than they should.
type checked struct {
	io.ReadCloser
	hash hash.Hash
	want string
}

func (c *checked) Read(into []byte) (int, error) {
	n, err := c.ReadCloser.Read(into)
	c.hash.Write(into[:n])
	if errors.Is(err, io.EOF) && c.want != "" && hex.EncodeToString(c.hash.Sum(nil)) != c.want {
		err = errors.New("the file was changed after the export")
	}
	return n, err
}

// record is one line of a list.
type record[T any] struct {
	value T
	place string
	bytes int64
}

// records yields the lines of a list, and ends with the first error. That never quotes a line.
func records[T any](e *export, list string) iter.Seq2[*record[T], error] {
	return func(yield func(*record[T], error) bool) {
		for _, part := range e.manifest.Data[list] {
			goOn, err := readPart(e, part.Path, func(line *record[T]) bool { return yield(line, nil) })
			if err != nil {
				yield(nil, err)
			}
			if !goOn {
				return
			}
		}
	}
}

func readPart[T any](e *export, path string, yield func(*record[T]) bool) (goOn bool, err error) {
	file, err := e.tree.OpenNamed(path)
	if err != nil {
		return false, fmt.Errorf("cannot be read: %w", err)
	}
	defer file.Close()
	lines := bufio.NewScanner(file)
	lines.Buffer(nil, int(e.limits.MaxRecordBytes))
	for n := 1; lines.Scan(); n++ {
		line := &record[T]{place: fmt.Sprintf("%s, line %d", path, n), bytes: int64(len(lines.Bytes())) + 1}
		if json.Unmarshal(lines.Bytes(), &line.value) != nil {
			return false, edited("%s does not follow the format", line.place)
		}
		if !yield(line) {
			return false, nil
		}
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return false, fmt.Errorf("has a line in %q that is longer than import.max_record_bytes: raise that", path)
	case err != nil:
		return false, fmt.Errorf("cannot be read: %w", err)
	}
	return true, nil
}
