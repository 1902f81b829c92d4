package files_test

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/modules/files/domain"
	"example.com/bothy/services/server/internal/platform/config"
	"example.com/bothy/services/server/test/harness"
)

// unmount takes the disk of the store away. What is written to its mount point is lost when mount is called.
func unmount(w *harness.World) (mount func()) {
	root := w.Config.File.FS.Root
	require.NoError(w.T, os.Rename(root, root+".away"))
	return func() {
		require.NoError(w.T, os.RemoveAll(root))
		require.NoError(w.T, os.Rename(root+".away", root))
	}
}

// forgetMark leaves the database and the store as an upgrade from a release without marks finds them.
func forgetMark(w *harness.World) {
	require.NoError(w.T, os.RemoveAll(filepath.Join(w.Config.File.FS.Root, domain.MarkKey)))
	w.Exec(`DELETE FROM file_store_owner`)
	w.Exec(`INSERT INTO file_store_owner (predates_marks) VALUES (true)`)
}

func TestADiskThatIsNotMountedTakesNoUpload(t *testing.T) {
	t.Parallel()
	for name, prepare := range map[string]func(*harness.World){
		"without files": func(*harness.World) {},
		"with a file":   func(w *harness.World) { checked(w, "a", content) },
		"before its first mark": func(w *harness.World) {
			checked(w, "a", content)
			forgetMark(w)
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.CleanFiles(0)
			prepare(w)
			session := w.Alex.Announce(w.Allgemein, "a.txt", content)
			mount := unmount(w)

			w.Alex.TryUpload(w.Allgemein, "b.txt", content).
				Refused(http.StatusServiceUnavailable, "unavailable", "storage_unavailable")
			w.Alex.PutPart(session.ID, 1, content[:partBytes]).
				Refused(http.StatusServiceUnavailable, "unavailable", "storage_unavailable")
			w.CleanFiles(0)
			require.Equal(t, "absent", storage(w)["store_state"])
			require.Empty(t, w.Stored())

			mount()
			require.Equal(t, "complete clean", state(checked(w, "b", content)))
			require.Equal(t, "owned", storage(w)["store_state"])
		})
	}
}

func TestAnInstanceWithoutFilesCanBeGivenAnotherStore(t *testing.T) {
	w := newWorld(t)
	w.CleanFiles(0)
	w.Stop()
	moved := harness.NewServer(t, harness.Configure(func(c *config.Config) { c.Database.URL = w.Config.Database.URL }))
	moved.CleanFiles(0)
	require.FileExists(t, filepath.Join(moved.Config.File.FS.Root, domain.MarkKey))
}

func TestAnUpgradedStoreThatLacksItsOldestFilesIsOwned(t *testing.T) {
	w := newWorld(t)
	for range 20 {
		checked(w, "old", content)
	}
	require.NoError(t, os.RemoveAll(w.Config.File.FS.Root+"/"+domain.ObjectsFolder))
	file := checked(w, "new", content)
	forgetMark(w)

	w.Alex.Delete("/files/%s", file.ID).OK()
	w.CleanFiles(0)
	require.Empty(t, w.Stored())
}
