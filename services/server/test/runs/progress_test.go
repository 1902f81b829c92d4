package runs_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/platform/config"
	h "example.com/bothy/services/server/test/harness"
)

func TestProgress_AReportNeitherReadsNorRewritesWhatCameBefore(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	s := start(w)
	long := strings.Repeat("a", 100_000)
	s.report(api.RunProgress{TextDelta: long, Steps: []api.RunStep{{ID: "1", Title: "Read", Detail: long[:9000]}}})
	const firstRows = `SELECT t.xmin::text || ' ' || s.xmin::text FROM run_text t, run_steps s
		WHERE t.progress_seq = 1 AND s.position = 0`
	before := h.Scalar[string](w.Server, firstRows)

	var answer *h.Response
	trips := w.RoundTrips(func() {
		next := api.RunProgress{TextDelta: "b", Steps: []api.RunStep{{ID: "2", Title: "Write"}}}
		answer = s.post(w.Lotse, "progress", next).OK()
	})
	assert.Less(t, len(answer.Body), 1000)
	assert.NotContains(t, slices.Concat(trips...), "ProgressAfter")
	assert.Equal(t, before, h.Scalar[string](w.Server, firstRows))

	ended := h.Decode[api.Run](s.finish("Done"))
	assert.Equal(t, long+"b", ended.Text)
	assert.Len(t, ended.Steps, 2)
	assert.Equal(t, 1, w.Count("run_text"), "the pieces are joined at the end")
	assert.Equal(t, []api.Run{ended}, h.Decode[api.RunList](w.Sam.Get("/runs")).Items)
}

func TestProgress_ARepeatedOrEmptyReportChangesNothing(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	s := start(w)
	progress := api.RunProgress{TextDelta: "Hello", TextOffset: new(int64(0)), StatusLine: new("Busy")}
	s.report(progress)
	first := w.Sam.Run(s.ID)
	s.report(progress)
	s.report(api.RunProgress{})
	assert.Equal(t, first, w.Sam.Run(s.ID))
	assert.EqualValues(t, 1, first.ProgressSeq)
}

func TestProgress_LeavesWithTheAnchorOfAnActiveRun(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	s := start(w)
	for _, key := range []string{"one", "two"} {
		s.post(w.Lotse.With("Idempotency-Key", key), "progress", api.RunProgress{
			TextDelta:  "Zanzibar",
			StatusLine: new("Zanzibar"),
			Steps:      []api.RunStep{{ID: "Zanzibar" + key, Title: "Map"}},
		}).OK()
	}
	w.Owner.Delete("/messages/%s", s.AnchorMessageID).OK()
	assert.Equal(t, "cancelled anchor_deleted", state(w, s.Run))
	assert.NotContains(t, w.Dump(), "Zanzibar")
}

func TestProgress_HasARateOfItsOwn(t *testing.T) {
	t.Parallel()
	w := h.New(t, h.Configure(func(c *config.Config) {
		// With so small a burst, only the default rate itself can carry the reports.
		c.RateLimit.Enabled, c.RateLimit.Progress.Burst, c.RateLimit.Poll.Burst = true, 4, 4
	}))
	runs := []started{start(w), start(w), start(w), start(w)}
	for range 20 {
		w.Time.Advance(time.Second / 20)
		for _, s := range runs {
			s.report(api.RunProgress{TextDelta: "a"})
		}
	}
	refused := runs[0].post(w.Lotse, "progress", api.RunProgress{}).Refused(http.StatusTooManyRequests, "rate_limited")
	assert.Contains(t, refused.Detail, "ratelimit.progress")
	assert.Empty(t, w.Lotse.Poll(), "polls go on")
}

func TestList_OnlyActiveRuns(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	start(w).finish("Done").OK()
	running, waiting := start(w), start(w)
	waiting.ask(api.RunInputKindQuestion)
	queued := w.Alex.RunFor(w.Alex.Say(w.Main, "@lotse later").ID)

	var active []ids.ID
	for _, run := range h.Decode[api.RunList](w.Sam.Get("/runs?active=true")).Items {
		active = append(active, run.ID)
	}
	assert.Equal(t, []ids.ID{queued.ID, waiting.ID, running.ID}, active)
	require.Len(t, h.Decode[api.RunList](w.Sam.Get("/runs?active=false")).Items, 4)
}
