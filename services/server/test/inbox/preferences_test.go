package inbox_test

import (
	"context"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/lifecycle"
	"example.com/bothy/services/server/internal/kernel/txn"
	h "example.com/bothy/services/server/test/harness"
)

func TestPreferencesReachOnlyTheirOwner(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	head := w.Head()
	setLevel(w.Sam, w.Allgemein, api.NotificationLevelNone)
	w.Sam.Put(api.StarPut{Starred: true}, "/channels/%s/star", w.Allgemein.ID).OK()
	got := h.Decode[api.ChannelPreferences](w.Sam.Put(api.MembershipPut{}, "/channels/%s/membership", w.Allgemein.ID))
	want := api.ChannelPreferences{ChannelID: w.Allgemein.ID, Level: "none", Starred: true, Joined: new(false)}
	assert.Equal(t, want, got)
	assert.Equal(t, []api.ChannelPreferences{want}, snapshot(w.Sam).ChannelPreferences)
	events := w.Sam.Events(head)
	require.Len(t, events, 3)
	assert.Equal(t, want, h.Payload[api.ChannelPreferencesPayload](events[2]).Preferences)
	assert.Empty(t, w.Owner.Events(head))

	w.Sam.Put(api.StarPut{Starred: true}, "/channels/%s/star", w.Eskalation.ID).Missing()
	w.Sam.Put(h.Object{"level": "loud"}, "/channels/%s/notifications", w.Allgemein.ID).Is(http.StatusBadRequest)
}

func TestLeavingEndsTheLevelAll(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	levelAfter := func(level string, joined bool) string {
		w.Sam.Put(h.Object{"level": level}, "/channels/%s/notifications", w.Allgemein.ID).OK()
		answer := w.Sam.Put(api.MembershipPut{Joined: joined}, "/channels/%s/membership", w.Allgemein.ID)
		return string(h.Decode[api.ChannelPreferences](answer).Level)
	}
	assert.Equal(t, "all", levelAfter("all", true))
	assert.Equal(t, "mentions", levelAfter("all", false))
	assert.Equal(t, "none", levelAfter("none", false))
}

func TestWhoeverCreatesOrWritesInAChannelJoinsIt(t *testing.T) {
	t.Parallel()
	w := started(t)
	assert.Equal(t, new(true), w.Allgemein.AutoJoin)
	side := w.AddChannel(api.ChannelCreate{Name: "Side", AutoJoin: new(false)})
	assert.Equal(t, new(false), w.SetChannel(side, h.Object{"topic": "Other things"}).AutoJoin)
	joined := api.ChannelPreferences{ChannelID: side.ID, Level: "mentions", Joined: new(true)}
	assert.Contains(t, snapshot(w.Owner).ChannelPreferences, joined)
	assert.Empty(t, snapshot(w.Alex).ChannelPreferences)
	w.Alex.Say(side.MainThreadID, "hello")
	head := w.Head()
	inboxOf(w.Sam)
	assert.Equal(t, []api.ChannelPreferences{joined}, snapshot(w.Alex).ChannelPreferences)
	assert.Zero(t, w.Alex.Events(head)[0].Actor, "the request that made the follower run is nobody's business")
	assert.Equal(t, new(true), w.SetChannel(side, h.Object{"auto_join": true}).AutoJoin)
}

func TestExportAndErasureCoverEveryTable(t *testing.T) {
	t.Parallel()
	w := started(t)
	for _, c := range []*h.Client{w.Sam, w.Alex} {
		putDraft(c, w.Main, "unsent")
		setLevel(c, w.Allgemein, api.NotificationLevelAll)
	}
	w.Owner.Say(w.Owner.OpenThread(w.Eskalation).ID, "@sam cannot read this")
	w.Owner.Say(w.Main, "hello")
	markRead(w.Sam, w.Main, 1)
	markRead(w.Alex, w.Main, 1)
	require.NoError(t, w.Index(t.Context()))
	export := func(e lifecycle.Export) (lists []string) {
		e.Add = func(list string, _ any) error { lists = append(lists, list); return nil }
		require.NoError(t, w.DB.Run(t.Context(), func(ctx context.Context) error { return txn.Publish(ctx, e) }))
		return lists
	}
	tables := []string{"drafts", "channel_preferences", "read_states", "inbox_items"}
	// Everyone has notification settings, if only the defaults.
	ofOtherModules := []string{
		"notification_settings", "profile", "groups", "tokens", "mentions",
		"audit_entries", "audit_entries", "audit_entries",
	}
	assert.ElementsMatch(t, append(ofOtherModules, tables...), export(lifecycle.Export{PersonID: w.Sam.ID}))
	assert.Equal(t, []string{"grants"}, export(lifecycle.Export{ChannelID: w.Allgemein.ID}))

	require.NoError(t, w.DB.Run(t.Context(), func(ctx context.Context) error {
		return txn.Publish(ctx, lifecycle.Erase{PersonID: w.Sam.ID})
	}))
	for _, table := range tables {
		assert.Zero(t, w.Count(table+" WHERE principal_id = $1", w.Sam.ID), table)
		assert.Equal(t, 1, w.Count(table+" WHERE principal_id = $1", w.Alex.ID), table)
	}
}
