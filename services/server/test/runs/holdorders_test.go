package runs_test

import (
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	h "example.com/bothy/services/server/test/harness"
)

func TestHold_WaitsForTheText(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	m := share(w, w.Alex, w.Main, "@lotse read this")
	held := w.Alex.RunFor(m.ID)
	passStalled(w, time.Second)
	perform(w, fileOf(m), checkJob)
	run := w.Alex.Run(held.ID)
	assert.Equal(t, lacking(m, api.FileLackText), run.AwaitedFiles)
	assert.Equal(t, held.InvocationHeldUntil, run.InvocationHeldUntil)
	assert.Empty(t, w.Lotse.Poll())

	perform(w, fileOf(m), textJob)
	text := h.Decode[api.FileText](startOf(w, run).model.Get("/files/%s/text", fileOf(m)))
	assert.Contains(t, text.Text, "quarterly numbers")
}

// holdModel says what should become of a held run.
type holdModel struct {
	// lacks has an entry for each message whose file is not ready.
	lacks       map[ids.ID]api.FileLack
	waited      time.Duration
	ended       bool
	invocations int
}

func (m *holdModel) review(w *h.World) {
	for _, lack := range m.lacks {
		limit := w.Config.File.InvocationHoldMax
		if lack == api.FileLackTranscript {
			limit = w.Config.Voice.TranscriptHoldMax
		}
		if m.waited < limit {
			return
		}
	}
	if !m.ended {
		m.invocations = 1
	}
}

// holdStep is something that happens to a held run, and what that means for the model.
type holdStep struct {
	name       string
	do, expect func()
}

// holdSteps opens a run that waits for two documents and a transcript. In some order, the steps end its hold.
func holdSteps(w *h.World, random *rand.Rand) (api.Run, *holdModel, []holdStep) {
	thread := w.Alex.OpenThread(w.Allgemein).ID
	voice, earlier := speak(w, thread, ""), share(w, w.Alex, thread, "")
	request := share(w, w.Alex, thread, "@lotse read all this")
	run := w.Alex.RunFor(request.ID)
	model := &holdModel{lacks: map[ids.ID]api.FileLack{
		voice.ID: api.FileLackTranscript, earlier.ID: api.FileLackCheck, request.ID: api.FileLackCheck,
	}}
	job := func(m api.Message, kind string, from, to api.FileLack) holdStep {
		return holdStep{kind, func() { perform(w, fileOf(m), kind) }, func() {
			if model.lacks[m.ID] == from {
				if model.lacks[m.ID] = to; to == "" {
					delete(model.lacks, m.ID)
				}
			}
		}}
	}
	remove := func(name string, m api.Message) holdStep {
		return holdStep{name, func() { w.Alex.Delete("/messages/%s", m.ID).OK() }, func() {
			delete(model.lacks, m.ID)
			model.ended = model.ended || m.ID == request.ID
		}}
	}
	const tick = 45 * time.Second
	wait := holdStep{"wait", func() { passStalled(w, tick) }, func() { model.waited += tick }}
	steps := []holdStep{wait, wait, wait, job(voice, transcriptJob, api.FileLackTranscript, "")}
	for _, m := range []api.Message{earlier, request} {
		text := job(m, textJob, api.FileLackText, "")
		steps = append(steps, job(m, checkJob, api.FileLackCheck, api.FileLackText), text, text)
	}
	for _, sometimes := range []holdStep{
		remove("delete voice", voice), remove("delete earlier", earlier), remove("delete trigger", request),
		{"cancel", func() { w.Alex.Post(nil, "/runs/%s/cancel", run.ID).OK() }, func() { model.ended = true }},
	} {
		if random.IntN(4) == 0 {
			steps = append(steps, sometimes)
		}
	}
	random.Shuffle(len(steps), func(i, j int) { steps[i], steps[j] = steps[j], steps[i] })
	return run, model, steps
}

func TestHold_InvokesExactlyOnceInEveryOrder(t *testing.T) {
	t.Parallel()
	w := withTranscription(t)
	random := rand.New(rand.NewPCG(15, 1)) //nolint:gosec // Seeded, so that a failure repeats.
	for round := range 25 {
		run, model, steps := holdSteps(w, random)
		history := fmt.Sprint("round ", round)
		for _, step := range steps {
			step.do()
			step.expect()
			model.review(w)
			history += ", " + step.name
			require.Equal(t, model.invocations, invocationsOf(w, run), history)
		}
	}
}

func TestHold_InvokesExactlyOnceWhenAllHappensAtOnce(t *testing.T) {
	t.Parallel()
	w := withTranscription(t)
	random := rand.New(rand.NewPCG(15, 2)) //nolint:gosec // Seeded, so that a failure repeats.
	for round := range 16 {
		run, model, steps := holdSteps(w, random)
		// In every other round the clock stands still, so that no timeout can make up for a lost release.
		timesOut := round%2 == 0
		var all sync.WaitGroup
		for _, step := range steps {
			if step.expect(); step.name != "wait" {
				all.Go(step.do)
			}
		}
		if timesOut {
			passStalled(w, w.Config.File.InvocationHoldMax)
		}
		all.Wait()
		for _, file := range run.AwaitedFiles {
			perform(w, file.FileID, textJob)
		}
		if model.ended {
			assert.LessOrEqual(t, invocationsOf(w, run), 1, "round %d", round)
		} else {
			assert.Equal(t, 1, invocationsOf(w, run), "round %d", round)
		}
		assert.Empty(t, w.Alex.Run(run.ID).AwaitedFiles, "round %d", round)
	}
	assert.Zero(t, w.Count(`event_log invocation JOIN event_log ended USING (resource_id)
		WHERE invocation.type = 'agent.invocation' AND ended.payload #>> '{run,state}' = 'cancelled'
			AND ended.seq < invocation.seq`), "no run is invoked after its end")
}
