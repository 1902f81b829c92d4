package sync_test

import (
	"context"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/eventlog"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/files/adapters/clamd"
	h "example.com/bothy/services/server/test/harness"
	"example.com/bothy/services/server/test/pushtest"
)

const eventSchema = "/components/schemas/Event"

func eventTypes() []any { return h.Spec().Object("/components/schemas/EventType")["enum"].([]any) }

func TestCatalogue_GivesEachTypeOnePayload(t *testing.T) {
	t.Parallel()
	var withPayload []any
	for _, entry := range h.Spec().Object(eventSchema)["oneOf"].([]any) {
		members := entry.(map[string]any)["properties"].(map[string]any)
		assert.Contains(t, members["payload"], "$ref")
		withPayload = append(withPayload, members["type"].(map[string]any)["enum"].([]any)...)
	}
	assert.ElementsMatch(t, eventTypes(), withPayload)
}

func TestCatalogue_RefusesWhatDoesNotFit(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	head := w.Head()
	w.Alex.Say(w.Main, "Hello")
	event := w.Alex.Events(head)[0]
	validateAs := func(eventType api.EventType) error {
		event.Type = eventType
		encoded, err := json.Marshal(event)
		require.NoError(t, err)
		return h.Validate(eventSchema, encoded)
	}
	require.NoError(t, validateAs(api.EventTypeMessageUpdated))
	require.Error(t, validateAs(api.EventTypeThreadUpdated), "the payload of another type")
	require.Error(t, validateAs("message.invented"))

	require.ErrorContains(t, w.DB.Run(t.Context(), func(ctx context.Context) error {
		return w.Events.Append(ctx, eventlog.Event{Type: "message.invented", Payload: event.Payload})
	}), "catalogue")
}

// The harness checks every frame and every answer against the catalogue. This test makes the server
// send each type, so a type that is added to the catalogue must be added here.
func TestCatalogue_FitsEveryEventThatTheServerSends(t *testing.T) {
	t.Parallel()
	w := h.New(t, onlyNotified, h.PushToLoopback())
	seen := map[any]bool{}
	note := func(events []api.Event) {
		for _, event := range events {
			seen[string(event.Type)] = true
			seen["truncated"] = seen["truncated"] || event.Truncated
			seen["redacted"] = seen["redacted"] || event.Redacted
		}
	}
	changeStructure(w)
	changeMessages(w)
	w.ImportHistory()
	note(changeOwnThings(w))
	note(performRun(w))
	leaver := w.AddUser("leaver")
	w.Owner.Post(nil, "/users/%s/disable", leaver.ID).OK()
	w.Owner.Post(h.Object{"messages": "keep"}, "/users/%s/erase", leaver.ID).OK()
	note(w.Owner.Events(0))
	note(w.Alex.Events(0))
	beforeRetention := w.Head()
	imported := h.Scalar[ids.ID](w.Server, "SELECT id FROM channels WHERE name = 'history'")
	w.Owner.Patch(h.Object{"retention_days": 1}, "/channels/%s", imported).OK()
	w.Expire(2 * h.Day)
	note(w.Owner.Events(beforeRetention))

	for _, name := range append([]any{"truncated", "redacted"}, eventTypes()...) {
		assert.True(t, seen[name], "no event was %s", name)
	}
}

func changeStructure(w *h.World) {
	w.Owner.Patch(h.Object{"name": "Example Team"}, "/instance").OK()
	w.Owner.Patch(h.Object{"name": "Help"}, "/spaces/%s", w.Support.ID).OK()
	w.SetChannel(w.Eskalation, h.Object{"topic": "Fires"})
	forum := w.AddChannel(api.ChannelCreate{Name: "Ideas", Kind: "forum"})
	tag := h.Decode[api.Tag](w.Owner.Post(h.Object{"name": "new"}, "/channels/%s/tags", forum.ID))
	w.Owner.Patch(h.Object{"name": "old"}, "/channels/%s/tags/%s", forum.ID, tag.ID).OK()
	w.Owner.Delete("/channels/%s/tags/%s", forum.ID, tag.ID).OK()
	thread := w.Alex.OpenThread(w.Allgemein)
	w.Owner.Patch(h.Object{"title": "Renamed"}, "/threads/%s", thread.ID).OK()
	w.Owner.Post(h.Object{}, "/threads/%s/close", thread.ID).OK()
	w.Alex.Say(thread.ID, "One more thing")
	w.Move(thread.ID, w.Eskalation)
}

