// Package privatepg runs a PostgreSQL of Bothy's own under the data folder,
// from the installed programs, on a Unix socket that no other user can reach.
//
//	serve.lock      held by the one `bothy serve` of this folder
//	postgres.lock   held by whichever process runs the server
//	postgres/       closed to other users; holds the socket
//	postgres/data/  the cluster
package privatepg

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"example.com/bothy/services/server/internal/platform/pg"
	"example.com/bothy/services/server/internal/platform/supervise"
)

const (
	// role names both the superuser and Bothy's database.
	role       = "bothy"
	port       = "5432"
	socketName = ".s.PGSQL." + port
	poll       = 50 * time.Millisecond
)

// ErrInUse means that another `bothy serve` runs on the data folder.
var ErrInUse = errors.New("another `bothy serve` is running")

// ErrNoAnswer means that the server of another Bothy process runs, but hangs.
var ErrNoAnswer = errors.New("the private PostgreSQL does not answer")

// Options says where the instance lives.
type Options struct {
	DataDir string
	// BinDir holds the PostgreSQL programs. Empty searches the usual places.
	BinDir string
	// Create makes an instance if there is none. Without it, the error for
	// that wraps pg.ErrNoInstance and nothing is written.
	Create bool
	// MaxConns is the size of the caller's pool. The server allows more, for
	// listeners, migrations and host commands.
	MaxConns int
	// Throwaway never flushes to disk: quick, and corrupt after a power cut.
	Throwaway bool
	// Logger may be nil for the default.
	Logger *slog.Logger
}

// Server is a handle on the private PostgreSQL.
type Server struct {
	options Options
	serving bool
	socket  string

	link       *supervise.Scratch
	serveLock  *flock.Flock
	runLock    *flock.Flock
	supervisor *supervise.Supervisor
}

// Start runs the server for `bothy serve` until Close, and restarts it if it
// dies. It waits for a host command that is running it. ctx limits only the start.
func Start(ctx context.Context, options Options) (*Server, error) {
	return open(ctx, options, true)
}

// Attach is for host commands. It uses the server of a running `bothy serve`,
// or else runs the server itself until Close. Two host commands without a
// `bothy serve` take turns, since each would stop the server under the other.
func Attach(ctx context.Context, options Options) (*Server, error) {
	return open(ctx, options, false)
}

// URL is the connection string, for pgx and for PostgreSQL's own programs.
// It is valid until Close.
func (s *Server) URL() string {
	// PostgreSQL does not read + as a space.
	host := strings.ReplaceAll(url.QueryEscape(filepath.Dir(s.socket)), "+", "%20")
	return "postgres://" + role + "@/" + role + "?host=" + host + "&port=" + port + "&sslmode=disable"
}

// Close stops the server if this handle runs it. Close the pools first.
func (s *Server) Close() error {
	if s.supervisor != nil {
		s.supervisor.Stop()
	}
	err := s.link.Remove()
	for _, lock := range []*flock.Flock{s.runLock, s.serveLock} {
		if lock != nil {
			err = errors.Join(err, lock.Unlock())
		}
	}
	return err
}

func open(ctx context.Context, options Options, serving bool) (*Server, error) {
	if options.DataDir == "" {
		return nil, errors.New("data_dir is empty")
	}
	dataDir, err := filepath.Abs(options.DataDir)
	if err != nil {
		return nil, err
	}
	options.DataDir, options.Logger = dataDir, cmp.Or(options.Logger, slog.Default())
	s := &Server{options: options, serving: serving}
	if !options.Create {
		major, err := s.dataMajor()
		if err != nil {
			return nil, err
		}
		if major == 0 {
			return nil, fmt.Errorf(
				"%w in %q: set data_dir or database.url as for `bothy serve`, or run that once to create one",
				pg.ErrNoInstance,
				dataDir,
			)
		}
	}
	if err := s.acquire(ctx); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *Server) acquire(ctx context.Context) (err error) {
	if err := supervise.MakeDataDir(s.options.DataDir); err != nil {
		return fmt.Errorf("create data_dir: %w", err)
	}
	if s.serving {
		if err := s.claimForServe(); err != nil {
			return err
		}
	}
	if s.socket, s.link, err = supervise.DialPath(s.path(socketName)); err != nil {
		return err
	}
	if s.runLock, err = supervise.LockFile(filepath.Join(s.options.DataDir, "postgres.lock")); err != nil {
		return fmt.Errorf("lock data_dir: %w", err)
	}
	for attempt := 0; ; attempt++ {
		locked, err := s.runLock.TryLock()
		if err != nil {
			return fmt.Errorf("lock data_dir: %w", err)
		}
		if locked {
			return s.run(ctx)
		}
		if !s.serving {
			// A server that starts or stops refuses at once, so only one that hangs runs into the time limit.
			switch name, err := s.clusterName(ctx); {
			case err == nil && name == serveCluster:
				return nil
			case errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil:
				return fmt.Errorf("%w within %s", ErrNoAnswer, answerTimeout)
			}
		}
		if attempt == 0 {
			s.options.Logger.InfoContext(ctx,
				"waiting for another bothy process that holds the private database", "data_dir", s.options.DataDir)
		}
		if err := pause(ctx); err != nil {
			return fmt.Errorf("wait for the bothy process that holds %q: %w", s.options.DataDir, err)
		}
	}
}

func (s *Server) claimForServe() (err error) {
	if s.serveLock, err = supervise.LockFile(filepath.Join(s.options.DataDir, "serve.lock")); err != nil {
		return fmt.Errorf("lock data_dir: %w", err)
	}
	locked, err := s.serveLock.TryLock()
	if err != nil {
		return fmt.Errorf("lock data_dir: %w", err)
	}
	if !locked {
		return fmt.Errorf("%w on %q: stop it, or choose another data_dir", ErrInUse, s.options.DataDir)
	}
	return nil
}

// path is relative to the postgres folder.
func (s *Server) path(names ...string) string {
	return filepath.Join(s.options.DataDir, "postgres", filepath.Join(names...))
}

func pause(ctx context.Context) error {
	select {
	case <-time.After(poll):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
