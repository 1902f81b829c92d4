package files_test

import (
	"bytes"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/modules/files/adapters/clamd/clamdtest"
	"example.com/bothy/services/server/internal/modules/files/domain/mediatype"
	"example.com/bothy/services/server/internal/platform/config"
	"example.com/bothy/services/server/test/harness"
)

const savedDocuments = "../../internal/modules/files/domain/encryption/testdata"

func savedDocument(t *testing.T, name string) []byte {
	t.Helper()
	content, err := os.ReadFile(filepath.Clean(filepath.Join(savedDocuments, name)))
	require.NoError(t, err)
	return content
}

// lockedText returns an encrypted OpenDocument file whose manifest and directory follow those entries.
func lockedText(t *testing.T, entries ...string) []byte {
	t.Helper()
	return zipOf(t, append(entries, "mimetype", "application/vnd.oasis.opendocument.text",
		"META-INF/manifest.xml", "<manifest:file-entry><manifest:encryption-data/></manifest:file-entry>")...)
}

func TestEncryptedFilesThatClamdPassesAreQuarantined(t *testing.T) {
	w := newWorld(t, scannedBy(clamdtest.NewReal(t)))
	paths, err := filepath.Glob(savedDocuments + "/p*")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		name := filepath.Base(path)
		file := checked(w, name, savedDocument(t, name))
		if !strings.HasPrefix(name, "password") {
			assert.Equal(t, savedDocument(t, name), w.Alex.Download(file.ID).OK().Body, name)
		} else if assert.Equal(t, "complete error encrypted", state(file), name) {
			w.Alex.Download(file.ID).Refused(http.StatusConflict, "file_blocked", "encrypted")
		}
	}
}

func TestAWorkbookThatOpensWithoutAPasswordIsScannedInTheClear(t *testing.T) {
	w := newWorld(t)
	w.Clamd.Answer(func(scanned []byte) string {
		if bytes.Contains(scanned, []byte("Hidden in a cell")) {
			return "stream: Xls.Downloader.Example FOUND"
		}
		return clamdtest.Judge(scanned)
	})
	file := checked(w, "budget.xls", savedDocument(t, "protected.xls"))
	require.Equal(t, "complete infected malware_detected", state(file))
}

func TestWithScanningOffEncryptedFilesAreServed(t *testing.T) {
	w := newWorld(t, settings(func(f *config.File) { f.Scan.Mode = config.ScanOff }))
	require.Equal(t, "complete skipped", state(checked(w, "a.docx", savedDocument(t, "password.docx"))))
}

func TestTheEndOfALargeFileIsRead(t *testing.T) {
	onEveryStore(t, func(t *testing.T, w *harness.World) {
		large := string(random(3 * mediatype.HeadBytes))
		file := w.Alex.UploadInParts(w.Allgemein, "letter", lockedText(t, "Pictures/a.png", large))
		w.RunJobs()
		file = w.Alex.File(file.ID)
		require.Equal(t, "application/vnd.oasis.opendocument.text", file.MimeType)
		require.Equal(t, "complete error encrypted", state(file))
	})
}

func TestReadingTheStructureHasALimit(t *testing.T) {
	const limit = 256 << 10
	w := newWorld(t, settings(func(f *config.File) { f.Scan.MaxStructureBytes = limit }))
	var entries []string
	for _, letter := range "abcdefgh" {
		entries = append(entries, strings.Repeat(string(letter), limit/8), "")
	}
	require.Equal(t, "complete clean", state(checked(w, "many.zip", zipOf(t, entries...))), "clamd judges an archive")

	// It starts like a workbook, and its directory is too long to be searched for the manifest.
	padded := append(savedDocument(t, "plain.ods"), zipOf(t, entries...)...)
	require.Equal(t, api.FailureReasonScanLimitsExceeded, checked(w, "many.ods", padded).FailureReason)
}
