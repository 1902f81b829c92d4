package messages_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/messaging"
	"example.com/bothy/services/server/internal/platform/config"
	h "example.com/bothy/services/server/test/harness"
)

// together runs n calls behind one barrier.
func together(n int, call func(i int)) {
	var done sync.WaitGroup
	start := make(chan struct{})
	for i := range n {
		done.Go(func() {
			<-start
			call(i)
		})
	}
	close(start)
	done.Wait()
}

func seqs(messages []api.Message) (list []int64) {
	for _, m := range messages {
		list = append(list, m.ThreadSeq)
	}
	return list
}

// posted records every MessagePosted but those of anchors.
type posted struct {
	mu     sync.Mutex
	events []messaging.MessagePosted
}

func (p *posted) option() h.Option {
	return h.Subscribe(func(_ context.Context, e messaging.MessagePosted) error {
		p.mu.Lock()
		defer p.mu.Unlock()
		if e.Kind != api.MessageKindRun {
			p.events = append(p.events, e)
		}
		return nil
	})
}

func (p *posted) take() (events []messaging.MessagePosted) {
	p.mu.Lock()
	defer p.mu.Unlock()
	events, p.events = p.events, nil
	return events
}

func TestCreateMessage_Replay200(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	head, request := w.Head(), h.Text("hello @sam")
	request.MentionIDs = []ids.ID{w.Sam.ID}
	first := w.Alex.Send(w.Main, request).Is(http.StatusCreated)
	assert.Empty(t, first.Header.Get("Idempotent-Replay"))

	reordered := fmt.Appendf(nil,
		"{ \"content_md\": \"hello @s\\u0061m\",\n\"client_msg_id\": %q }", request.ClientMsgID)
	again := w.Alex.Send(w.Main, reordered).Is(http.StatusOK)
	assert.Equal(t, "true", again.Header.Get("Idempotent-Replay"))
	assert.JSONEq(t, string(first.Body), string(again.Body))
	assert.Equal(t, []string{"message.created"}, h.Types(w.Logged(head)))

	w.Owner.Post(nil, "/users/%s/disable", w.Sam.ID).OK()
	w.Alex.Send(w.Main, request).Is(http.StatusOK)
	w.Owner.Send(w.Main, api.MessageCreate{ClientMsgID: request.ClientMsgID, ContentMd: "another author"}).
		Is(http.StatusCreated)
}

func TestCreateMessage_DifferentBody422(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	request := h.Text("one")
	w.Alex.Send(w.Main, request).Is(http.StatusCreated)
	w.Alex.Send(w.Eskalation.MainThreadID, request).Refused(http.StatusUnprocessableEntity, "idempotency_key_reuse")
	request.ContentMd = "two"
	w.Alex.Send(w.Main, request).Refused(http.StatusUnprocessableEntity, "idempotency_key_reuse")
	assert.Equal(t, 1, w.Count("messages"))
}

func TestCreateMessage_ConcurrentSameClientMsgID(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	nodes := []*h.Server{w.Server, w.Node()}
	for round := range 10 {
		request, statuses := h.Text("once"), make([]int, 4)
		together(4, func(i int) { statuses[i] = w.Alex.On(nodes[i%2]).Send(w.Main, request).Status })
		assert.ElementsMatch(t, []int{201, 200, 200, 200}, statuses)
		assert.EqualValues(t, round+1, h.Decode[api.Thread](w.Alex.Get("/threads/%s", w.Main)).LastSeq)
	}
	assert.Equal(t, 10, w.Count("messages"))

	// Two threads share no lock, so only the unique index stands between these.
	threads := []ids.ID{w.Main, w.Eskalation.MainThreadID}
	for range 10 {
		request, statuses := h.Text("once"), make([]int, 2)
		together(2, func(i int) { statuses[i] = w.Alex.On(nodes[i]).Send(threads[i], request).Status })
		assert.ElementsMatch(t, []int{201, 422}, statuses)
	}
	assert.EqualValues(t, 20, h.Scalar[int64](w.Server, "SELECT sum(last_seq)::bigint FROM threads"))
}

