package domain

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/authz"
)

func TestRightsAddUpAtAPlace(t *testing.T) {
	now := time.Now()
	space, channel := ids.New(), ids.New()
	public := authz.Place{SpaceID: space, ChannelID: channel}
	private := authz.Place{SpaceID: space, ChannelID: channel, Private: true}
	operated := authz.Place{SpaceID: space, ChannelID: channel, Operator: anAgent.ID}
	dm := authz.Place{ChannelID: channel, Private: true, MemberIDs: []ids.ID{alex.ID}}
	onInstance := api.Grant{TargetKind: api.TargetKindInstance, Level: api.LevelTrigger}
	onSpace := api.Grant{TargetKind: api.TargetKindSpace, TargetID: space, Level: api.LevelWrite}
	onChannel := api.Grant{
		TargetKind: api.TargetKindChannel, TargetID: channel,
		Level: api.LevelRead, Capabilities: []api.Capability{api.CapabilityManage},
	}
	elsewhere := api.Grant{TargetKind: api.TargetKindSpace, TargetID: ids.New(), Level: api.LevelWrite}
	endsNow, endsLater := onSpace, onSpace
	endsNow.ExpiresAt, endsLater.ExpiresAt = now, now.Add(time.Microsecond)
	disabled, ended := theOwner, alex
	disabled.Disabled, ended.ExpiresAt = true, now

	for _, c := range []struct {
		name   string
		holder api.Principal
		grants []api.Grant
		place  authz.Place
		want   Rights
	}{
		{"a grant on another space", alex, []api.Grant{elsewhere}, public, 0},
		{"the highest level and all capabilities", alex, []api.Grant{onSpace, onChannel}, public, Write | Manage},
		{"the instance reaches a channel", alex, []api.Grant{onInstance}, public, Trigger},
		{"a private channel", alex, []api.Grant{onInstance, onSpace, onChannel}, private, Read | Manage},
		{"a channel does not reach its space", alex, []api.Grant{onChannel}, authz.Place{SpaceID: space}, 0},
		{"an owner in a private channel", theOwner, nil, private, Everything},
		{"an owner outside a direct conversation", theOwner, []api.Grant{onChannel}, dm, 0},
		{"a member of a direct conversation", alex, []api.Grant{onChannel}, dm, Write | Upload},
		{"the operator", anAgent, nil, operated, Write},
		{"the ceiling of an app", anApp, []api.Grant{onInstance, onChannel}, public, Write},
		{"a grant at its end", alex, []api.Grant{endsNow}, public, 0},
		{"a grant just before its end", alex, []api.Grant{endsLater}, public, Write},
		{"a disabled owner", disabled, nil, public, 0},
		{"an account at its end", ended, nil, dm, 0},
	} {
		assert.Equal(t, c.want, Subject{Principal: c.holder, Grants: c.grants}.RightsAt(c.place, now), c.name)
	}
}
