package runs_test

import (
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/platform/config"
	h "example.com/bothy/services/server/test/harness"
)

func poll(c *h.Client, consumer, query string) api.EventPage {
	return h.Decode[api.EventPage](c.Get("/agents/me/consumers/%s/events?%s", consumer, query))
}

func ack(c *h.Client, consumer string, seq int64) *h.Response {
	return c.Post(api.Ack{Seq: seq}, "/agents/me/consumers/%s/ack", consumer)
}

func TestDelivery_ToAnAgentThatFirstPollsAfterARestart(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	run := w.Alex.RunFor(w.Alex.Say(w.Main, "@lotse are you there?").ID)
	w.Stop()
	w.Lotse.On(w.Node()).StartRun(run.ID)
}

func TestDelivery_NotAgainAfterAFinishWithoutAck(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	s := start(w)
	assert.Empty(t, w.Lotse.Poll())
	w.Alex.Say(s.ThreadID, "one more thing")
	s.report(api.RunProgress{AbsorbedMessageIDs: []ids.ID{w.Alex.History(s.ThreadID)[1].ID}})
	s.finish("done").OK()
	w.Pass(time.Hour)
	assert.Empty(t, w.Lotse.Poll())
}

func TestDelivery_CursorsAndRedelivery(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	w.Alex.Say(w.Main, "@lotse one")
	w.Alex.Say(w.Main, "@lotse two")
	first := poll(w.Lotse, "a", "limit=1")
	require.Len(t, first.Events, 1)
	assert.Equal(t, first.Events, poll(w.Lotse, "a", "limit=1").Events, "until it is acknowledged")
	ack(w.Lotse, "a", first.NextCursor).Is(http.StatusNoContent)
	second := poll(w.Lotse, "a", "limit=1")
	assert.Greater(t, second.Events[0].Seq, first.Events[0].Seq)
	ack(w.Lotse, "a", second.NextCursor).OK()
	ack(w.Lotse, "a", 0).OK()
	assert.Empty(t, poll(w.Lotse, "a", "").Events)
	ack(w.Lotse, "a", w.Head()+1).Invalid("/seq", "out_of_range")

	w.Pass(w.Config.Run.RedeliverAfter)
	assert.Len(t, poll(w.Lotse, "a", "").Events, 2, "still queued, so offered again")
	assert.Empty(t, poll(w.Lotse, "a", "").Events)
	assert.Len(t, poll(w.Lotse, "b", "").Events, 2, "another consumer")
	w.Exec("UPDATE event_counter SET sync_epoch = gen_random_uuid()")
	assert.Len(t, poll(w.Lotse, "a", "").Events, 2, "a cursor from before a restore")

	assert.NotContains(t, h.Types(w.Lotse.Events(0)), "agent.invocation")
	assert.NotContains(t, h.Types(w.Owner.Events(0)), "agent.invocation")
	assert.Empty(t, w.AddAgent("scout").Poll())
	w.Alex.Get("/agents/me/consumers/a/events").Refused(http.StatusForbidden, "forbidden")
	assert.NotContains(t, w.Dump()+w.Log(), first.Events[0].InvocationToken)
}

// waitingPoll returns once the agent's long poll has read the head of the log, so that only a wake-up brings it more.
func waitingPoll(w *h.World, agent *h.Client) <-chan *h.Response {
	answer := make(chan *h.Response, 1)
	agent.Server.AwaitQuery("ActiveRunsOfAgent", func() {
		go func() { answer <- agent.Get("/agents/me/consumers/a/events?wait=60") }()
	})
	require.True(w.T, h.Decode[api.Agent](w.Owner.Get("/agents/%s", agent.ID)).Online)
	return answer
}

func TestDelivery_OneRoundTripFindsTheWork(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	assert.Contains(t, w.RoundTrips(func() { w.Lotse.Poll() }), []string{
		"Head", "Version", "ActiveRunsOfAgent", "Consumer",
	})
}

func TestDelivery_RoundTripsOfAMention(t *testing.T) {
	t.Parallel()
	w := h.New(t, h.Configure(func(c *config.Config) {
		c.Sync.BurstWindow, c.Sync.TailPollInterval = time.Hour, time.Hour
	}))
	start(w).finish("done").OK()
	w.Alex.Say(w.Main, "hello")

	assert.Equal(t, [][]string{
		{
			"BEGIN",
			"SET",
			"LockThreadsIfUnchanged",
			"InsertMessages",
			"InsertMentions",
			"ActiveRunsIn",
			"UnreadyMessages",
		},
		{
			"CreateThread", "InsertRun", "AddPeople", "SetFirstTriggerState", "InsertMessages",
			"AdvanceThreads", "AppendEvents", "COMMIT",
		},
	}, w.RoundTrips(func() { w.Alex.Say(w.Main, "@lotse hello") }), "the send")
	trips := w.RoundTrips(func() { w.Lotse.Poll() })
	assert.Equal(t, [][]string{
		{"BEGIN", "SET", "LockThreadsIfUnchanged", "Run", "Followups"},
		{"SetTriggerState"},
		{"Mentions", "Reactions"},
		{"SetDelivered", "AppendEvents", "COMMIT"},
	}, trips[len(trips)-4:], "the hand-over")
}

