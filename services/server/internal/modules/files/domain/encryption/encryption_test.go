package encryption_test

import (
	"bytes"
	"encoding/binary"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/modules/files/domain/encryption"
	"example.com/bothy/services/server/internal/modules/files/domain/mediatype"
	"example.com/bothy/services/server/internal/modules/files/domain/memorytest"
)

// examples returns files whose names start with their lock. Those in testdata were saved by LibreOffice, Apache
// POI (docx, ppt, CryptoAPI), GnuPG, age and OpenSSL, with the password "example" or Excel's default.
func examples(tb testing.TB) map[string][]byte {
	tb.Helper()
	const rar4, rar5, sum = "Rar!\x1a\x07\x00", "Rar!\x1a\x07\x01\x00", "\x00\x00\x00\x00"
	const archive4, file4 = "\x00\x00\x73\x00\x00\x0d\x00\x00\x00" + sum, "\x00\x00\x74\x00\x80\x0b\x00\x02\x00\x00\x00hi"
	const archive5, file5 = sum + "\x03\x01\x00\x00", sum + "\x06\x02\x03\x02\x02\x01\x03hi"
	files := map[string][]byte{
		"plain-4.rar":          []byte(rar4 + archive4 + file4),
		"password-4.rar":       []byte(rar4 + archive4 + file4 + strings.Replace(file4, "\x74\x00", "\x74\x04", 1)),
		"password-names-4.rar": []byte(rar4 + strings.Replace(archive4, "\x73\x00", "\x73\x80", 1)),
		"plain-5.rar":          []byte(rar5 + archive5 + file5),
		"password-5.rar":       []byte(rar5 + archive5 + file5 + strings.Replace(file5, "\x01\x03", "\x01\x01", 1)),
		"password-names-5.rar": []byte(rar5 + sum + "\x02\x04\x00"),
		"plain.txt":            []byte("Salted__ starts the output of openssl enc.\n"),
	}
	entries, err := os.ReadDir("testdata")
	require.NoError(tb, err)
	for _, entry := range entries {
		if !entry.IsDir() {
			files[entry.Name()], err = os.ReadFile(filepath.Join("testdata", entry.Name()))
			require.NoError(tb, err)
		}
	}
	files["password-without-token.ppt"] = bytes.Replace(
		files["password.ppt"], []byte("\xdf\xc4\xd1\xf3"), []byte("\x5f\xc0\x91\xe3"), 1)
	const childAt, firstSectorAt, sizeAt = 76, 116, 120
	files["unknown-tree.docx"] = withEntry(files["password.docx"], "EncryptedPackage", childAt, 1000)
	files["unknown-stream.doc"] = withEntry(files["password.doc"], "WordDocument", firstSectorAt, 1<<20)
	files["unknown-stream.xls"] = withEntry(files["password.xls"], "Workbook", firstSectorAt, 1<<20)
	files["unknown-size.ppt"] = withEntry(files["plain.ppt"], "PowerPoint Document", sizeAt, math.MaxUint32)
	files["unknown-directory.ods"] = files["password.ods"][:len(files["password.ods"])-10]
	return files
}

// withEntry returns a compound file with another number in the directory entry of a stream.
func withEntry(file []byte, stream string, at int, number uint32) []byte {
	changed := slices.Clone(file)
	entry := bytes.LastIndex(file, []byte(strings.Join(strings.Split(stream, ""), "\x00")))
	binary.LittleEndian.PutUint32(changed[entry+at:], number)
	return changed
}

func inspect(content []byte) encryption.Lock {
	reader, size := bytes.NewReader(content), int64(len(content))
	return encryption.Inspect(reader, size, mediatype.Detect(reader, size))
}

// memory is an encryption.Copy that cannot grow.
type memory []byte

func (m memory) ReadAt(p []byte, offset int64) (int, error) {
	return bytes.NewReader(m).ReadAt(p, offset)
}

func (m memory) WriteAt(p []byte, offset int64) (int, error) {
	if offset+int64(len(p)) > int64(len(m)) {
		return 0, io.ErrShortWrite
	}
	return copy(m[offset:], p), nil
}

func TestInspect(t *testing.T) {
	t.Parallel()
	locks := map[string]encryption.Lock{
		"plain": encryption.None, "password": encryption.Secret, "protected": encryption.DefaultPassword,
		"unknown": encryption.Unknown,
	}
	for name, content := range examples(t) {
		assert.Equal(t, locks[name[:strings.IndexAny(name, "-.")]], inspect(content), name)
	}
}

func TestUnlock(t *testing.T) {
	t.Parallel()
	const cell = "Hidden in a cell"
	files := examples(t)
	for _, name := range []string{"protected.xls", "protected-cryptoapi.xls"} {
		workbook := memory(files[name])
		require.False(t, bytes.Contains(workbook, []byte(cell)), name)
		require.NoError(t, encryption.Unlock(workbook, int64(len(workbook))), name)
		require.True(t, bytes.Contains(workbook, []byte(cell)), name)
		require.Equal(t, encryption.None, inspect(workbook), name)
	}
	locked := memory(files["password.xls"])
	require.ErrorIs(t, encryption.Unlock(locked, int64(len(locked))), encryption.ErrLocked)
}

// survive requires that damaged content ends without a panic, and that an unlocked workbook is no longer locked.
func survive(t *testing.T, content []byte) {
	t.Helper()
	unlocked := memory(slices.Clone(content))
	if inspect(content) == encryption.DefaultPassword && encryption.Unlock(unlocked, int64(len(content))) == nil {
		require.False(t, bytes.Equal(content, unlocked))
	}
}

func TestDamagedFiles(t *testing.T) {
	t.Parallel()
	for _, content := range examples(t) {
		random := rand.New(rand.NewPCG(1, uint64(len(content)))) //nolint:gosec // It is seeded on purpose.
		for range 100 {
			damaged := slices.Clone(content)
			for range 1 + random.IntN(16) {
				damaged[random.IntN(len(damaged))] = []byte{0, 1, 0x7f, 0xfe, 0xff}[random.IntN(5)]
			}
			survive(t, damaged)
			survive(t, content[:random.IntN(len(content))])
		}
	}
}

func FuzzInspect(f *testing.F) {
	for _, content := range examples(f) {
		f.Add(content)
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		memorytest.RequireProportional(t, len(content), func() { survive(t, content) })
	})
}

// Each number in the header of a file and in the directory at its end is made huge in turn.
func TestWhatAFileOnlyClaimsIsNotAllocated(t *testing.T) {
	files := examples(t)
	for _, name := range []string{"protected.xls", "plain.ods"} {
		content := files[name]
		for at := 0; at+4 <= len(content); at += 2 {
			if at >= 128 && at < len(content)-1024 {
				continue
			}
			for _, count := range []uint32{60000, math.MaxInt32} {
				claiming := slices.Clone(content)
				binary.LittleEndian.PutUint32(claiming[at:], count)
				memorytest.RequireProportional(t, len(content), func() { survive(t, claiming) })
			}
		}
	}
}