func TestCreateMessage_OneMessageAndOneRunAcrossARestart(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	request := h.Text("@lotse once")
	together(2, func(int) { w.Alex.Send(w.Main, request).OK() })
	w.Stop()
	restarted := w.Node()
	w.Alex.On(restarted).Send(w.Main, request).Is(http.StatusOK)
	assert.Equal(t, 1, restarted.Count("messages WHERE kind = 'text'"))
	assert.Equal(t, 1, restarted.Count("runs"))
	assert.Len(t, w.Lotse.On(restarted).Poll(), 1)
}

func TestCreateMessage_ThreadSeqGaplessUnderConcurrency(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	node, head := w.Node(), w.Head()
	authors := []*h.Client{w.Alex, w.Owner, w.Lotse, w.Alex.On(node), w.Owner.On(node), w.Lotse.On(node)}
	var acknowledged sync.Map
	together(12, func(i int) {
		for range 10 {
			m := authors[i%len(authors)].Say(w.Main, "hello")
			acknowledged.Store(m.ThreadSeq, m.ID)
		}
	})
	history, events := w.Sam.History(w.Main), w.Logged(head)
	require.Len(t, history, 120)
	require.Len(t, events, 120)
	for i, m := range history {
		assert.EqualValues(t, i+1, m.ThreadSeq)
		id, _ := acknowledged.Load(m.ThreadSeq)
		assert.Equal(t, m.ID, id)
		assert.Equal(t, m.ID, events[i].Resource.ID, "the log has the order of the thread")
		assert.Equal(t, head+m.ThreadSeq, events[i].Seq)
	}
}

func TestCreateMessage_MaxContentBytes(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	// Control characters take six bytes each in JSON, and must still fit the body limit.
	atLimit := "ä" + strings.Repeat("\x01", int(w.Config.Message.MaxContentBytes)-2)
	assert.Equal(t, atLimit, w.Alex.Message(w.Alex.Say(w.Main, atLimit).ID).ContentMd)
	problem := w.Alex.Send(w.Main, h.Text(atLimit+"a")).Refused(http.StatusRequestEntityTooLarge, "payload_too_large")
	assert.Contains(t, problem.Detail, "message.max_content_bytes")
}

func TestCreateMessage_LargePayloadTruncatedInEvent(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	head, content := w.Head(), strings.Repeat("漢字", 20000)
	assert.Equal(t, content, w.Alex.Say(w.Main, content).ContentMd)
	event := w.Sam.Events(head)[0]
	cut := h.Payload[api.MessagePayload](event).Message
	assert.True(t, event.Truncated && cut.ContentTruncated)
	assert.True(t, strings.HasPrefix(content, cut.ContentMd))
	stored := h.Scalar[int64](w.Server, "SELECT octet_length(payload::text) FROM event_log WHERE seq = $1", event.Seq)
	assert.LessOrEqual(t, stored, w.Config.Sync.EventPayloadMaxBytes)
	assert.Greater(t, stored, w.Config.Sync.EventPayloadMaxBytes-3)
}

func TestCreateMessage_Mentions(t *testing.T) {
	t.Parallel()
	var seen posted
	w := h.New(t, seen.option(), h.Configure(func(c *config.Config) { c.Message.MaxMentions = 6 }))
	w.AddAgent("hidden")
	w.AddApp("ci", api.ScopeMessagesWrite)

	m := w.Alex.Say(w.Main, "@robin @Sam @lotse @hidden @ci @everyone")
	want := ids.Set([]ids.ID{w.Sam.ID, w.Robin.ID, w.Lotse.ID})
	assert.Equal(t, want, m.MentionIDs)
	assert.Equal(t, want, w.Sam.Message(m.ID).MentionIDs)
	assert.Equal(t, want, seen.take()[0].MentionedIDs)
	assert.Equal(t, 1, w.Count("mentions WHERE principal_id = $1 AND thread_id = $2", w.Robin.ID, w.Main),
		"stored although Robin cannot read it")

	assert.Equal(t, []ids.ID{w.Sam.ID}, w.Lotse.Say(w.Main, "@sam and @robin").MentionIDs,
		"an agent reaches only readers of the thread")
	assert.Zero(t, w.Count("audit_log WHERE action = 'access.denied'"))

	for _, expected := range [][]ids.ID{{}, {w.Robin.ID}, {w.Sam.ID, w.Robin.ID}} {
		w.Alex.Send(w.Main, h.Object{"client_msg_id": ids.New(), "content_md": "@sam", "mention_ids": expected}).
			Invalid("/mention_ids", "mention_mismatch")
	}
	w.Alex.Send(w.Main, h.Text("@a @b @c @d @e @f @g")).Invalid("/content_md", "too_many_mentions")

	seen.take()
	w.Alex.Post(api.ThreadCreate{ParentMessageID: w.Alex.Say(w.Main, "topic").ID, FirstMessage: new(h.Text("@sam"))}, "/channels/%s/threads", w.Allgemein.ID).
		OK()
	events := seen.take()
	assert.Equal(t, []bool{false, true}, []bool{events[0].CreatedThread, events[1].CreatedThread})
}

