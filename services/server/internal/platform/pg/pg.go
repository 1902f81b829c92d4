// Package pg opens connections to PostgreSQL and keeps its schema current.
package pg

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

// These apply unless the URL has its own connect_timeout or pool_ping_timeout.
const (
	connectTimeout = 10 * time.Second
	// pingTimeout is short, since the pool may have to try all its idle connections in turn.
	pingTimeout = 2 * time.Second
)

// Options configures a pool.
type Options struct {
	// URL is a postgres:// URL or a keyword/value connection string.
	URL string
	// MaxConns is the size of the pool. Zero leaves it to the URL and to pgx.
	MaxConns int
	// LockTimeout ends a statement that waits longer for a lock. Zero waits forever.
	LockTimeout time.Duration
	// SilenceTimeout is how long either end of a connection may stay silent
	// while the other waits. Zero waits forever.
	SilenceTimeout time.Duration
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
	config.PingTimeout = cmp.Or(config.PingTimeout, pingTimeout)
	each := config.ConnConfig
	each.ConnectTimeout = cmp.Or(each.ConnectTimeout, connectTimeout)
	each.RuntimeParams["client_encoding"] = "UTF8"
	each.Tracer = options.Tracer
	requirePrimary(each)
	if options.SilenceTimeout > 0 {
		watchForSilence(each, options.SilenceTimeout)
	}
	if err := checkServerAndPooler(ctx, each); err != nil {
		return nil, fmt.Errorf("open the database: %w", err)
	}

	each.AfterConnect = func(ctx context.Context, conn *pgconn.PgConn) error {
		conn.CustomData()[connectedAtKey] = time.Now()
		return nameSession(ctx, conn, each.RuntimeParams["application_name"])
	}
	config.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
		registerZeroAsNull(conn.TypeMap())
		return configureSession(ctx, conn, options)
	}
	config.PrepareConn = keepUnlessReadOnly
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, fmt.Errorf("open the database: %w", err)
	}
	return pool, nil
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
	if (strings.Contains(host, "@") && !strings.HasPrefix(host, "/")) ||
		(strings.Contains(name, "@") && !strings.Contains(url, "%40")) {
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
