package sync_test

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

var (
	// onlyNotified makes a test fail that depends on the slow poll of the tail.
	onlyNotified = h.Configure(func(c *config.Config) { c.Sync.TailPollInterval = time.Hour })
	quickTicks   = h.Configure(func(c *config.Config) { c.Sync.TailPollInterval = 20 * time.Millisecond })
)

func seqs(events []api.Event) (list []int64) {
	for _, event := range events {
		list = append(list, event.Seq)
	}
	return list
}

func message(event api.Event) api.Message { return h.Payload[api.MessagePayload](event).Message }

// fill appends n events that every reader of the main thread receives.
func fill(w *h.World, n int) {
	w.Alex.Say(w.Main, "filler")
	copyLastEvent(w, n-1)
}

// copyLastEvent appends copies without a notification.
func copyLastEvent(w *h.World, copies int) {
	w.Exec(`WITH counter AS (UPDATE event_counter SET last_seq = last_seq + $1 RETURNING last_seq - $1 AS last)
		INSERT INTO event_log (seq, id, type, occurred_at, space_id, channel_id, thread_id, resource_kind, resource_id, receive_action, payload)
		SELECT seq + n, gen_random_uuid(), type, occurred_at, space_id, channel_id, thread_id, resource_kind, resource_id, receive_action, payload
		FROM counter JOIN event_log ON seq = last, generate_series(1, $1) n`, copies)
}

func TestCatchUpTurnsLiveWithNoGapOrRepeat(t *testing.T) {
	t.Parallel()
	w := h.New(t, onlyNotified)
	other, start := w.Node(), w.Head()
	fill(w, 600)
	var writers sync.WaitGroup
	for _, c := range []*h.Client{w.Alex, w.Owner.On(other)} {
		writers.Go(func() {
			for range 25 {
				c.Say(w.Main, "meanwhile")
				c.Say(w.Eskalation.MainThreadID, "not for Sam")
			}
		})
	}
	socket := w.Sam.On(other).Dial("after=%d", start)
	events := socket.CatchUp()
	writers.Wait()
	w.Owner.Put(nil, "/messages/%s/pin", w.Alex.Say(w.Main, "end").ID).OK()
	events = append(events, socket.Until("pin.added")...)
	assert.Len(t, events, 652)
	assert.Equal(t, w.Sam.Events(start), events)
}

func TestResumeAfterAnEditAndADelete(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	start, socket := w.Head(), w.Sam.Listen()
	edited, deleted := w.Alex.Say(w.Main, "before"), w.Alex.Say(w.Main, "Zanzibar")
	socket.Next()
	cursor := socket.Next().Event.Seq
	require.NoError(t, socket.CloseNow())
	w.Alex.Patch(api.MessageEdit{ContentMd: "after"}, "/messages/%s", edited.ID).OK()
	w.Alex.Delete("/messages/%s", deleted.ID).OK()

	missed := w.Sam.On(w.Node()).Dial("after=%d", cursor).CatchUp()
	require.Equal(t, []string{"message.updated", "message.deleted"}, h.Types(missed))
	assert.Equal(t, w.Sam.History(w.Main), []api.Message{message(missed[0]), message(missed[1])})
	creation := w.Sam.Dial("after=%d", start).CatchUp()[1]
	assert.True(t, creation.Redacted)
	assert.Equal(t, message(missed[1]), message(creation))
	assert.NotContains(t, w.Dump(), "Zanzibar")
}

func TestRightsAreJudgedAtDelivery(t *testing.T) {
	t.Parallel()
	w := h.New(t, onlyNotified)
	start := w.Head()
	w.Alex.Say(w.Main, "earlier")
	socket := w.Sam.On(w.Node()).Listen()
	w.Revoke(w.SamGrant)
	w.Alex.Say(w.Main, "unseen")
	w.Grant(w.Sam, w.Eskalation, api.LevelRead)
	seen := w.Alex.Say(w.Eskalation.MainThreadID, "seen")

	events := socket.Until("message.created")
	require.Equal(t, []string{"access.changed", "access.changed", "message.created"}, h.Types(events))
	assert.Equal(t, seen, message(events[2]))
	assert.Equal(t, events, w.Sam.Dial("after=%d", start).CatchUp(), "what was readable then is not now")
}

