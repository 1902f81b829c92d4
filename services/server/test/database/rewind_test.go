package database_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	h "example.com/bothy/services/server/test/harness"
	"example.com/bothy/services/server/test/outage"
)

// rewinds are the ways to go back in time. Each keeps the present state, and
// returns a function that makes a primary of it later.
var rewinds = map[string]func(*outage.Postgres) func() *outage.Postgres{
	"a lagging standby is promoted": func(primary *outage.Postgres) func() *outage.Postgres {
		standby := primary.Standby()
		standby.StopStreaming(primary)
		return func() *outage.Postgres { standby.Promote(); return standby }
	},
	"a snapshot of the disk is started": func(primary *outage.Postgres) func() *outage.Postgres {
		snapshot := primary.Snapshot()
		return func() *outage.Postgres { snapshot.Start(); return snapshot }
	},
}

// eachRewind runs a test on a new site for each way. The site loses what happens between keep and rewind.
func eachRewind(t *testing.T, test func(t *testing.T, s *site, keep func() (rewind func()))) {
	t.Parallel()
	for name, keep := range rewinds {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			test(t, s, func() func() {
				start := keep(s.postgres)
				return func() { s.replacePostgres(start()) }
			})
		})
	}
}

func (s *site) replacePostgres(next *outage.Postgres) {
	s.postgres.Stop()
	s.postgres = next
	s.relay.Point(next.Address())
}

func snapshot(t *testing.T, c *h.Client) api.Snapshot {
	t.Helper()
	return h.Decode[api.Snapshot](served(t, func() *h.Response { return c.Get("/sync/snapshot") }))
}

func send(t *testing.T, c *h.Client, threadID ids.ID) *h.Response {
	t.Helper()
	request := h.Text("hello")
	return served(t, func() *h.Response { return c.Send(threadID, request) })
}

func TestRewind_LaterRevocationsBindOnEveryNode(t *testing.T) {
	eachRewind(t, func(t *testing.T, s *site, keep func() func()) {
		nodes := []*h.Server{s.Server, s.Node()}
		rewind := keep()
		s.Grant(s.Robin, s.Support, api.LevelWrite)
		for _, node := range nodes {
			s.Alex.On(node).Say(s.Main, "before")
			s.Robin.On(node).Say(s.Main, "with a grant that will be lost")
		}
		rewind()

		// The second node sees nothing until as many rights have changed as were lost.
		snapshot(t, s.Owner)
		served(t, func() *h.Response { return s.Owner.Post(nil, "/grants/%s/revoke", s.AlexGrant.ID) }).OK()
		for _, node := range nodes {
			for _, person := range []*h.Client{s.Alex.On(node), s.Robin.On(node)} {
				send(t, person, s.Main).Missing()
				served(t, func() *h.Response { return person.Get("/threads/%s/messages", s.Main) }).Missing()
			}
		}
	})
}

func TestRewind_ClientsResyncEvenIfTheLogHasCaughtUp(t *testing.T) {
	eachRewind(t, func(t *testing.T, s *site, keep func() func()) {
		rewind := keep()
		s.Alex.Say(s.Main, "lost")
		before := snapshot(t, s.Sam)
		rewind()

		// A node that knows nothing of the past is the first to write.
		fresh := s.Node()
		for range 5 {
			send(t, s.Alex.On(fresh), s.Main).OK()
		}
		require.Greater(t, snapshot(t, s.Sam).HeadSeq, before.HeadSeq)
		for _, node := range []*h.Server{s.Server, fresh} {
			served(t, func() *h.Response {
				return s.Sam.On(node).Get("/events?after=%d&epoch=%s", before.HeadSeq, before.SyncEpoch)
			}).Refused(http.StatusGone, "resync_required")
		}
	})
}