func changeMessages(w *h.World) {
	long := strings.Repeat("a", int(w.Config.Sync.EventPayloadMaxBytes))
	w.Alex.Say(w.Main, long)
	m := w.Alex.Say(w.Main, "A file", w.Alex.Upload(w.Allgemein, "a.txt", []byte("a")).ID)
	locked := w.Alex.Upload(w.Allgemein, "a.zip", clamd.EncryptedZip())
	w.RunJobs()
	w.Alex.Post(nil, "/files/%s/release-request", locked.ID).OK()
	w.Alex.Patch(h.Object{"content_md": "The file"}, "/messages/%s", m.ID).OK()
	for _, mark := range []string{"reactions/👍", "pin"} {
		w.Owner.Put(nil, "/messages/%s/%s", m.ID, mark).OK()
		w.Owner.Delete("/messages/%s/%s", m.ID, mark).OK()
	}
	w.Alex.Delete("/messages/%s", m.ID).OK()
}

// changeOwnThings returns events that only Alex gets, some of which a later change replaces.
func changeOwnThings(w *h.World) (events []api.Event) {
	socket := w.Alex.Listen()
	long := strings.Repeat("a", int(w.Config.Sync.EventPayloadMaxBytes))
	w.Alex.Put(h.Object{"content_md": long}, "/threads/%s/draft", w.Main).OK()
	events = socket.Until(api.EventTypeDraftUpdated)
	w.Alex.Delete("/threads/%s/draft", w.Main).OK()
	events = append(events, socket.Until(api.EventTypeDraftDeleted)...)
	w.Alex.Put(h.Object{"last_read_seq": 1, "mark_unread": true}, "/threads/%s/read-state", w.Main).OK()
	events = append(events, socket.Until(api.EventTypeReadStateUpdated)...)

	w.Alex.Put(h.Object{"starred": true}, "/channels/%s/star", w.Allgemein.ID).OK()
	w.Alex.Patch(h.Object{"show_text": false}, "/me/notification-settings").OK()
	w.Alex.AddDevice(w.Alex.NewDevice(pushtest.New(w.T, w.Time)))

	const password = "correct horse battery"
	invitation, err := w.Host.SignInLinkFor(w.T.Context(), "alex")
	require.NoError(w.T, err)
	signedIn := w.Anonymous().Post(api.Redeem{Token: invitation.Token, Password: password}, "/auth/redeem").OK()
	cookie, _, _ := strings.Cut(signedIn.Header.Get("Set-Cookie"), ";")
	browser := w.Anonymous().With("Cookie", cookie).With("Origin", w.URL)
	link := h.Decode[api.SignInLink](w.Owner.Post(nil, "/users/%s/sign-in-links", w.Alex.ID))
	w.Anonymous().Post(api.Redeem{Token: link.Token}, "/auth/redeem").OK()
	notice := h.Decode[api.SignInNoticeList](browser.Get("/me/sign-in-notices")).Items[0]
	browser.Delete("/me/sign-in-notices/%s", notice.ID).OK()
	return events
}

// performRun returns the events of the agent and of a watcher.
func performRun(w *h.World) []api.Event {
	run := w.Alex.RunFor(w.Alex.Say(w.Main, "@lotse go").ID)
	events := w.Lotse.Poll()
	w.Lotse.StartRun(run.ID)
	report(w, run, api.RunProgress{TextDelta: "One"})
	sam := w.Sam.Listen()
	events = append(events, focus(sam, run.ThreadID)...)
	report(w, run, api.RunProgress{TextDelta: "Two"})
	events = append(events, sam.Until(api.EventTypeRunProgress)...)
	w.Alex.Listen().Tell(api.GatewayOpTypingStart, api.GatewayTyping{ThreadID: run.ThreadID})
	events = append(events, sam.Until(api.EventTypeTypingStarted)...)

	w.Alex.Say(run.ThreadID, "Also this")
	question := api.RunInputRequest{Kind: api.RunInputKindQuestion, Prompt: "Which?"}
	w.Lotse.Post(question, "/runs/%s/await-input", run.ID).OK()
	w.Alex.Post(api.RunAnswerCreate{Text: "That"}, "/runs/%s/answer", run.ID).OK()
	w.Alex.Post(nil, "/runs/%s/cancel", run.ID).OK()
	return append(events, w.Lotse.Poll()...)
}
