package runs_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	h "example.com/bothy/services/server/test/harness"
)

func TestMainJob(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	live := w.Sam.Listen()
	file := w.Alex.Upload(w.Allgemein, "report.txt", []byte("quarterly numbers"))
	trigger := w.Alex.Say(w.Main, "@lotse look at this", file.ID)
	assert.Equal(t, api.TriggerStateReceived, trigger.TriggerState)
	assert.Empty(t, w.Lotse.Poll())
	w.Lotse.Get("/files/%s/content", file.ID).Refused(http.StatusConflict, "file_not_ready")

	polled := make(chan api.EventPage)
	go func() { polled <- h.Decode[api.EventPage](w.Lotse.Get("/agents/me/consumers/a/events?wait=60")) }()
	w.RunJobs()
	invocations := (<-polled).Events
	require.Len(t, invocations, 1)
	runID := h.Payload[api.AgentInvocationPayload](invocations[0]).RunID

	model := w.Lotse.As(invocations[0].InvocationToken)
	model.Post(api.RunStart{InvocationToken: model.Token}, "/runs/%s/start", runID).OK()
	given := h.Decode[api.RunContext](model.Get("/runs/%s/context", runID))
	assert.Equal(
		t,
		"quarterly numbers",
		string(model.Get("/files/%s/content", given.TriggerMessage.Attachments[0].File.ID).OK().Body),
	)
	run := h.Decode[api.Run](
		model.Post(
			api.RunFinish{State: api.RunEndStateCompleted, Reply: &api.RunReply{ContentMd: "17 bytes"}},
			"/runs/%s/finish",
			runID,
		),
	)

	thread := w.Sam.History(run.ThreadID)
	require.Len(t, thread, 2)
	assert.Equal(t, runID, thread[0].RunID)
	assert.Equal(t, "17 bytes", thread[1].ContentMd)
	assert.Equal(t, run.ReplyMessageID, thread[1].ID)
	assert.Equal(t, api.TriggerStateDone, w.Alex.Message(trigger.ID).TriggerState)
	assert.Equal(
		t,
		[]string{
			"message.created",
			"thread.created",
			"run.state_changed",
			"message.created",
			"agent.updated",
			"file.updated",
		},
		h.Types(live.Until("file.updated")),
	)
}
