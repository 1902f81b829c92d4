package runs_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/files/adapters/transcription/transcriptiontest"
	"example.com/bothy/services/server/internal/platform/config"
	h "example.com/bothy/services/server/test/harness"
)

func (s started) followups() []string { return contents(s.report(api.RunProgress{}).Followups) }

func (s started) input() api.RunInput { return *s.report(api.RunProgress{}).Input }

func TestFollowUp_WaitsForItsFilesAndKeepsItsAuthorsOrder(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	s := start(w)
	m := share(w, w.Alex, s.ThreadID, "this")
	w.Alex.Say(s.ThreadID, "read it")
	w.Owner.Say(s.ThreadID, "hurry")
	s.report(api.RunProgress{AbsorbedMessageIDs: []ids.ID{m.ID}})
	assert.Equal(t, []string{"authorized:hurry"}, s.followups())
	assert.Equal(t, "received", trigger(w, m))
	assert.Equal(t, lacking(m, api.FileLackCheck), w.Alex.Run(s.ID).AwaitedFiles)

	w.RunJobs()
	assert.Equal(t, []string{"authorized:this", "authorized:read it", "authorized:hurry"}, s.followups())
	run := s.report(api.RunProgress{})
	assert.Equal(t, api.ScanStatusClean, run.Followups[0].Attachments[0].File.ScanStatus)
	assert.Empty(t, append(run.AwaitedFiles, run.MissingFiles...))
	w.Time.Advance(w.Config.File.InvocationHoldMax)
	w.RunJobs()
	assert.Equal(t, 3, w.Count("event_log WHERE type = 'agent.followup'"))
}

func TestFollowUp_ADeletedOneHoldsNoOther(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	s := start(w)
	m := share(w, w.Alex, s.ThreadID, "this")
	w.Alex.Say(s.ThreadID, "never mind")
	w.Alex.Delete("/messages/%s", m.ID).OK()
	passStalled(w, 0)
	assert.Equal(t, []string{"authorized:never mind"}, s.followups())
	assert.Empty(t, w.Alex.Run(s.ID).AwaitedFiles)
}

func TestFollowUp_GoesWithoutItsFileAfterTheLimit(t *testing.T) {
	t.Parallel()
	w := h.New(t, h.Configure(func(c *config.Config) { c.Run.OrphanTimeout = time.Hour }))
	s := start(w)
	taken, left := share(w, w.Alex, s.ThreadID, "taken"), share(w, w.Alex, s.ThreadID, "left")
	passStalled(w, w.Config.File.InvocationHoldMax-time.Second)
	assert.Empty(t, s.followups())
	passStalled(w, time.Second)
	assert.Len(t, s.followups(), 2)

	s.report(api.RunProgress{AbsorbedMessageIDs: []ids.ID{taken.ID}})
	s.finish("done").OK()
	assert.Equal(t, lacking(taken, api.FileLackCheck), w.Alex.Run(s.ID).MissingFiles)
	assert.Subset(t, w.Alex.RunFor(left.ID).AwaitedFiles, lacking(left, api.FileLackCheck))
}

func TestQuestion_AnAnswerReachesTheAgentWithItsFilesReady(t *testing.T) {
	t.Parallel()
	w := withTranscription(t)
	s := start(w)
	for _, c := range []struct {
		text, transcript string
		send             func() api.Message
	}{
		{send: func() api.Message { return share(w, w.Alex, s.ThreadID, "") }},
		{text: "page 2", send: func() api.Message { return share(w, w.Alex, s.ThreadID, "page 2") }},
		{transcript: transcriptiontest.Heard, send: func() api.Message { return speak(w, s.ThreadID, "") }},
	} {
		s.ask(api.RunInputKindQuestion)
		m := c.send()
		assert.Equal(t, api.RunInputStateOpen, s.input().State)
		assert.Equal(t, "received", trigger(w, m))

		w.RunJobs()
		answer := s.input().Answer
		require.NotNil(t, answer)
		require.Len(t, answer.Attachments, 1)
		file := answer.Attachments[0].File
		assert.Equal(t, []any{m.ID, w.Alex.ID, c.text, fileOf(m), api.ScanStatusClean, c.transcript},
			[]any{answer.MessageID, answer.AnsweredBy, answer.Text, file.ID, file.ScanStatus, file.Transcript.Text})
		assert.Equal(t, "followup_delivered", trigger(w, m))
		assert.Empty(t, s.followups())

		w.Alex.Delete("/messages/%s", m.ID).OK()
		assert.Empty(t, s.input().Answer.Attachments)
		assert.NotContains(t, w.Dump(), file.OriginalName)
	}
	assert.Equal(t, 3, w.Count("audit_log WHERE action = 'run.answered' AND actor_id = $1", w.Alex.ID))
}

func TestQuestion_DoesNotExpireWhileItsAnswerIsHeld(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	s := start(w)
	s.ask(api.RunInputKindQuestion)
	w.Pass(w.Config.Run.InputTTL - time.Second)
	m := share(w, w.Alex, s.ThreadID, "")
	passStalled(w, time.Minute)
	assert.Equal(t, api.RunInputStateOpen, s.input().State)
	passStalled(w, w.Config.File.InvocationHoldMax)
	assert.Equal(t, api.RunInputStateAnswered, s.input().State)
	assert.Equal(t, lacking(m, api.FileLackCheck), w.Alex.Run(s.ID).MissingFiles)
}

func TestQuestion_IsNotAnsweredByAFileThatWasSentBeforeIt(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	s := start(w)
	share(w, w.Alex, s.ThreadID, "by the way")
	s.ask(api.RunInputKindQuestion)
	w.RunJobs()
	assert.Equal(t, api.RunInputStateOpen, s.input().State)
	assert.Equal(t, []string{"authorized:by the way"}, s.followups())
}
