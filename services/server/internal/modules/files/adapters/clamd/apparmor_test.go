package clamd

import (
	"errors"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/platform/config"
	"example.com/bothy/services/server/internal/platform/supervise"
	"example.com/bothy/services/server/internal/platform/supervise/supervisetest"
)

func TestClamdWorksWhereAppArmorLetsIt(t *testing.T) {
	t.Parallel()
	dataDir, err := filepath.EvalSymlinks(supervisetest.Dir(t))
	require.NoError(t, err)
	settings := config.Default().File
	settings.Scan.SignatureDir = filepath.Join(dataDir, "signatures")
	require.NoError(t, WriteTestSignatures(settings.Scan.SignatureDir))
	for _, tc := range []struct{ name, file, content, parent string }{
		{"Debian's profile", appArmorLocal, "", ConfinedDir},
		{"rules in a comment", appArmorLocal, "# " + dataDir + "/clamd-*/** rwk,", ConfinedDir},
		{"rules for another folder", appArmorLocal, "/srv" + dataDir + "/clamd-*/** rwk,", ConfinedDir},
		{"the package's rules", appArmorLocal, "# Local.\n" + dataDir + "/clamd-*/** rwk,", dataDir},
		{"doctor's rules", appArmorLocal, strings.Split(appArmorRemedy(dataDir, ""), "`")[1], dataDir},
		{"a disabled profile", appArmorDisabled, "", dataDir},
		{"no AppArmor", appArmorSwitch, "N\n", dataDir},
	} {
		root := fstest.MapFS{appArmorSwitch: {Data: []byte("Y\n")}, appArmorProfile: {}}
		root[tc.file] = &fstest.MapFile{Data: []byte(tc.content)}
		daemon, err := startDaemon(t.Context(), root, dataDir, settings, slog.New(slog.DiscardHandler), nil)
		require.NoError(t, err)
		assert.NoError(t, daemon.Wait(t.Context()), tc.name)
		assert.Equal(t, tc.parent, filepath.Dir(daemon.folder.Path), tc.name)
		require.NoError(t, daemon.Stop())
		require.NoDirExists(t, daemon.folder.Path)
	}
}

func TestAppArmorIsNamedWithItsFix(t *testing.T) {
	t.Parallel()
	// The first two are what clamd prints when it may not read, and not write, its folder.
	exit := func(line string) error { return &supervise.ExitError{Name: "clamd", LastLines: []string{line}} }
	unread := exit("ERROR: Can't open/parse the config file clamd.conf")
	unbound := exit("ERROR: LOCAL: Socket file clamd.sock could not be bound: Permission denied")
	confined := fstest.MapFS{
		"sys/module/apparmor/parameters/enabled": {Data: []byte("Y\n")},
		"etc/apparmor.d/usr.sbin.clamd":          {},
	}

	daemon := &Daemon{dataDir: "/srv/chat [new]"}
	for _, err := range []error{unread, unbound} {
		state := daemon.failure(confined, err)
		require.Contains(t, state.Problem, "AppArmor")
		require.NotContains(t, state.Problem, "/srv", "uploaders read it")
		require.Equal(t, err.Error()+". Add `"+`"/srv/chat \[new\]/clamd-*/" rw, "/srv/chat \[new\]/clamd-*/**" rwk,`+
			"` to /etc/apparmor.d/local/usr.sbin.clamd, then run `sudo apparmor_parser -r /etc/apparmor.d/usr.sbin.clamd`. "+
			"Bothy needs no restart.", state.Cause)
	}

	target, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	daemon.signatureDir = filepath.Join(t.TempDir(), "link")
	require.NoError(t, os.Symlink(target, daemon.signatureDir))
	require.Contains(t, daemon.failure(confined, unread).Cause, `"`+target+`/" r, "`+target+`/**" r,`)

	for _, other := range []error{exit("ERROR: Malformed database"), errors.New("setfacl: Permission denied")} {
		require.NotContains(t, daemon.failure(confined, other).Problem, "AppArmor")
	}
	for missing := range confined {
		free := maps.Clone(confined)
		delete(free, missing)
		require.NotContains(t, daemon.failure(free, unread).Problem, "AppArmor")
	}
}
