package erasure_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/lifecycle"
	h "example.com/bothy/services/server/test/harness"
)

func TestDelete_ReachesArchivedChannelsAndDirectConversations(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	file := w.Alex.Upload(w.Eskalation, "their-file.txt", []byte("their-bytes"))
	first := w.Alex.Say(w.Eskalation.MainThreadID, "their-first-version", file.ID)
	w.Alex.Patch(h.Object{"content_md": "their-edit"}, "/messages/%s", first.ID).OK()
	others := w.Owner.Say(w.Eskalation.MainThreadID, "This stays")
	for client, emoji := range map[*h.Client]string{w.Alex: "🦑", w.Owner: "👍"} {
		client.Put(nil, "/messages/%s/reactions/%s", others.ID, emoji).OK()
	}
	w.SetChannel(w.Eskalation, h.Object{"archived": true})
	w.Alex.Say(w.Alex.OpenDM(w.Sam).MainThreadID, "their-secret")
	index(w)
	w.RunJobs()
	assert.Equal(t, api.ErasurePreview{Messages: 2, Files: 1, Reactions: 1},
		h.Decode[api.ErasurePreview](w.Owner.Get("/users/%s/erasure/preview", w.Alex.ID)))

	assert.EqualValues(t, 2, erase(w, w.Alex.ID, "delete").DeletedMessages)

	assertGone(w, "alex", "their-")
	assert.Empty(t, w.Stored())
	assert.Equal(t, []api.Reaction{{Emoji: "👍", Count: 1}}, w.Owner.Message(others.ID).Reactions)
	assert.Zero(t, w.Count("event_log WHERE type = 'reaction.added' AND actor_id = $1", w.Alex.ID))
	assert.Zero(t, h.Decode[api.ErasurePreview](w.Owner.Get("/users/%s/erasure/preview", w.Alex.ID)))
}

func TestDelete_LeavesTheLineOfAThreadThatTheyMoved(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	thread := w.Owner.OpenThread(w.Allgemein)
	for _, channel := range []api.Channel{w.Allgemein, w.Eskalation} {
		w.Grant(w.Alex, channel, api.LevelWrite, api.CapabilityManage)
	}
	w.Alex.Post(h.Object{"channel_id": w.Eskalation.ID}, "/threads/%s/move", thread.ID).OK()
	assert.Zero(t, h.Decode[api.ErasurePreview](w.Owner.Get("/users/%s/erasure/preview", w.Alex.ID)))

	assert.Zero(t, erase(w, w.Alex.ID, "delete").DeletedMessages)

	line := w.Owner.History(w.Eskalation.MainThreadID)[0]
	assert.Equal(t, thread.ID, line.LinkedThreadID)
	assert.Zero(t, line.DeletedAt)
}

func TestDelete_TakesTheTitlesThatTheyGave(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	forum := w.AddChannel(api.ChannelCreate{Name: "Ideas", Kind: "forum"})
	w.Grant(w.Alex, forum, api.LevelWrite, api.CapabilityManage)
	post := func(by *h.Client, title string) api.Thread {
		request := h.Object{"title": title, "first_message": h.Text("Hello")}
		return h.Decode[struct {
			Thread api.Thread `json:"thread"`
		}](keyed(by).Post(request, "/channels/%s/threads", forum.ID)).Thread
	}
	retitle := func(by *h.Client, thread api.Thread, title string) api.Thread {
		return h.Decode[api.Thread](by.Patch(h.Object{"title": title}, "/threads/%s", thread.ID))
	}
	expected := map[string][]api.Thread{
		"": {
			post(w.Alex, "their-own"), retitle(w.Alex, post(w.Owner, "Replaced"), "their-change"),
			retitle(w.Owner, post(w.Alex, "their-repeated"), "their-repeated"),
		},
		"Better": {
			retitle(w.Owner, post(w.Alex, "their-earlier"), "Better"),
			retitle(w.Owner, retitle(w.Alex, post(w.Owner, "Replaced"), "their-interim"), "Better"),
		},
	}

	erase(w, w.Alex.ID, "delete")

	assertGone(w, "their-")
	for title, threads := range expected {
		for _, thread := range threads {
			assert.Equal(t, title, h.Decode[api.Thread](w.Owner.Get("/threads/%s", thread.ID)).Title)
		}
	}
}

