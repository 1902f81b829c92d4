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

// variedInstance is randomInstance with all levels, with operators, and with channels that are alike.
func variedInstance(seed uint64, now time.Time) ([]identity.Member, []api.Grant, []authz.Place) {
	random := rand.New(rand.NewPCG(seed, 0)) //nolint:gosec // Repeatable on purpose.
	members, grants, places := randomInstance(random, now)
	for i := range grants {
		grants[i].Level = []api.Level{api.LevelRead, api.LevelWrite, api.LevelTrigger}[random.IntN(3)]
	}
	for _, place := range places {
		if isInSpace(place) {
			if place.ChannelID = ids.New(); random.IntN(2) == 0 {
				place.Operator = members[random.IntN(len(members))].ID
			}
			places = append(places, place)
		}
	}
	random.Shuffle(len(places), func(i, j int) { places[i], places[j] = places[j], places[i] })
	return members, grants, places
}

func isInSpace(place authz.Place) bool {
	return place.SpaceID != ids.None && place.ChannelID != ids.None
}

func TestHoldingsAgreeWithTheRightsOfEachPrincipal(t *testing.T) {
	t.Parallel()
	now := time.Date(2030, time.January, 1, 0, 0, 0, 0, time.UTC)
	for seed := range uint64(200) {
		members, grants, places := variedInstance(seed, now)
		bySubject := map[ids.ID][]api.Grant{}
		for _, grant := range grants {
			bySubject[grant.SubjectID] = append(bySubject[grant.SubjectID], grant)
		}
		for _, place := range places {
			holdings := domain.NewHoldings(bySubject, place, now)
			for _, member := range members {
				require.Equal(t, subjectOf(member, grants).RightsAt(place, now), holdings.Of(&member), "seed %d", seed)
			}
		}
	}
}

func TestTheChannelsToTryGiveTheSameAnswerAsAll(t *testing.T) {
	t.Parallel()
	now := time.Date(2030, time.January, 1, 0, 0, 0, 0, time.UTC)
	outcomes := map[bool]int{}
	for seed := range uint64(200) {
		members, grants, places := variedInstance(seed, now)
		all := slices.DeleteFunc(places, func(place authz.Place) bool { return !isInSpace(place) })
		channels := domain.NewChannels(all)
		for _, first := range members {
			for _, second := range members {
				reader, writer := subjectOf(first, grants), subjectOf(second, grants)
				shared := func(place authz.Place) bool {
					return reader.RightsAt(place, now).Has(domain.Read) && writer.RightsAt(place, now).Has(domain.Write)
				}
				want, tried := slices.ContainsFunc(all, shared), channels.ToTry(reader.Grants, writer.Grants)
				require.Equal(t, want, slices.ContainsFunc(slices.Collect(tried), shared), "seed %d", seed)
				outcomes[want]++
			}
		}
	}
	assert.Greater(t, min(outcomes[true], outcomes[false]), 1000)
}

func TestTheChannelsToTryDoNotGrowWithChannelsThatAreAlike(t *testing.T) {
	t.Parallel()
	spaceID, all := ids.New(), make([]authz.Place, 2000)
	for i := range all {
		all[i] = authz.Place{SpaceID: spaceID, ChannelID: ids.New(), Private: i%2 == 1}
	}
	tried := domain.NewChannels(all).ToTry([]api.Grant{{TargetID: all[1999].ChannelID}, {TargetID: spaceID}})
	assert.Equal(t, []authz.Place{all[0], all[1], all[1999]}, slices.Collect(tried))
}
