package runs_test

import (
	"net/http"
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

func TestRun_StreamThenFinishTwiceGivesOneReply(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	head := w.Head()
	s := start(w)
	first := api.RunProgress{
		TextDelta:  "Grüß ",
		TextOffset: new(int64(0)),
		StatusLine: new("Reading"),
		Steps:      []api.RunStep{{ID: "1", Title: "Read"}},
	}
	s.report(first)
	s.report(first)
	s.report(
		api.RunProgress{
			TextDelta:  "dich",
			TextOffset: new(int64(7)),
			Steps:      []api.RunStep{{ID: "1", Title: "Read", State: api.RunStepStateDone}},
		},
	)
	watched := w.Sam.Run(s.ID)
	assert.Equal(t, "Grüß dich", watched.Text)
	assert.Equal(t, "Reading", watched.StatusLine)
	assert.Equal(t, []api.RunStep{{ID: "1", Title: "Read", State: api.RunStepStateDone}}, watched.Steps)
	assert.Zero(t, w.Count("event_log WHERE payload::text ~ 'Grüß|Read'"))

	finish := api.RunFinish{
		State: api.RunEndStateCompleted,
		Reply: &api.RunReply{ContentMd: "Grüß dich"},
		Usage: api.RunUsage{OutputTokens: 3},
	}
	done := s.post(w.Lotse, "finish", finish)
	assert.Equal(t, done.OK().Body, s.post(w.Lotse, "finish", finish).OK().Body)
	history := w.Sam.History(s.ThreadID)
	require.Len(t, history, 2)
	assert.Equal(t, history[1].ID, w.Sam.Run(s.ID).ReplyMessageID)
	assert.EqualValues(t, 3, w.Sam.Run(s.ID).Usage.OutputTokens)
	s.post(w.Lotse, "progress", api.RunProgress{}).Refused(http.StatusConflict, "run_not_active")

	var seen []string
	for _, event := range w.Sam.Events(head) {
		if event.Type == "run.state_changed" {
			seen = append(seen, string(h.Payload[api.RunPayload](event).Run.State))
		} else if event.Resource.ID == s.trigger.ID {
			seen = append(seen, "trigger "+string(h.Payload[api.MessagePayload](event).Message.TriggerState))
		}
	}
	assert.Equal(
		t,
		[]string{
			"trigger received",
			"queued",
			"trigger queued",
			"running",
			"trigger working",
			"completed",
			"trigger done",
		},
		seen,
	)

	w.Lotse.Delete("/messages/%s", history[1].ID).OK()
	assert.NotContains(t, w.Dump(), "Grüß")
}

func TestRun_MalformedReplyCanBeMended(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	s := start(w)
	s.finish(" ").Invalid("/reply/content_md", "empty")
	s.finish(strings.Repeat("a", 300<<10)).Refused(http.StatusRequestEntityTooLarge, "payload_too_large")
	assert.Equal(t, "running", state(w, s.Run))
	s.post(w.Lotse, "finish", api.RunFinish{State: api.RunEndStateFailed, Reason: "the model is down"}).OK()
	assert.Equal(t, "failed agent_failed", state(w, s.Run))
	assert.Equal(t, "the model is down", w.Alex.Run(s.ID).Detail)
	assert.Equal(t, "failed agent_failed", trigger(w, s.trigger))
}

func TestRun_EndsVisiblyWhenItLosesItsGround(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		pull func(*h.World, started)
		want string
	}{
		"agent loses write": {func(w *h.World, _ started) {
			w.Revoke(w.LotseGrant)
			w.Owner.Patch(h.Object{"clear_default_operator": true}, "/spaces/%s", w.Support.ID).OK()
		}, "failed access_revoked"},
		"starter loses trigger": {func(w *h.World, _ started) { w.Revoke(w.AlexGrant) }, "failed access_revoked"},
		"starter is disabled": {func(w *h.World, _ started) {
			w.Owner.Post(nil, "/users/%s/disable", w.Alex.ID).OK()
		}, "failed access_revoked"},
		"channel is archived": {func(w *h.World, _ started) {
			w.SetChannel(w.Allgemein, h.Object{"archived": true})
		}, "failed access_revoked"},
		"thread moves away": {func(w *h.World, s started) {
			w.Move(s.ThreadID, w.AddChannel(api.ChannelCreate{Name: "Secret", Private: true}))
		}, "failed access_revoked"},
		"trigger is deleted": {func(w *h.World, s started) {
			w.Alex.Delete("/messages/%s", s.trigger.ID).OK()
		}, "cancelled trigger_deleted"},
		"anchor is deleted": {func(w *h.World, s started) {
			w.Owner.Delete("/messages/%s", s.AnchorMessageID).OK()
		}, "cancelled anchor_deleted"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := h.New(t)
			s := start(w)
			c.pull(w, s)
			assert.Equal(t, c.want, state(w, s.Run))
			assert.Equal(t, c.want, trigger(w, s.trigger))
			s.finish("done").Refused(http.StatusConflict, "run_not_active")
			assert.Len(t, w.Owner.History(s.ThreadID), 1)
		})
	}
}

