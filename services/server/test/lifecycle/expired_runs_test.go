package lifecycle_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/platform/config"
	h "example.com/bothy/services/server/test/harness"
)

// keepForTenDays gives Allgemein a period, after which the next pass is the test's to run.
func keepForTenDays(w *h.World) {
	w.SetChannel(w.Allgemein, h.Object{"retention_days": 10})
	w.RunJobs()
}

func startRunIn(w *h.World, threadID ids.ID) api.Run {
	run := w.Alex.RunFor(w.Alex.Say(threadID, "@lotse please").ID)
	w.Lotse.StartRun(run.ID)
	return run
}

// failVerbosely ends a run with the word "lapwing" in all that the run itself keeps.
func failVerbosely(w *h.World, run api.Run) {
	w.Lotse.With("Idempotency-Key", ids.New().String()).Post(api.RunProgress{
		StatusLine: new("lapwing"), TextDelta: "lapwing", Steps: []api.RunStep{{ID: "s", Title: "lapwing"}},
	}, "/runs/%s/progress", run.ID).OK()
	w.Lotse.Post(h.Object{
		"state": "failed", "reason": "lapwing", "usage": h.Object{"model": "lapwing", "cost_usd": 2, "input_tokens": 7},
	}, "/runs/%s/finish", run.ID).OK()
}

func assertRunIsGone(t *testing.T, w *h.World, run api.Run) {
	t.Helper()
	w.Alex.Get("/runs/%s", run.ID).Missing()
	w.Alex.Post(nil, "/runs/%s/retry", run.ID).Missing()
	for _, table := range []string{"run_text", "run_steps", "run_people", "run_followups"} {
		assert.Zero(t, w.Count(table+" WHERE run_id = $1", run.ID), table)
	}
	assert.Zero(t, w.Count("event_log WHERE resource_id = $1", run.ID))
	assert.Zero(t, w.Count("inbox_items WHERE id = $1", run.ID))
}

func TestARunLeavesWithItsTriggerAndItsLaterMessagesStay(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	keepForTenDays(w)
	run := startRunIn(w, w.Main)
	failVerbosely(w, run)
	w.Time.Advance(6 * h.Day)
	retry := h.Decode[api.Run](w.Alex.Post(nil, "/runs/%s/retry", run.ID))
	w.Lotse.StartRun(retry.ID)
	failVerbosely(w, retry)
	require.NotEmpty(t, h.Decode[api.InboxPage](w.Alex.Get("/me/inbox")).Items)
	usage := func() api.UsageTotals { return h.Decode[api.Usage](w.Owner.Get("/usage?group_by=agent")).Total }
	before := usage()

	w.Expire(5 * h.Day)

	assertRunIsGone(t, w, run)
	assertRunIsGone(t, w, retry)
	assert.NotContains(t, w.Dump(), "lapwing")
	assert.Equal(t, retry.ID, w.Alex.Message(retry.AnchorMessageID).RunID)
	assert.Empty(t, h.Decode[api.InboxPage](w.Alex.Get("/me/inbox")).Items)
	assert.EqualValues(t, 2, before.Runs)
	assert.Equal(t, before, usage())

	next := startRunIn(w, run.ThreadID)
	context := h.Decode[api.RunContext](w.Lotse.Get("/runs/%s/context", next.ID))
	assert.Empty(t, context.ChannelContext)
}

func TestRetentionEndsAnActiveRunAndRefillsNoBudget(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	keepForTenDays(w)
	w.Owner.Patch(h.Object{"budget": h.Object{"runs_per_day": 1}}, "/agents/%s", w.Lotse.ID).OK()
	run := startRunIn(w, w.Main)
	w.Alex.Say(run.ThreadID, "@lotse and this")
	w.Lotse.Post(api.RunInputRequest{Kind: api.RunInputKindApproval, Prompt: "May I?"}, "/runs/%s/await-input", run.ID).
		OK()
	w.Exec("UPDATE messages SET created_at = created_at - interval '11 days'")

	w.Expire(time.Minute)

	assertRunIsGone(t, w, run)
	assert.Zero(t, w.Count("runs"), "its follow-up starts no other")
	assert.Zero(t, w.Count("messages"))
	assert.Empty(t, w.Lotse.Poll())
	refused := w.Alex.Say(w.Main, "@lotse again")
	assert.Equal(t, "budget_exhausted", refused.TriggerStateReason)
}

