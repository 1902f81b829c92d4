package supervise_test

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/platform/supervise"
	"example.com/bothy/services/server/internal/platform/supervise/supervisetest"
)

const (
	patience = 30 * time.Second
	tick     = 10 * time.Millisecond
	// daemon notes its pid once it is ready, and a clean stop when it gets one.
	daemon    = `trap 'touch stopped; exit' TERM; echo $$ >pid.new; mv pid.new pid; while :; do sleep 0.05; done`
	parentEnv = "SUPERVISE_TEST_PARENT_DIR"
)

var quiet = slog.New(slog.DiscardHandler)

func TestMain(m *testing.M) {
	if dir := os.Getenv(parentEnv); dir != "" {
		supervise.Start(shellOptions(dir, daemon))
		time.Sleep(time.Hour) // The test kills this process.
	}
	m.Run()
}

func shell(dir, script string) supervise.Command {
	return supervise.Command{Path: "/bin/sh", Args: []string{"-c", script}, Dir: dir, StopSignal: syscall.SIGTERM}
}

func shellOptions(dir, script string) supervise.Options {
	return supervise.Options{
		Name:    "daemon",
		Logger:  quiet,
		Prepare: func() (supervise.Command, error) { return shell(dir, script), nil },
		Ready: func(context.Context) error {
			_, err := fs.Stat(os.DirFS(dir), "pid")
			return err
		},
	}
}

func start(t *testing.T, options supervise.Options) *supervise.Supervisor {
	t.Helper()
	s := supervise.Start(options)
	t.Cleanup(s.Stop)
	return s
}

func pidIn(dir string) int {
	text, _ := os.ReadFile(filepath.Clean(filepath.Join(dir, "pid")))
	pid, _ := strconv.Atoi(strings.TrimSpace(string(text)))
	return pid
}

func TestStopIsCleanAndFinal(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	s := start(t, shellOptions(dir, daemon))
	require.NoError(t, s.Wait(t.Context()))
	require.True(t, supervisetest.Running(t, pidIn(dir)))

	s.Stop()
	require.FileExists(t, filepath.Join(dir, "stopped"))
	require.False(t, supervisetest.Running(t, pidIn(dir)))
	require.ErrorIs(t, s.Err(), supervise.ErrStopped)
}

func TestKilledChildIsRestarted(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	s := start(t, shellOptions(dir, daemon))
	require.NoError(t, s.Wait(t.Context()))
	first := pidIn(dir)
	require.Positive(t, first)

	require.NoError(t, syscall.Kill(first, syscall.SIGKILL))
	require.Eventually(t, func() bool { return pidIn(dir) != first && s.Err() == nil }, patience, tick)
}

func TestFailedStartReportsLastLines(t *testing.T) {
	t.Parallel()
	s := start(t, shellOptions(t.TempDir(), `echo early; seq 20; printf 'disk is full' >&2; exit 3`))
	err := s.Wait(t.Context())
	require.ErrorContains(t, err, "daemon failed (exit status 3)")
	require.ErrorContains(t, err, "20 | disk is full")
	require.NotContains(t, err.Error(), "early")
}

func TestWaitEndsWithItsContext(t *testing.T) {
	t.Parallel()
	s := start(t, shellOptions(t.TempDir(), "exec sleep 600"))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	require.ErrorIs(t, s.Wait(ctx), context.Canceled)
	require.ErrorIs(t, s.Err(), supervise.ErrStarting)
}

func TestPreconditionMayAppearLater(t *testing.T) {
	t.Parallel()
	missing := errors.New("not installed")
	var installed atomic.Bool
	options := shellOptions(t.TempDir(), daemon)
	prepare := options.Prepare
	options.Prepare = func() (supervise.Command, error) {
		if !installed.Load() {
			return supervise.Command{}, missing
		}
		return prepare()
	}
	s := start(t, options)
	require.ErrorIs(t, s.Err(), missing)

	installed.Store(true)
	require.Eventually(t, func() bool { return s.Err() == nil }, patience, tick)
}

func TestNoOrphanAfterParentIsKilled(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	parent := exec.CommandContext(t.Context(), os.Args[0]) //nolint:gosec // This test binary.
	parent.Env = append(os.Environ(), parentEnv+"="+dir)
	require.NoError(t, parent.Start())
	require.Eventually(t, func() bool { return pidIn(dir) != 0 }, patience, tick)

	require.NoError(t, parent.Process.Kill())
	require.Error(t, parent.Wait())
	require.Eventually(t, func() bool { return !supervisetest.Running(t, pidIn(dir)) }, patience, tick)
}

func TestOutputGoesToTheLog(t *testing.T) {
	t.Parallel()
	var log bytes.Buffer
	logger := slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	command := shell("/", `cat; echo 'ERROR: bad' >&2`)
	command.Stdin = "hello\n"
	require.NoError(t, command.Run(t.Context(), logger))
	require.Regexp(t, `level=DEBUG .* program=sh line=hello`, log.String())
	require.Regexp(t, `level=WARN .* line="ERROR: bad"`, log.String())
}

func TestChildGetsNeitherRootNorOurEnvironment(t *testing.T) {
	t.Setenv("BOTHY_SECRET", "hunter2")
	account, err := supervise.AccountFor("no-such-account")
	require.NoError(t, err)
	command := shell("/", `echo "uid $(id -u) secret [$BOTHY_SECRET]"; exit 1`)
	command.Account = account
	err = command.Run(t.Context(), quiet)
	require.Error(t, err)
	require.Regexp(t, `uid [1-9][0-9]* secret \[\]`, err.Error())
}
