package files_test

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/modules/files/domain"
	"example.com/bothy/services/server/internal/modules/files/domain/location/locationtest"
	"example.com/bothy/services/server/internal/platform/config"
	"example.com/bothy/services/server/migrations"
	"example.com/bothy/services/server/test/harness"
)

func wholeParts(f *config.File) { f.UploadPartBytes = 5 << 20 }

func storedPath(w *harness.World, file api.File) string {
	return filepath.Join(w.Config.File.FS.Root, domain.OriginalKey(file.ID))
}

// storedEarlier returns a file as an earlier release has left it: with the bytes that were sent, and that type.
func storedEarlier(w *harness.World, name, mediaType string, content []byte) api.File {
	file := checked(w, name, make([]byte, len(content)))
	require.NoError(w.T, os.WriteFile(storedPath(w, file), content, 0o600))
	w.Exec("UPDATE files SET mime_type = $2, sha256 = sha256($3) WHERE id = $1", file.ID, mediaType, content)
	return w.Alex.File(file.ID)
}

// upgrade does to the rows what the migrations do that fill the backlog.
func upgrade(w *harness.World) {
	for _, pattern := range []string{"*_text_and_voice_of_files.sql", "*_second_look_at_old_files.sql"} {
		names, err := fs.Glob(migrations.FS, pattern)
		require.NoError(w.T, err)
		script, err := fs.ReadFile(migrations.FS, names[0])
		require.NoError(w.T, err)
		_, rest, _ := strings.Cut(string(script), "\nUPDATE ")
		statement, _, _ := strings.Cut(rest, ";")
		w.Exec("UPDATE " + statement)
	}
}

func workBacklog(w *harness.World) {
	w.RunPeriodic("files.text_backlog")
	w.RunJobs()
}

func updatesOf(w *harness.World, file api.File) (count int) {
	for _, event := range fileEvents(w.Alex) {
		if event.Resource.ID == file.ID {
			count++
		}
	}
	return count
}

func TestOldFilesGetASecondLook(t *testing.T) {
	w, studio := newWorld(t, settings(wholeParts)), locationtest.NewStudio(t)
	const table, note = "MZ,Mozambique\nNA,Namibia\n", "GIF89a is older than PNG.\n"
	examples := map[string]struct {
		content        []byte
		was, is, text  string
		failure        api.TextFailure
		marked, silent bool
	}{
		"mz.csv":     {content: []byte(table), was: "application/x-msdownload", is: "text/csv", text: table},
		"note.txt":   {content: []byte(note), was: "image/gif", is: "text/plain", text: note},
		"README.md":  {content: []byte(readme), was: "text/html", is: "text/plain", text: readme},
		"voice.webm": {content: locationtest.Ordinary["voice.webm"](studio), was: "video/webm", is: "audio/webm"},
		"gps.heic":   {content: locationtest.Located["photo.heic"](studio), was: "image/heic", marked: true},
		"gps.mp4":    {content: locationtest.Located["loci.mp4"](studio), was: "video/mp4", marked: true},
		"broken.jpg": {content: []byte("\xff\xd8\xff\xe1\x00\x01\x02\x03"), was: "image/jpeg", marked: true},
		"screen.mp4": {content: locationtest.Ordinary["screen.mp4"](studio), was: "video/mp4", silent: true},
		"a.zip":      {content: zipOf(t, "a", "b"), was: "application/zip", silent: true},
		"plain.doc":  {content: savedDocument(t, "plain.doc"), was: "application/msword", silent: true},
		"locked.docx": {
			content: savedDocument(t, "password.docx"), was: "application/x-ole-storage",
			failure: api.TextFailureEncrypted,
		},
	}
	stored, announced := map[string]api.File{}, map[string]int{}
	for name, e := range examples {
		stored[name] = storedEarlier(w, name, e.was, e.content)
		announced[name] = updatesOf(w, stored[name])
	}
	upgrade(w)
	workBacklog(w)

	for name, e := range examples {
		file := w.Alex.File(stored[name].ID)
		assert.Equal(t, cmp.Or(e.is, e.was), file.MimeType, name)
		assert.Equal(t, e.marked, file.LocationMayRemain, name)
		assert.False(t, file.MetadataRemoved, name)
		assert.Equal(t, e.text, fileText(w.Alex, file.ID).Text, name)
		assert.Equal(t, e.failure, file.TextFailure, name)
		assert.Equal(t, "complete clean", state(file), name)
		assert.Equal(t, e.content, w.Alex.Download(file.ID).OK().Body, name)
		assert.Equal(t, e.silent, updatesOf(w, file) == announced[name], name)
	}
	assert.Zero(t, w.Count("files WHERE text_due_at IS NOT NULL OR second_look_due"))
}

func TestAnOldFileInQuarantineGetsItsSecondLookWhenItIsReleased(t *testing.T) {
	w := newWorld(t, settings(wholeParts))
	file := storedEarlier(w, "gps.mp4", "video/mp4", locationtest.Located["loci.mp4"](locationtest.NewStudio(t)))
	w.Exec("UPDATE files SET scan_status = 'error', failure_reason = 'encrypted'")
	upgrade(w)
	workBacklog(w)
	require.Equal(t, "complete error encrypted", state(w.Alex.File(file.ID)))

	ask(w.Alex, file).OK()
	w.Owner.Post(nil, "/files/%s/release", file.ID).OK()
	w.RunJobs()
	file = w.Alex.File(file.ID)
	require.True(t, file.LocationMayRemain)
	require.Equal(t, api.TextStatusUnsupported, file.TextStatus)
}

func TestASecondLookThatTheStoreFailsIsRepeatedQuietly(t *testing.T) {
	w := newWorld(t, settings(wholeParts))
	file := storedEarlier(w, "gps.mp4", "video/mp4", locationtest.Located["loci.mp4"](locationtest.NewStudio(t)))
	path, announced := storedPath(w, file), updatesOf(w, file)
	upgrade(w)
	// A link to itself cannot be opened, and is not missing.
	require.NoError(t, os.Rename(path, path+".aside"))
	require.NoError(t, os.Symlink(path, path))
	workBacklog(w)
	require.Equal(t, file, w.Alex.File(file.ID))
	require.Equal(t, announced, updatesOf(w, file))

	require.NoError(t, os.Rename(path+".aside", path))
	w.Time.Advance(w.Config.File.Text.RetryInterval)
	workBacklog(w)
	require.True(t, w.Alex.File(file.ID).LocationMayRemain)
}
