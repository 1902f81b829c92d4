package access_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	h "example.com/bothy/services/server/test/harness"
)

func TestOnlyAChangeOfRightsRaisesThePermissionVersion(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	alexInBrowser := signUp(w, w.Alex)
	version := func() int64 { return h.Scalar[int64](w.Server, "SELECT version FROM permission_version") }
	var token api.Token
	changeUser := func(change h.Object) func() {
		return func() { w.Owner.Patch(change, "/users/%s", w.Sam.ID).OK() }
	}
	changeChannel := func(change h.Object) func() { return func() { w.SetChannel(w.Allgemein, change) } }
	join := func() { w.Owner.Post(api.UserRef{UserID: w.Robin.ID}, "/groups/%s/members", w.Leser.ID).OK() }
	leave := func() { w.Owner.Delete("/groups/%s/members/%s", w.Leser.ID, w.Robin.ID).OK() }
	revokeToken := func() { w.Owner.Delete("/tokens/%s", token.ID).OK() }
	end := w.Time.Now().Add(time.Hour)

	for _, step := range []struct {
		name   string
		raises bool
		do     func()
	}{
		{"a person's name", false, changeUser(h.Object{"display_name": "Samuel"})},
		{"a handle", false, changeUser(h.Object{"handle": "samuel"})},
		{"the end of an account", true, changeUser(h.Object{"expires_at": end})},
		{"the same end", false, changeUser(h.Object{"expires_at": end})},
		{"becoming a guest", true, changeUser(h.Object{"guest": true})},
		{"staying a guest", false, changeUser(h.Object{"guest": true})},
		{"a channel's name and topic", false, changeChannel(h.Object{"name": "General", "topic": "News"})},
		{"archiving", true, changeChannel(h.Object{"archived": true})},
		{"archiving again", false, changeChannel(h.Object{"archived": true})},
		{"a space's name", false, func() { w.Owner.Patch(h.Object{"name": "Help"}, "/spaces/%s", w.Support.ID).OK() }},
		{"a group's name", false, func() { w.Owner.Patch(h.Object{"name": "All"}, "/groups/%s", w.Leser.ID).OK() }},
		{"an agent", false, func() { w.Owner.Patch(h.Object{"display_name": "L"}, "/agents/%s", w.Lotse.ID).OK() }},
		{"a conversation", false, func() { w.Alex.Post(api.DMCreate{UserIDs: []ids.ID{w.Sam.ID}}, "/dms").OK() }},
		{"joining a group", true, join},
		{"joining it again", false, join},
		{"leaving it", true, leave},
		{"leaving it again", false, leave},
		{"a grant", true, func() { w.Grant(w.Robin, w.Support, api.LevelRead) }},
		{"a revocation", true, func() { w.Revoke(w.SamGrant) }},
		{"the same revocation", false, func() { w.Revoke(w.SamGrant) }},
		{"a new token", false, func() {
			token = h.Decode[api.Token](w.Owner.Post(api.TokenCreate{Name: "new"}, "/principals/%s/tokens", w.Owner.ID))
		}},
		{"revoking it", true, revokeToken},
		{"revoking it again", false, revokeToken},
		{"a logout with a token", false, func() { w.Alex.Post(nil, "/auth/logout").OK() }},
		{"a logout of a browser", true, func() { alexInBrowser.Post(nil, "/auth/logout").OK() }},
	} {
		before := version()
		step.do()
		assert.Equal(t, step.raises, version() > before, step.name)
	}
}

func TestANewNameShowsOnAnotherNodeWithTheNextRequest(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	alex := w.Alex.On(w.Node())
	names := func() []string {
		snapshot := h.Decode[api.Snapshot](alex.Get("/sync/snapshot"))
		access := h.Decode[api.AccessList](alex.Get("/channels/%s/access?principal_id=%s", w.Allgemein.ID, alex.ID))
		return []string{
			snapshot.Me.DisplayName, snapshot.Spaces[0].Name, snapshot.Channels[0].Name,
			alex.Say(w.Main, "Hello").Author.DisplayName, access.Items[0].Principal.DisplayName,
			h.Decode[api.Channel](alex.Get("/channels/%s", w.Allgemein.ID)).Name,
			h.Decode[api.PrincipalList](alex.Get("/users?q=alex")).Items[0].DisplayName,
		}
	}
	names()
	for _, name := range []string{"First", "Second"} {
		w.Owner.Patch(h.Object{"name": name}, "/spaces/%s", w.Support.ID).OK()
		w.SetChannel(w.Allgemein, h.Object{"name": name})
		w.Alex.Patch(h.Object{"display_name": name}, "/users/%s", alex.ID).OK()
		assert.Equal(t, slices.Repeat([]string{name}, 7), names())
	}
}