func TestAnExpiredGrantBindsBeforeItIsAnnounced(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	visit := h.GrantRequest(w.Sam, w.Eskalation, api.LevelRead)
	visit.ExpiresAt = new(w.Clock.Now().Add(time.Hour))
	w.Owner.Post(visit, "/grants").OK()
	socket := w.Sam.Listen()
	assert.Equal(t, w.Alex.Say(w.Eskalation.MainThreadID, "seen"), message(socket.Next().Event))
	w.Time.Advance(time.Hour)
	w.Alex.Say(w.Eskalation.MainThreadID, "unseen")
	assert.Equal(t, w.Alex.Say(w.Main, "seen"), message(socket.Next().Event))
	w.RunPeriodic("authz.announce_expiries")
	assert.Equal(t, api.EventTypeAccessChanged, socket.Next().Event.Type)
}

func TestTheCursorPassesWhatOneMayNotSee(t *testing.T) {
	t.Parallel()
	w := h.New(t, quickTicks)
	socket := w.Robin.Listen()
	w.Alex.Say(w.Main, "unseen")
	frame, err := socket.Try()
	require.NoError(t, err)
	assert.Equal(t, []any{api.GatewayOpCursor, w.Head()}, []any{frame.Op, frame.Position.Seq})
}

func TestEventsWithoutANotificationStillArrive(t *testing.T) {
	t.Parallel()
	w := h.New(t, quickTicks)
	socket := w.Sam.Listen()
	fill(w, 3)
	assert.Equal(
		t,
		[]int64{w.Head() - 2, w.Head() - 1, w.Head()},
		seqs([]api.Event{socket.Next().Event, socket.Next().Event, socket.Next().Event}),
	)
}

func TestAppsAndAgentsGetOnlyTheirEvents(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	blind, reader := w.AddApp(
		"blind",
		api.ScopeEventsSubscribe,
	), w.AddApp(
		"reader",
		api.ScopeEventsSubscribe,
		api.ScopeMessagesRead,
	)
	w.Grant(blind, w.Support, api.LevelRead)
	w.Grant(reader, w.Support, api.LevelRead)
	w.AddApp("deaf", api.ScopeMessagesRead).Get("/gateway").Refused(http.StatusForbidden, "scope_missing")
	start := w.Head()
	runID := w.Alex.RunFor(w.Alex.Say(w.Main, "@lotse go").ID).ID
	assert.Empty(t, blind.Dial("after=%d", start).CatchUp())
	require.Contains(t, h.Types(w.Logged(start)), "agent.invocation")
	for _, c := range []*h.Client{reader, w.Lotse} {
		assert.Equal(
			t,
			[]string{"message.created", "thread.created", "run.state_changed", "message.created"},
			h.Types(c.Dial("after=%d", start).CatchUp()),
		)
	}
	w.Lotse.As(w.Lotse.StartRun(runID)).Get("/gateway").Refused(http.StatusForbidden, "forbidden")
}

func TestALongMessageArrivesTruncated(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	socket := w.Sam.Listen()
	m := w.Alex.Say(w.Main, strings.Repeat("漢\n", 30000))
	event := socket.Next().Event
	assert.True(t, event.Truncated && message(event).ContentTruncated)
	assert.True(t, strings.HasPrefix(m.ContentMd, message(event).ContentMd))
	assert.InDelta(t, w.Config.Sync.EventPayloadMaxBytes-4, len(event.Payload), 4)
}

// focus returns once the server has taken the frame in, which the refusal of the next one shows.
func focus(socket *h.Socket, threadIDs ...ids.ID) (before []api.Event) {
	socket.Tell(api.GatewayOpFocus, api.GatewayFocus{ThreadIDs: threadIDs})
	return settle(socket)
}

