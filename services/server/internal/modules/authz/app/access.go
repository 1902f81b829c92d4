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

// grantsAlong returns the grants that could reach a place.
func (s *Service) grantsAlong(ctx context.Context, place authz.Place) (grantsBySubject, error) {
	p := sqlcgen.GrantsAlongParams{SpaceID: place.SpaceID, ChannelID: place.ChannelID}
	return bySubject(s.queries.GrantsAlong(ctx, p))
}

// Access lists who can read a channel, and why.
func (s *Service) Access(
	ctx context.Context, channelID ids.ID, filter api.ListChannelAccessParams,
) (list api.AccessList, err error) {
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
	members, err := s.directory.All(ctx)
	if err != nil {
		return list, err
	}
	grants, err := s.grantsAlong(ctx, place)
	if err != nil {
		return list, err
	}
	caller, now := actor.From(ctx), s.Clock.Now()
	wanted := domain.Read | domain.RightsOf(filter.Level, []api.Capability{filter.Capability})
	entry := func(member *identity.Member) (access api.Access, listed bool) {
		if filter.PrincipalID != ids.None && filter.PrincipalID != member.ID {
			return access, false
		}
		subject := grants.subject(member)
		rights := subject.RightsAt(place, now)
		if !rights.Has(wanted) {
			return access, false
		}
		access.Principal = subject.Ref()
		access.Level, access.Capabilities = rights.Names()
		// The grants of others name groups and people that a guest does not know.
		if !caller.Guest || caller.ID == subject.ID {
			access.Reasons = subject.Explain(place, now)
		}
		for _, reason := range access.Reasons {
			if reason.Grant != nil && !manages {
				reason.Grant.Reason = "" // the note on a grant is written for those who manage it
			}
		}
		return access, true
	}
	p := page.Request{Cursor: filter.Cursor, Limit: filter.Limit}
	list.Items, list.NextCursor = page.Filter(p, members, identity.MemberID, entry)
	return list, nil
}

// MyAccess implements authz.Rights.
func (d *Decider) MyAccess(ctx context.Context, places ...authz.Place) ([]api.MyAccess, error) {
	var asked authz.Place
	if len(places) == 1 {
		asked = places[0]
	}
	c, err := d.callerOf(ctx, actor.From(ctx), asked)
	if err != nil {
		return nil, err
	}
	held := make([]api.MyAccess, len(places))
	for i, place := range places {
		if rights := c.rightsAt(place); rights.Has(domain.Read) {
			held[i].Level, held[i].Capabilities = rights.Names()
		}
	}
	return held, nil
}

// KeepAccess implements authz.Rights. Rights that expire in the space expire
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

// Announce implements authz.Rights.
func (s *Service) Announce(ctx context.Context, before, after authz.Place) error {
	members, err := s.directory.All(ctx)
	if err != nil {
		return err
	}
	grants, err := s.grantsAlong(ctx, after)
	if err != nil {
		return err
	}
	now := s.Clock.Now()
	freezingChanged := (before.ReadOnly || before.Archived) != (after.ReadOnly || after.Archived)
	var changed []ids.ID
	for i := range members {
		subject := grants.subject(&members[i])
		rights := subject.RightsAt(after, now)
		if rights != subject.RightsAt(before, now) || freezingChanged && rights.Has(domain.Write) {
			changed = append(changed, subject.ID)
		}
	}
	return txn.Publish(ctx, authorize.RightsChanged{PrincipalIDs: changed})
}

// Guests implements authz.Rights.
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
			Type: api.EventTypeAccessChanged, Resource: api.EventResource{Kind: "principal", ID: id},
			Receive: authorize.SelfRead, Audience: id, Payload: api.AccessPayload{PrincipalID: id},
		}); err != nil {
			return err
		}
	}
	return nil
}
