package app

import (
	"context"
	"time"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/authz"
	"example.com/bothy/services/server/internal/modules/authz/domain"
)

// audience is the people who can read the thread of a run now. They will read whatever the run answers, so its token
// reads only what all of them may, and writes only where nobody else reads.
type audience struct {
	// channelID is where the run's thread lies.
	channelID ids.ID
	// readership is nil if only that channel was asked about. Every other place is closed then.
	readership *domain.Readership
	people     domain.Readers
}

// audienceOf returns the audience of a run in that thread, to be compared with the place asked. Most requests of a run
// concern its own channel, and those do not wait for the readership to be loaded after a change of rights.
func (d *Decider) audienceOf(
	ctx context.Context, threadID ids.ID, asked authz.Place, now time.Time,
) (*audience, error) {
	home, err := d.structure.ThreadPlace(ctx, threadID)
	if err != nil {
		return nil, err
	}
	if asked.ChannelID == home.ChannelID {
		return &audience{channelID: home.ChannelID}, nil
	}
	readership, err := d.readershipAt(ctx, now)
	if err != nil {
		return nil, err
	}
	return &audience{channelID: home.ChannelID, readership: readership, people: readership.Of(home)}, nil
}

// readershipAt returns who can read what at the time now.
func (d *Decider) readershipAt(ctx context.Context, now time.Time) (*domain.Readership, error) {
	// An expiry binds at once, but the job that announces it raises the permission version a moment later.
	return d.readership.GetValid(ctx, func(readership *domain.Readership) bool { return readership.ValidAt(now) })
}

func (d *Decider) loadReadership(ctx context.Context) (*domain.Readership, error) {
	members, err := d.directory.All(ctx)
	if err != nil {
		return nil, err
	}
	rows, err := d.queries.GrantOutlines(ctx)
	if err != nil {
		return nil, err
	}
	grants := make([]api.Grant, len(rows))
	for i, row := range rows {
		grants[i] = api.Grant{SubjectID: row.SubjectID, TargetID: row.TargetID, ExpiresAt: row.ExpiresAt}
	}
	return domain.NewReadership(members, grants, d.clock.Now()), nil
}

// everyoneCanRead reports whether everyone in the audience can read a place.
func (a *audience) everyoneCanRead(place authz.Place) bool {
	return place.ChannelID == a.channelID || a.readership != nil && a.readership.Of(place).Include(a.people)
}

// outsidersCanRead reports whether someone outside the audience can read a place.
func (a *audience) outsidersCanRead(place authz.Place) bool {
	return place.ChannelID != a.channelID && (a.readership == nil || !a.people.Include(a.readership.Of(place)))
}
