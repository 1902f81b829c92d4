package access_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/modules/identity"
	"example.com/bothy/services/server/test/harness"
)

func TestGivingAccessSaysWhenOtherGrantsMakeItPointless(t *testing.T) {
	t.Parallel()
	w := harness.New(t)
	private := w.AddChannel(api.ChannelCreate{Name: "Intern", Private: true})
	everyone := w.Grant(api.Group{ID: identity.Everyone}, w.Support, api.LevelRead)
	until := func(request api.GrantCreate, hours time.Duration) api.GrantCreate {
		request.ExpiresAt = new(w.Time.Now().Add(hours * time.Hour))
		return request
	}
	request := harness.GrantRequest
	w.Owner.Post(until(request(w.Sam, w.Support, api.LevelWrite), 2), "/grants").OK()

	for name, c := range map[string]struct {
		request   api.GrantCreate
		redundant bool
		reasons   int
	}{
		"through everyone":         {until(request(w.Robin, w.Eskalation, api.LevelRead), 1), true, 1},
		"a group within everyone":  {request(w.Leser, w.Eskalation, api.LevelRead), true, 1},
		"a higher level":           {until(request(w.Robin, w.Eskalation, api.LevelWrite), 1), false, 1},
		"another capability":       {request(w.Alex, w.Eskalation, api.LevelRead, api.CapabilityManage), false, 2},
		"a private channel":        {request(w.Robin, private, api.LevelRead), false, 0},
		"wider than what is held":  {request(w.Robin, nil, api.LevelRead), false, 0},
		"within an ending grant":   {until(request(w.Sam, w.Eskalation, api.LevelWrite), 1), true, 2},
		"beyond an ending grant":   {until(request(w.Sam, w.Eskalation, api.LevelWrite), 3), false, 1},
		"an agent":                 {request(w.Lotse, w.Eskalation, api.LevelWrite), true, 2},
		"an owner":                 {request(w.Owner, w.Support, api.LevelTrigger), true, 2},
		"a group that needs it":    {request(w.Leser, w.Eskalation, api.LevelWrite), false, 1},
		"the same as an older one": {request(api.Group{ID: identity.Everyone}, w.Support, api.LevelRead), true, 1},
	} {
		grants := w.Count("grants")
		preview := harness.Decode[api.GrantPreview](w.Owner.Post(c.request, "/grants/preview"))
		assert.Equal(t, c.redundant, preview.Redundant, name)
		assert.Len(t, preview.Reasons, c.reasons, name)
		require.Equal(t, grants, w.Count("grants"), "a preview stores nothing")

		created := harness.Decode[api.Grant](w.Owner.Post(c.request, "/grants"))
		assert.Equal(t, c.redundant, created.Redundant, name)
		w.Revoke(created)
	}

	robin := request(w.Robin, w.Eskalation, api.LevelRead)
	w.Alex.Post(robin, "/grants/preview").Is(http.StatusForbidden)
	w.Grant(w.Alex, w.Eskalation, api.LevelRead, api.CapabilityManage)
	preview := harness.Decode[api.GrantPreview](w.Alex.Post(robin, "/grants/preview"))
	assert.Equal(t, everyone.ID, preview.Reasons[0].Grant.ID)
}

func TestGivingAccessTellsAGuestNothingOfOtherGrants(t *testing.T) {
	t.Parallel()
	w := harness.New(t)
	guest := w.AddGuest("guest")
	w.Grant(guest, w.Allgemein, api.LevelWrite, api.CapabilityManage)
	request := harness.GrantRequest(w.Sam, w.Allgemein, api.LevelRead)
	preview := harness.Decode[api.GrantPreview](guest.Post(request, "/grants/preview"))
	assert.True(t, preview.Redundant)
	assert.Empty(t, preview.Reasons)
}
