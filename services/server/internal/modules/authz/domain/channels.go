package domain

import (
	"iter"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/authz"
)

// Channels finds out whether subjects hold something in any channel, without trying each.
//
// Channels are alike if they have the same space, privacy and operator. A subject holds the same in all that are alike,
// and more only in one on which it has a grant. So it is enough to try those, and one example of each sort.
type Channels struct {
	byID     map[ids.ID]authz.Place
	examples []authz.Place
}

// NewChannels takes all the channels that are in a space.
func NewChannels(places []authz.Place) Channels {
	type sort struct {
		spaceID, operator ids.ID
		private           bool
	}
	c, seen := Channels{byID: make(map[ids.ID]authz.Place, len(places))}, map[sort]bool{}
	for _, place := range places {
		c.byID[place.ChannelID] = place
		if s := (sort{place.SpaceID, place.Operator, place.Private}); !seen[s] {
			seen[s], c.examples = true, append(c.examples, place)
		}
	}
	return c
}

// ToTry yields the channels that are enough to try for the subjects who have these grants.
func (c Channels) ToTry(grantLists ...[]api.Grant) iter.Seq[authz.Place] {
	return func(yield func(authz.Place) bool) {
		for _, place := range c.examples {
			if !yield(place) {
				return
			}
		}
		for _, grants := range grantLists {
			for i := range grants {
				if place, isChannel := c.byID[grants[i].TargetID]; isChannel && !yield(place) {
					return
				}
			}
		}
	}
}
