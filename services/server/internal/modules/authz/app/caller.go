package app

import (
	"context"
	"slices"
	"time"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/actor"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/authz"
	"example.com/bothy/services/server/internal/modules/authz/domain"
)

// caller is an actor with everything that its rights depend on.
type caller struct {
	actor.Actor
	subject domain.Subject
	now     time.Time
	// people and audience are those of the run, and are set only for an invocation token.
	people   []domain.Subject
	audience *audience
}

// callerOf prepares a for a question about the place asked. With the zero Place, it can be asked about any.
func (d *Decider) callerOf(ctx context.Context, a actor.Actor, asked authz.Place) (caller, error) {
	c := caller{Actor: a, now: d.clock.Now()}
	var err error
	if c.subject, err = d.subjects.Get(ctx, a.ID); err != nil {
		return c, err
	} else if c.subject.DisabledAt(c.now) {
		return c, errs.Missing()
	}
	if a.RunID == ids.None {
		return c, nil
	}
	for _, id := range a.RunPeople {
		person, err := d.subjects.Get(ctx, id)
		if err != nil {
			return c, err
		}
		c.people = append(c.people, person)
	}
	c.audience, err = d.audienceOf(ctx, a.RunThreadID, asked, c.now)
	return c, err
}

// rightsAt returns what the caller holds at a place. An invocation token holds what its agent shares with each of the
// run's people, and nothing where someone in the audience cannot read.
func (c caller) rightsAt(place authz.Place) domain.Rights {
	rights := c.subject.RightsAt(place, c.now)
	for _, person := range c.people {
		rights &= person.RightsAt(place, c.now)
	}
	if rights != 0 && c.audience != nil && !c.audience.everyoneCanRead(place) {
		return 0
	}
	return rights
}

// seesAllPeople reports whether the caller is a colleague, or an app with the scope for that.
func (c caller) seesAllPeople() bool {
	return c.subject.Kind == api.PrincipalKindUser && !c.subject.Guest || slices.Contains(c.Scopes, api.ScopeUsersRead)
}
