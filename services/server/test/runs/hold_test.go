package runs_test

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/modules/files"
	"example.com/bothy/services/server/internal/modules/files/adapters/clamd"
	"example.com/bothy/services/server/internal/modules/files/adapters/clamd/clamdtest"
	"example.com/bothy/services/server/internal/platform/config"
	h "example.com/bothy/services/server/test/harness"
)

const holdJobs = "river_job WHERE kind = 'runs.invocation_hold_timeout'"

func releasedOnClean(t *testing.T, w *h.World, scanner clamdtest.Server) {
	scanner.Stop()
	file := uploadWithoutText(w)
	m := w.Alex.Say(w.Main, "@lotse look at this", file)
	assert.Equal(t, api.TriggerStateReceived, m.TriggerState)
	held, until := w.Alex.RunFor(m.ID), w.Time.Now().Add(w.Config.File.InvocationHoldMax)
	assert.NotEqual(t, w.Main, held.ThreadID)
	assert.Equal(t, api.RunStateQueued, held.State)
	assert.Equal(t, until, held.InvocationHeldUntil)
	assert.Equal(t, 1, w.Count(holdJobs+" AND scheduled_at = $1", until))

	w.Pass(w.Config.File.InvocationHoldMax / 2)
	assert.Empty(t, w.Lotse.Poll())
	assert.Equal(t, "received", trigger(w, m))
	w.Lotse.Get("/runs/%s/context", held.ID).Refused(http.StatusConflict, "invalid_state_transition", "held")

	scanner.Start()
	w.RunPeriodic("files.sweep")
	w.RunJobs()
	require.Equal(t, 1, invocations(w))
	assert.Equal(
		t,
		1,
		w.Count(
			"event_log e, event_log f WHERE e.type = 'agent.invocation' AND f.payload #>> '{file,scan_status}' = 'clean' AND e.xmin = f.xmin",
		),
		"one transaction",
	)
	released := w.Alex.Run(held.ID)
	assert.Zero(t, released.InvocationHeldUntil)
	assert.Equal(t, held.Version+1, released.Version)

	events := w.Lotse.Poll()
	require.Len(t, events, 1)
	assert.NotEmpty(t, events[0].InvocationToken)
	assert.Equal(t, "queued", trigger(w, m))
	w.Pass(w.Config.File.InvocationHoldMax)
	assert.Zero(t, w.Count(holdJobs))
	assert.Equal(t, 1, invocations(w))
}

func TestHold_ReleasedOnClean(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	releasedOnClean(t, w, w.Clamd)
}

func TestHold_RealClamdStoppedThenClean(t *testing.T) {
	t.Parallel()
	scanner := clamdtest.NewReal(t)
	releasedOnClean(t, h.New(t, h.Configure(func(c *config.Config) {
		c.File.Scan.ClamdAddress = scanner.Address()
	})), scanner)
}

func TestHold_TimeoutReleasesPending(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	w.Clamd.Stop()
	file := upload(w.Alex, w.Allgemein)
	m := w.Alex.Say(w.Main, "@lotse look at this", file)
	run := w.Alex.RunFor(m.ID)
	w.Pass(w.Config.File.InvocationHoldMax)

	events := w.Lotse.Poll()
	require.Len(t, events, 1)
	assert.Zero(t, events[0].Actor)
	assert.Equal(
		t,
		api.EventScope{SpaceID: w.Support.ID, ChannelID: w.Allgemein.ID, ThreadID: run.ThreadID},
		events[0].Scope,
	)
	assert.Equal(t, api.AgentInvocationPayload{
		RunID:           run.ID,
		ThreadID:        run.ThreadID,
		ChannelID:       w.Allgemein.ID,
		MessageID:       m.ID,
		TriggeredBy:     w.Alex.ID,
		SettingsVersion: w.Allgemein.Version,
	}, h.Payload[api.AgentInvocationPayload](events[0]))
	assert.Equal(t, api.ScanStatusPending, h.Decode[api.File](w.Lotse.Get("/files/%s", file)).ScanStatus)
	w.Lotse.Get("/files/%s/content", file).Refused(http.StatusConflict, "file_not_ready")
	given := h.Decode[api.RunContext](w.Lotse.Get("/runs/%s/context", run.ID))
	assert.Equal(t, api.ScanStatusPending, given.TriggerMessage.Attachments[0].File.ScanStatus)

	w.Clamd.Start()
	w.RunPeriodic("files.sweep")
	w.RunJobs()
	w.Lotse.Get("/files/%s/content", file).OK()
	assert.Equal(t, 1, invocations(w))
}

