package clamdtest

import (
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/modules/files/adapters/clamd"
	"example.com/bothy/services/server/internal/platform/config"
	"example.com/bothy/services/server/internal/platform/supervise/supervisetest"
)

// Real is the installed clamd with the settings of the private one, and a
// signature for EICAR only.
type Real struct {
	t        testing.TB
	socket   string
	dir      string
	settings config.File
	extra    []string
	daemon   *clamd.Daemon
}

// NewReal starts a clamd that runs until the test ends. extra are lines of
// clamd.conf that override ours. Without clamd the test fails.
func NewReal(t testing.TB, extra ...string) *Real {
	t.Helper()
	r := &Real{t: t, socket: socketPath(t), dir: supervisetest.Dir(t), settings: config.Default().File, extra: extra}
	r.settings.Scan.SignatureDir = Signatures(t)
	t.Cleanup(r.Stop)
	r.Start()
	return r
}

// Signatures returns a value for file.scan.signature_dir that detects EICAR.
func Signatures(t testing.TB) string {
	t.Helper()
	dir := filepath.Join(supervisetest.Dir(t), "signatures")
	require.NoError(t, clamd.WriteTestSignatures(dir))
	return dir
}

// Address implements Server.
func (r *Real) Address() string { return "unix://" + r.socket }

// Start implements Server.
func (r *Real) Start() {
	var err error
	r.daemon, err = clamd.StartDaemon(r.t.Context(), r.dir, r.settings, slog.New(slog.DiscardHandler), r.extra...)
	require.NoError(r.t, err)
	require.NoError(r.t, r.daemon.Wait(r.t.Context()))
	// Each daemon has a socket of its own, and the link keeps our address the same.
	require.NoError(r.t, os.Symlink(strings.TrimPrefix(r.daemon.Address(), "unix://"), r.socket))
}

// Stop implements Server.
func (r *Real) Stop() {
	if r.daemon != nil {
		require.NoError(r.t, errors.Join(r.daemon.Stop(), os.RemoveAll(r.socket)))
		r.daemon = nil
	}
}