func TestCreateMessage_OnlyARealMentionWakesTheAgent(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	for _, text := range []string{"@lotse2", "sam@lotse.example.com", "`@lotse`"} {
		assert.Empty(t, w.Alex.Say(w.Main, text).TriggerState, text)
	}
	assert.Empty(t, w.Lotse.Poll())
	w.Alex.Say(w.Main, "(@Lotse)")
	assert.Len(t, w.Lotse.Poll(), 1)
}

func TestCreateMessage_ReopensClosedThread(t *testing.T) {
	t.Parallel()
	var seen posted
	w := h.New(t, seen.option())
	thread := w.Alex.OpenThread(w.Allgemein)
	w.Alex.Say(thread.ID, "first")
	w.Alex.Post(nil, "/threads/%s/close", thread.ID).OK()
	head := w.Head()
	seen.take()

	m := w.Owner.Say(thread.ID, "one more thing")
	events := w.Sam.Events(head)
	require.Equal(t, []string{"thread.reopened", "message.created", "message.created"}, h.Types(events))
	line := h.Payload[api.MessagePayload](events[1]).Message
	assert.Equal(t, api.Message{
		ID:            line.ID,
		ThreadID:      thread.ID,
		ChannelID:     w.Allgemein.ID,
		ThreadSeq:     2,
		Author:        w.Owner.Ref(),
		ClientMsgID:   line.ClientMsgID,
		Origin:        api.OriginSystem,
		Kind:          api.MessageKindSystem,
		SystemCode:    "thread.reopened",
		Silent:        true,
		ContentFormat: 1,
		Version:       1,
		CreatedAt:     m.CreatedAt,
		Attachments:   []api.Attachment{},
		MentionIDs:    []ids.ID{},
		Reactions:     []api.Reaction{},
		Components:    []api.RunInput{},
	}, line)
	assert.True(t, ids.IsV7(line.ClientMsgID))
	assert.Equal(t, line, w.Sam.Message(line.ID))
	assert.EqualValues(t, 3, m.ThreadSeq)
	assert.Equal(t, []ids.ID{ids.None, m.ClientMsgID}, []ids.ID{events[1].ClientMsgID, events[2].ClientMsgID})
	published := seen.take()
	require.Len(t, published, 2)
	assert.Equal(t, []bool{false, true}, []bool{published[0].ReopenedThread, published[1].ReopenedThread})
	assert.Equal(t, api.ThreadStateOpen, h.Decode[api.Thread](w.Sam.Get("/threads/%s", thread.ID)).State)
}

func TestCreateMessage_ReplySameThreadOnly(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	reply := func(to ids.ID) *h.Response {
		return w.Alex.Send(w.Main, api.MessageCreate{ClientMsgID: ids.New(), ContentMd: "yes", ReplyToMessageID: to})
	}
	quoted := w.Alex.Say(w.Main, "question")
	assert.Equal(t, quoted.ID, h.Decode[api.Message](reply(quoted.ID)).ReplyToMessageID)
	w.Alex.Delete("/messages/%s", quoted.ID).OK()
	reply(quoted.ID).Is(http.StatusCreated)

	foreign, unknown := reply(w.Alex.Say(w.Eskalation.MainThreadID, "elsewhere").ID), reply(ids.New())
	foreign.Invalid("/reply_to_message_id", "not_in_thread")
	assert.Equal(t, foreign.Refused(400, "validation_failed").Errors, unknown.Refused(400, "validation_failed").Errors)
}