func TestHold_JobThatComesEarlyWaitsAgain(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	w.Clamd.Stop()
	run := w.Alex.RunFor(w.Alex.Say(w.Main, "@lotse look", upload(w.Alex, w.Allgemein)).ID)
	w.Exec("UPDATE river_job SET state = 'available'")
	w.RunJobs()
	assert.Zero(t, invocations(w))
	assert.Equal(t, 1, w.Count(holdJobs+" AND scheduled_at = $1", run.InvocationHeldUntil))
}

func TestHold_NoHoldWhenFinal(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	file := upload(w.Alex, w.Allgemein)
	w.RunJobs()
	m := w.Alex.Say(w.Main, "@lotse look at this", file)
	assert.Equal(
		t,
		1,
		w.Count("event_log e, message_attachments a WHERE e.type = 'agent.invocation' AND e.xmin = a.xmin"),
	)
	assert.Zero(t, w.Alex.RunFor(m.ID).InvocationHeldUntil)
	assert.Zero(t, w.Count(holdJobs))
}

func TestHold_LastOfTwoAttachments(t *testing.T) {
	t.Parallel()
	var parallel atomic.Bool
	var both sync.WaitGroup
	w := h.New(t)
	w.Clamd.Answer(func(content []byte) string {
		if parallel.Load() && string(content) == "quarterly numbers" {
			both.Done()
			both.Wait()
		}
		return clamdtest.Judge(content)
	})
	w.Alex.Say(w.Main, "@lotse look", upload(w.Alex, w.Allgemein), upload(w.Alex, w.Allgemein))
	w.Exec(
		"UPDATE river_job SET state = 'scheduled', scheduled_at = $1 WHERE id = (SELECT max(id) FROM river_job WHERE kind = 'files.scan')",
		w.Time.Now().Add(time.Second),
	)
	w.RunJobs()
	assert.Equal(t, 1, w.Count("files WHERE scan_status = 'clean'"))
	assert.Zero(t, invocations(w))
	w.Pass(time.Second)
	assert.Equal(t, 1, invocations(w))

	parallel.Store(true)
	for round := range 5 {
		w.Alex.Say(w.Main, "@lotse look", upload(w.Alex, w.Allgemein), upload(w.Alex, w.Allgemein))
		both.Add(2)
		var workers sync.WaitGroup
		workers.Go(w.RunJobs)
		workers.Go(w.RunJobs)
		workers.Wait()
		assert.Equal(t, round+2, invocations(w))
	}
}

func TestHold_BlockedOrFailedAttachmentReleases(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	file := w.Alex.Upload(w.Allgemein, "invoice.com", clamd.EICAR()).ID
	w.Alex.Say(w.Main, "@lotse look at this", file)
	w.RunJobs()
	assert.Len(t, w.Lotse.Poll(), 1)
	assert.Equal(t, api.ScanStatusInfected, h.Decode[api.File](w.Lotse.Get("/files/%s", file)).ScanStatus)
	w.Lotse.Get("/files/%s/content", file).Refused(http.StatusConflict, "file_blocked")
}

func TestHold_SameTransaction(t *testing.T) {
	t.Parallel()
	var vetoed atomic.Bool
	w := h.New(t, h.Subscribe(func(context.Context, files.FileFinalized) error {
		if vetoed.CompareAndSwap(false, true) {
			return errors.New("vetoed")
		}
		return nil
	}))
	w.Alex.Say(w.Main, "@lotse look at this", uploadWithoutText(w))
	head := w.Head()
	require.ErrorContains(t, w.TryJobs(), "vetoed")
	assert.Equal(t, head, w.Head())
	assert.Zero(t, w.Count("files WHERE scan_status = 'clean'"))

	w.Time.Advance(time.Minute)
	w.RunPeriodic("files.sweep")
	w.RunJobs()
	assert.Equal(t, []string{"file.updated", "run.state_changed", "agent.invocation"}, h.Types(w.Logged(head)))
	assert.Equal(t, 1, w.Count("files WHERE scan_status = 'clean'"))
}

