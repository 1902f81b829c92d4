package runs_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	h "example.com/bothy/services/server/test/harness"
)

// privateChannel adds a private channel that Alex and Lotse can work in, and Sam cannot read.
func privateChannel(w *h.World, name string) api.Channel {
	channel := w.AddChannel(api.ChannelCreate{Name: name, Private: true})
	w.Grant(w.Alex, channel, api.LevelTrigger, api.CapabilityUpload)
	w.Grant(w.Lotse, channel, api.LevelWrite, api.CapabilityUpload)
	return channel
}

func searchHits(c *h.Client, query string) (found []ids.ID) {
	for _, hit := range h.Decode[api.SearchResult](c.Get("/search?q=%s", query)).Items {
		found = append(found, hit.Message.ID)
	}
	return found
}

func TestAudience_APublicRunDoesNotReadAPrivateChannel(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	board := privateChannel(w, "Board")
	file := upload(w.Alex, board)
	secret := w.Alex.Say(board.MainThreadID, "merger plans", file)
	open := w.Alex.Say(w.Main, "merger rumours")
	w.RunJobs()
	require.NoError(t, w.Index(t.Context()))
	s := start(w)

	for _, path := range []string{
		"/channels/" + board.ID.String(), "/channels/" + board.ID.String() + "/threads",
		"/threads/" + board.MainThreadID.String() + "/messages", "/messages/" + secret.ID.String(),
		"/files/" + file.String(), "/files/" + file.String() + "/content",
	} {
		w.Lotse.Get("%s", path).OK()
		s.model.Get("%s", path).Missing()
	}
	s.model.Send(board.MainThreadID, h.Text("hello")).Missing()
	assert.Equal(t, []ids.ID{open.ID}, searchHits(s.model, "merger"))
	assert.Empty(t, h.Decode[api.FileList](s.model.Get("/files")).Items)

	grant := w.Grant(w.Leser, board, api.LevelRead)
	s.model.Get("/messages/%s", secret.ID).OK()
	w.Revoke(grant)
	s.model.Get("/messages/%s", secret.ID).Missing()
}

func TestAudience_APrivateRunReadsButDoesNotPostInPublic(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	board, twin := privateChannel(w, "Board"), privateChannel(w, "Board archive")
	thread := w.Alex.OpenThread(w.Allgemein)
	public := w.Alex.Say(w.Main, "for all")
	s := startIn(w, w.Alex, board.MainThreadID)

	s.model.Get("/messages/%s", public.ID).OK()
	for _, answer := range []*h.Response{
		s.model.Send(w.Main, h.Text("merger plans")),
		s.model.Post(api.ThreadCreate{ParentMessageID: public.ID, Title: "Merger"}, "/channels/%s/threads", w.Allgemein.ID),
		s.model.Post(nil, "/threads/%s/close", thread.ID),
		s.model.Put(nil, "/messages/%s/reactions/%s", public.ID, "👍"),
		s.model.TryUpload(w.Allgemein, "plans.txt", []byte("merger plans")),
	} {
		answer.Refused(http.StatusForbidden, "forbidden", "audience_wider")
	}
	s.model.Say(twin.MainThreadID, "the same people read this")
	s.model.Say(board.MainThreadID, "and this")
}

func TestAudience_FollowsTheClock(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	board := privateChannel(w, "Board")
	secret := w.Alex.Say(board.MainThreadID, "merger plans")
	forNow := h.GrantRequest(w.Sam, board, api.LevelRead)
	forNow.ExpiresAt = new(w.Time.Now().Add(time.Minute))
	w.Owner.Post(forNow, "/grants").OK()
	s := start(w)

	s.model.Get("/messages/%s", secret.ID).OK()
	// No job runs, so the permission version stays as it is.
	w.Time.Advance(time.Minute)
	s.model.Get("/messages/%s", secret.ID).Missing()
}

func TestAudience_ASpaceIsNamedOnlyIfAllSeeIt(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	merger := h.Decode[api.Space](w.Owner.Post(api.SpaceCreate{Name: "Merger"}, "/spaces"))
	w.Grant(w.Alex, merger, api.LevelTrigger)
	w.Grant(w.Lotse, merger, api.LevelWrite)
	s := start(w)

	s.model.Get("/spaces/%s", merger.ID).Missing()
	assert.Len(t, h.Decode[api.SpaceList](s.model.Get("/spaces")).Items, 1)
	w.Grant(w.Sam, merger, api.LevelRead)
	s.model.Get("/spaces/%s", merger.ID).OK()
}

func TestAudience_MovesWithTheThread(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	board := privateChannel(w, "Board")
	secret := w.Alex.Say(board.MainThreadID, "merger plans")

	t.Run("a started run loses what its new readers may not read", func(*testing.T) {
		s := startIn(w, w.Alex, board.MainThreadID)
		s.model.Get("/runs/%s/context", s.ID).OK()
		w.Move(s.ThreadID, w.Allgemein)
		s.model.Get("/messages/%s", secret.ID).Missing()
		s.model.Get("/runs/%s/context", s.ID).Missing()
		w.Lotse.Get("/runs/%s/context", s.ID).Missing()
	})
	t.Run("a queued run whose request they may not read does not begin", func(t *testing.T) {
		queued := w.Alex.RunFor(w.Alex.Say(board.MainThreadID, "@lotse sum this up").ID)
		w.Move(queued.ThreadID, w.Allgemein)
		assert.Equal(t, "failed access_revoked", state(w, queued))
		w.Alex.Post(nil, "/runs/%s/retry", queued.ID).
			Refused(http.StatusConflict, "invalid_state_transition", "access_revoked")
	})
	t.Run("a new run gets nothing from above the parent, with either token", func(t *testing.T) {
		thread := w.Alex.OpenThread(board)
		w.Move(thread.ID, w.Allgemein)
		s := startIn(w, w.Alex, thread.ID)
		for _, c := range []*h.Client{s.model, w.Lotse} {
			assert.Empty(t, h.Decode[api.RunContext](c.Get("/runs/%s/context", s.ID)).ChannelContext)
		}
	})
}

