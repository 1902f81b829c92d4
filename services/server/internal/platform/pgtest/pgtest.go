// Package pgtest gives each test a database of its own on a real PostgreSQL.
//
// The server is the one in BOTHY_TEST_DATABASE_URL, whose role must be allowed
// to create databases. Without that, each test binary starts its own from the
// installed programs, whose folder BOTHY_TEST_POSTGRES_BIN may name. Without
// those, it starts a postgres:18 container. With none of the three, tests fail.
package pgtest

import (
	"context"
	"fmt"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/platform/pg"
)

const (
	poolSize    = 10
	lockTimeout = 10 * time.Second
)

var (
	mainRuns bool
	// started is set by the first test that needs a database, so that the
	// others, and helper processes, run without a server.
	started *server
	shared  = sync.OnceValues(func() (*server, error) {
		var err error
		started, err = openServer(context.Background(), os.Getenv(urlVariable))
		return started, err
	})
)

// Main runs the tests and then removes all that they left. Call it from
// TestMain, which then simply returns.
func Main(m *testing.M) {
	mainRuns = true
	m.Run()
	if started == nil {
		return
	}
	if err := started.close(context.Background()); err != nil {
		fmt.Fprintln(os.Stderr, "pgtest:", err)
		os.Exit(1)
	}
}

// URL returns a new, migrated database, which is dropped when the test ends.
func URL(t testing.TB) string {
	t.Helper()
	s := sharedServer(t)
	template, err := s.template()
	require.NoError(t, err)
	return s.database(t, template)
}

// EmptyURL is like URL, but no migration has run.
func EmptyURL(t testing.TB) string {
	t.Helper()
	return sharedServer(t).database(t, emptyTemplate)
}

// Pool opens a new, migrated database until the test ends.
func Pool(t testing.TB) *pgxpool.Pool {
	t.Helper()
	pool, err := pg.Open(t.Context(), pg.Options{URL: URL(t), MaxConns: poolSize, LockTimeout: lockTimeout})
	require.NoError(t, err)
	t.Cleanup(pool.Close)
	return pool
}

func sharedServer(t testing.TB) *server {
	t.Helper()
	require.True(t, mainRuns, "this package needs: func TestMain(m *testing.M) { pgtest.Main(m) }")
	s, err := shared()
	require.NoError(t, err)
	return s
}