func TestDelivery_LongPollWakesOnAnotherNode(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	answer := waitingPoll(w, w.Lotse.On(w.Node()))
	w.Alex.Say(w.Main, "@lotse hello")
	assert.Equal(t, []string{"agent.invocation"}, h.Types(h.Decode[api.EventPage](<-answer).Events))

	head := w.Head()
	w.Time.Advance(w.Config.Run.OnlineFor)
	w.RunPeriodic("agents.mark_offline")
	assert.False(t, h.Payload[api.AgentPayload](w.Sam.Events(head)[0]).Agent.Online)
}

func TestDelivery_LongPollOnTheSameNodeNeedsNoNotification(t *testing.T) {
	t.Parallel()
	w := h.New(t, h.Configure(func(c *config.Config) {
		c.Sync.BurstWindow, c.Sync.TailPollInterval = time.Hour, time.Hour
	}))
	w.SetChannel(w.Allgemein, h.Object{"require_mention": false})
	answer := waitingPoll(w, w.Lotse)
	w.Alex.Say(w.Main, "hello")
	assert.Equal(t, []string{"agent.invocation"}, h.Types(h.Decode[api.EventPage](<-answer).Events))
}

func TestDelivery_LongPollFindsWorkWhoseSignalWasLost(t *testing.T) {
	t.Parallel()
	w := h.New(t, h.Configure(func(c *config.Config) {
		c.Sync.BurstWindow, c.Sync.TailPollInterval = time.Hour, 20*time.Millisecond
	}))
	answer := waitingPoll(w, w.Lotse.On(w.Node()))
	w.Alex.Say(w.Main, "@lotse hello")
	assert.Equal(t, []string{"agent.invocation"}, h.Types(h.Decode[api.EventPage](<-answer).Events))
}

func TestDelivery_OtherNodesHearOfARunThatWasDeliveredHere(t *testing.T) {
	t.Parallel()
	w := h.New(t, h.Configure(func(c *config.Config) { c.Sync.TailPollInterval = time.Hour }))
	socket, answer := w.Sam.On(w.Node()).Listen(), waitingPoll(w, w.Lotse)
	w.Alex.Say(w.Main, "@lotse hello")
	(<-answer).OK()
	events := socket.Until("message.updated")
	assert.Equal(t, api.TriggerStateQueued, h.Payload[api.MessagePayload](events[len(events)-1]).Message.TriggerState)
}

func TestDelivery_AWaitingCopyGetsWhatAQuickerOneHasAcknowledged(t *testing.T) {
	t.Parallel()
	w := h.New(t, h.Configure(func(c *config.Config) {
		c.Sync.BurstWindow, c.Sync.TailPollInterval = time.Hour, time.Hour
	}))
	far, near := waitingPoll(w, w.Lotse.On(w.Node())), waitingPoll(w, w.Lotse)
	w.Alex.Say(w.Main, "@lotse hello")
	w.Lotse.Post(api.Ack{Seq: h.Decode[api.EventPage](<-near).NextCursor}, "/agents/me/consumers/a/ack").OK()
	w.Events.Flush()
	assert.Equal(t, []string{"agent.invocation"}, h.Types(h.Decode[api.EventPage](<-far).Events))
}

func TestDelivery_LongPollEndsWithItsTokenAndWithTheServer(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	answer := waitingPoll(w, w.Lotse)
	w.Owner.Delete("/tokens/%s", h.Decode[api.TokenList](w.Owner.Get("/principals/%s/tokens", w.Lotse.ID)).Items[0].ID).
		OK()
	(<-answer).Refused(http.StatusUnauthorized, "unauthenticated")

	answer = waitingPoll(w, w.AddAgent("scout"))
	w.Stop()
	assert.Empty(t, h.Decode[api.EventPage](<-answer).Events)
}

func TestDelivery_ChecksTheStartersRightsAgain(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	request := h.GrantRequest(w.Robin, w.Allgemein, api.LevelTrigger)
	request.ExpiresAt = new(w.Time.Now().Add(time.Minute))
	w.Owner.Post(request, "/grants").OK()
	m := w.Robin.Say(w.Main, "@lotse hello")
	w.Time.Advance(time.Minute)
	assert.Empty(t, w.Lotse.Poll())
	assert.Equal(t, "failed access_revoked", trigger(w, m))
}

