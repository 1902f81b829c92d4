package pgtest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/platform/pg"
)

const emptyTemplate = "template0"

// server is one test binary's share of a PostgreSQL. Its databases are named
// after run, and so is its admin session: databases without that session are
// known to be left by a binary that crashed.
type server struct {
	base     *url.URL
	run      string
	count    atomic.Int64
	template func() (string, error)
	stop     func() error

	mu    sync.Mutex
	admin *pgx.Conn
}

// openServer uses the server at address, or starts one if that is empty.
func openServer(ctx context.Context, address string) (_ *server, err error) {
	s := &server{run: "bothy_test_" + strings.ToLower(rand.Text()[:12]), stop: func() error { return nil }}
	s.template = sync.OnceValues(func() (string, error) { return s.migrateTemplate(ctx) })
	if address == "" {
		if address, s.stop, err = startOwnServer(ctx); err != nil {
			return nil, err
		}
	}
	if err := s.connect(ctx, address); err != nil {
		return nil, errors.Join(err, s.stop())
	}
	return s, nil
}

func (s *server) connect(ctx context.Context, address string) (err error) {
	if s.base, err = url.Parse(address); err != nil || !strings.HasPrefix(s.base.Scheme, "postgres") {
		return errors.New(urlVariable + " is not a postgres:// URL")
	}
	if s.base.Query().Has("dbname") {
		return errors.New(urlVariable + " must name its database in the path, not with dbname")
	}
	config, err := pgx.ParseConfig(address)
	if err != nil {
		return err
	}
	config.RuntimeParams["application_name"] = s.run
	if s.admin, err = pgx.ConnectConfig(ctx, config); err != nil {
		return err
	}
	// Another binary may be sweeping too, so a failure here means nothing.
	_ = s.dropWhere(ctx, `datname ~ '^bothy_test_[a-z2-7]{12}_[0-9]+$' AND NOT EXISTS (
		SELECT FROM pg_stat_activity WHERE application_name = left(d.datname, $1))`, len(s.run))
	return nil
}

func (s *server) close(ctx context.Context) error {
	return errors.Join(s.dropWhere(ctx, `starts_with(datname, $1)`, s.run), s.admin.Close(ctx), s.stop())
}

func (s *server) database(t testing.TB, template string) string {
	t.Helper()
	// Cancelling a statement would close the admin session for all tests.
	ctx := context.WithoutCancel(t.Context())
	name, err := s.create(ctx, template)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.drop(ctx, name)) })
	return s.url(name)
}

func (s *server) migrateTemplate(ctx context.Context) (string, error) {
	name, err := s.create(ctx, emptyTemplate)
	if err != nil {
		return "", err
	}
	pool, err := pg.Open(ctx, pg.Options{URL: s.url(name), MaxConns: 1})
	if err != nil {
		return "", err
	}
	defer pool.Close()
	return name, pg.Migrate(ctx, pool)
}

func (s *server) url(database string) string {
	address := *s.base
	address.Path = "/" + database
	return address.String()
}

func (s *server) create(ctx context.Context, template string) (string, error) {
	name := fmt.Sprintf("%s_%d", s.run, s.count.Add(1))
	return name, s.exec(ctx, "CREATE DATABASE "+name+" TEMPLATE "+template+" ENCODING 'UTF8'")
}

func (s *server) drop(ctx context.Context, name string) error {
	return s.exec(ctx, "DROP DATABASE IF EXISTS "+name+" WITH (FORCE)")
}

func (s *server) exec(ctx context.Context, statement string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, err := s.admin.Exec(ctx, statement)
	return err
}

// dropWhere runs only before the first test and after the last.
func (s *server) dropWhere(ctx context.Context, condition string, argument any) error {
	rows, err := s.admin.Query(ctx, "SELECT datname FROM pg_database d WHERE "+condition, argument)
	if err != nil {
		return err
	}
	names, err := pgx.CollectRows(rows, pgx.RowTo[string])
	for _, name := range names {
		err = errors.Join(err, s.drop(ctx, name))
	}
	return err
}
