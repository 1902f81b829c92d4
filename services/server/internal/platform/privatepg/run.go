package privatepg

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"example.com/bothy/services/server/internal/platform/supervise"
)

const (
	// The cluster_name tells a host command whether the server is there to stay.
	serveCluster   = "bothy-serve"
	commandCluster = "bothy-command"
	// socketDir is relative to the cluster, where the server works, so that the
	// length of the data folder's path does not matter to it.
	socketDir  = ".."
	minConns   = 100
	spareConns = 40
	// cannotConnectNow is the SQLSTATE during start-up and crash recovery.
	cannotConnectNow = "57P03"
	// answerTimeout keeps a frozen server from hanging a host command without a word.
	answerTimeout = 10 * time.Second
)

// run starts the server. The caller holds the run lock.
func (s *Server) run(ctx context.Context) error {
	major, err := s.dataMajor()
	if err != nil {
		return err
	}
	binDir, err := findPrograms(ctx, s.options.BinDir, usualBinDirs(), major)
	if err != nil {
		return err
	}
	account, err := s.prepareFolder(ctx, binDir)
	if err != nil {
		return fmt.Errorf("prepare the private database: %w", err)
	}
	if major == 0 {
		err = s.createCluster(ctx, binDir, account)
	} else {
		err = s.clearPredecessor(ctx)
	}
	if err != nil {
		return err
	}

	command := supervise.Command{
		Path: filepath.Join(binDir, "postgres"), Args: s.arguments(), Dir: s.path(), Account: account,
		StopSignal: syscall.SIGINT, // Fast shutdown: SIGTERM would wait for every client to leave.
	}
	s.supervisor = supervise.Start(supervise.Options{
		Name:    "postgres",
		Logger:  s.options.Logger,
		Prepare: func() (supervise.Command, error) { return command, nil },
		Ready: func(ctx context.Context) error {
			_, err := s.clusterName(ctx)
			if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Code != cannotConnectNow {
				return nil // The server is up. Whoever connects next gets this error, instead of an endless wait.
			}
			return err
		},
	})
	if err := s.supervisor.Wait(ctx); err != nil {
		return fmt.Errorf("start the private database in %q: %w", s.path(), err)
	}
	return nil
}

func (s *Server) prepareFolder(ctx context.Context, binDir string) (supervise.Account, error) {
	account, err := supervise.AccountFor("postgres", s.path(), s.options.DataDir)
	if err != nil {
		return account, err
	}
	if err := account.CheckReach(ctx, binDir); err != nil {
		return account, err
	}
	if err := account.Admit(ctx, s.options.DataDir); err != nil {
		return account, err
	}
	if err := os.MkdirAll(s.path(), 0o700); err != nil {
		return account, err
	}
	return account, account.Give(s.path())
}

// arguments override postgresql.conf, which stays the operator's for tuning.
func (s *Server) arguments() []string {
	name := commandCluster
	if s.serving {
		name = serveCluster
	}
	arguments := []string{
		"-D", s.path("data"),
		"--cluster_name=" + name,
		"--listen_addresses=",
		"--port=" + port,
		"--unix_socket_directories=" + socketDir,
		"--unix_socket_permissions=0700",
		"--max_connections=" + strconv.Itoa(max(minConns, s.options.MaxConns+spareConns)),
		"--log_line_prefix=",
		// Statements and error details quote what people wrote.
		"--log_min_error_statement=panic",
		"--log_error_verbosity=terse",
	}
	if s.options.Throwaway {
		arguments = append(arguments, "--fsync=off", "--full_page_writes=off")
	}
	return arguments
}

func (s *Server) clusterName(ctx context.Context) (name string, err error) {
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	conn, err := pgx.Connect(ctx, s.URL())
	if err != nil {
		return "", err
	}
	err = conn.QueryRow(ctx, `SHOW cluster_name`).Scan(&name)
	return name, errors.Join(err, conn.Close(ctx))
}

// clearPredecessor deals with the server of a Bothy that did not end cleanly.
// If it still listens, it is stopped first, so that we cannot take it for our
// child. If not, its lock files go: after a reboot or in a new container their
// pid may be another process's, and PostgreSQL would refuse to start. It still
// refuses while any old backend is attached to the shared memory.
func (s *Server) clearPredecessor(ctx context.Context) error {
	pidFile := s.path("data", "postmaster.pid")
	for signalled := false; ; signalled = true {
		content, err := os.ReadFile(filepath.Clean(pidFile))
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		if err != nil {
			return err
		}
		const socketDirLine = 4
		lines := strings.Split(string(content), "\n")
		pid, _ := strconv.Atoi(lines[0])
		if pid <= 1 || len(lines) <= socketDirLine || lines[socketDirLine] != socketDir {
			return nil // Somebody started this one by hand: PostgreSQL decides.
		}

		conn, err := new(net.Dialer).DialContext(ctx, "unix", s.socket)
		if errors.Is(err, syscall.ECONNREFUSED) || errors.Is(err, fs.ErrNotExist) {
			return errors.Join(os.RemoveAll(pidFile), os.RemoveAll(s.path(socketName+".lock")))
		}
		if err != nil {
			return err
		}
		_ = conn.Close()
		if !signalled {
			s.options.Logger.InfoContext(ctx, "waiting for the private database of an earlier run to stop", "pid", pid)
			_ = syscall.Kill(pid, syscall.SIGINT) // It may have ended just now.
		}
		if err := pause(ctx); err != nil {
			return fmt.Errorf("wait for PostgreSQL (pid %d) of an earlier run to stop: %w", pid, err)
		}
	}
}
