package domain_test

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/authz"
	"example.com/bothy/services/server/internal/modules/authz/domain"
	"example.com/bothy/services/server/internal/modules/identity"
)

// Readership is a quicker way to what Subject.RightsAt says, so the two must agree on every pair of places, for as
// long as the readership claims to be valid.
func TestReadershipAgreesWithTheRightsOfEachPerson(t *testing.T) {
	t.Parallel()
	now := time.Date(2030, time.January, 1, 0, 0, 0, 0, time.UTC)
	outcomes := map[bool]int{}
	for seed := range uint64(200) {
		//nolint:gosec // Repeatable on purpose.
		members, grants, places := randomInstance(rand.New(rand.NewPCG(seed, 0)), now)
		readership := domain.NewReadership(members, grants, now)
		require.True(t, readership.ValidAt(now))
		for at := now; readership.ValidAt(at) && at.Sub(now) < 5*time.Hour; at = at.Add(time.Hour) {
			for _, wide := range places {
				for _, narrow := range places {
					want := !slices.ContainsFunc(members, func(m identity.Member) bool {
						return personReads(m, grants, narrow, at) && !personReads(m, grants, wide, at)
					})
					require.Equal(t, want, readership.Of(wide).Include(readership.Of(narrow)), "seed %d", seed)
					outcomes[want]++
				}
			}
		}
	}
	assert.Greater(t, min(outcomes[true], outcomes[false]), 1000)
}

func subjectOf(m identity.Member, grants []api.Grant) domain.Subject {
	own := slices.DeleteFunc(slices.Clone(grants), func(g api.Grant) bool {
		return g.SubjectID != m.ID && !slices.Contains(m.GroupIDs, g.SubjectID)
	})
	return domain.Subject{Principal: m.Principal, Grants: own}
}

func personReads(m identity.Member, grants []api.Grant, place authz.Place, at time.Time) bool {
	return m.Kind == api.PrincipalKindUser && subjectOf(m, grants).RightsAt(place, at).Has(domain.Read)
}

func randomInstance(
	random *rand.Rand,
	now time.Time,
) (members []identity.Member, grants []api.Grant, places []authz.Place) {
	oneIn := func(n int) bool { return random.IntN(n) == 0 }
	pick := func(list []ids.ID) ids.ID { return list[random.IntN(len(list))] }
	expiry := func() (at time.Time) {
		if oneIn(6) {
			at = now.Add(time.Duration(random.IntN(5)-1) * time.Hour)
		}
		return at
	}
	groups, spaces := []ids.ID{ids.New(), ids.New()}, []ids.ID{ids.New(), ids.New()}
	var principals []ids.ID
	for range 6 {
		p := api.Principal{ID: ids.New(), Kind: api.PrincipalKindAgent}
		if !oneIn(6) {
			p.Kind, p.Owner, p.Disabled, p.ExpiresAt = api.PrincipalKindUser, oneIn(6), oneIn(6), expiry()
		}
		members = append(members, identity.Member{Principal: p, GroupIDs: groups[:random.IntN(3)]})
		principals = append(principals, p.ID)
	}
	places = []authz.Place{{}, {SpaceID: spaces[0]}, {ChannelID: ids.New(), MemberIDs: principals[:2]}}
	targets := []api.Grant{{TargetKind: api.TargetKindInstance}, {TargetKind: api.TargetKindSpace, TargetID: spaces[0]}}
	for range 4 {
		channel := authz.Place{SpaceID: pick(spaces), ChannelID: ids.New(), Private: oneIn(2)}
		places = append(places, channel)
		targets = append(targets, api.Grant{TargetKind: api.TargetKindChannel, TargetID: channel.ChannelID})
	}
	for range 8 {
		grant := targets[random.IntN(len(targets))]
		grant.SubjectID, grant.Level, grant.ExpiresAt = pick(slices.Concat(principals, groups)), api.LevelRead, expiry()
		grants = append(grants, grant)
	}
	return members, grants, places
}