func TestCreateMessage_NotEnabledMembers400(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	for _, c := range []struct {
		member string
		value  any
	}{{"kind", "card"}, {"kind", "system"}, {"kind", "run"}, {"components", []h.Object{{}}}, {"run_id", ids.New()}} {
		w.Alex.Send(w.Main, h.Object{"client_msg_id": ids.New(), "content_md": "x", c.member: c.value}).
			Invalid("/"+c.member, "not_enabled")
	}
	w.Alex.Send(w.Main, h.Text("x", ids.New())).Refused(http.StatusConflict, "conflict", "file_not_attachable")
	w.Alex.Send(w.Main, api.MessageCreate{ClientMsgID: uuid.New(), ContentMd: "x"}).
		Invalid("/client_msg_id", "not_uuid_v7")
	w.Alex.Send(w.Main, h.Text(" \n")).Invalid("/content_md", "empty")
	assert.Zero(t, w.Count("messages"))
	w.Alex.Send(w.Main, h.Object{"client_msg_id": ids.New(), "content_md": "x", "kind": "text", "components": []any{}}).
		Is(http.StatusCreated)
}

func TestCreateMessage_OriginFromPrincipal(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	w.Revoke(w.LotseGrant) // being the operator is enough
	app, reader := w.AddApp("ci", api.ScopeMessagesWrite), w.AddApp("archive", api.ScopeMessagesRead)
	w.Grant(app, w.Support, api.LevelWrite)
	w.Grant(reader, w.Support, api.LevelWrite)
	for origin, author := range map[api.Origin]*h.Client{api.OriginHuman: w.Alex, api.OriginAgent: w.Lotse, api.OriginApp: app} {
		m := author.Say(w.Main, "hello")
		assert.Equal(t, origin, m.Origin)
		assert.Equal(t, author.Ref(), m.Author)
	}
	reader.Send(w.Main, h.Text("hello")).Refused(http.StatusForbidden, "scope_missing")
	w.Lotse.Send(w.Main, h.Object{"client_msg_id": ids.New(), "content_md": "x", "origin": "human"}).
		Invalid("/origin", "unknown_member")
}

func TestCreateMessage_RightsAndLeaks(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	w.Sam.Send(w.Main, h.Text("hello")).Refused(http.StatusForbidden, "forbidden", "level_insufficient")
	w.Robin.Send(w.Main, h.Text("hello")).Missing()
	w.Robin.Send(w.Main, h.Text("")).Missing()
	w.Robin.Send(ids.New(), h.Text("hello")).Missing()
	w.Owner.Send(ids.None, h.Text("hello")).Missing()

	w.SetChannel(w.Eskalation, h.Object{"read_only": true})
	w.Owner.Send(w.Eskalation.MainThreadID, h.Text("hello")).Refused(http.StatusForbidden, "channel_read_only", "")
	w.SetChannel(w.Eskalation, h.Object{"archived": true})
	w.Owner.Send(w.Eskalation.MainThreadID, h.Text("hello")).
		Refused(http.StatusForbidden, "channel_read_only", "channel_archived")
	w.SetChannel(w.Eskalation, h.Object{"archived": false, "read_only": false})

	request := h.Text("hello")
	w.Alex.Send(w.Eskalation.MainThreadID, request).Is(http.StatusCreated)
	w.Revoke(w.AlexGrant)
	w.Alex.Send(w.Eskalation.MainThreadID, request).Missing()
}

