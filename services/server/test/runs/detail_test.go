package runs_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	h "example.com/bothy/services/server/test/harness"
)

const lastWords = "cannot sign in with the key hunter2"

func TestDetail_StaysOutOfTheLogAndLeavesWithTheRunsMessages(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	for name, message := range map[string]func(api.Run) ids.ID{
		"trigger": func(run api.Run) ids.ID { return run.TriggeringMessageID },
		"anchor":  func(run api.Run) ids.ID { return run.AnchorMessageID },
		"reply":   func(run api.Run) ids.ID { return run.ReplyMessageID },
	} {
		s := start(w)
		end := api.RunFinish{State: api.RunEndStateFailed, Reason: lastWords, Reply: &api.RunReply{ContentMd: "Sorry"}}
		s.post(w.Lotse.With("Idempotency-Key", name), "finish", end).OK()

		ended := w.Sam.Run(s.ID)
		assert.Equal(t, "agent_failed", ended.StateReason, name)
		assert.Equal(t, lastWords, ended.Detail, name)
		assert.Zero(t, w.Count("event_log WHERE payload::text LIKE '%hunter2%'"), name)

		w.Owner.Delete("/messages/%s", message(ended)).OK()
		assert.NotContains(t, w.Dump(), "hunter2", name)
		assert.Equal(t, "failed agent_failed", state(w, ended), name)
	}
}

func TestStateReason_IsAlwaysACodeOfTheServer(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	for _, c := range []struct {
		end     api.RunEndState
		stopped bool
		want    string
	}{
		{end: api.RunEndStateCompleted, want: "completed"},
		{end: api.RunEndStateFailed, want: "failed agent_failed"},
		{end: api.RunEndStateCancelled, want: "cancelled agent_cancelled"},
		{end: api.RunEndStateCancelled, stopped: true, want: "cancelled cancelled_by_user"},
	} {
		s := start(w)
		if c.stopped {
			s.post(w.Alex, "cancel", nil).OK()
		}
		s.post(w.Lotse, "finish", api.RunFinish{State: c.end, Reason: "access_revoked"}).OK()
		assert.Equal(t, c.want, state(w, s.Run))
	}
}
