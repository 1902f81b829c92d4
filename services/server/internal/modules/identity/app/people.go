package app

import (
	"context"
	"slices"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/actor"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/page"
	"example.com/bothy/services/server/internal/modules/identity"
	"example.com/bothy/services/server/internal/platform/core"
)

// Me returns the caller.
func (s *Service) Me(ctx context.Context) (api.Principal, error) {
	if err := s.Authorizer.Require(ctx, authorize.SelfRead, authorize.Instance()); err != nil {
		return api.Principal{}, err
	}
	me, err := s.directory.Principal(ctx, actor.From(ctx).ID)
	return me.Principal, err
}

// User returns a person.
func (s *Service) User(ctx context.Context, id ids.ID) (api.Principal, error) {
	if err := s.Authorizer.Require(ctx, authorize.UserRead, authorize.Principal(id)); err != nil {
		return api.Principal{}, err
	}
	user, err := s.directory.Principal(ctx, id)
	if err == nil && user.Kind != api.PrincipalKindUser {
		err = errs.Missing()
	}
	return user.At(s.Clock.Now()), err
}

// Users lists the people whom the caller can see, or only the owners among them.
func (s *Service) Users(ctx context.Context, ownersOnly bool, p page.Request) (api.PrincipalList, error) {
	if err := s.Authorizer.Require(ctx, authorize.UserList, authorize.Instance()); err != nil {
		return api.PrincipalList{}, err
	}
	return s.listPeople(ctx, p, func(person identity.Member) bool { return person.Owner || !ownersOnly })
}

// Apps lists apps.
func (s *Service) Apps(ctx context.Context, p page.Request) (api.PrincipalList, error) {
	if err := s.Authorizer.Require(ctx, authorize.AppManage, authorize.Instance()); err != nil {
		return api.PrincipalList{}, err
	}
	return s.list(ctx, p, func(member identity.Member) bool { return member.Kind == api.PrincipalKindApp })
}

// listPeople returns one page of the people who match and whom the caller can see.
func (s *Service) listPeople(
	ctx context.Context, p page.Request, match func(identity.Member) bool,
) (api.PrincipalList, error) {
	visible, err := s.Authorizer.VisiblePeople(ctx)
	if err != nil {
		return api.PrincipalList{}, err
	}
	return s.list(ctx, p, func(member identity.Member) bool {
		_, sees := slices.BinarySearchFunc(visible, member.ID, ids.Compare)
		return sees && match(member)
	})
}

func (s *Service) list(
	ctx context.Context, p page.Request, match func(identity.Member) bool,
) (list api.PrincipalList, err error) {
	all, err := s.directory.All(ctx)
	var matching []api.Principal
	for _, member := range all {
		if match(member) {
			matching = append(matching, member.At(s.Clock.Now()))
		}
	}
	list.Items, list.NextCursor = page.Of(p, matching, func(item api.Principal) ids.ID { return item.ID })
	return list, err
}

// manageActions are what it takes to create or disable each kind of principal.
var manageActions = map[api.PrincipalKind]authorize.Action{
	api.PrincipalKindUser: authorize.UserManage, api.PrincipalKindApp: authorize.AppManage,
}

// Add creates a person or an app.
func (s *Service) Add(ctx context.Context, kind api.PrincipalKind, request api.PrincipalCreate) (api.Principal, error) {
	return core.Administer(
		ctx,
		s.Services,
		manageActions[kind],
		authorize.Instance(),
		func(ctx context.Context) (api.Principal, error) {
			return s.Create(ctx, kind, request)
		},
	)
}

// Manage changes a person or an app as an owner.
func (s *Service) Manage(
	ctx context.Context,
	kind api.PrincipalKind,
	id ids.ID,
	change identity.Change,
) (api.Principal, error) {
	return core.Administer(
		ctx,
		s.Services,
		manageActions[kind],
		authorize.Principal(id),
		func(ctx context.Context) (api.Principal, error) {
			return s.Update(ctx, kind, id, change)
		},
	)
}

// UpdateUser changes a person. People change their own display name, and all else takes an owner.
func (s *Service) UpdateUser(ctx context.Context, id ids.ID, change identity.Change) (api.Principal, error) {
	person := authorize.Principal(id)
	update := func(ctx context.Context) (api.Principal, error) {
		if change.Handle != nil || change.Guest != nil || change.ExpiresAt != nil || change.ClearExpiry {
			if err := s.Authorizer.Require(ctx, authorize.UserManage, person); err != nil {
				return api.Principal{}, err
			}
		}
		return s.Update(ctx, api.PrincipalKindUser, id, change)
	}
	return core.Administer(ctx, s.Services, authorize.UserUpdate, person, update)
}
