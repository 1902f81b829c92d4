package privatepg

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"

	"example.com/bothy/services/server/internal/platform/supervise"
)

const unfinishedPrefix = "initdb-"

// setupSQL keeps the errors of Bothy's own sessions out of the server's log:
// their text can quote a message, and Bothy receives them anyway. Errors of
// background work, such as a full disk, are still logged.
const setupSQL = "CREATE DATABASE " + role + "\nALTER ROLE " + role + " SET log_min_messages = 'log'\n"

// dataMajor returns the PostgreSQL major that wrote the cluster, or zero if
// there is no cluster.
func (s *Server) dataMajor() (int, error) {
	if _, err := os.Lstat(s.path("data")); errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	}
	content, err := os.ReadFile(s.path("data", "PG_VERSION"))
	if errors.Is(err, fs.ErrPermission) {
		return 0, fmt.Errorf(
			"the private database belongs to another user; run this as the one who runs `bothy serve`: %w",
			err,
		)
	}
	major, _ := strconv.Atoi(strings.TrimSpace(string(content)))
	if err != nil || major <= 0 {
		return 0, fmt.Errorf(
			"%q has no valid PG_VERSION file and was left untouched: restore it from a backup, or move it away to start afresh",
			s.path("data"),
		)
	}
	return major, nil
}

// createCluster builds the cluster under another name and renames it, so that
// an interrupted first start never leaves something that looks like data.
func (s *Server) createCluster(ctx context.Context, binDir string, account supervise.Account) error {
	s.removeUnfinished()
	defer s.removeUnfinished()
	unfinished := s.path(unfinishedPrefix + rand.Text())

	// Byte order never changes with the C library, so no upgrade can corrupt an
	// index. The character classes must know Unicode, for lower() and search.
	ctype := "C.UTF-8"
	if runtime.GOOS == "darwin" {
		ctype = "en_US.UTF-8"
	}
	initdb := supervise.Command{Path: filepath.Join(binDir, "initdb"), Args: []string{
		"--pgdata=" + unfinished, "--username=" + role, "--encoding=UTF8", "--locale=C", "--lc-ctype=" + ctype,
		"--data-checksums", "--auth-local=trust", "--auth-host=reject", "--no-instructions",
	}}
	setup := supervise.Command{Path: filepath.Join(binDir, "postgres"), Stdin: setupSQL, Args: []string{
		"--single", "-D", unfinished, "--exit_on_error=on",
	}}
	if s.options.Throwaway {
		initdb.Args = append(initdb.Args, "--no-sync")
		setup.Args = append(setup.Args, "--fsync=off")
	}
	setup.Args = append(setup.Args, "postgres")
	for _, command := range []supervise.Command{initdb, setup} {
		command.Dir, command.Account, command.StopSignal = s.path(), account, syscall.SIGTERM
		if err := command.Run(ctx, s.options.Logger); err != nil {
			return fmt.Errorf("create the private database in %q: %w", s.path(), errors.Join(ctx.Err(), err))
		}
	}
	if err := os.Rename(unfinished, s.path("data")); err != nil {
		return err
	}
	// A rename lost in a power cut would make live data look unfinished.
	dir, err := os.Open(s.path())
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

func (s *Server) removeUnfinished() {
	entries, _ := os.ReadDir(s.path())
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), unfinishedPrefix) {
			_ = os.RemoveAll(s.path(entry.Name())) // One that stays only costs space.
		}
	}
}
