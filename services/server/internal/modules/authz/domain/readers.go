package domain

import (
	"math/big"
	"time"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/authz"
	"example.com/bothy/services/server/internal/modules/identity"
)

// Readership answers which people can read a place, for all people at once.
//
// Asking Subject.RightsAt for each of 5,000 people in each of 2,000 channels would take seconds. So every person gets
// one bit, and the grants are added up once into a set of bits for each target. The readers of a place are then the
// union of at most four sets. Every level includes read, so the level of a grant does not matter here.
type Readership struct {
	bitOf  map[ids.ID]int
	owners *big.Int
	// granted holds who has a grant on a space or a channel, and under ids.None on the instance.
	granted map[ids.ID]*big.Int
	// validUntil is the next time at which a grant or an account ends.
	validUntil time.Time
}

// Readers is a set of people. Only sets from the same Readership can be compared.
type Readers struct {
	bits  *big.Int
	bitOf map[ids.ID]int
}

// Has reports whether a person is one of r.
func (r Readers) Has(personID ids.ID) bool {
	bit, active := r.bitOf[personID]
	return active && r.bits.Bit(bit) == 1
}

// IsEmpty reports whether r holds nobody.
func (r Readers) IsEmpty() bool { return r.bits.Sign() == 0 }

// Include reports whether everyone in others is one of r.
func (r Readers) Include(others Readers) bool {
	return new(big.Int).AndNot(others.bits, r.bits).Sign() == 0
}

// NewReadership returns who can read what at the time now, given all principals and all unrevoked grants.
func NewReadership(members []identity.Member, grants []api.Grant, now time.Time) *Readership {
	r := &Readership{bitOf: map[ids.ID]int{}, owners: new(big.Int), granted: map[ids.ID]*big.Int{}, validUntil: Forever}
	groups := map[ids.ID]*big.Int{}
	for _, member := range members {
		if member.Kind != api.PrincipalKindUser || member.DisabledAt(now) {
			continue
		}
		r.noteExpiry(member.ExpiresAt)
		bit := len(r.bitOf)
		r.bitOf[member.ID] = bit
		if member.Owner {
			r.owners.SetBit(r.owners, bit, 1)
		}
		for _, groupID := range member.GroupIDs {
			group := setFor(groups, groupID)
			group.SetBit(group, bit, 1)
		}
	}
	for i := range grants {
		grant := &grants[i]
		if expired(grant, now) {
			continue
		}
		r.noteExpiry(grant.ExpiresAt)
		holders := setFor(r.granted, grant.TargetID)
		if bit, person := r.bitOf[grant.SubjectID]; person {
			holders.SetBit(holders, bit, 1)
		} else if group := groups[grant.SubjectID]; group != nil {
			holders.Or(holders, group)
		}
	}
	return r
}

func (r *Readership) noteExpiry(at time.Time) {
	if !at.IsZero() && at.Before(r.validUntil) {
		r.validUntil = at
	}
}

func setFor(sets map[ids.ID]*big.Int, id ids.ID) *big.Int {
	if sets[id] == nil {
		sets[id] = new(big.Int)
	}
	return sets[id]
}

// ValidAt reports whether nothing has expired between the making of r and that time.
func (r *Readership) ValidAt(now time.Time) bool { return now.Before(r.validUntil) }

// Of returns the people who can read at least one of the places.
func (r *Readership) Of(places ...authz.Place) Readers {
	readers := new(big.Int)
	for _, place := range places {
		r.addReaders(readers, place)
	}
	return Readers{readers, r.bitOf}
}

func (r *Readership) addReaders(readers *big.Int, place authz.Place) {
	if len(place.MemberIDs) > 0 {
		for _, id := range place.MemberIDs {
			if bit, active := r.bitOf[id]; active {
				readers.SetBit(readers, bit, 1)
			}
		}
		return
	}
	readers.Or(readers, r.owners)
	for _, target := range [...]api.Grant{
		{TargetKind: api.TargetKindInstance},
		{TargetKind: api.TargetKindSpace, TargetID: place.SpaceID},
		{TargetKind: api.TargetKindChannel, TargetID: place.ChannelID},
	} {
		if holders := r.granted[target.TargetID]; holders != nil && reaches(&target, place) {
			readers.Or(readers, holders)
		}
	}
}
