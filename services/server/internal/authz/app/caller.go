package app

import (
	"context"
	"time"

	"example.com/bothy/services/server/internal/authz"
	"example.com/bothy/services/server/internal/authz/domain"
	"example.com/bothy/services/server/internal/kernel/actor"
	"example.com/bothy/services/server/internal/kernel/errs"
)

// caller is an actor with everything that its rights depend on.
type caller struct {
	actor.Actor
	subject    domain.Subject
	sharedWith []domain.Subject
	now        time.Time
}

func (d *Decider) callerOf(ctx context.Context, a actor.Actor) (caller, error) {
	c := caller{Actor: a, now: d.clock.Now()}
	var err error
	if c.subject, err = d.subjects.Get(ctx, a.ID); err != nil {
		return c, err
	} else if c.subject.Disabled {
		return c, errs.Missing()
	}
	for _, id := range a.SharedWith {
		person, err := d.subjects.Get(ctx, id)
		if err != nil {
			return c, err
		}
		c.sharedWith = append(c.sharedWith, person)
	}
	return c, nil
}

func (c caller) rightsAt(place authz.Place) domain.Rights {
	rights := c.subject.RightsAt(place, c.now)
	for _, person := range c.sharedWith {
		rights &= person.RightsAt(place, c.now)
	}
	return rights
}