func TestCreateMessage_MessagePostedVetoRollsBack(t *testing.T) {
	t.Parallel()
	var seen posted
	w := h.New(t, seen.option(), h.Subscribe(func(_ context.Context, e messaging.MessagePosted) error {
		if !e.Silent {
			return nil
		}
		return errs.New(errs.FeatureDisabled, "vetoed")
	}))
	quoted := w.Alex.Say(w.Main, "first")
	head := w.Head()
	request := api.MessageCreate{
		ClientMsgID:      ids.New(),
		ContentMd:        "@sam",
		ReplyToMessageID: quoted.ID,
		Silent:           true,
		ClearDraft:       true,
	}
	w.Alex.Send(w.Main, request).Refused(http.StatusForbidden, "feature_disabled")

	e := seen.take()[1]
	assert.True(t, ids.IsV7(e.MessageID))
	assert.Equal(t, messaging.MessagePosted{
		MessageID:    e.MessageID,
		ThreadID:     w.Main,
		ChannelID:    w.Allgemein.ID,
		SpaceID:      w.Support.ID,
		ThreadKind:   api.ThreadKindMain,
		ThreadSeq:    2,
		AuthorID:     w.Alex.ID,
		AuthorKind:   api.PrincipalKindUser,
		Origin:       api.OriginHuman,
		Kind:         api.MessageKindText,
		ClientMsgID:  request.ClientMsgID,
		ReplyToID:    quoted.ID,
		MentionedIDs: []ids.ID{w.Sam.ID},
		Silent:       true,
		CreatedAt:    w.Time.Now(),
	}, e)
	assert.Equal(t, 1, w.Count("messages"))
	assert.Zero(t, w.Count("mentions"))
	assert.Equal(t, head, w.Head())
	assert.EqualValues(t, 2, w.Alex.Say(w.Main, "second").ThreadSeq)
}

func TestSendOnline(t *testing.T) {
	t.Parallel()
	// Only a notification can wake the other node.
	w := h.New(t, h.Configure(func(c *config.Config) { c.Sync.TailPollInterval = time.Hour }))
	socket := w.Sam.On(w.Node()).Listen()

	m := w.Alex.Say(w.Main, "hello")
	event := socket.Next().Event
	assert.Equal(t, m, h.Payload[api.MessagePayload](event).Message)
	assert.Equal(t, api.Event{
		ID:            event.ID,
		Seq:           w.Head(),
		Type:          "message.created",
		SchemaVersion: 1,
		OccurredAt:    w.Time.Now(),
		ClientMsgID:   m.ClientMsgID,
		Actor:         api.EventActor{ID: w.Alex.ID, Kind: api.PrincipalKindUser},
		Resource:      api.EventResource{Kind: "message", ID: m.ID, Version: 1},
		Scope:         api.EventScope{SpaceID: w.Support.ID, ChannelID: w.Allgemein.ID, ThreadID: w.Main},
		Payload:       event.Payload,
		CorrelationID: event.CorrelationID,
	}, event)
}

func TestHistory_Pages(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	page := func(query string) string {
		p := h.Decode[api.MessagePage](w.Sam.Get("/threads/%s/messages?limit=3&%s", w.Main, query))
		return fmt.Sprint(p.HasMoreBefore, seqs(p.Items), p.HasMoreAfter)
	}
	assert.Equal(t, "false [] false", page(""))
	for range 7 {
		w.Alex.Say(w.Main, "hello")
	}
	for query, want := range map[string]string{
		"":               "true [5 6 7] false",
		"before_seq=5":   "true [2 3 4] true",
		"before_seq=3":   "false [1 2] true",
		"before_seq=0":   "false [] true",
		"before_seq=100": "true [5 6 7] false",
		"after_seq=0":    "false [1 2 3] true",
		"after_seq=5":    "true [6 7] false",
		"after_seq=7":    "true [] false",
		"around_seq=4":   "true [3 4 5] true",
		"around_seq=1":   "false [1 2 3] true",
		"around_seq=7":   "true [5 6 7] false",
	} {
		assert.Equal(t, want, page(query), query)
	}
	w.Sam.Get("/threads/%s/messages?before_seq=1&after_seq=1", w.Main).Invalid("#query", "invalid")
	w.Robin.Get("/threads/%s/messages", w.Main).Missing()
	w.Robin.Get("/messages/%s", w.Sam.History(w.Main)[0].ID).Missing()
}

func TestTheDatabaseRefusesInconsistentMessagesAndThreads(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	w.Alex.Say(w.Main, "hello")
	for _, change := range []string{
		"messages SET origin = 'x'", "messages SET kind = 'x'", "messages SET trigger_state = 'x'",
		"messages SET kind = 'system'", "messages SET system_code = 'x'", "messages SET kind = 'run'",
		"messages SET run_id = id", "messages SET components = '[]'",
		"threads SET kind = 'x'",
		"threads SET state = 'x'",
		"threads SET state = 'closed'",
		"threads SET title_source = 'x'",
	} {
		_, err := w.Pool.Exec(t.Context(), "UPDATE "+change)
		assert.ErrorContains(t, err, "_consistent_check", change)
	}
}
