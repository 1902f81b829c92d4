package backup_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/backup"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/files/domain"
	h "example.com/bothy/services/server/test/harness"
	"example.com/bothy/services/server/test/program"
)

type entry struct {
	name, content string
	link          bool
}

// pack follows the manual's description of the format, not the program's code.
func pack(t *testing.T, entries ...entry) []byte {
	var out bytes.Buffer
	archive, digest := tar.NewWriter(&out), sha256.New()
	add := func(e entry) {
		header := &tar.Header{Name: e.name, Size: int64(len(e.content))}
		if e.link {
			header.Typeflag, header.Linkname = tar.TypeSymlink, "elsewhere"
		}
		require.NoError(t, archive.WriteHeader(header))
		_, err := io.WriteString(archive, e.content)
		require.NoError(t, err)
		fmt.Fprintf(digest, "%s\n%d\n%s", e.name, len(e.content), e.content)
	}
	for _, e := range entries {
		add(e)
	}
	add(entry{name: "end.json", content: fmt.Sprintf(`{"sha256": "%x"}`, digest.Sum(nil))})
	require.NoError(t, archive.Close())
	return out.Bytes()
}

func gzipped(t *testing.T, content string) string {
	var out bytes.Buffer
	packer := gzip.NewWriter(&out)
	_, err := io.WriteString(packer, content)
	require.NoError(t, errors.Join(err, packer.Close()))
	return out.String()
}

func TestBadArchivesAreRefusedBeforeAnythingIsWritten(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	w.Alex.Upload(w.Allgemein, "a.txt", []byte("the content of a file"))
	whole := read(t, save(t, w.Server))
	header := entry{name: "bothy-backup.json", content: `{"format": 1, "schema": 1}`}
	prefix := "files/" + domain.Prefix(ids.New())
	for name, c := range map[string]struct {
		content []byte
		want    error
	}{
		"empty":          {nil, backup.ErrNotABackup},
		"text":           {bytes.Repeat([]byte("-- a dump\n"), 200), backup.ErrNotABackup},
		"compressed":     {[]byte(gzipped(t, string(whole))), backup.ErrNotABackup},
		"another tar":    {pack(t, entry{name: "README"}), backup.ErrNotABackup},
		"half":           {whole[:len(whole)/2], backup.ErrTruncated},
		"changed file":   {bytes.Replace(whole, []byte("content of a"), []byte("content of A"), 1), backup.ErrDamaged},
		"newer format":   {pack(t, entry{name: header.name, content: `{"format": 2, "tables": 7}`}), backup.ErrNewer},
		"newer schema":   {pack(t, entry{name: header.name, content: `{"format": 1, "schema": 99999}`}), backup.ErrNewer},
		"broken header":  {pack(t, entry{name: header.name, content: `{"format": 1,`}), backup.ErrDamaged},
		"path upwards":   {pack(t, header, entry{name: prefix + "../../../../../outside"}), backup.ErrDamaged},
		"absolute path":  {pack(t, header, entry{name: t.TempDir() + "/outside"}), backup.ErrDamaged},
		"link":           {pack(t, header, entry{name: prefix + "orig-1", link: true}), backup.ErrDamaged},
		"unlisted table": {pack(t, header, entry{name: "database/other/1.gz"}), backup.ErrDamaged},
	} {
		p := program.New(t)
		result := p.Run("restore", write(t, c.content))
		assert.Equal(t, 1, result.Code, name)
		assert.Contains(t, result.Stderr, c.want.Error(), name)
		written, err := os.ReadDir(p.DataDir)
		require.NoError(t, err)
		assert.Empty(t, written, name)
	}
	assert.Equal(t, 2, program.New(t).Run("restore", t.TempDir()).Code)
}

func TestEveryCutAndEveryChangedByteIsNoticed(t *testing.T) {
	t.Parallel()
	whole := pack(
		t,
		entry{name: "bothy-backup.json", content: `{"format": 1, "schema": 1, "tables": {"event_log": ["seq"]}}`},
		entry{name: "database/event_log/1.gz", content: gzipped(t, "1\n")},
		entry{
			name: "files/" + domain.OriginalKey(ids.New()), content: "bytes",
		},
	)
	_, err := verify(t, whole)
	require.NoError(t, err)
	for i := range bytes.LastIndexByte(whole, '}') + 1 {
		_, err := verify(t, whole[:i])
		require.Error(t, err, "cut at %d", i)
		if whole[i] != 0 && i%512 != 155 { // Padding carries nothing, nor does the space after tar's own checksum.
			changed := bytes.Clone(whole)
			changed[i] ^= 0x41
			_, err = verify(t, changed)
			require.Error(t, err, "changed at %d", i)
		}
	}
}
