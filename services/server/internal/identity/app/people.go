package app

import (
	"context"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/identity"
	"example.com/bothy/services/server/internal/identity/adapters/postgres/sqlcgen"
	"example.com/bothy/services/server/internal/kernel/actor"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/page"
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
	return user.Principal, err
}

// Users lists people, or only the owners.
func (s *Service) Users(ctx context.Context, ownersOnly bool, p page.Request) (api.PrincipalList, error) {
	return s.list(ctx, authorize.UserList, sqlcgen.PrincipalsParams{Kind: api.PrincipalKindUser, OwnersOnly: ownersOnly}, p)
}

// Apps lists apps.
func (s *Service) Apps(ctx context.Context, p page.Request) (api.PrincipalList, error) {
	return s.list(ctx, authorize.AppManage, sqlcgen.PrincipalsParams{Kind: api.PrincipalKindApp}, p)
}

func (s *Service) list(ctx context.Context, action authorize.Action, filter sqlcgen.PrincipalsParams, p page.Request) (api.PrincipalList, error) {
	if err := s.Authorizer.Require(ctx, action, authorize.Instance()); err != nil {
		return api.PrincipalList{}, err
	}
	filter.Cursor, filter.Fetch = p.Cursor, p.Fetch()
	rows, err := s.queries.Principals(ctx, filter)
	return principalList(p, rows), err
}

func principalList(p page.Request, rows []sqlcgen.Principal) (list api.PrincipalList) {
	list.Items, list.NextCursor = page.Cut(p, rows, func(row sqlcgen.Principal) (api.Principal, ids.ID) { return view(row), row.ID })
	return list
}

// manageActions are what it takes to create or disable each kind of principal.
var manageActions = map[api.PrincipalKind]authorize.Action{
	api.PrincipalKindUser: authorize.UserManage, api.PrincipalKindApp: authorize.AppManage,
}

// Add creates a person or an app.
func (s *Service) Add(ctx context.Context, kind api.PrincipalKind, request api.PrincipalCreate) (api.Principal, error) {
	return core.Administer(ctx, s.Services, manageActions[kind], authorize.Instance(), func(ctx context.Context) (api.Principal, error) {
		return s.Create(ctx, kind, request)
	})
}

// Manage changes a person or an app as an owner.
func (s *Service) Manage(ctx context.Context, kind api.PrincipalKind, id ids.ID, change identity.Change) (api.Principal, error) {
	return core.Administer(ctx, s.Services, manageActions[kind], authorize.Principal(id), func(ctx context.Context) (api.Principal, error) {
		return s.Update(ctx, kind, id, change)
	})
}

// Rename changes the display name of a person.
func (s *Service) Rename(ctx context.Context, id ids.ID, ifMatch, name string) (api.Principal, error) {
	return core.Administer(ctx, s.Services, authorize.UserUpdate, authorize.Principal(id), func(ctx context.Context) (api.Principal, error) {
		return s.Update(ctx, api.PrincipalKindUser, id, identity.Change{IfMatch: ifMatch, DisplayName: &name})
	})
}
