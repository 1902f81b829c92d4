package exportzip

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// partBytes is the size from which a list goes on in a new part. A zip takes one entry at a time, so a part waits in
// memory while files and pages are written.
const partBytes = 2 << 20

// encoding lets no broken character in one old text stop a whole export.
var encoding = json.JoinOptions(json.Deterministic(true), jsontext.AllowInvalidUTF8(true))

// list is a list that is being written.
type list struct {
	prefix  string
	parts   []Part
	lines   bytes.Buffer
	records int64
}

func (w *Writer) append(l *list, record any) error {
	if err := json.MarshalWrite(&l.lines, record, encoding); err != nil {
		return fmt.Errorf("encode a record of %s: %w", l.prefix, err)
	}
	l.lines.WriteByte('\n')
	l.records++
	if l.lines.Len() < partBytes {
		return nil
	}
	return w.flush(l)
}

func (w *Writer) flush(l *list) error {
	if l.records == 0 {
		return nil
	}
	sum := sha256.Sum256(l.lines.Bytes())
	part := Part{fmt.Sprintf("%s-%06d.jsonl", l.prefix, len(l.parts)+1), l.records, hex.EncodeToString(sum[:])}
	err := w.put(part.Path, l.lines.Bytes())
	l.parts, l.records = append(l.parts, part), 0
	l.lines.Reset()
	return err
}

// finish writes what is left of the lists, and returns their parts.
func (w *Writer) finish(lists map[string]*list) (map[string][]Part, error) {
	parts := map[string][]Part{}
	for _, name := range slices.Sorted(maps.Keys(lists)) {
		if err := w.flush(lists[name]); err != nil {
			return nil, err
		}
		parts[name] = lists[name].parts
	}
	return parts, nil
}
