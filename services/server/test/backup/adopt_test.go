package backup_test

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/modules/files/adapters/clamd"
	"example.com/bothy/services/server/internal/modules/files/domain"
	"example.com/bothy/services/server/internal/modules/files/domain/picture/picturetest"
	h "example.com/bothy/services/server/test/harness"
)

// pendingAgain returns a photo whose row waits for a check, while the store has only its cleaned copy.
func pendingAgain(w *h.World, cleaned []byte) api.File {
	photo, root := w.Alex.Upload(w.Allgemein, "a.jpg", picturetest.JPEG(w.T, 8, 8, 1)), w.Config.File.FS.Root
	require.NoError(w.T, os.Remove(filepath.Join(root, domain.OriginalKey(photo.ID))))
	require.NoError(w.T, os.WriteFile(filepath.Join(root, domain.CleanedKey(photo.ID)), cleaned, 0o600))
	return photo
}

func TestTheCleanedCopyOfAPendingPhotoIsSavedAndScanned(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	cleaned := picturetest.Plain(t, "image/jpeg", 8, 8)
	harmless, infected := pendingAgain(w, cleaned), pendingAgain(w, clamd.EICAR())

	s := restored(t, save(t, w.Server), blank(t))
	s.SweepFiles(s.Config.File.Scan.Lease)
	require.Equal(t, cleaned, w.Alex.On(s).Download(harmless.ID).OK().Body)
	w.Alex.On(s).Download(infected.ID).Refused(http.StatusConflict, "file_blocked", "malware_detected")
}
