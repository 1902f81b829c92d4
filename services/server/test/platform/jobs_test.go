package platform_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/riverqueue/river"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/platform/jobs"
	h "example.com/bothy/services/server/test/harness"
)

type parcel struct {
	Outcome string `json:"outcome"`
}

func (parcel) Kind() string { return "test.parcel" }

func (parcel) InsertOpts() river.InsertOpts {
	return river.InsertOpts{Queue: "parcels", MaxAttempts: 1, UniqueOpts: river.UniqueOpts{ByArgs: true}}
}

type slowJob struct{}

func (slowJob) Kind() string { return "test.slow" }

func insertJob(s *h.Server, args jobs.Args, options *river.InsertOpts) error {
	return s.DB.Run(s.T.Context(), func(ctx context.Context) error { return s.Jobs.Insert(ctx, args, options) })
}

// startWorkers works jobs as a real process does, until the test ends.
func startWorkers(t *testing.T, s *h.Server) {
	done := make(chan error, 1)
	go func() { done <- s.Jobs.Work(t.Context(), time.Millisecond) }()
	t.Cleanup(func() { assert.NoError(t, <-done) })
}

func awaitRows(s *h.Server, n int, from string) {
	s.T.Helper()
	require.Eventually(s.T, func() bool { return s.Count(from) == n }, time.Minute, 10*time.Millisecond, from)
}

func TestJobs_TakeTheOptionsOfRiver(t *testing.T) {
	t.Parallel()
	s := h.NewServer(t)
	jobs.Handle(s.Jobs, jobs.Options{}, func(_ context.Context, p parcel) error {
		if p.Outcome == "snooze" {
			return river.JobSnooze(time.Hour)
		}
		return errors.New("undeliverable")
	})
	require.NoError(t, insertJob(s, parcel{"fail"}, nil))
	require.NoError(t, insertJob(s, parcel{"fail"}, nil))
	require.NoError(t, insertJob(s, parcel{"snooze"}, &river.InsertOpts{MaxAttempts: 3}))
	require.ErrorContains(t, insertJob(s, parcel{}, &river.InsertOpts{Queue: "other"}), "has no workers")
	require.ErrorContains(t, insertJob(s, slowJob{}, nil), "has no handler")
	require.Equal(t, 2, s.Count("river_job WHERE queue = 'parcels'"), "the duplicate is dropped")

	startWorkers(t, s)
	awaitRows(s, 1, "river_job WHERE args->>'outcome' = 'fail' AND state = 'discarded'")
	awaitRows(s, 1, "river_job WHERE args->>'outcome' = 'snooze' AND state = 'scheduled'")
	assert.Equal(t, 1, s.Count("river_job WHERE (attempt, max_attempts) = (0, 3)"), "a snooze uses no attempt")
	assert.Equal(t, 1, strings.Count(s.Log(), `"job failed" kind=test.parcel`), "a snooze is no failure")
}

func TestJobs_SlowWorkDoesNotDelayAHoldTimeout(t *testing.T) {
	t.Parallel()
	const slowJobs = 20
	w := h.New(t)
	jobs.Handle(w.Jobs, jobs.Options{Timeout: time.Hour}, func(ctx context.Context, _ slowJob) error {
		<-ctx.Done()
		return ctx.Err()
	})
	for range slowJobs {
		require.NoError(t, insertJob(w.Server, slowJob{}, nil))
	}
	w.Clamd.Stop()
	file := w.Alex.Upload(w.Allgemein, "a.txt", []byte("content"))
	run := w.Alex.RunFor(w.Alex.Say(w.Main, "@lotse look", file.ID).ID)
	require.NotZero(t, run.InvocationHeldUntil)
	startWorkers(t, w.Server)

	w.Time.Advance(w.Config.File.InvocationHoldMax)
	w.Exec("UPDATE river_job SET state = 'available', scheduled_at = now() WHERE kind = 'runs.invocation_hold_timeout'")
	awaitRows(w.Server, 1, "event_log WHERE type = 'agent.invocation'")
	assert.Positive(
		t,
		w.Count("river_job WHERE kind = 'test.slow' AND state = 'available'"),
		"their queue is still full",
	)
}
