package sync_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/platform/config"
	h "example.com/bothy/services/server/test/harness"
)

func startRun(w *h.World) api.Run {
	run := w.Alex.RunFor(w.Alex.Say(w.Main, "@lotse go").ID)
	w.Lotse.StartRun(run.ID)
	return run
}

func report(w *h.World, run api.Run, progress api.RunProgress) {
	w.Lotse.Post(progress, "/runs/%s/progress", run.ID).OK()
}

// watcher follows a run as docs/api/sync.md says. It fails on a gap, which the server is to spare it.
type watcher struct {
	*h.Socket
	t   testing.TB
	run api.Run
	// wholes counts the events that had the whole state.
	wholes int
}

func watch(c *h.Client, run api.Run) *watcher {
	v := &watcher{Socket: c.Listen(), t: c.Server.T}
	v.refocus(run)
	return v
}

func (v *watcher) refocus(run api.Run) {
	for _, event := range focus(v.Socket, run.ThreadID) {
		v.apply(event)
	}
}

func (v *watcher) apply(event api.Event) {
	if event.Type == api.EventTypeRunUpdated {
		v.run = h.Payload[api.RunPayload](event).Run
		v.wholes++
	}
	if event.Type != api.EventTypeRunProgress {
		return
	}
	added := h.Payload[api.RunProgressPayload](event)
	require.Equal(v.t, []any{v.run.ID, v.run.ProgressSeq}, []any{added.RunID, added.PreviousSeq})
	v.run.ProgressSeq, v.run.Text = added.ProgressSeq, v.run.Text+added.TextDelta
	if added.StatusLine != nil {
		v.run.StatusLine = *added.StatusLine
	}
	v.run.Steps = mergeSteps(v.run.Steps[min(int(added.DroppedSteps), len(v.run.Steps)):], added.Steps)
}

func mergeSteps(steps, reported []api.RunStep) []api.RunStep {
	for _, step := range reported {
		if i := slices.IndexFunc(steps, func(s api.RunStep) bool { return s.ID == step.ID }); i >= 0 {
			steps[i] = step
		} else {
			steps = append(steps, step)
		}
	}
	return steps
}

// reach reads until the watcher has come as far as want, and requires the same progress.
func (v *watcher) reach(want api.Run) {
	v.t.Helper()
	for v.run.ID != want.ID || v.run.ProgressSeq < want.ProgressSeq {
		v.apply(v.Next().Event)
	}
	require.Equal(v.t, progressOf(want), progressOf(v.run))
}

func progressOf(run api.Run) []any { return []any{run.Text, run.StatusLine, run.Steps} }

func TestProgress_WatchersGetTheWholeOnceAndThenWhatWasAdded(t *testing.T) {
	t.Parallel()
	w := h.New(t, onlyNotified)
	other, run := w.Node(), startRun(w)
	steps := []api.RunStep{{ID: "1", Title: "Read"}, {ID: "2", Title: "Write"}}
	report(w, run, api.RunProgress{TextDelta: "Hello", StatusLine: new("Busy"), Steps: steps})
	head := w.Head()
	near, far := watch(w.Sam, run), watch(w.Sam.On(other), run)
	robin, unfocused := w.Robin.On(other).Listen(), w.Sam.On(other).Listen()
	assert.Empty(t, focus(robin, run.ThreadID, ids.New()))

	steps[1].State = api.RunStepStateDone
	report(w, run, api.RunProgress{TextDelta: ", Sam", StatusLine: new("Busy"), Steps: steps[1:]})
	for _, v := range []*watcher{near, far} {
		assert.Equal(t, "Hello", v.run.Text)
		event := v.Next().Event
		assert.Zero(t, event.Seq)
		assert.Equal(t,
			api.RunProgressPayload{RunID: run.ID, PreviousSeq: 1, ProgressSeq: 2, TextDelta: ", Sam", Steps: steps[1:]},
			h.Payload[api.RunProgressPayload](event))
	}
	assert.Equal(t, head, w.Head(), "progress is not logged")

	again := focus(far.Socket, run.ThreadID)
	require.Equal(t, []string{"run.updated"}, h.Types(again), "a client repairs a gap with focus")
	assert.Equal(t, []any{"Hello, Sam", "Busy", steps}, progressOf(h.Payload[api.RunPayload](again[0]).Run))

	w.Grant(w.Robin, w.Eskalation, api.LevelRead)
	w.Alex.Say(w.Main, "next")
	assert.Equal(t, api.EventTypeAccessChanged, robin.Next().Event.Type)
	assert.Equal(t, api.EventTypeMessageCreated, unfocused.Next().Event.Type)
}

func TestProgress_TheNextRunInAThreadBeginsWithItsWholeState(t *testing.T) {
	t.Parallel()
	w := h.New(t, onlyNotified)
	first := startRun(w)
	sam := watch(w.Sam, first)
	report(w, first, api.RunProgress{TextDelta: "One"})
	report(w, first, api.RunProgress{TextDelta: "Two"})
	sam.reach(w.Sam.Run(first.ID))
	w.Lotse.Post(api.RunFinish{State: api.RunEndStateCompleted}, "/runs/%s/finish", first.ID).OK()

	file := w.Alex.Upload(w.Allgemein, "a.txt", []byte("a"))
	second := w.Alex.RunFor(w.Alex.Say(first.ThreadID, "@lotse again", file.ID).ID)
	require.NotZero(t, second.InvocationHeldUntil)
	w.RunJobs()
	for shown := second; shown.ID != second.ID || !shown.InvocationHeldUntil.IsZero(); { // watchers see the hold end
		if event := sam.Next().Event; event.Type == api.EventTypeRunStateChanged {
			shown = h.Payload[api.RunPayload](event).Run
		}
	}
	w.Lotse.StartRun(second.ID)
	report(w, second, api.RunProgress{TextDelta: "Three"})
	sam.reach(w.Sam.Run(second.ID))
	assert.Equal(t, "Three", sam.run.Text)
}

