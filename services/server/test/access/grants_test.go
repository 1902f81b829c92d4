package access_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/identity"
	h "example.com/bothy/services/server/test/harness"
)

func reads(c *h.Client, channel api.Channel) bool {
	return c.Get("/channels/%s", channel.ID).Status == http.StatusOK
}

func TestGrants_ReachDownButNotIntoPrivateChannels(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	secret := w.AddChannel(api.ChannelCreate{Name: "Secret", Private: true})
	assert.Empty(t, h.Decode[api.SpaceList](w.Robin.Get("/spaces")).Items)
	w.Robin.Get("/spaces/%s/channels", w.Support.ID).Missing()
	w.Allgemein.MyAccess = holding(api.LevelRead)
	listed := h.Decode[api.ChannelList](w.Sam.Get("/spaces/%s/channels", w.Support.ID)).Items
	assert.Equal(t, []api.Channel{w.Allgemein}, listed)

	w.Grant(api.Group{ID: identity.Everyone}, nil, api.LevelWrite)
	assert.True(t, reads(w.Robin, w.Eskalation))
	assert.True(t, reads(w.AddUser("newcomer"), w.Eskalation))
	assert.False(t, reads(w.AddAgent("scout"), w.Eskalation), "everyone means people")
	for _, c := range []*h.Client{w.Robin, w.Alex, w.Lotse} {
		assert.False(t, reads(c, secret), c.Handle)
	}
	w.Grant(w.Robin, secret, api.LevelRead)
	w.Robin.Send(secret.MainThreadID, h.Text("x")).Refused(http.StatusForbidden, "forbidden", "level_insufficient")
}

func TestGrants_EndOnEveryNodeAtOnce(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	node := w.Node()
	sam, robin := w.Sam.On(node), w.Robin.On(node)
	assert.True(t, reads(sam, w.Allgemein))
	head := w.Head()
	w.Owner.Delete("/groups/%s/members/%s", w.Leser.ID, w.Sam.ID).OK()
	assert.False(t, reads(sam, w.Allgemein))
	assert.Equal(t, []string{"access.changed"}, h.Types(sam.Events(head)))
	assert.Empty(t, robin.Events(head))

	w.Owner.Post(api.UserRef{UserID: w.Sam.ID}, "/groups/%s/members", w.Leser.ID).OK()
	assert.True(t, reads(sam, w.Allgemein))
	head = w.Head()
	w.Owner.Delete("/groups/%s", w.Leser.ID).OK()
	assert.False(t, reads(sam, w.Allgemein))
	assert.Equal(t, []string{"access.changed"}, h.Types(sam.Events(head)))

	request := h.GrantRequest(w.Robin, w.Support, api.LevelRead)
	request.ExpiresAt = new(w.Time.Now().Add(time.Hour))
	w.Owner.Post(request, "/grants").OK()
	assert.True(t, reads(robin, w.Allgemein))
	head = w.Head()
	w.Time.Advance(time.Hour)
	assert.False(t, reads(robin, w.Allgemein), "by the clock, before any sweep")
	w.RunPeriodic("authz.announce_expiries")
	w.RunPeriodic("authz.announce_expiries")
	assert.Equal(t, []string{"access.changed"}, h.Types(robin.Events(head)))
}

