package domain

import (
	"time"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/authz"
	"example.com/bothy/services/server/internal/modules/identity"
)

// Holdings is Subject.RightsAt for many principals at one place and time. It judges a grant to a group once, and not
// once for each member.
type Holdings struct {
	place authz.Place
	now   time.Time
	// granted is what the grants give to each principal and group.
	granted map[ids.ID]Rights
}

// NewHoldings takes unrevoked grants by the id of their subject.
func NewHoldings(grants map[ids.ID][]api.Grant, place authz.Place, now time.Time) Holdings {
	h := Holdings{place: place, now: now, granted: make(map[ids.ID]Rights, len(grants))}
	for id, own := range grants {
		h.granted[id] = Subject{Principal: api.Principal{ID: id}, Grants: own}.sum(place, now)
	}
	return h
}

// Of returns what a member holds.
func (h Holdings) Of(member *identity.Member) Rights {
	if member.DisabledAt(h.now) {
		return 0
	}
	rights := Subject{Principal: member.Principal}.sum(h.place, h.now) | h.granted[member.ID]
	for _, groupID := range member.GroupIDs {
		rights |= h.granted[groupID]
	}
	return rights & ceiling(member.Kind)
}
