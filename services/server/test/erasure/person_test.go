package erasure_test

import (
	"bytes"
	"image"
	"image/png"
	"net/http"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	h "example.com/bothy/services/server/test/harness"
	"example.com/bothy/services/server/test/pushtest"
)

func TestKeep_LeavesTheMessagesAndNothingOfThePerson(t *testing.T) {
	t.Parallel()
	w := h.New(t, h.PushToLoopback())
	keyed(w.Owner).Patch(h.Object{"handle": "first-handle", "display_name": "First Name"}, "/users/%s", w.Alex.ID).OK()
	said := h.Decode[api.Message](keyed(w.Alex).Send(w.Main, h.Text("This stays")))
	w.Owner.Patch(h.Object{"handle": "later-handle", "display_name": "Later Name"}, "/users/%s", w.Alex.ID).OK()
	w.Alex.Put(h.Object{"time_zone": "Pacific/Chatham"}, "/me/time-zone").OK()
	var picture bytes.Buffer
	require.NoError(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 64, 64))))
	w.Alex.With("Content-Type", "application/octet-stream").Put(picture.Bytes(), "/me/avatar").OK()
	w.Alex.Upload(w.Allgemein, "unsent-upload.txt", []byte("unsent-bytes"))
	w.Alex.Put(h.Object{"content_md": "unsent-draft"}, "/threads/%s/draft", w.Main).OK()
	keyed(w.Alex).Post(h.Object{"name": "saved-name", "content_md": "saved-text"}, "/saved-texts").OK()
	token := h.Decode[api.Token](w.Alex.Post(api.TokenCreate{Name: "token-name"}, "/principals/%s/tokens", w.Alex.ID))
	w.Alex.As(token.Token).Post(api.TokenCreate{Name: "child-name"}, "/principals/%s/tokens", w.Alex.ID).OK()
	device := w.Alex.NewDevice(pushtest.New(t, w.Time))
	w.Alex.AddDevice(device)
	grant := h.GrantRequest(w.Alex, w.Eskalation, api.LevelTrigger, api.CapabilityManage)
	grant.Reason = "grant-reason"
	keyed(w.Owner).Post(grant, "/grants").OK()
	schedule := h.Object{"name": "Daily", "agent_id": w.Lotse.ID, "prompt": "Report", "cron": "0 9 * * *"}
	schedule["time_zone"] = "Europe/Berlin"
	w.Alex.Post(schedule, "/channels/%s/schedules", w.Eskalation.ID).OK()
	w.Alex.Say(w.Alex.OpenDM(w.Alex).MainThreadID, "note-to-self")
	direct := w.Sam.OpenDM(w.Alex)
	w.Alex.Say(direct.MainThreadID, "So does this")
	w.Sam.Say(direct.MainThreadID, "An answer")
	keyed(w.Owner).Get("/messages/%s", said.ID).OK()
	index(w)
	w.RunJobs()
	require.NotEmpty(t, w.Stored())

	erase(w, w.Alex.ID, "keep")
	index(w)

	assertGone(
		w,
		"alex",
		"first-handle",
		"First Name",
		"later-handle",
		"Later Name",
		"Chatham",
		"unsent-",
		"saved-name",
		"saved-text",
		"token-name",
		"child-name",
		"grant-reason",
		"note-to-self",
		device.Endpoint,
	)
	assert.Empty(t, w.Stored())
	assert.Equal(t, "This stays", w.Sam.Message(said.ID).ContentMd)
	assert.Equal(t, "So does this", w.Sam.History(direct.MainThreadID)[0].ContentMd)
	assert.Equal(t, 1, w.Count("automations WHERE paused_reason = 'sponsor_lost_rights'"))
	assert.Zero(t, w.Count("grants WHERE subject_id = $1 AND revoked_at IS NULL", w.Alex.ID))

	// A client that was away replays the log, which must still fit the catalogue.
	events := w.Sam.Events(0)
	created := events[slices.IndexFunc(events, func(e api.Event) bool { return e.Resource.ID == said.ID })]
	assert.Equal(t, w.Sam.Message(said.ID).Author, h.Payload[api.MessagePayload](created).Message.Author)

	w.Sam.Say(direct.MainThreadID, "Are you there?")
	index(w)
	w.Exec("DELETE FROM event_followers")
	index(w)
	w.RunJobs()
	for _, table := range []string{"inbox_items", "read_states", "drafts", "channel_preferences", "mentions"} {
		assert.Zero(t, w.Count(table+" WHERE principal_id = $1", w.Alex.ID), "%s after a rebuild", table)
	}
}

func TestAMentionStaysAsText_AndMeansNoLaterHolderOfTheHandle(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	mention := w.Owner.Say(w.Main, "Ask @alex")
	require.NotEmpty(t, mention.MentionIDs)
	erase(w, w.Alex.ID, "delete")
	successor := w.AddUser("alex")
	w.Grant(successor, w.Support, api.LevelRead)
	index(w)

	assert.Equal(t, "Ask @alex", successor.Message(mention.ID).ContentMd)
	assert.Empty(t, successor.Message(mention.ID).MentionIDs)
	assert.Zero(t, w.Count("inbox_items"))
	for _, event := range w.Owner.Events(0) {
		if event.Resource.ID == mention.ID {
			assert.Empty(t, h.Payload[api.MessagePayload](event).Message.MentionIDs)
		}
	}
}

func TestAGuestIsToldOfAnErasure(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	guest := w.AddGuest("kim")
	w.Grant(guest, w.Allgemein, api.LevelRead)
	head := w.Head()
	erase(w, w.Alex.ID, "keep")
	guest.Get("/users/%s", w.Alex.ID).Is(http.StatusNotFound)
	assert.Contains(t, h.Types(guest.Events(head)), "user.erased")
}