func TestGrants_AManagerGivesAtMostWhatTheyHold(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	until := w.Time.Now().Add(time.Hour)
	grant := func(c *h.Client, request api.GrantCreate) *h.Response {
		request.ExpiresAt = &until
		return c.Post(request, "/grants")
	}
	grant(w.Owner, h.GrantRequest(w.Sam, w.Support, api.LevelWrite, api.CapabilityManage)).OK()

	given := h.Decode[api.Grant](grant(w.Sam, h.GrantRequest(w.Robin, w.Allgemein, api.LevelWrite)))
	grant(
		w.Sam,
		h.GrantRequest(w.Sam, w.Allgemein, api.LevelTrigger),
	).Refused(http.StatusForbidden, "forbidden", "level_insufficient")
	grant(
		w.Sam,
		h.GrantRequest(w.Robin, w.Allgemein, api.LevelWrite, api.CapabilityUpload),
	).Refused(http.StatusForbidden, "forbidden")
	grant(
		w.Sam,
		h.GrantRequest(w.Robin, nil, api.LevelRead),
	).Refused(http.StatusForbidden, "forbidden", "capability_missing")
	grant(
		w.Sam,
		h.GrantRequest(w.Lotse, w.Allgemein, api.LevelRead),
	).Refused(http.StatusForbidden, "forbidden", "owner_only")
	w.Sam.Post(h.GrantRequest(w.Sam, w.Support, api.LevelWrite, api.CapabilityManage), "/grants").
		Refused(http.StatusForbidden, "forbidden")
	w.Sam.Post(nil, "/grants/%s/revoke", w.AlexGrant.ID).Refused(http.StatusForbidden, "forbidden")
	w.Alex.Post(nil, "/grants/%s/revoke", given.ID).Missing()
	assert.NotZero(t, h.Decode[api.Grant](w.Sam.Post(nil, "/grants/%s/revoke", given.ID)).RevokedAt)

	assert.Len(t, h.Decode[api.GrantList](w.Sam.Get("/grants?target_kind=space&target_id=%s", w.Support.ID)).Items, 3)
	w.Sam.Get("/grants").Refused(http.StatusForbidden, "forbidden")
	w.Sam.Patch(h.Object{"operator_agent_id": w.Lotse.ID}, "/channels/%s", w.Allgemein.ID).
		Refused(http.StatusForbidden, "forbidden", "owner_only")

	own := h.Decode[api.Channel](
		w.Sam.Post(api.ChannelCreate{Name: "Mine", Private: true}, "/spaces/%s/channels", w.Support.ID),
	)
	w.Sam.Say(own.MainThreadID, "my space rights came along")
	w.Sam.Patch(h.Object{"private": true}, "/channels/%s", w.Eskalation.ID).OK()
	assert.True(t, reads(w.Sam, w.Eskalation))
	assert.False(t, reads(w.Alex, w.Eskalation))
	w.Time.Advance(time.Hour)
	assert.False(t, reads(w.Sam, own), "and so did their expiry")
}

func TestGrants_Validation(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	grant := func(subject, target any, level api.Level, capabilities ...api.Capability) *h.Response {
		return w.Owner.Post(h.GrantRequest(subject, target, level, capabilities...), "/grants")
	}
	grant(w.Robin, w.Support, api.LevelRead, api.CapabilityUpload).Invalid("/capabilities", "level_insufficient")
	grant(
		w.Robin,
		w.Support,
		api.LevelWrite,
		api.CapabilityApproveActions,
	).Invalid("/capabilities", "level_insufficient")
	grant(w.Lotse, w.Support, api.LevelTrigger).Invalid("/level", "out_of_range")
	grant(w.Lotse, w.Support, api.LevelWrite, api.CapabilityManage).Invalid("/capabilities", "out_of_range")
	grant(api.Group{ID: w.Robin.ID}, w.Support, api.LevelRead).Invalid("/subject_id", "not_found")
	grant(w.Robin, api.Space{}, api.LevelRead).Invalid("/target_id", "invalid")
	grant(w.Robin, api.Space{ID: w.Allgemein.ID}, api.LevelRead).Missing()
	disguised := *w.Lotse
	disguised.Kind = api.PrincipalKindUser
	grant(&disguised, w.Support, api.LevelTrigger).Invalid("/subject_id", "not_found")
	grant(
		w.Robin,
		h.Decode[api.Channel](w.Owner.Post(api.DMCreate{UserIDs: []ids.ID{w.Sam.ID}}, "/dms")),
		api.LevelRead,
	).Refused(http.StatusForbidden, "forbidden")
	assert.Equal(t, 3, w.Count("grants"))
}

