package privatepg_test

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/platform/privatepg"
	"example.com/bothy/services/server/internal/platform/supervise"
	"example.com/bothy/services/server/internal/platform/supervise/supervisetest"
)

const serveEnv = "PRIVATEPG_TEST_SERVE_DIR"

func TestMain(m *testing.M) {
	if dir := os.Getenv(serveEnv); dir != "" {
		server, err := privatepg.Start(context.Background(), optionsFor(dir))
		if err != nil {
			panic(err)
		}
		fmt.Println(server.URL())
		time.Sleep(time.Hour) // The test kills this process.
		_ = server.Close()
	}
	m.Run()
}

func clusterFile(dir, name string) string { return filepath.Join(dir, "postgres", "data", name) }

func postmaster(t *testing.T, dir string) (pid int, restOfFile string) {
	t.Helper()
	content, err := os.ReadFile(clusterFile(dir, "postmaster.pid"))
	require.NoError(t, err)
	first, rest, _ := strings.Cut(string(content), "\n")
	pid, err = strconv.Atoi(first)
	require.NoError(t, err)
	return pid, rest
}

func TestKilledDatabaseComesBack(t *testing.T) {
	t.Parallel()
	dir := supervisetest.Dir(t)
	server := mustOpen(t, privatepg.Start, optionsFor(dir))
	mustQuery(t, server, `CREATE TABLE kept AS SELECT 'Robin'`)
	pid, _ := postmaster(t, dir)

	require.NoError(t, syscall.Kill(pid, syscall.SIGKILL))
	require.Eventually(t, func() bool {
		name, _ := query(t.Context(), server.URL(), `TABLE kept`)
		return name == "Robin"
	}, patience, tick)
	require.False(t, supervisetest.Running(t, pid))
}

func TestStartAfterServeWasKilled(t *testing.T) {
	t.Parallel()
	for name, guardDiesToo := range map[string]bool{"alone": false, "with its guard": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := supervisetest.Dir(t)
			serve := exec.CommandContext(t.Context(), os.Args[0]) //nolint:gosec // This test binary.
			serve.Env, serve.Stderr = append(os.Environ(), serveEnv+"="+dir), os.Stderr
			out, err := serve.StdoutPipe()
			require.NoError(t, err)
			require.NoError(t, serve.Start())
			address, err := bufio.NewReader(out).ReadString('\n')
			require.NoError(t, err)
			_, err = query(t.Context(), strings.TrimSpace(address), `CREATE TABLE kept AS SELECT 'Robin'`)
			require.NoError(t, err)
			old, _ := postmaster(t, dir)

			if guardDiesToo {
				guard, err := syscall.Getpgid(old)
				require.NoError(t, err)
				require.NoError(t, syscall.Kill(guard, syscall.SIGKILL))
			}
			require.NoError(t, serve.Process.Kill())
			require.Error(t, serve.Wait())

			require.Equal(t, "Robin", mustQuery(t, mustOpen(t, privatepg.Start, optionsFor(dir)), `TABLE kept`))
			current, _ := postmaster(t, dir)
			require.NotEqual(t, old, current)
			require.Eventually(t, func() bool { return !supervisetest.Running(t, old) }, patience, tick)
		})
	}
}

func TestStalePidOfAnotherProcessIsHarmless(t *testing.T) {
	t.Parallel()
	dir, otherDir := supervisetest.Dir(t), supervisetest.Dir(t)
	other := mustOpen(t, privatepg.Start, optionsFor(otherDir))
	bystander, _ := postmaster(t, otherDir)
	server := mustOpen(t, privatepg.Start, optionsFor(dir))
	_, rest := postmaster(t, dir)
	require.NoError(t, server.Close())
	pidFile := clusterFile(dir, "postmaster.pid")
	require.NoError(t, os.WriteFile(pidFile, fmt.Appendf(nil, "%d\n%s", bystander, rest), 0o600))
	account, err := supervise.AccountFor("postgres")
	require.NoError(t, err)
	require.NoError(t, account.Give(pidFile))

	require.Equal(t, "1", mustQuery(t, mustOpen(t, privatepg.Start, optionsFor(dir)), `SELECT 1`))
	require.Equal(t, "1", mustQuery(t, other, `SELECT 1`))
	require.True(t, supervisetest.Running(t, bystander))
}

func TestFailedStartQuotesPostgreSQLAndFreesTheFolder(t *testing.T) {
	t.Parallel()
	dir := supervisetest.Dir(t)
	require.NoError(t, mustOpen(t, privatepg.Start, optionsFor(dir)).Close())
	settings := clusterFile(dir, "postgresql.auto.conf")

	require.NoError(t, os.WriteFile(settings, []byte("shared_buffers = plenty\n"), 0o600))
	_, err := privatepg.Start(t.Context(), optionsFor(dir))
	require.ErrorContains(t, err, `"shared_buffers": "plenty"`)

	require.NoError(t, os.WriteFile(settings, nil, 0o600))
	require.Equal(t, "1", mustQuery(t, mustOpen(t, privatepg.Start, optionsFor(dir)), `SELECT 1`))
}