func TestRewind_OpenSocketsAreToldAndNewOnesWork(t *testing.T) {
	eachRewind(t, func(t *testing.T, s *site, keep func() func()) {
		idle := s.Node()
		rewind := keep()
		socket := s.Sam.Listen()
		for range 5 {
			s.Alex.Say(s.Main, "lost")
			socket.Until("message.created")
		}
		rewind()

		require.Equal(t, api.GatewayOpResyncRequired, socket.Next().Op)
		for _, node := range []*h.Server{s.Server, idle} {
			now := snapshot(t, s.Sam.On(node))
			socket = s.Sam.On(node).Dial("after=%d&epoch=%s", now.HeadSeq, now.SyncEpoch)
			require.Empty(t, socket.CatchUp())
			sent := h.Decode[api.Message](send(t, s.Alex, s.Main))
			require.Equal(t, sent.ID, socket.Next().Event.Resource.ID)
		}
	})
}

func TestRewind_ARememberedThreadIsReadAgain(t *testing.T) {
	eachRewind(t, func(t *testing.T, s *site, keep func() func()) {
		other := s.Node()
		thread := s.Owner.OpenThread(s.Allgemein)
		rewind := keep()
		s.Owner.Patch(h.Object{"title": "Lost"}, "/threads/%s", thread.ID).OK()
		rewind()

		// The move gives the thread the version that the first node remembers.
		snapshot(t, s.Owner.On(other))
		s.Owner.On(other).Post(api.ThreadMove{ChannelID: s.Eskalation.ID}, "/threads/%s/move", thread.ID).OK()
		snapshot(t, s.Alex)
		require.Equal(t, s.Eskalation.ID, h.Decode[api.Message](send(t, s.Alex, thread.ID)).ChannelID)
	})
}

func TestRewind_ARunThatHasBeenExecutedDoesNotStartAgain(t *testing.T) {
	eachRewind(t, func(t *testing.T, s *site, keep func() func()) {
		run := s.Alex.RunFor(s.Alex.Say(s.Main, "@lotse deploy").ID)
		rewind := keep()
		s.Lotse.StartRun(run.ID)
		rewind()

		snapshot(t, s.Alex)
		require.Equal(t, api.RunStateFailed, s.Alex.Run(run.ID).State)
	})
}

func TestFailover_IsNoticedWhenNoNodeWasRunning(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	standby := s.postgres.Standby()
	standby.StopStreaming(s.postgres)
	before := snapshot(t, s.Sam)
	s.Stop()
	standby.Promote()
	s.replacePostgres(standby)
	require.NotEqual(t, before.SyncEpoch, snapshot(t, s.Sam.On(s.Node())).SyncEpoch)
}

func TestRestartOfPostgreSQL_KeepsCursorsAndRuns(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	run := s.Alex.RunFor(s.Alex.Say(s.Main, "@lotse deploy").ID)
	before := snapshot(t, s.Sam)
	s.postgres.Kill()()
	require.Equal(t, before.SyncEpoch, snapshot(t, s.Sam).SyncEpoch)
	require.Equal(t, run.State, s.Alex.Run(run.ID).State)
}

func TestRewind_UnderOpenConnectionsIsNoticed(t *testing.T) {
	t.Parallel()
	w := h.New(t, impatient)
	head := w.Head()
	w.Alex.Say(w.Main, "lost")
	before := snapshot(t, w.Sam)
	w.Exec("WITH lost AS (DELETE FROM event_log WHERE seq > $1) UPDATE event_counter SET last_seq = $1", head)
	require.Eventually(t, func() bool { return snapshot(t, w.Sam).SyncEpoch != before.SyncEpoch }, patience, poll)
}

// A hosted database may not tell its timeline. Then any restart could be a failover.
func TestRestartOfPostgreSQL_CountsAsAFailoverIfTheTimelineIsHidden(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.postgres.Ask("REVOKE EXECUTE ON FUNCTION pg_walfile_name FROM PUBLIC")
	s.postgres.Kill()()
	before := snapshot(t, s.Sam)
	require.Equal(t, before.SyncEpoch, snapshot(t, s.Sam.On(s.Node())).SyncEpoch)
	s.postgres.Kill()()
	require.NotEqual(t, before.SyncEpoch, snapshot(t, s.Sam).SyncEpoch)
}