func TestTwoCopies_EachRunStartsOnce(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	for range 8 {
		w.Alex.Say(w.Main, "@lotse hello")
	}
	var copies sync.WaitGroup
	var startedRuns sync.Map
	for _, agent := range []*h.Client{w.Lotse, w.Lotse.On(w.Node())} {
		copies.Go(func() {
			for _, event := range agent.Poll() {
				keyed := agent.With("Idempotency-Key", ids.New().String())
				startRun := func() *h.Response {
					return keyed.Post(
						api.RunStart{InvocationToken: event.InvocationToken},
						"/runs/%s/start",
						event.Resource.ID,
					)
				}
				if r := startRun(); r.Status != http.StatusOK {
					r.Refused(http.StatusConflict, "already_started")
					continue
				}
				_, twice := startedRuns.Swap(event.Resource.ID, true)
				assert.False(t, twice)
				assert.Equal(t, "true", startRun().OK().Header.Get("Idempotent-Replay"))
			}
		})
	}
	copies.Wait()
	assert.Equal(t, 8, w.Count("runs WHERE state = 'running'"))
}

func TestTwoCopies_CancelAndAnswerReachTheOneThatRuns(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	s := start(w)
	otherCopy := func(want string) {
		page := poll(w.Lotse, "test", "")
		assert.Equal(t, []string{want}, h.Types(page.Events))
		ack(w.Lotse, "test", page.NextCursor).OK()
	}
	s.ask(api.RunInputKindQuestion)
	s.post(w.Alex, "answer", api.RunAnswerCreate{Text: "blue"}).OK()
	otherCopy("run.answered")
	assert.Equal(t, "blue", s.report(api.RunProgress{}).Input.Answer.Text)
	s.post(w.Alex, "cancel", nil).OK()
	otherCopy("run.cancel_requested")
	assert.NotZero(t, s.report(api.RunProgress{}).CancelRequestedAt)
}

func TestInvocationToken_HoldsOnlySharedRightsAndDiesWithTheRun(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	secret := w.AddChannel(api.ChannelCreate{Name: "Secret", Private: true})
	w.Grant(w.Lotse, secret, api.LevelWrite)
	samReads := w.Grant(w.Sam, w.Eskalation, api.LevelRead)
	file, loose := upload(w.Owner, secret), upload(w.Lotse, w.Allgemein)
	hidden := w.Owner.Say(secret.MainThreadID, "merger plans @lotse", file)
	shared := w.Owner.Say(w.Eskalation.MainThreadID, "merger rumours")
	w.RunJobs()
	other, s := start(w), start(w)
	require.NoError(t, w.Index(t.Context()))
	found := func(c *h.Client) (list []ids.ID) {
		for _, hit := range h.Decode[api.SearchResult](c.Get("/search?q=merger")).Items {
			list = append(list, hit.Message.ID)
		}
		return list
	}

	for _, path := range []string{
		"/channels/" + secret.ID.String(),
		"/messages/" + hidden.ID.String(),
		"/threads/" + secret.MainThreadID.String() + "/messages",
		"/files/" + file.String(),
		"/files/" + file.String() + "/content",
		"/runs/" + other.ID.String(),
		"/runs/" + other.ID.String() + "/context",
	} {
		w.Lotse.Get("%s", path).OK()
		s.model.Get("%s", path).Missing()
	}
	assert.Len(t, found(w.Lotse), 2)
	assert.Equal(t, []ids.ID{shared.ID}, found(s.model))
	for _, path := range []string{"/files", "/me/mentions", "/spaces/" + w.Support.ID.String() + "/channels"} {
		body := string(s.model.Get("%s", path).OK().Body)
		assert.False(
			t,
			strings.Contains(body, secret.ID.String()) || strings.Contains(body, file.String()) ||
				strings.Contains(body, loose.String()),
			path,
		)
	}
	for _, path := range []string{"/events", "/sync/snapshot", "/gateway", "/agents/me/consumers/a/events", "/runs"} {
		s.model.Get("%s", path).Refused(http.StatusForbidden, "forbidden")
	}
	other.post(s.model, "finish", api.RunFinish{State: api.RunEndStateFailed}).Missing()
	other.post(w.Lotse, "start", api.RunStart{InvocationToken: s.model.Token}).Invalid("/invocation_token", "invalid")
	ofOtherRun, own := upload(other.model, w.Allgemein), upload(s.model, w.Allgemein)
	for _, id := range []ids.ID{loose, ofOtherRun} {
		s.model.Get("/files/%s", id).Missing()
		s.model.Get("/uploads/%s", id).Missing()
		s.model.Delete("/files/%s", id).Missing()
		s.model.Send(s.ThreadID, h.Text("", id)).Refused(http.StatusConflict, "conflict", "file_not_attachable")
	}
	s.model.Get("/files/%s", own).OK()
	s.model.Say(s.ThreadID, "", own)
	s.model.Say(w.Eskalation.MainThreadID, "both may write here")

	w.Grant(w.Sam, w.Allgemein, api.LevelTrigger)
	followup := w.Sam.Say(s.ThreadID, "what is in Eskalation?")
	w.Sam.Delete("/messages/%s", followup.ID).OK()
	s.model.Send(w.Eskalation.MainThreadID, h.Text("Sam may not write here")).Is(http.StatusForbidden)
	w.Revoke(samReads)
	s.model.Get("/messages/%s", shared.ID).Missing()

	s.finish("done").OK()
	s.model.Get("/me").Refused(http.StatusUnauthorized, "unauthenticated")
}