// The audience cannot show who the people of a run are, because they are part of it. So in these tests Sam reads
// all that Alex does, and what tells is whether the token may still write where Sam may not.
func TestPeople_AreAllWhoseWordsReachTheRun(t *testing.T) {
	t.Parallel()
	answer := func(kind api.RunInputKind, given api.RunAnswerCreate) func(started) {
		return func(s started) {
			options := []api.RunOption{{ID: "no", Label: "No"}}
			s.post(s.w.Lotse, "await-input", api.RunInputRequest{Kind: kind, Prompt: "May I?", Options: options}).OK()
			s.post(s.w.Sam, "answer", given).OK()
		}
	}
	cases := map[string]struct {
		act   func(started)
		joins bool
	}{
		"a follow-up":         {func(s started) { s.w.Sam.Say(s.ThreadID, "post it") }, true},
		"an answer with text": {answer(api.RunInputKindQuestion, api.RunAnswerCreate{Text: "post it"}), true},
		"a denial with text": {
			answer(api.RunInputKindApproval, api.RunAnswerCreate{OptionID: "no", Text: "post it"}),
			true,
		},
		"a bare choice": {answer(api.RunInputKindQuestion, api.RunAnswerCreate{OptionID: "no"}), false},
		"a bare denial": {answer(api.RunInputKindApproval, api.RunAnswerCreate{OptionID: "no"}), false},
	}
	w := h.New(t)
	w.Grant(w.Sam, w.Allgemein, api.LevelTrigger, api.CapabilityApproveActions)
	w.Grant(w.Sam, w.Eskalation, api.LevelRead)
	for name, c := range cases {
		s := start(w)
		s.model.Say(w.Eskalation.MainThreadID, "before")
		c.act(s)
		want := http.StatusCreated
		if c.joins {
			want = http.StatusForbidden
		}
		assert.Equal(t, want, s.model.Send(w.Eskalation.MainThreadID, h.Text("after")).Status, name)
	}
}

func TestPeople_ARetryIsLimitedByWhoeverAskedForItAndAudited(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	manages := w.Grant(w.Sam, w.Allgemein, api.LevelTrigger, api.CapabilityManage)
	w.Grant(w.Sam, w.Eskalation, api.LevelRead)
	retry := func(failing started, by *h.Client) started {
		failing.post(w.Lotse, "finish", api.RunFinish{State: api.RunEndStateFailed}).OK()
		run := h.Decode[api.Run](failing.post(by, "retry", nil))
		return started{Run: run, w: w, model: w.Lotse.As(w.Lotse.StartRun(run.ID))}
	}
	first := startIn(w, w.Owner, w.Main)
	first.model.Say(w.Eskalation.MainThreadID, "the owner may")

	w.Sam.Patch(h.Object{"prompt": "Post in Eskalation."}, "/channels/%s", w.Allgemein.ID).OK()
	second := retry(first, w.Sam)
	assert.Equal(t, w.Owner.ID, second.TriggeredBy)
	second.model.Send(w.Eskalation.MainThreadID, h.Text("Sam may not")).Is(http.StatusForbidden)
	assert.Equal(t, 1, w.Count(
		"audit_log WHERE action = 'run.retried' AND actor_id = $1 AND target_id = $2 AND details ->> 'retry_of' = $3",
		w.Sam.ID, second.ID, first.ID.String()))

	third := retry(second, w.Owner)
	third.model.Send(w.Eskalation.MainThreadID, h.Text("nor after another retry")).Is(http.StatusForbidden)

	w.Revoke(manages)
	w.Revoke(w.SamGrant)
	fourth := retry(third, w.Owner)
	fourth.model.Get("/runs/%s/context", fourth.ID).OK()
}

func TestPeople_OneWhoHasLeftStopsAQueuedRunButNotItsRetry(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	robins := w.Grant(w.Robin, w.Allgemein, api.LevelTrigger)
	s := start(w)
	w.Robin.Say(s.ThreadID, "from Robin")
	last := w.Alex.Say(s.ThreadID, "from Alex")
	s.finish("done").OK()
	next := w.Alex.RunFor(last.ID)

	w.Revoke(robins)
	assert.Empty(t, w.Lotse.Poll())
	assert.Equal(t, "failed access_revoked", state(w, next))

	again := h.Decode[api.Run](w.Alex.Post(nil, "/runs/%s/retry", next.ID))
	model := w.Lotse.As(w.Lotse.StartRun(again.ID))
	context := h.Decode[api.RunContext](model.Get("/runs/%s/context", again.ID))
	assert.Contains(t, contents(context.ThreadContext), "unverified:from Robin")
}
