package access_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/identity"
	h "example.com/bothy/services/server/test/harness"
)

var everyone = api.Group{ID: identity.Everyone}

func channelNames(c *h.Client) (names []string) {
	for _, channel := range h.Decode[api.Snapshot](c.Get("/sync/snapshot")).Channels {
		names = append(names, channel.Name)
	}
	return names
}

func TestGuest_ReadsOnlyTheGrantedChannelUntilTheDate(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	w.Grant(everyone, nil, api.LevelWrite)
	request := h.Object{"handle": "kim", "display_name": "Kim", "guest": true, "expires_at": w.Time.Now().Add(time.Hour)}
	kim := &h.Client{Principal: h.Decode[api.Principal](w.Owner.Post(request, "/users"))}
	w.Grant(kim, w.Allgemein, api.LevelWrite)
	laptop := signUp(w, kim)

	later := h.Decode[api.Space](w.Owner.Post(api.SpaceCreate{Name: "Later"}, "/spaces"))
	w.Owner.Post(api.ChannelCreate{Name: "Plans"}, "/spaces/%s/channels", later.ID).OK()
	assert.Equal(t, []string{"Allgemein", "Eskalation", "Plans"}, channelNames(w.Robin))
	assert.Equal(t, []string{"Allgemein"}, channelNames(laptop))
	laptop.Get("/spaces/%s", later.ID).Missing()

	w.Time.Advance(time.Hour)
	laptop.Get("/threads/%s/messages", w.Main).Refused(http.StatusUnauthorized, "unauthenticated")
}
