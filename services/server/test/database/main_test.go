// Package database_test checks what the server does when its database misbehaves.
package database_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/platform/config"
	"example.com/bothy/services/server/internal/platform/pg"
	h "example.com/bothy/services/server/test/harness"
	"example.com/bothy/services/server/test/outage"
)

const (
	// patience is how long a test waits for what must come.
	patience = time.Minute
	poll     = 20 * time.Millisecond
)

func TestMain(m *testing.M) { h.Main(m) }

// site is the usual team on a PostgreSQL of its own, which it reaches through a relay.
type site struct {
	*h.World
	postgres *outage.Postgres
	relay    *outage.Relay
}

func newSite(t *testing.T, options ...h.Option) *site {
	s := &site{postgres: outage.StartPostgres(t)}
	// Like an outside database, it is not used by a superuser.
	s.postgres.Ask("CREATE ROLE ordinary LOGIN")
	s.postgres.Ask("ALTER DATABASE bothy OWNER TO ordinary")
	var url string
	s.relay, url = s.postgres.Relay()
	url += "&user=ordinary"
	pool, err := pg.Open(t.Context(), pg.Options{URL: url})
	require.NoError(t, err)
	defer pool.Close()
	require.NoError(t, pg.Migrate(t.Context(), pool))
	s.World = h.New(t, append(options, h.Configure(func(c *config.Config) { c.Database.URL = url }))...)
	return s
}

// served repeats a request for as long as it is put off with a 503.
func served(t *testing.T, request func() *h.Response) *h.Response {
	t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(poll) {
		response := request()
		if response.Status != http.StatusServiceUnavailable {
			return response
		}
		require.True(t, time.Now().Before(deadline), "still unavailable: %s", response.Body)
	}
}

// readiness returns the status of /readyz, or zero if there is none within the limit.
func readiness(s *h.Server, limit time.Duration) int {
	response, err := (&http.Client{Timeout: limit}).Get(s.URL + "/readyz") //nolint:noctx // The client has a limit.
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	return response.StatusCode
}

func awaitReadiness(t *testing.T, s *h.Server, status int) {
	t.Helper()
	require.Eventually(t, func() bool {
		return readiness(s, patience) == status
	}, patience, poll, "/readyz: %d", status)
}
