package app

import (
	"context"
	"slices"
	"time"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/actor"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/authz/domain"
	"example.com/bothy/services/server/internal/modules/identity"
)

// Preview checks a grant like Create, and says what its subject holds without it.
func (s *Service) Preview(ctx context.Context, request api.GrantCreate) (none api.GrantPreview, err error) {
	resource, err := targetOf(request)
	if err != nil {
		return none, err
	}
	if err := s.Require(ctx, authorize.GrantManage, resource); err != nil {
		return none, err
	}
	_, expiry, err := s.checkRequest(ctx, request, resource)
	if err != nil {
		return none, err
	}
	return s.previewOf(ctx, request, resource, expiry)
}

// previewOf says what the subject of a grant holds without it. It judges the last moment of the grant, because rights
// only shrink as time passes.
func (s *Service) previewOf(
	ctx context.Context, request api.GrantCreate, on authorize.Resource, expiry time.Time,
) (none api.GrantPreview, err error) {
	place, err := s.placeOf(ctx, on)
	if err != nil {
		return none, err
	}
	var subject domain.Subject
	if request.SubjectKind == api.SubjectKindGroup {
		subject, err = s.anyMemberOf(ctx, request.SubjectID)
	} else {
		subject, err = s.subjects.Get(ctx, request.SubjectID)
	}
	if err != nil {
		return none, err
	}
	if expiry.IsZero() {
		expiry = domain.Forever
	}
	rights := domain.RightsOf(request.Level, request.Capabilities)
	preview := api.GrantPreview{Redundant: subject.HoldsUntil(rights, place, expiry)}
	// The grants of others name groups and people that a guest does not know.
	if !actor.From(ctx).Guest {
		preview.Reasons = subject.Explain(place, expiry.Add(-time.Microsecond))
	}
	return preview, nil
}

// anyMemberOf returns a person who holds just what all members of a group do by being in it or in everyone.
func (s *Service) anyMemberOf(ctx context.Context, groupID ids.ID) (domain.Subject, error) {
	member := domain.Subject{Principal: api.Principal{ID: groupID, Kind: api.PrincipalKindUser}}
	guests, err := s.directory.Guests(ctx)
	if err != nil {
		return member, err
	}
	groupIDs := []ids.ID{groupID}
	if !slices.ContainsFunc(guests, func(g identity.Member) bool { return slices.Contains(g.GroupIDs, groupID) }) {
		groupIDs = append(groupIDs, identity.Everyone)
	}
	rows, err := s.queries.GrantsTo(ctx, groupIDs)
	for _, row := range rows {
		member.Grants = append(member.Grants, grantView(row))
	}
	return member, err
}