func TestProgress_IsNotReadForThoseWhoMayNotSeeIt(t *testing.T) {
	t.Parallel()
	w := h.New(t, onlyNotified)
	run := startRun(w)
	report(w, run, api.RunProgress{TextDelta: "Public"})
	sam, witness := watch(w.Sam, run), w.Alex.Listen()
	w.Revoke(w.SamGrant)
	sam.Until(api.EventTypeAccessChanged)

	assert.Zero(t, w.CountQueries("ProgressAfter", func() {
		report(w, run, api.RunProgress{TextDelta: " secret"})
		// The second message comes in a later round of the tail than the report's signal.
		for range 2 {
			w.Alex.Say(w.Main, "next")
			witness.Until(api.EventTypeMessageCreated)
		}
	}))
	assert.Empty(t, focus(sam.Socket, run.ThreadID))
}

func TestProgress_ALostSignalIsMadeUpFor(t *testing.T) {
	t.Parallel()
	w := h.New(t, quickTicks)
	run := startRun(w)
	report(w, run, api.RunProgress{TextDelta: "Hello"})
	sam := watch(w.Sam, run)
	// This is what a node leaves behind that dies between the commit of a report and its signal.
	w.Exec(`WITH piece AS (INSERT INTO run_text VALUES ($1, 2, ', Sam')) UPDATE runs SET progress_seq = 2`, run.ID)
	sam.reach(w.Sam.Run(run.ID))
	assert.Equal(t, []any{"Hello, Sam", 1}, []any{sam.run.Text, sam.wholes})
}

func TestProgress_AReaderThatPausesIsNotClosed(t *testing.T) {
	t.Parallel()
	w := h.New(t, quickTicks, h.Configure(func(c *config.Config) { c.Sync.OutboundQueueBytes = 1 << 20 }))
	run := startRun(w)
	report(w, run, api.RunProgress{TextDelta: "Hello"})
	paused, healthy := watch(w.Sam, run), watch(w.Alex, run)
	// 12 MB are more than the queue and the buffers of the connection hold.
	for round := range int64(60) {
		steps := make([]api.RunStep, 20)
		for i := range steps {
			steps[i] = api.RunStep{ID: fmt.Sprint(i), Title: fmt.Sprint(round), Detail: strings.Repeat("a", 10000)}
		}
		report(w, run, api.RunProgress{TextDelta: ".", Steps: steps})
		for healthy.run.ProgressSeq < round+2 {
			healthy.apply(healthy.Next().Event)
		}
	}
	paused.reach(w.Sam.Run(run.ID))
	assert.Equal(t, 1, paused.wholes)
}

func TestProgress_EveryWatcherEndsWithWhatWasReported(t *testing.T) {
	t.Parallel()
	const maxSteps, maxBytes = 4, 400
	w := h.New(t, quickTicks, h.Configure(func(c *config.Config) {
		c.Run.MaxSteps, c.Message.MaxContentBytes = maxSteps, maxBytes
	}))
	other, run := w.Node(), startRun(w)
	random := rand.New(rand.NewPCG(20, 1)) //nolint:gosec // Seeded, so that a failure repeats.
	steady, restless, sam := watch(w.Alex.On(other), run), watch(w.Owner, run), watch(w.Sam.On(other), run)
	want, streamed, grant := api.Run{Steps: []api.RunStep{}}, "", w.SamGrant

	for round := range 12 {
		// Sam gets nothing in this round, and then one update for all of its reports.
		w.Revoke(grant)
		for range 1 + random.IntN(12) {
			progress := api.RunProgress{
				TextDelta:  strings.Repeat("ä", random.IntN(9)),
				TextOffset: new(int64(len(streamed))),
			}
			streamed += progress.TextDelta
			if random.IntN(3) == 0 {
				want.StatusLine = strings.Repeat("z", random.IntN(3))
				progress.StatusLine = &want.StatusLine
			}
			for range random.IntN(4) {
				step := api.RunStep{ID: fmt.Sprint(random.IntN(2 * maxSteps)), Title: fmt.Sprint(random.Int())}
				progress.Steps = append(progress.Steps, step)
			}
			for range 1 + random.IntN(2) {
				report(w, run, progress)
				want.Steps = mergeSteps(want.Steps, progress.Steps)
				want.Steps = want.Steps[max(len(want.Steps)-maxSteps, 0):]
			}
			if random.IntN(4) == 0 {
				restless.refocus(run)
			}
		}
		grant = w.Grant(w.Sam, w.Allgemein, api.LevelRead)
		want.Text = streamed[:min(len(streamed), maxBytes)]
		stored := w.Alex.Run(run.ID)
		require.Equal(t, progressOf(want), progressOf(stored), "round %d", round)
		for _, v := range []*watcher{steady, restless, sam} {
			v.reach(stored)
		}
	}
	assert.Greater(t, len(streamed), maxBytes)
	assert.LessOrEqual(t, steady.wholes, 2, "at the focus, and for the first report")
}
