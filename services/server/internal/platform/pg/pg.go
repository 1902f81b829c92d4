// Package pg opens connections to PostgreSQL and keeps its schema current.
package pg

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

// MinMajor is the oldest PostgreSQL that Bothy runs on.
const MinMajor = 15

// connectTimeout applies unless the URL has its own connect_timeout.
const connectTimeout = 10 * time.Second

// Options configures a pool.
type Options struct {
	// URL is a postgres:// URL or a keyword/value connection string.
	URL string
	// MaxConns is the size of the pool. Zero leaves it to the URL and to pgx.
	MaxConns int
	// LockTimeout ends a statement that waits longer for a lock. Zero waits forever.
	LockTimeout time.Duration
	// Tracer, if set, sees every statement.
	Tracer pgx.QueryTracer
}

// Open connects and checks that the database is fit for Bothy. Its errors
// never contain the password.
func Open(ctx context.Context, options Options) (*pgxpool.Pool, error) {
	config, err := parseURL(options.URL)
	if err != nil {
		return nil, err
	}
	if options.MaxConns > 0 {
		config.MaxConns = int32(min(options.MaxConns, math.MaxInt32))
	}
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = connectTimeout
	}
	config.ConnConfig.RuntimeParams["client_encoding"] = "UTF8"
	config.ConnConfig.Tracer = options.Tracer
	config.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
		registerZeroAsNull(conn.TypeMap())
		return configureSession(ctx, conn, options.LockTimeout)
	}
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, fmt.Errorf("open the database: %w", err)
	}

	var version int
	var encoding string
	err = pool.QueryRow(ctx, `SELECT current_setting('server_version_num')::int, current_setting('server_encoding')`).
		Scan(&version, &encoding)
	if err == nil {
		err = checkServer(version/10000, encoding)
	}
	if err != nil {
		pool.Close()
		return nil, fmt.Errorf("open the database: %w", err)
	}
	return pool, nil
}

func checkServer(major int, encoding string) error {
	if major < MinMajor {
		return fmt.Errorf("the server is PostgreSQL %d, and Bothy needs %d or newer", major, MinMajor)
	}
	if encoding != "UTF8" {
		return fmt.Errorf("its encoding is %s, and Bothy needs UTF-8: create it with ENCODING 'UTF8' TEMPLATE template0", encoding)
	}
	return nil
}

// configureSession pins synchronous_commit even where it is on, so that a
// later reload of the server's settings cannot make an answered write
// undurable. Every value but off flushes locally, and is the operator's choice.
//
// A prepared statement keeps its plan. One that was made while a table was
// nearly empty would scan that table as it grows, so scans are a last resort.
// Their high cost would then start the JIT compiler, which no query here repays.
func configureSession(ctx context.Context, conn *pgx.Conn, lockTimeout time.Duration) error {
	milliseconds := (lockTimeout + time.Millisecond - 1).Milliseconds()
	_, err := conn.Exec(ctx, `
		SELECT set_config('lock_timeout', $1, false),
		       set_config('TimeZone', 'UTC', false),
		       set_config('enable_seqscan', 'off', false),
		       set_config('jit', 'off', false),
		       set_config('synchronous_commit', replace(current_setting('synchronous_commit'), 'off', 'on'), false)`,
		strconv.FormatInt(milliseconds, 10))
	return err
}

// parseURL quotes nothing from the URL: in a malformed one, nobody can tell
// which part is the password.
func parseURL(url string) (*pgxpool.Config, error) {
	const advice = "write it as postgres://user:password@host:5432/name, with special characters percent-encoded"
	if strings.TrimSpace(url) == "" {
		return nil, errors.New("database.url is empty")
	}
	config, err := pgxpool.ParseConfig(url)
	if unreadable, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("database.url names a file that cannot be read: %w", unreadable)
	}
	if err != nil {
		return nil, fmt.Errorf("database.url is not valid (%s): %s", parseFailure(err), advice)
	}
	// A raw @ or / in the password moves the rest of it into the host or the
	// database name, and connection errors print both.
	host, name := config.ConnConfig.Host, config.ConnConfig.Database
	if (strings.Contains(host, "@") && !strings.HasPrefix(host, "/")) || (strings.Contains(name, "@") && !strings.Contains(url, "%40")) {
		return nil, errors.New("database.url has an @ in its host or database name: " + advice)
	}
	return config, nil
}

// parseFailure keeps pgx's own words, and drops the input that it quotes
// before and after them.
func parseFailure(err error) string {
	failure, ok := errors.AsType[*pgconn.ParseConfigError](err)
	if !ok {
		return "cannot be parsed"
	}
	failure.ConnString = ""
	words, _, _ := strings.Cut(strings.TrimPrefix(failure.Error(), "cannot parse ``: "), " (")
	return words
}
