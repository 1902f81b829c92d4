package database_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/platform/pg"
	h "example.com/bothy/services/server/test/harness"
	"example.com/bothy/services/server/test/outage"
)

func TestReadOnlyDatabase_Gives503AndRecovers(t *testing.T) {
	t.Parallel()
	for name, setReadOnly := range map[string]func(s *site, value string){
		"the server": func(s *site, value string) { s.postgres.Set("default_transaction_read_only", value) },
		// A session keeps this setting for its whole life.
		"new sessions": func(s *site, value string) {
			s.postgres.Ask("ALTER ROLE ordinary SET default_transaction_read_only = " + value)
			if value == "on" {
				s.relay.Stop()()
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			setReadOnly(s, "on")
			served(t, func() *h.Response { return s.Alex.Get("/threads/%s/messages", s.Main) }).OK()
			require.Eventually(t, func() bool {
				return s.Alex.Send(s.Main, h.Text("hello")).Status != http.StatusCreated
			}, patience, poll)
			s.Alex.Send(s.Main, h.Text("hello")).Refused(http.StatusServiceUnavailable, "unavailable")
			require.Equal(t, http.StatusServiceUnavailable, readiness(s.Server, patience))

			setReadOnly(s, "off")
			awaitReadiness(t, s.Server, http.StatusOK)
			send(t, s.Alex, s.Main).OK()
		})
	}
}

// A standby may lack the latest revocations, so it does not even serve reads.
func TestAStandbyIsNotUsedUntilItIsPromoted(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	standby := s.postgres.Standby()
	standby.StopStreaming(s.postgres)
	s.Revoke(s.SamGrant)
	s.replacePostgres(standby)

	awaitReadiness(t, s.Server, http.StatusServiceUnavailable)
	for range 2 * s.Config.Database.MaxConnections {
		s.Sam.Get("/threads/%s/messages", s.Main).Refused(http.StatusServiceUnavailable, "unavailable")
	}
	standby.Promote()
	awaitReadiness(t, s.Server, http.StatusOK)
	send(t, s.Alex, s.Main).OK()
}

func TestAURLWithSeveralHostsLeadsToThePrimary(t *testing.T) {
	t.Parallel()
	primary := outage.StartPostgres(t)
	standby := primary.Standby()
	first := outage.StartRelay(t, outage.AnyPort, nil, standby.Address())
	second := outage.StartRelay(t, outage.AnyPort, nil, primary.Address())
	pool, err := pg.Open(t.Context(), pg.Options{URL: "postgres://bothy@" + first.At + "," + second.At + "/bothy"})
	require.NoError(t, err)
	defer pool.Close()
	_, err = pool.Exec(t.Context(), "CREATE TABLE written ()")
	require.NoError(t, err)

	primary.Stop()
	standby.Promote()
	require.Eventually(t, func() bool {
		_, err := pool.Exec(t.Context(), "DROP TABLE written")
		return err == nil
	}, patience, poll)
}