func TestDelete_TakesTheirAnswersAndWhatRunsHeardOfThem(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	run := w.Owner.RunFor(w.Owner.Say(w.Main, "@lotse look into it").ID)
	w.Lotse.StartRun(run.ID)
	w.Lotse.Post(h.Object{"kind": "question", "prompt": "agent-asks"}, "/runs/%s/await-input", run.ID).OK()
	cardID := w.Owner.Run(run.ID).Input.MessageID
	keyed(w.Alex).Post(h.Object{"text": "their-answer"}, "/runs/%s/answer", run.ID).OK()
	progress := h.Object{"status_line": "their-answer", "text_delta": "Heard their-answer"}
	keyed(w.Lotse).Post(progress, "/runs/%s/progress", run.ID).OK()

	own := w.Alex.RunFor(w.Alex.Say(w.Eskalation.MainThreadID, "@lotse their-request").ID)
	w.Lotse.StartRun(own.ID)
	w.Lotse.Post(h.Object{"text_delta": "Working on their-request"}, "/runs/%s/progress", own.ID).OK()

	erase(w, w.Alex.ID, "delete")

	assertGone(w, "alex", "their-")
	assert.Equal(t, api.RunStateFailed, w.Owner.Run(own.ID).State)
	assert.Equal(t, api.RunInputStateAnswered, w.Owner.Message(cardID).Components[0].State)
	assert.Equal(t, api.RunStateFailed, w.Owner.Run(run.ID).State)

	// The events of the card have been rewritten once, which must not spare them the next time.
	w.Owner.Delete("/messages/%s", cardID).OK()
	assertGone(w, "agent-asks")
}

func TestDelete_GoesOnBeyondAWindow(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	const many = lifecycle.WindowChanges + 1
	for i := range many {
		w.Alex.Say(w.Main, fmt.Sprint("their-message ", i))
		w.Alex.Put(nil, "/messages/%s/reactions/👍", w.Owner.Say(w.Main, "For @alex").ID).OK()
	}
	w.Owner.Patch(h.Object{"display_name": "Their Name"}, "/users/%s", w.Alex.ID).OK()
	socket := w.Sam.Listen()

	assert.EqualValues(t, many, erase(w, w.Alex.ID, "delete").DeletedMessages)

	for range many {
		socket.Until(api.EventTypeMessageDeleted)
	}
	assertGone(w, "their-", "Their Name", `""handle"":""alex`)
	assert.Zero(t, w.Count("reactions")+w.Count("mentions"))
	assert.Equal(t, many, w.Count("messages WHERE deleted_at IS NULL"))
}

func TestDelete_FindsAFewAmongManyRows(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	w.Alex.Say(w.Main, "their-first")
	const many = lifecycle.WindowRows + 10
	w.Exec(`INSERT INTO messages (id, thread_id, channel_id, thread_seq, author_principal_id, client_msg_id,
			client_payload_sha256, origin, kind, content_md, silent, created_at)
		SELECT ('00000000-0000-7000-8000-' || lpad(n::text, 12, '0'))::uuid, $1, $2, n, $3, gen_random_uuid(), '',
			'human', 'text', 'Filler', false, now()
		FROM generate_series(1, $4::integer) AS n`, w.Eskalation.MainThreadID, w.Eskalation.ID, w.Owner.ID, many)
	w.Exec(`WITH counter AS (UPDATE event_counter SET last_seq = last_seq + $1::integer RETURNING last_seq)
		INSERT INTO event_log (seq, id, type, occurred_at, resource_kind, resource_id, receive_action, payload)
		SELECT last_seq - $1::integer + n, gen_random_uuid(), 'access.changed', now(), 'principal', gen_random_uuid(),
			'self.read', '{}'
		FROM counter, generate_series(1, $1::integer) AS n`, many)
	w.Alex.Say(w.Main, "their-last")

	assert.EqualValues(t, 2, erase(w, w.Alex.ID, "delete").DeletedMessages)
	assertGone(w, "alex", "their-")
}
