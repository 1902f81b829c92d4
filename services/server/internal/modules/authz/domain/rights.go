// Package domain holds the permission rules: who holds what where, and what each action needs.
package domain

import (
	"slices"
	"time"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/authz"
)

// Rights is a set of levels and capabilities. A level includes the bits of
// those below it, so "highest" is a union and "shared" an intersection.
type Rights uint8

// The levels and the capabilities.
const (
	Read           Rights = 0b000001
	Write          Rights = 0b000011
	Trigger        Rights = 0b000111
	Upload         Rights = 0b001000
	ApproveActions Rights = 0b010000
	Manage         Rights = 0b100000

	// Everything is what an owner holds.
	Everything = Trigger | Upload | ApproveActions | Manage
	// BotCeiling is the most that an agent or app holds.
	BotCeiling = Write | Upload
)

var (
	levels       = map[api.Level]Rights{api.LevelRead: Read, api.LevelWrite: Write, api.LevelTrigger: Trigger}
	capabilities = map[api.Capability]Rights{
		api.CapabilityUpload: Upload, api.CapabilityApproveActions: ApproveActions, api.CapabilityManage: Manage,
	}
)

// RightsOf returns a level and capabilities as a set.
func RightsOf(level api.Level, list []api.Capability) Rights {
	rights := levels[level]
	for _, capability := range list {
		rights |= capabilities[capability]
	}
	return rights
}

// Has reports whether r includes all of needed.
func (r Rights) Has(needed Rights) bool { return r&needed == needed }

// Names is the inverse of RightsOf. The capabilities are sorted and never nil.
func (r Rights) Names() (level api.Level, list []api.Capability) {
	for name, bits := range levels {
		if r&Trigger == bits {
			level = name
		}
	}
	list = []api.Capability{}
	for name, bits := range capabilities {
		if r.Has(bits) {
			list = append(list, name)
		}
	}
	slices.Sort(list)
	return level, list
}

// Subject is a principal with the unrevoked grants to it and to its groups.
type Subject struct {
	api.Principal
	Grants []api.Grant
}

// RightsAt returns what s holds at a place and a time.
func (s Subject) RightsAt(place authz.Place, now time.Time) Rights {
	return s.sum(place, now) & ceiling(s.Kind)
}

// sum adds up what all sources give to s.
func (s Subject) sum(place authz.Place, now time.Time) (rights Rights) {
	s.eachSource(place, now, func(r Rights, _ api.AccessSource, _ *api.Grant) { rights |= r })
	return rights
}

// ceiling returns the most that a principal of a kind holds.
func ceiling(kind api.PrincipalKind) Rights {
	if kind == api.PrincipalKindUser {
		return Everything
	}
	return BotCeiling
}

// Explain returns why s holds what RightsAt says.
func (s Subject) Explain(place authz.Place, now time.Time) (reasons []api.AccessReason) {
	s.eachSource(place, now, func(_ Rights, source api.AccessSource, grant *api.Grant) {
		reasons = append(reasons, api.AccessReason{Source: source, Grant: grant})
	})
	return reasons
}

// eachSource is the rule for who holds what. Channels relies on which fields of the place it reads.
func (s Subject) eachSource(place authz.Place, now time.Time, give func(Rights, api.AccessSource, *api.Grant)) {
	if s.DisabledAt(now) {
		return
	}
	if len(place.MemberIDs) > 0 {
		if slices.Contains(place.MemberIDs, s.ID) {
			give(Write|Upload, api.AccessSourceMember, nil)
		}
		return
	}
	if s.Owner {
		give(Everything, api.AccessSourceOwner, nil)
	}
	if place.Operator == s.ID {
		give(Write, api.AccessSourceOperator, nil)
	}
	for i := range s.Grants {
		if grant := &s.Grants[i]; reaches(grant, place) && !expired(grant, now) {
			give(RightsOf(grant.Level, grant.Capabilities), api.AccessSourceGrant, grant)
		}
	}
}

func expired(grant *api.Grant, now time.Time) bool {
	return !grant.ExpiresAt.IsZero() && !now.Before(grant.ExpiresAt)
}

func reaches(grant *api.Grant, place authz.Place) bool {
	switch grant.TargetKind {
	case api.TargetKindChannel:
		return grant.TargetID == place.ChannelID
	case api.TargetKindSpace:
		return grant.TargetID == place.SpaceID && !place.Private
	default:
		return grant.TargetID == ids.None && !place.Private
	}
}

// Forever stands for "no expiry" where a time has to be compared.
var Forever = time.Date(10000, time.January, 1, 0, 0, 0, 0, time.UTC)

// HoldsUntil reports whether s keeps rights at a place up to that time.
// Rights only shrink as time passes, so the last moment decides.
func (s Subject) HoldsUntil(rights Rights, place authz.Place, until time.Time) bool {
	if until.IsZero() {
		until = Forever
	}
	return s.RightsAt(place, until.Add(-time.Microsecond)).Has(rights)
}