func TestGroups(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	w.Owner.Post(api.GroupName{Name: "LESER"}, "/groups").Refused(http.StatusConflict, "conflict", "name_taken")
	assert.Equal(
		t,
		"Readers",
		h.Decode[api.Group](w.Owner.Patch(api.GroupName{Name: "Readers"}, "/groups/%s", w.Leser.ID)).Name,
	)
	w.Owner.Post(api.UserRef{UserID: w.Lotse.ID}, "/groups/%s/members", w.Leser.ID).Invalid("/user_id", "not_found")
	w.Owner.Delete("/groups/%s", identity.Everyone).Refused(http.StatusConflict, "conflict", "built_in_group")
	w.Owner.Post(nil, "/users/%s/disable", w.Robin.ID).OK()
	assert.Len(t, h.Decode[api.GroupList](w.Sam.Get("/groups")).Items, 2)
	assert.Len(t, h.Decode[api.PrincipalList](w.Sam.Get("/groups/%s/members", identity.Everyone)).Items, 3)
	assert.Len(t, h.Decode[api.PrincipalList](w.Sam.Get("/groups/%s/members", w.Leser.ID)).Items, 1)
}

func TestStructure_NamesAndOperators(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	w.Owner.Post(api.SpaceCreate{Name: "support "}, "/spaces").Refused(http.StatusConflict, "conflict", "name_taken")
	w.Owner.Post(api.SpaceCreate{Name: "Sales", DefaultOperatorAgentID: w.Alex.ID}, "/spaces").
		Invalid("/default_operator_agent_id", "not_found")
	w.Owner.Post(api.ChannelCreate{Name: "ALLGEMEIN"}, "/spaces/%s/channels", w.Support.ID).
		Refused(http.StatusConflict, "conflict", "name_taken")
	w.Owner.Post(api.ChannelCreate{Name: "x", Kind: api.ChannelKindDm}, "/spaces/%s/channels", w.Support.ID).
		Invalid("/kind", "invalid")
	w.AddChannel(api.ChannelCreate{Name: "Layoffs", Private: true})
	w.Grant(w.Sam, w.Support, api.LevelRead, api.CapabilityManage)
	w.Sam.Post(api.ChannelCreate{Name: "Layoffs"}, "/spaces/%s/channels", w.Support.ID).
		Is(http.StatusCreated)
		// a refusal would reveal the other

	w.Revoke(w.LotseGrant)
	scout := w.AddAgent("scout")
	head := w.Head()
	w.SetChannel(w.Allgemein, h.Object{"operator_agent_id": scout.ID})
	assert.Equal(t, []bool{false, true, true, false}, []bool{
		reads(w.Lotse, w.Allgemein),
		reads(w.Lotse, w.Eskalation),
		reads(scout, w.Allgemein),
		reads(scout, w.Eskalation),
	})
	assert.Equal(t, []string{"access.changed"}, h.Types(w.Lotse.Events(head)))
	w.SetChannel(w.Allgemein, h.Object{"clear_operator": true})
	assert.True(t, reads(w.Lotse, w.Allgemein))
}

func TestAudit(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	entries := func(action string) []api.AuditEntry {
		return h.Decode[api.AuditList](w.Owner.Get("/audit?action=%s", action)).Items
	}
	w.Revoke(w.AlexGrant)
	revoked := entries("grant.revoked")
	require.Len(t, revoked, 1)
	assert.Equal(t, []ids.ID{w.Owner.ID, w.AlexGrant.ID}, []ids.ID{revoked[0].ActorID, revoked[0].TargetID})

	// The refusal rolls back the unit of work of its Idempotency-Key, and must be audited all the same.
	problem := w.Sam.With("Idempotency-Key", "k").
		Post(api.SpaceCreate{Name: "x"}, "/spaces").
		Refused(http.StatusForbidden, "forbidden")
	denied := entries("access.denied")
	require.Len(t, denied, 1)
	assert.Equal(t, problem.CorrelationID, denied[0].CorrelationID)
	assert.Equal(
		t,
		map[string]string{"action": "space.manage", "code": "forbidden", "reason": "owner_only"},
		denied[0].Details,
	)
	w.Sam.Get("/audit").Refused(http.StatusForbidden, "forbidden", "owner_only")
}
