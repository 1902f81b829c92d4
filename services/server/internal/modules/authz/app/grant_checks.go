package app

import (
	"context"
	"time"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/actor"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/input"
	"example.com/bothy/services/server/internal/modules/authz/domain"
)

func targetOf(request api.GrantCreate) (none authorize.Resource, _ error) {
	if (request.TargetKind == api.TargetKindInstance) != (request.TargetID == ids.None) {
		return none, errs.Invalid("/target_id", "invalid",
			"Give target_id for a space or a channel, and leave it out for the instance.")
	}
	return resourceOf(request.TargetKind, request.TargetID), nil
}

// checkRequest refuses a grant that the caller cannot make on a resource that they manage.
func (s *Service) checkRequest(
	ctx context.Context, request api.GrantCreate, on authorize.Resource,
) (rights domain.Rights, expiry time.Time, err error) {
	rights = domain.RightsOf(request.Level, request.Capabilities)
	if err := domain.CheckGrant(request.SubjectKind, rights); err != nil {
		return 0, expiry, err
	}
	if expiry, err = input.Expiry("/expires_at", request.ExpiresAt, s.Clock.Now()); err != nil {
		return 0, expiry, err
	}
	if err := s.checkMayGrant(ctx, request.SubjectKind, rights, on, expiry); err != nil {
		return 0, expiry, err
	}
	if err := s.checkSubject(ctx, request.SubjectKind, request.SubjectID); err != nil {
		return 0, expiry, err
	}
	return rights, expiry, nil
}

// checkMayGrant keeps a manager from handing out, or taking away, more than they have.
func (s *Service) checkMayGrant(
	ctx context.Context, kind api.SubjectKind, rights domain.Rights, on authorize.Resource, until time.Time,
) error {
	if kind == api.SubjectKindAgent || kind == api.SubjectKindApp {
		return s.Require(ctx, authorize.AgentManage, authorize.Instance())
	}
	granter, err := s.subjects.Get(ctx, actor.From(ctx).ID)
	if err != nil {
		return err
	}
	place, err := s.placeOf(ctx, on)
	if err != nil {
		return err
	}
	if !granter.HoldsUntil(rights, place, until) {
		return errs.New(errs.Forbidden,
			"You can grant and revoke only what you hold here yourself, and grant it no longer than you hold it.").
			Because("level_insufficient")
	}
	return nil
}

// checkSubject refuses a subject that does not exist and, in the same words, one that the granter cannot see.
func (s *Service) checkSubject(ctx context.Context, kind api.SubjectKind, id ids.ID) error {
	known, err := s.knowsSubject(ctx, kind, id)
	if err != nil && !errs.Is(err, errs.NotFound) {
		return err
	}
	if !known {
		return errs.Invalid("/subject_id", "not_found", "There is no %s with this id.", kind)
	}
	return nil
}

func (s *Service) knowsSubject(ctx context.Context, kind api.SubjectKind, id ids.ID) (bool, error) {
	if kind == api.SubjectKindGroup {
		granter, err := s.directory.Principal(ctx, actor.From(ctx).ID)
		if err != nil || !granter.SeesGroup(id) {
			return false, err
		}
		return s.directory.GroupExists(ctx, id)
	}
	member, err := s.directory.Principal(ctx, id)
	if err != nil || string(member.Kind) != string(kind) || member.OfHook || member.Erased {
		return false, err
	}
	return s.Allows(ctx, authorize.UserRead, authorize.Principal(id))
}