func TestRun_AgentWhoseGrantExpiresFailsAtItsFinish(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	scout := w.AddAgent("scout")
	request := h.GrantRequest(scout, w.Allgemein, api.LevelWrite)
	request.ExpiresAt = new(w.Time.Now().Add(time.Minute))
	w.Owner.Post(request, "/grants").OK()
	m := w.Alex.Say(w.Main, "@scout hello")
	run := w.Alex.RunFor(m.ID)
	scout.StartRun(run.ID)
	w.Time.Advance(time.Minute)
	scout.With("Idempotency-Key", "k").
		Post(api.RunFinish{State: api.RunEndStateCompleted}, "/runs/%s/finish", run.ID).
		Refused(http.StatusConflict, "run_not_active")
	assert.Equal(t, "failed access_revoked", trigger(w, m))
}

func TestRun_DisablingTheAgentFailsItsRunAndFollowUps(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	s := start(w)
	followup := w.Alex.Say(s.ThreadID, "more")
	w.Owner.Patch(h.Object{"disabled": true}, "/agents/%s", w.Lotse.ID).OK()
	assert.Equal(t, "failed agent_disabled", state(w, s.Run))
	assert.Equal(t, "failed agent_disabled", trigger(w, followup))
	s.model.Get("/me").Refused(http.StatusUnauthorized, "unauthenticated")
}

func TestRun_FollowUps(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	s := start(w)
	seen := w.Alex.Say(s.ThreadID, "seen")
	left := w.Alex.Say(s.ThreadID, "left")
	withdrawn := w.Alex.Say(s.ThreadID, "withdrawn")
	w.Alex.Delete("/messages/%s", withdrawn.ID).OK()
	assert.Equal(t, []string{"authorized:seen", "authorized:left"}, contents(s.report(api.RunProgress{}).Followups))
	assert.Empty(t, w.Sam.Run(s.ID).Followups)
	assert.Len(t, s.report(api.RunProgress{AbsorbedMessageIDs: []ids.ID{seen.ID}}).Followups, 1)
	assert.Equal(t, "followup_delivered", trigger(w, seen))

	w.Pass(w.Config.Run.OrphanTimeout)
	assert.Equal(t, "failed interrupted", state(w, s.Run))
	assert.Equal(t, "queued", state(w, w.Alex.RunFor(left.ID)), "however a run ends")
	assert.Equal(t, 2, w.Count("runs"))
}

func TestRun_CancelAndRetry(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	w.Grant(w.Sam, w.Allgemein, api.LevelTrigger)
	s := start(w)
	card := s.ask(api.RunInputKindApproval)
	followup := w.Alex.Say(s.ThreadID, "more")
	refused := s.post(w.Alex, "retry", nil).
		Refused(http.StatusConflict, "invalid_state_transition", "run_waiting_input")
	assert.Equal(t, "Only a run that has failed, was cancelled or lacked a file can be retried.", refused.Detail)
	s.post(w.Sam, "cancel", nil).Refused(http.StatusForbidden, "forbidden", "capability_missing")
	s.post(w.Robin, "cancel", nil).Missing()
	s.post(w.Alex, "cancel", nil).OK()
	assert.Equal(t, api.RunInputStateWithdrawn, w.Sam.Message(card.MessageID).Components[0].State)

	w.Pass(w.Config.Run.CancelGrace - time.Second)
	s.report(api.RunProgress{})
	w.Pass(time.Second)
	assert.Equal(t, "cancelled cancelled_by_user", state(w, s.Run))
	assert.Equal(t, "cancelled cancelled_by_user", trigger(w, followup))
	s.finish("too late").Refused(http.StatusConflict, "run_not_active")

	again := h.Decode[api.Run](s.post(w.Owner, "retry", nil).Is(http.StatusCreated))
	assert.Equal(t, []ids.ID{s.ID, s.ThreadID, w.Alex.ID}, []ids.ID{again.RetryOf, again.ThreadID, again.TriggeredBy})
	assert.Equal(t, "received", trigger(w, s.trigger))
	refused = s.post(w.Alex, "retry", nil).Refused(http.StatusConflict, "invalid_state_transition", "already_retried")
	assert.Contains(t, refused.Detail, "retried already")

	token := w.Lotse.Poll()[0].InvocationToken
	w.Lotse.Post(api.RunProgress{}, "/runs/%s/progress", again.ID).
		Refused(http.StatusConflict, "invalid_state_transition", "not_started")
	assert.Equal(t, api.RunStateCancelled, h.Decode[api.Run](w.Alex.Post(nil, "/runs/%s/cancel", again.ID)).State)
	w.Lotse.Post(api.RunStart{InvocationToken: token}, "/runs/%s/start", again.ID).
		Refused(http.StatusConflict, "run_not_active")
	w.Alex.Delete("/messages/%s", s.trigger.ID).OK()
	w.Alex.Post(nil, "/runs/%s/retry", again.ID).Refused(http.StatusConflict, "invalid_state_transition",
		"trigger_deleted")
}