// settle returns the events that come before the server has handled all that the client has sent.
func settle(socket *h.Socket) (before []api.Event) {
	socket.Tell("nonsense", nil)
	for frame := socket.Next(); frame.Op != api.GatewayOpError; frame = socket.Next() {
		before = append(before, frame.Event)
	}
	return before
}

func TestTyping(t *testing.T) {
	t.Parallel()
	w := h.New(t, onlyNotified)
	other := w.Node()
	alex, owner, sam, robin, elsewhere := w.Alex.Listen(), w.Owner.Listen(), w.Sam.On(other).
		Listen(),
		w.Robin.On(other).
			Listen(),
		w.Sam.On(other).
			Listen()
	for _, socket := range []*h.Socket{alex, sam, robin} {
		focus(socket, w.Main)
	}
	typist := func(socket *h.Socket) string { return h.Payload[api.TypingPayload](socket.Next().Event).User.Handle }
	typing, head := api.GatewayTyping{ThreadID: w.Main}, w.Head()

	alex.Tell(api.GatewayOpTypingStart, typing)
	assert.Equal(t, "alex", typist(sam))
	alex.Tell(api.GatewayOpTypingStart, typing)
	assert.Empty(t, settle(alex), "not one's own")
	owner.Tell(api.GatewayOpTypingStart, typing)
	assert.Equal(t, "owner", typist(sam), "Alex's second notice came too soon")
	w.Time.Advance(w.Config.Sync.TypingInterval)
	alex.Tell(api.GatewayOpTypingStart, typing)
	assert.Equal(t, "alex", typist(sam))
	assert.Equal(t, head, w.Head(), "typing is not logged")

	sam.Tell(api.GatewayOpTypingStart, typing)
	robin.Tell(api.GatewayOpTypingStart, api.GatewayTyping{ThreadID: ids.New()})
	assert.Equal(t, "not_found", sam.Next().Error.Code)
	assert.Equal(t, "not_found", robin.Next().Error.Code, "and no typing before it")

	// Those who may not read, no longer read or do not watch get nothing.
	w.Revoke(w.SamGrant)
	assert.Equal(t, []string{"access.changed"}, h.Types(elsewhere.Until("access.changed")))
	sam.Until("access.changed")
	witness := w.Alex.On(other).Listen()
	focus(witness, w.Main)
	owner.Tell(api.GatewayOpTypingStart, typing)
	assert.Equal(t, "owner", typist(witness))
	w.Grant(w.Sam, w.Eskalation, api.LevelRead)
	assert.Equal(t, api.EventTypeAccessChanged, sam.Next().Event.Type)
}

func TestTyping_FollowsThePostingRule(t *testing.T) {
	t.Parallel()
	w := h.New(t, onlyNotified)
	replies := w.Alex.OpenThread(w.Allgemein)
	w.SetChannel(w.Allgemein, h.Object{"posting": "managers"})
	alex, owner, sam := w.Alex.Listen(), w.Owner.Listen(), w.Sam.Listen()
	focus(sam, w.Main, replies.ID)
	next := func() []any {
		notice := h.Payload[api.TypingPayload](sam.Next().Event)
		return []any{notice.User.Handle, notice.ThreadID}
	}

	alex.Tell(api.GatewayOpTypingStart, api.GatewayTyping{ThreadID: w.Main})
	alex.Tell("nonsense", nil)
	require.Equal(t, "not_found", alex.Next().Error.Code)
	owner.Tell(api.GatewayOpTypingStart, api.GatewayTyping{ThreadID: w.Main})
	assert.Equal(t, []any{"owner", w.Main}, next())

	w.Time.Advance(w.Config.Sync.TypingInterval)
	alex.Tell(api.GatewayOpTypingStart, api.GatewayTyping{ThreadID: replies.ID})
	assert.Equal(t, []any{"alex", replies.ID}, next(), "replies in threads stay open")
}
