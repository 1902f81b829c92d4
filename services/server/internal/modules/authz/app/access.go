package app

import (
	"context"
	"slices"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/actor"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/eventlog"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/page"
	"example.com/bothy/services/server/internal/kernel/txn"
	"example.com/bothy/services/server/internal/modules/authz"
	"example.com/bothy/services/server/internal/modules/authz/adapters/postgres/sqlcgen"
	"example.com/bothy/services/server/internal/modules/authz/domain"
	"example.com/bothy/services/server/internal/modules/identity"
)

// subjectsAlong returns every principal with the grants that could reach a place.
func (s *Service) subjectsAlong(ctx context.Context, place authz.Place) ([]domain.Subject, error) {
	members, err := s.directory.All(ctx)
	if err != nil {
		return nil, err
	}
	rows, err := s.queries.GrantsAlong(ctx, sqlcgen.GrantsAlongParams{
		SpaceID: place.SpaceID, ChannelID: place.ChannelID,
	})
	return withGrants(members, rows), err
}

// subjectsOf returns members with all of their grants, for which it needs one query.
func (d *Decider) subjectsOf(ctx context.Context, members []identity.Member) ([]domain.Subject, error) {
	var subjectIDs []ids.ID
	for _, member := range members {
		subjectIDs = append(append(subjectIDs, member.ID), member.GroupIDs...)
	}
	rows, err := d.queries.GrantsTo(ctx, ids.Set(subjectIDs))
	return withGrants(members, rows), err
}

// withGrants gives each member those of the grants that are to it or to one of its groups.
func withGrants(members []identity.Member, rows []sqlcgen.Grant) []domain.Subject {
	bySubject := map[ids.ID][]api.Grant{}
	for _, row := range rows {
		bySubject[row.SubjectID] = append(bySubject[row.SubjectID], view(row))
	}
	subjects := make([]domain.Subject, len(members))
	for i, member := range members {
		subjects[i] = domain.Subject{Principal: member.Principal, Grants: bySubject[member.ID]}
		for _, groupID := range member.GroupIDs {
			subjects[i].Grants = append(subjects[i].Grants, bySubject[groupID]...)
		}
	}
	return subjects
}

// Access lists who can read a channel, and why.
func (s *Service) Access(ctx context.Context, channelID ids.ID, p page.Request) (list api.AccessList, err error) {
	if err := s.Require(ctx, authorize.AccessRead, authorize.Channel(channelID)); err != nil {
		return list, err
	}
	place, err := s.structure.ChannelPlace(ctx, channelID)
	if err != nil {
		return list, err
	}
	manages, err := s.Allows(ctx, authorize.GrantManage, authorize.Channel(channelID))
	if err != nil {
		return list, err
	}
	subjects, err := s.subjectsAlong(ctx, place)
	var readers []api.Access
	now := s.Clock.Now()
	for _, subject := range subjects {
		rights := subject.RightsAt(place, now)
		if !rights.Has(domain.Read) {
			continue
		}
		access := api.Access{Principal: subject.Ref(), Reasons: subject.Explain(place, now)}
		access.Level, access.Capabilities = rights.Names()
		if caller := actor.From(ctx); caller.Guest && caller.ID != subject.ID {
			access.Reasons = nil // the grants of others name groups and people that a guest does not know
		}
		for _, reason := range access.Reasons {
			if reason.Grant != nil && !manages {
				reason.Grant.Reason = "" // the note on a grant is written for those who manage it
			}
		}
		readers = append(readers, access)
	}
	list.Items, list.NextCursor = page.Of(p, readers, func(a api.Access) ids.ID { return a.Principal.ID })
	return list, err
}

// KeepAccess implements authz.Changes. Rights that expire in the space expire
// on the channel at the same time.
func (s *Service) KeepAccess(ctx context.Context, channel authz.Place) error {
	subject, err := s.subjects.Get(ctx, actor.From(ctx).ID)
	if err != nil {
		return err
	}
	now := s.Clock.Now()
	for _, reason := range subject.Explain(authz.Place{SpaceID: channel.SpaceID}, now) {
		rights := domain.Everything
		grant := sqlcgen.CreateGrantParams{
			SubjectKind: api.SubjectKindUser,
			SubjectID:   subject.ID,
			TargetKind:  api.TargetKindChannel,
			TargetID:    channel.ChannelID,
		}
		if reason.Grant != nil {
			rights, grant.ExpiresAt = domain.RightsOf(
				reason.Grant.Level,
				reason.Grant.Capabilities,
			), reason.Grant.ExpiresAt
		}
		if _, err := s.insert(ctx, rights, grant); err != nil ||
			rights == domain.Everything && grant.ExpiresAt.IsZero() {
			return err
		}
	}
	return nil
}

// Announce implements authz.Changes.
func (s *Service) Announce(ctx context.Context, before, after authz.Place) error {
	subjects, err := s.subjectsAlong(ctx, after)
	if err != nil {
		return err
	}
	now := s.Clock.Now()
	freezingChanged := (before.ReadOnly || before.Archived) != (after.ReadOnly || after.Archived)
	subjects = slices.DeleteFunc(subjects, func(subject domain.Subject) bool {
		rights := subject.RightsAt(after, now)
		return rights == subject.RightsAt(before, now) && (!freezingChanged || !rights.Has(domain.Write))
	})
	changed := make([]ids.ID, len(subjects))
	for i, subject := range subjects {
		changed[i] = subject.ID
	}
	return txn.Publish(ctx, authorize.RightsChanged{PrincipalIDs: changed})
}

// Guests implements authz.Changes.
func (s *Service) Guests(ctx context.Context) (guests authz.Guests, err error) {
	members, err := s.directory.Guests(ctx)
	if err != nil {
		return guests, err
	}
	for _, member := range members {
		guests.IDs = append(guests.IDs, member.ID)
	}
	subjects, err := s.subjectsOf(ctx, members)
	now := s.Clock.Now()
	guests.AnyReads = func(place authz.Place) bool {
		return slices.ContainsFunc(subjects, func(guest domain.Subject) bool {
			return guest.RightsAt(place, now).Has(domain.Read)
		})
	}
	return guests, err
}

// OnRightsChanged tells each of the principals to load again what they can see.
func (s *Service) OnRightsChanged(ctx context.Context, event authorize.RightsChanged) error {
	for _, id := range event.PrincipalIDs {
		if err := s.Events.Append(ctx, eventlog.Event{
			Type: "access.changed", Resource: api.EventResource{Kind: "principal", ID: id},
			Receive: authorize.SelfRead, Audience: id, Payload: api.AccessPayload{PrincipalID: id},
		}); err != nil {
			return err
		}
	}
	return nil
}
