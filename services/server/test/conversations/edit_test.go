package conversations_test

import (
	"net/http"
	"net/url"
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

func edit(c *h.Client, m api.Message, text string) *h.Response {
	return c.Patch(api.MessageEdit{ContentMd: text}, "/messages/%s", m.ID)
}

func mentions(c *h.Client) []ids.ID {
	return idsOf(h.Decode[api.MessageList](c.Get("/me/mentions")).Items...)
}

func TestEditKeepsRevisionsAndTriggersNothing(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	m := w.Alex.Say(w.Main, "first @sam")
	head := w.Head()
	w.Time.Advance(time.Minute)
	second := h.Decode[api.Message](edit(w.Alex, m, "second @lotse"))
	assert.Equal(t, []ids.ID{w.Lotse.ID}, second.MentionIDs)
	assert.Empty(t, mentions(w.Sam))
	assert.Empty(t, second.TriggerState)
	assert.Zero(t, w.Count("runs"))

	w.Time.Advance(time.Minute)
	third := h.Decode[api.Message](edit(w.Alex, m, "third @sam"))
	assert.Equal(t, third, h.Decode[api.Message](edit(w.Alex, m, "third @sam")), "the same text is no edit")
	assert.Equal(t, m.Version+2, third.Version)
	assert.Equal(t, w.Clock.Now(), third.EditedAt)
	assert.Equal(t, idsOf(m), mentions(w.Sam))

	revisions := h.Decode[api.RevisionList](w.Sam.Get("/messages/%s/revisions", m.ID)).Items
	require.Len(t, revisions, 2)
	assert.Equal(t, []api.Revision{
		{ID: revisions[0].ID, ContentMd: "first @sam", CreatedAt: m.CreatedAt, ReplacedAt: second.EditedAt},
		{ID: revisions[1].ID, ContentMd: "second @lotse", CreatedAt: second.EditedAt, ReplacedAt: third.EditedAt},
	}, revisions)
	events := w.Sam.Events(head)
	require.Equal(t, []string{"message.updated", "message.updated"}, h.Types(events))
	assert.Equal(t, third, h.Payload[api.MessagePayload](events[1]).Message)
}

func TestEditRefusals(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	m := w.Alex.Say(w.Main, "mine")
	edit(w.Owner, m, "x").Refused(http.StatusForbidden, "forbidden", "level_insufficient")
	edit(w.Sam, m, "x").Refused(http.StatusForbidden, "forbidden", "level_insufficient")
	edit(w.Alex.With("If-Match", `"7"`), m, "x").Refused(http.StatusPreconditionFailed, "version_conflict")
	assert.Equal(
		t,
		"/content_md",
		edit(w.Alex, m, " \n").Refused(http.StatusBadRequest, "validation_failed").Errors[0].Pointer,
	)
	assert.Equal(
		t,
		"/content_md",
		edit(w.Alex, m, "a\x00b").Refused(http.StatusBadRequest, "validation_failed").Errors[0].Pointer,
	)
	edit(w.Alex, m, strings.Repeat("x", int(w.Config.Message.MaxContentBytes)+1)).Is(http.StatusRequestEntityTooLarge)
	w.SetChannel(w.Allgemein, h.Object{"archived": true})
	edit(w.Alex, m, "x").Refused(http.StatusForbidden, "channel_read_only", "channel_archived")
	w.SetChannel(w.Allgemein, h.Object{"archived": false})
	assert.Equal(t, m, w.Alex.Message(m.ID))

	w.Alex.Delete("/messages/%s", m.ID).OK()
	edit(w.Alex, m, "x").Refused(http.StatusConflict, "invalid_state_transition")
}

func reaction(m api.Message, emoji string) string {
	return "/messages/" + m.ID.String() + "/reactions/" + url.PathEscape(emoji)
}

func TestReactions(t *testing.T) {
	t.Parallel()
	w := h.New(t, h.Configure(func(c *config.Config) { c.Message.MaxReactions = 2 }))
	m := w.Alex.Say(w.Main, "done")
	head := w.Head()
	const family, keycap = "👩‍👩‍👧", "#️⃣"
	w.Alex.Put(nil, "%s", reaction(m, family)).OK()
	w.Alex.Put(nil, "%s", reaction(m, family)).OK()
	w.Time.Advance(time.Second)
	w.Owner.Put(nil, "%s", reaction(m, keycap)).OK()
	w.Owner.Put(nil, "%s", reaction(m, family)).OK()
	w.Alex.Put(nil, "%s", reaction(m, "🎉")).Invalid("#path/emoji", "limit_reached")
	w.Alex.Put(nil, "%s", reaction(m, "hello")).Is(http.StatusBadRequest)
	w.Sam.Put(nil, "%s", reaction(m, family)).Refused(http.StatusForbidden, "forbidden", "level_insufficient")
	assert.Equal(t, []api.Reaction{{Emoji: family, Count: 2}, {Emoji: keycap, Count: 1}}, w.Sam.Message(m.ID).Reactions)
	assert.Equal(t, []string{family}, w.Alex.Message(m.ID).MyReactions)

	w.Alex.Delete("%s", reaction(m, keycap)).OK()
	w.Owner.Delete("%s", reaction(m, keycap)).OK()
	events := w.Sam.Events(head)
	require.Equal(
		t,
		[]string{"reaction.added", "reaction.added", "reaction.added", "reaction.removed"},
		h.Types(events),
	)
	assert.Equal(t, w.Sam.Message(m.ID).Reactions, h.Payload[api.ReactionPayload](events[3]).Reactions)

	w.Alex.Delete("/messages/%s", m.ID).OK()
	assert.Empty(t, w.Sam.Message(m.ID).Reactions)
	w.Alex.Put(nil, "%s", reaction(m, family)).Refused(http.StatusConflict, "invalid_state_transition")
}

func pins(c *h.Client, channel api.Channel) []ids.ID {
	return idsOf(h.Decode[api.MessageList](c.Get("/channels/%s/pins", channel.ID)).Items...)
}

func TestPins(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	a, b, c := w.Alex.Say(w.Main, "a"), w.Alex.Say(w.Main, "b"), w.Alex.Say(w.Main, "c")
	head := w.Head()
	w.Alex.Put(nil, "/messages/%s/pin", a.ID).Refused(http.StatusForbidden, "forbidden", "capability_missing")
	for _, m := range []api.Message{a, b, c, c} {
		w.Owner.Put(nil, "/messages/%s/pin", m.ID).OK()
	}
	assert.Equal(t, idsOf(c, b, a), pins(w.Sam, w.Allgemein))
	w.Owner.Delete("/messages/%s/pin", a.ID).OK()
	w.Alex.Delete("/messages/%s", b.ID).OK()
	w.Owner.Put(nil, "/messages/%s/pin", b.ID).Refused(http.StatusConflict, "invalid_state_transition")
	assert.Equal(t, idsOf(c), pins(w.Sam, w.Allgemein))
	assert.Equal(
		t,
		[]string{"pin.added", "pin.added", "pin.added", "pin.removed", "message.deleted"},
		h.Types(w.Sam.Events(head)),
	)
}

func TestMentionListFollowsRights(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	first, hidden := w.Alex.Say(w.Main, "@sam one"), w.Alex.Say(w.Eskalation.MainThreadID, "@sam two")
	deleted, last := w.Alex.Say(w.Main, "@sam three"), w.Alex.Say(w.Main, "@Sam and @alex")
	w.Alex.Delete("/messages/%s", deleted.ID).OK()
	assert.Equal(t, idsOf(last, first), mentions(w.Sam))
	assert.Empty(t, mentions(w.Alex), "not those by oneself")

	w.Grant(w.Sam, w.Eskalation, api.LevelRead)
	page := h.Decode[api.MessageList](w.Sam.Get("/me/mentions?limit=2"))
	assert.Equal(t, idsOf(last, hidden), idsOf(page.Items...))
	assert.Equal(
		t,
		idsOf(first),
		idsOf(h.Decode[api.MessageList](w.Sam.Get("/me/mentions?cursor=%s", page.NextCursor)).Items...),
	)
	w.Revoke(w.SamGrant)
	assert.Equal(t, idsOf(hidden), mentions(w.Sam))
}