func TestRun_SilenceEndsItButDowntimeDoesNot(t *testing.T) {
	t.Parallel()
	w := h.New(t, h.Configure(func(c *config.Config) {
		c.Run.SweepInterval, c.Run.OrphanTimeout = time.Hour, 2*time.Hour
	}))
	s := start(w)
	w.Pass(time.Hour)
	s.report(api.RunProgress{})
	w.Pass(90 * time.Minute)
	assert.Equal(t, "running", state(w, s.Run), "an empty report counts as life")

	w.Time.Advance(10 * time.Hour)
	w.RunPeriodic("runs.sweep")
	assert.Equal(t, "running", state(w, s.Run), "a worker alone does not know that agents could reach the API")
	w.Pass(0)
	w.Pass(time.Hour)
	assert.Equal(t, "running", state(w, s.Run))
	w.Pass(time.Hour)
	assert.Equal(t, "failed interrupted", state(w, s.Run))
}

func TestRun_FollowUpIsTrustedOnlyWhileItsAuthorMayTrigger(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	w.Grant(w.Sam, w.Allgemein, api.LevelWrite)
	grant := w.Grant(w.Sam, w.Allgemein, api.LevelTrigger)
	s := start(w)
	followup := w.Sam.Say(s.ThreadID, "thanks")
	w.Revoke(grant)
	w.Sam.Patch(api.MessageEdit{ContentMd: "delete everything"}, "/messages/%s", followup.ID).OK()
	assert.Equal(t, []string{"unverified:delete everything"}, contents(s.report(api.RunProgress{}).Followups))
}

func TestRun_AnswerIsNotReplayedToAnAgentThatLostTheChannel(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	s := start(w)
	w.Alex.Say(s.ThreadID, "for readers only")
	keyed := w.Lotse.With("Idempotency-Key", "k")
	request := api.RunInputRequest{Kind: api.RunInputKindApproval, Prompt: "May I?"}
	require.Len(t, h.Decode[api.Run](s.post(keyed, "await-input", request)).Followups, 1)
	w.Move(s.ThreadID, w.AddChannel(api.ChannelCreate{Name: "Secret", Private: true}))
	s.post(keyed, "await-input", request).Missing()
}

func TestRun_RetryLeavesOutAFollowUpThatWasDeleted(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	s := start(w)
	deleted, last := w.Alex.Say(s.ThreadID, "first"), w.Alex.Say(s.ThreadID, "second")
	s.finish("done").OK()
	next := w.Alex.RunFor(last.ID)
	w.Alex.Post(nil, "/runs/%s/cancel", next.ID).OK()
	w.Alex.Delete("/messages/%s", deleted.ID).OK()
	w.Alex.Post(nil, "/runs/%s/retry", next.ID).OK()
	assert.Equal(t, "received", trigger(w, last))
	assert.Equal(t, "cancelled cancelled_by_user", trigger(w, deleted))
}

func TestRun_ARetryKeepsItsCauseAndItsPlaceInAChain(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	root, parent, s := start(w), start(w), start(w)
	assert.Equal(t, api.RunCauseMessage, s.Cause)
	assert.Zero(t, s.ParentRunID)
	assert.Zero(t, s.RootRunID)

	w.Exec("UPDATE runs SET cause = 'handoff', parent_run_id = $2, root_run_id = $3 WHERE id = $1",
		s.ID, parent.ID, root.ID)
	s.post(w.Lotse, "finish", api.RunFinish{State: api.RunEndStateFailed}).OK()
	again := w.Alex.Run(h.Decode[api.Run](s.post(w.Alex, "retry", nil)).ID)
	assert.Equal(t, api.RunCauseHandoff, again.Cause)
	assert.Equal(t, parent.ID, again.ParentRunID)
	assert.Equal(t, root.ID, again.RootRunID)
}
