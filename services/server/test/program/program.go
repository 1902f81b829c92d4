// Package program runs the built bothy as an operator would, for tests of
// commands, signals and restarts.
package program

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/modules/files/adapters/clamd/clamdtest"
	"example.com/bothy/services/server/internal/platform/pgtest"
	"example.com/bothy/services/server/internal/platform/supervise/supervisetest"
)

// Program is bothy with the environment of one instance.
type Program struct {
	T       testing.TB
	DataDir string
	// Env is all that the program sees. Of two entries with one name, the later counts.
	Env []string
}

// New prepares an instance with a private PostgreSQL and a private clamd that
// knows EICAR, on a free port. env, as NAME=value, overrides that. With
// BOTHY_DATABASE__URL set to pgtest.URL it starts much sooner.
func New(t testing.TB, env ...string) *Program {
	t.Helper()
	dir := supervisetest.Dir(t)
	return &Program{T: t, DataDir: dir, Env: append([]string{
		"PATH=" + os.Getenv("PATH"), "TMPDIR=" + os.TempDir(), "GOCOVERDIR=" + os.Getenv(coverVariable),
		"BOTHY_CONFIG=" + os.DevNull, // not that of a service on this machine
		"BOTHY_DATA_DIR=" + dir,
		"BOTHY_HTTP__LISTEN=127.0.0.1:0",
		"BOTHY_DATABASE__BIN_DIR=" + pgtest.BinDir(),
		"BOTHY_FILE__FS__MIN_FREE_BYTES=0",
		"BOTHY_FILE__SCAN__SIGNATURE_DIR=" + clamdtest.Signatures(t),
	}, env...)}
}

// With returns the same instance with more variables.
func (p *Program) With(env ...string) *Program {
	return &Program{T: p.T, DataDir: p.DataDir, Env: append(append([]string{}, p.Env...), env...)}
}

// Command prepares a call, which is killed when the test ends.
func (p *Program) Command(args ...string) *exec.Cmd {
	p.T.Helper()
	return p.command(p.T.Context(), args)
}

func (p *Program) command(ctx context.Context, args []string) *exec.Cmd {
	command := exec.CommandContext(ctx, Binary(p.T), args...) //nolint:gosec // The program under test.
	command.Env = p.Env
	return command
}

// Result is how a call ended.
type Result struct {
	Stdout, Stderr string
	Code           int
}

// Run calls the program and waits for its end.
func (p *Program) Run(args ...string) Result {
	p.T.Helper()
	var stdout, stderr bytes.Buffer
	command := p.Command(args...)
	command.Stdout, command.Stderr = &stdout, &stderr
	if err := command.Run(); !errors.As(err, new(*exec.ExitError)) {
		require.NoError(p.T, err)
	}
	return Result{Stdout: stdout.String(), Stderr: stderr.String(), Code: command.ProcessState.ExitCode()}
}

// Must is Run for a call that has to succeed. It returns the standard output, trimmed.
func (p *Program) Must(args ...string) string {
	p.T.Helper()
	result := p.Run(args...)
	require.Zero(p.T, result.Code, "bothy %s\n%s%s", strings.Join(args, " "), result.Stdout, result.Stderr)
	return strings.TrimSpace(result.Stdout)
}

// Owner creates the first owner and returns a token of theirs.
func (p *Program) Owner(handle string) string {
	p.T.Helper()
	p.Must("setup", "bootstrap-owner", "--handle", handle)
	return p.Must("token", "create", "--handle", handle)
}
