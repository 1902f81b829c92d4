// Package supervisetest helps tests that start supervised programs.
package supervisetest

import (
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/platform/supervise"
)

// Dir returns a temporary folder that can serve as a data folder. t.TempDir
// cannot: its parent is closed to the account that root's children run as.
func Dir(t testing.TB) string {
	t.Helper()
	scratch, err := supervise.NewScratch(os.TempDir(), "bothy-test-")
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, scratch.Remove()) })
	require.NoError(t, os.Chmod(scratch.Path, 0o711)) //nolint:gosec // Nobody else can list it.
	return scratch.Path
}

// Running reports whether the process exists. One that has ended and only
// waits to be reaped, as orphans in a container may forever, does not count.
func Running(t testing.TB, pid int) bool {
	t.Helper()
	//nolint:gosec // Only a number varies.
	out, err := exec.CommandContext(t.Context(), "ps", "-o", "stat=", "-p", strconv.Itoa(pid)).Output()
	require.NotErrorIs(t, err, exec.ErrNotFound)
	state := strings.TrimSpace(string(out))
	return state != "" && !strings.HasPrefix(state, "Z")
}
