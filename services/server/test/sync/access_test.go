package sync_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/modules/identity"
	h "example.com/bothy/services/server/test/harness"
)

func TestOneEventTellsManyOfTheirAccessAndNoneOfTheOthers(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	guest := w.AddGuest("visitor")
	everyone := api.Group{ID: identity.Everyone}
	all := []*h.Client{w.Owner, w.Alex, w.Sam, w.Robin, w.Lotse, guest}
	colleagues := all[:4]
	sockets := map[*h.Client]*h.Socket{}
	for _, c := range all {
		sockets[c] = c.Listen()
	}
	var grant api.Grant

	for _, step := range []struct {
		name   string
		change func()
		told   []*h.Client
		want   api.AccessPayload
	}{
		{"a channel", func() { grant = w.Grant(everyone, w.Eskalation, api.LevelRead) },
			colleagues, api.AccessPayload{ChannelID: w.Eskalation.ID}},
		{"a revocation", func() { w.Revoke(grant) }, colleagues, api.AccessPayload{ChannelID: w.Eskalation.ID}},
		{"archiving", func() { w.SetChannel(w.Eskalation, h.Object{"archived": true}) },
			[]*h.Client{w.Owner, w.Alex, w.Lotse}, api.AccessPayload{ChannelID: w.Eskalation.ID}},
		{"a space", func() { w.Grant(w.Leser, w.Support, api.LevelRead) },
			[]*h.Client{w.Sam}, api.AccessPayload{SpaceID: w.Support.ID}},
		{"the instance", func() { w.Grant(everyone, nil, api.LevelRead) }, colleagues, api.AccessPayload{}},
	} {
		head := w.Head()
		step.change()
		assert.Equal(t, 1, w.Count("event_log WHERE type = 'access.changed' AND seq > $1", head), step.name)
		for _, c := range all {
			polled := slices.DeleteFunc(c.Events(head), func(e api.Event) bool { return e.Type != "access.changed" })
			if !slices.Contains(step.told, c) {
				assert.Empty(t, polled, "%s: %s", step.name, c.Handle)
				continue
			}
			require.Len(t, polled, 1, "%s: %s", step.name, c.Handle)
			step.want.PrincipalID = c.ID
			assert.Equal(t, step.want, h.Payload[api.AccessPayload](polled[0]), step.name)
			assert.Equal(t, api.EventResource{Kind: "principal", ID: c.ID}, polled[0].Resource)
			// A socket that had got an event for someone else would show that one here.
			live, resumed := sockets[c].Until("access.changed"), c.Dial("after=%d", head).CatchUp()
			for _, event := range []api.Event{live[len(live)-1], resumed[len(resumed)-1]} {
				assert.Equal(t, []any{polled[0].Seq, c.ID}, []any{event.Seq, event.Resource.ID}, step.name)
				assert.Equal(t, step.want, h.Payload[api.AccessPayload](event), step.name)
			}
		}
	}
	w.Owner.Patch(h.Object{"display_name": "V"}, "/users/%s", guest.ID).OK()
	assert.Equal(t, []string{"user.updated"}, h.Types(sockets[guest].Until("user.updated")))
}

func TestTheEndOfAnExpiredGrantDoesNotNameItsChannel(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	request := h.GrantRequest(w.Leser, w.Eskalation, api.LevelRead)
	request.ExpiresAt = new(w.Time.Now().Add(time.Hour))
	grant := h.Decode[api.Grant](w.Owner.Post(request, "/grants"))
	w.Time.Advance(time.Hour)
	w.Owner.Post(api.UserRef{UserID: w.Robin.ID}, "/groups/%s/members", w.Leser.ID).OK()

	w.RunPeriodic("authz.announce_expiries")
	w.Revoke(grant)

	assert.NotContains(t, string(w.Robin.Get("/events?after=0&limit=200").OK().Body), w.Eskalation.ID.String())
}
