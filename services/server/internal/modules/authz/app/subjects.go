package app

import (
	"context"
	"maps"
	"slices"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/authz"
	"example.com/bothy/services/server/internal/modules/authz/adapters/postgres/sqlcgen"
	"example.com/bothy/services/server/internal/modules/authz/domain"
	"example.com/bothy/services/server/internal/modules/identity"
)

// grantsBySubject holds grants under the id of the principal or group that they are to.
type grantsBySubject map[ids.ID][]api.Grant

// bySubject takes the result of a query for grants.
func bySubject(rows []sqlcgen.Grant, err error) (grantsBySubject, error) {
	grants := grantsBySubject{}
	for _, row := range rows {
		grants[row.SubjectID] = append(grants[row.SubjectID], grantView(row))
	}
	return grants, err
}

// subject returns a member with those of the grants that are to it or to one of its groups. It leaves out the names,
// which a cached subject would outlive.
func (g grantsBySubject) subject(member *identity.Member) domain.Subject {
	subject := domain.Subject{Grants: slices.Clip(g[member.ID]), Principal: api.Principal{
		ID: member.ID, Kind: member.Kind, Owner: member.Owner, Guest: member.Guest,
		Disabled: member.Disabled, ExpiresAt: member.ExpiresAt,
	}}
	for _, groupID := range member.GroupIDs {
		subject.Grants = append(subject.Grants, g[groupID]...)
	}
	return subject
}

// grantsTo returns the grants to the members and to their groups, for which it needs one query.
func (d *Decider) grantsTo(ctx context.Context, members []identity.Member) (grantsBySubject, error) {
	if len(members) == 0 {
		return grantsBySubject{}, nil
	}
	var subjectIDs []ids.ID
	for _, member := range members {
		subjectIDs = append(append(subjectIDs, member.ID), member.GroupIDs...)
	}
	return bySubject(d.queries.GrantsTo(ctx, ids.Set(subjectIDs)))
}

// grantsAlong returns the grants that could reach a place.
func (s *Service) grantsAlong(ctx context.Context, place authz.Place) (grantsBySubject, error) {
	p := sqlcgen.GrantsAlongParams{SpaceID: place.SpaceID, ChannelID: place.ChannelID}
	return bySubject(s.queries.GrantsAlong(ctx, p))
}

// loadSubject keeps grants that have expired or will: each decision judges
// them by the clock, so a cached subject never outlives an expiry.
func (d *Decider) loadSubject(ctx context.Context, id ids.ID) (domain.Subject, error) {
	member, err := d.directory.Principal(ctx, id)
	if err != nil {
		return domain.Subject{}, err
	}
	grants, err := d.grantsTo(ctx, []identity.Member{member})
	if err != nil {
		return domain.Subject{}, err
	}
	return grants.subject(&member), nil
}

// Preload implements authorize.Authorizer.
func (d *Decider) Preload(ctx context.Context, principalIDs []ids.ID) error {
	_, err := d.subjects.GetAll(ctx, principalIDs, d.loadSubjects)
	return err
}

func (d *Decider) loadSubjects(ctx context.Context, principalIDs []ids.ID) (map[ids.ID]domain.Subject, error) {
	members, err := d.directory.ByIDs(ctx, principalIDs)
	if err != nil {
		return nil, err
	}
	grants, err := d.grantsTo(ctx, members)
	if err != nil {
		return nil, err
	}
	subjects := make(map[ids.ID]domain.Subject, len(members))
	for i := range members {
		subjects[members[i].ID] = grants.subject(&members[i])
	}
	return subjects, nil
}

// ReadByAny implements authz.Rights.
func (d *Decider) ReadByAny(ctx context.Context, people []identity.Member) (func(authz.Place) bool, error) {
	grants, err := d.grantsTo(ctx, people)
	if err != nil {
		return nil, err
	}
	readership := domain.NewReadership(people, slices.Concat(slices.Collect(maps.Values(grants))...), d.clock.Now())
	return func(place authz.Place) bool { return !readership.Of(place).IsEmpty() }, nil
}