func TestHold_RunEndedWhileHeld(t *testing.T) {
	t.Parallel()
	w := h.New(t, h.Configure(func(c *config.Config) { c.Run.QueuedMaxAge = time.Minute }))
	w.Clamd.Stop()
	m := w.Alex.Say(w.Main, "@lotse look at this", upload(w.Alex, w.Allgemein))
	w.Pass(time.Minute)
	run := w.Alex.RunFor(m.ID)
	assert.Equal(t, "failed agent_unavailable", state(w, run))
	assert.NotZero(t, run.InvocationHeldUntil)

	w.Clamd.Start()
	w.RunPeriodic("files.sweep")
	w.Pass(w.Config.File.InvocationHoldMax)
	assert.Equal(t, 1, w.Count("files WHERE scan_status = 'clean'"))
	assert.Zero(t, invocations(w))
}

func TestHold_ThreadMovedWhileHeld(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	run := w.Alex.RunFor(w.Alex.Say(w.Main, "@lotse look at this", upload(w.Alex, w.Allgemein)).ID)
	w.Move(run.ThreadID, w.Eskalation)
	w.RunJobs()
	events := w.Lotse.Poll()
	require.Len(t, events, 1)
	assert.Equal(t, w.Eskalation.ID, events[0].Scope.ChannelID)
	assert.Equal(t, w.Eskalation.ID, h.Payload[api.AgentInvocationPayload](events[0]).ChannelID)
}

func TestHold_HeldFollowUpsPassToTheNextRunWhichIsHeld(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	s := start(w)
	first, last := w.Alex.Say(s.ThreadID, "and this", upload(w.Alex, w.Allgemein)), w.Alex.Say(s.ThreadID, "thanks")
	assert.Empty(t, w.Lotse.Poll())
	s.finish("done").OK()

	next := w.Alex.RunFor(last.ID)
	assert.NotZero(t, next.InvocationHeldUntil)
	assert.Empty(t, w.Lotse.Poll())
	w.RunJobs()
	w.Lotse.StartRun(next.ID)
	assert.Equal(t, 2, invocations(w))
	assert.Equal(t, []string{"working", "working"}, []string{trigger(w, first), trigger(w, last)})
	given := h.Decode[api.RunContext](w.Lotse.Get("/runs/%s/context", next.ID))
	assert.Equal(t, []string{"authorized:and this", "self:done"}, contents(given.ThreadContext))
	assert.Equal(t, []string{"authorized:@lotse please"}, contents(given.ChannelContext))
}

func TestAgentAttachments_FilesOutSwitch(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	w.Lotse.Say(w.Main, "here", upload(w.Lotse, w.Allgemein))
	w.Owner.Patch(h.Object{"operator_config": h.Object{"supports_files_out": false}}, "/agents/%s", w.Lotse.ID).OK()
	w.Lotse.Send(w.Main, h.Text("again", upload(w.Lotse, w.Allgemein))).
		Refused(http.StatusForbidden, "feature_disabled")
	assert.Equal(t, 1, w.Count("message_attachments"))
	assert.EqualValues(t, 2, w.Lotse.Say(w.Main, "only text").ThreadSeq)

	s := start(w)
	s.finish("with a file", upload(w.Lotse, w.Allgemein)).Refused(http.StatusForbidden, "feature_disabled")
	assert.Equal(t, "failed reply_refused", trigger(w, s.trigger))
}

func TestMigrationRunsInvocationHeldUntil(t *testing.T) {
	t.Parallel()
	s := h.NewServer(t)
	assert.Equal(
		t,
		"timestamp with time zone YES",
		h.Scalar[string](s, `SELECT concat_ws(' ', data_type, is_nullable, column_default)
		FROM information_schema.columns WHERE table_name = 'runs' AND column_name = 'invocation_held_until'`),
	)
	assert.Zero(t, s.Count("pg_indexes WHERE tablename = 'runs' AND indexdef LIKE '%invocation_held_until%'"))
}