func TestARunGoesOnWithoutAnOldMessageThatItCarriesOrAwaits(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	keepForTenDays(w)
	thread := w.Alex.OpenThread(w.Allgemein)
	old := w.Alex.Say(thread.ID, "the numbers", w.Alex.Upload(w.Allgemein, "report.txt", []byte("numbers")).ID)
	run := w.Alex.RunFor(w.Alex.Say(thread.ID, "@lotse read them").ID)
	require.NotZero(t, run.InvocationHeldUntil)
	w.Exec("UPDATE messages SET created_at = created_at - interval '11 days' WHERE id <= $1", old.ID)

	w.RunPeriodic("lifecycle.retention")

	w.Alex.Get("/messages/%s", old.ID).Missing()
	assert.Zero(t, w.Alex.Run(run.ID).InvocationHeldUntil)
	w.Lotse.StartRun(run.ID)
	assert.Empty(t, h.Decode[api.RunContext](w.Lotse.Get("/runs/%s/context", run.ID)).ThreadContext)

	// The job that would have ended the hold is still to come.
	w.Expire(11 * h.Day)
	assertRunIsGone(t, w, run)
}

func TestRunsAndTheAuditLogHavePeriodsOfTheirOwn(t *testing.T) {
	t.Parallel()
	w := h.New(t, h.Configure(func(c *config.Config) {
		c.Retention.RunDays, c.Retention.AuditDays, c.Retention.Batch = 3, 5, 2
	}))
	var old []api.Run
	for range 3 {
		run := startRunIn(w, w.Main)
		failVerbosely(w, run)
		old = append(old, run)
	}
	active := startRunIn(w, w.Main)
	audit := func() []api.AuditEntry { return h.Decode[api.AuditList](w.Owner.Get("/audit")).Items }
	entries := audit()
	w.Time.Advance(2 * h.Day)
	retry := h.Decode[api.Run](w.Alex.Post(nil, "/runs/%s/retry", old[0].ID))
	w.Alex.Post(nil, "/runs/%s/cancel", retry.ID).OK()
	w.Alex.Get("/me/inbox").OK()

	w.Expire(2 * h.Day)

	for _, run := range old {
		assertRunIsGone(t, w, run)
		assert.Len(t, w.Alex.History(run.ThreadID)[:1], 1, "the messages stay")
	}
	assert.NotContains(t, w.Dump(), "lapwing")
	assert.Equal(t, api.RunStateRunning, w.Alex.Run(active.ID).State)
	w.Alex.Post(nil, "/runs/%s/retry", retry.ID).Is(http.StatusCreated)
	assert.Len(t, audit(), len(entries)+2)

	w.Expire(2 * h.Day)

	require.Len(t, audit(), 2)
	assert.Equal(t, "run.retried", audit()[1].Action)
}

func TestATopicWhoseThreadHasLeftGetsANewOne(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	keepForTenDays(w)
	hook := w.Owner.AddHook(w.Allgemein, api.HookCreate{
		Name: "Alerts", AgentID: w.Lotse.ID,
	})
	fire := func(group, alert string) {
		w.Deliver(hook, `{"version": "4", "groupKey": "`+group+`", "status": "firing", "alerts": [{"status": "firing",
			"fingerprint": "`+alert+`", "labels": {"alertname": "Disk"}}]}`).OK()
	}
	fire("quiet", "a")
	fire("waiting", "a")
	first := w.NewestRun()
	fire("waiting", "b")

	w.Expire(11 * h.Day)

	assert.Equal(t, 1, w.Count("hook_topics"), "only the one that waits")
	w.RunTick()
	assert.Zero(t, w.Count("runs"))
	fire("waiting", "c")
	assert.NotEqual(t, first.ThreadID, w.NewestRun().ThreadID)
	fire("quiet", "a")
	assert.Equal(t, 2, w.Count("runs"))
	assert.Len(t, w.Owner.Deliveries(hook), 5)
}

func TestAScheduleGoesOnWhenItsRunHasLeft(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	keepForTenDays(w)
	run := w.ScheduledRun(w.Allgemein, "Sum it up")

	w.Expire(11 * h.Day)
	w.RunTick()

	assertRunIsGone(t, w, run)
	schedule := h.Decode[api.ScheduleList](w.Owner.Get("/channels/%s/schedules", w.Allgemein.ID)).Items[0]
	assert.Equal(t, api.ScheduleResultCancelled, schedule.LastOutcome.Result)
	schedule = h.Decode[api.Schedule](w.Owner.Post(nil, "/schedules/%s/run", schedule.ID))
	assert.Equal(t, api.ScheduleResultStarted, schedule.LastOutcome.Result)
}
