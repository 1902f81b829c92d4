package app

import (
	"context"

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

// Users lists the people whom the caller can see: all of them, those with some ids, or those who match a text.
func (s *Service) Users(ctx context.Context, filter api.ListUsersParams) (none api.PrincipalList, err error) {
	if err := s.Authorizer.Require(ctx, authorize.UserList, authorize.Instance()); err != nil {
		return none, err
	}
	if filter.Q != "" {
		return s.searchPeople(ctx, filter)
	}
	var candidates []identity.Member
	if filter.IDs != nil {
		candidates, err = s.directory.ByIDs(ctx, filter.IDs)
	} else {
		candidates, err = s.directory.All(ctx)
	}
	if err != nil {
		return none, err
	}
	sees, err := s.Authorizer.SeesPeople(ctx)
	if err != nil {
		return none, err
	}
	return s.pageOf(page.Request{Cursor: filter.Cursor, Limit: filter.Limit}, candidates, isPersonIn(sees)), nil
}

// searchPeople returns the best matches, with disabled people after all others, and no erased ones.
func (s *Service) searchPeople(ctx context.Context, filter api.ListUsersParams) (list api.PrincipalList, err error) {
	switch {
	case filter.IDs != nil:
		return list, errs.Invalid("#query/ids", "invalid", "Give either q or ids, not both.")
	case filter.Cursor != ids.None:
		return list, errs.Invalid("#query/cursor", "invalid", "A search has one page. Type more to narrow it.")
	}
	found, err := s.directory.Search(ctx, api.PrincipalKindUser, filter.Q)
	if err != nil {
		return list, err
	}
	sees, err := s.Authorizer.SeesPeople(ctx)
	if err != nil {
		return list, err
	}
	now := s.Clock.Now()
	for _, disabled := range []bool{false, true} {
		for member := range found {
			if len(list.Items) == filter.Limit {
				return list, nil
			}
			if member.DisabledAt(now) == disabled && !member.Erased && sees(member.ID) {
				list.Items = append(list.Items, member.At(now))
			}
		}
	}
	return list, nil
}

// Owners lists the owners whom the caller can see.
func (s *Service) Owners(ctx context.Context, p page.Request) (api.PrincipalList, error) {
	if err := s.Authorizer.Require(ctx, authorize.UserList, authorize.Instance()); err != nil {
		return api.PrincipalList{}, err
	}
	return s.listPeople(ctx, p, func(person *identity.Member) bool { return person.Owner })
}

// Apps lists apps.
func (s *Service) Apps(ctx context.Context, p page.Request) (api.PrincipalList, error) {
	if err := s.Authorizer.Require(ctx, authorize.AppManage, authorize.Instance()); err != nil {
		return api.PrincipalList{}, err
	}
	return s.list(ctx, p, func(member *identity.Member) bool { return member.Kind == api.PrincipalKindApp })
}

// listPeople returns one page of the people who match and whom the caller can see.
func (s *Service) listPeople(
	ctx context.Context, p page.Request, match func(*identity.Member) bool,
) (api.PrincipalList, error) {
	sees, err := s.Authorizer.SeesPeople(ctx)
	if err != nil {
		return api.PrincipalList{}, err
	}
	visible := isPersonIn(sees)
	return s.list(ctx, p, func(member *identity.Member) bool { return match(member) && visible(member) })
}

func isPersonIn(set func(ids.ID) bool) func(*identity.Member) bool {
	return func(member *identity.Member) bool { return member.Kind == api.PrincipalKindUser && set(member.ID) }
}

// list returns one page of the principals that match.
func (s *Service) list(
	ctx context.Context, p page.Request, match func(*identity.Member) bool,
) (api.PrincipalList, error) {
	all, err := s.directory.All(ctx)
	if err != nil {
		return api.PrincipalList{}, err
	}
	return s.pageOf(p, all, match), nil
}

func (s *Service) pageOf(
	p page.Request, members []identity.Member, match func(*identity.Member) bool,
) (list api.PrincipalList) {
	now := s.Clock.Now()
	matching, next := page.Filter(p, members, identity.MemberID,
		func(member *identity.Member) (*identity.Member, bool) { return member, match(member) })
	for _, member := range matching {
		list.Items = append(list.Items, member.At(now))
	}
	list.NextCursor = next
	return list
}

// manageActions are what it takes to create or disable each kind of principal.
var manageActions = map[api.PrincipalKind]authorize.Action{
	api.PrincipalKindUser: authorize.UserManage, api.PrincipalKindApp: authorize.AppManage,
}

// Add creates a person or an app.
func (s *Service) Add(ctx context.Context, kind api.PrincipalKind, request api.PrincipalCreate) (api.Principal, error) {
	create := func(ctx context.Context) (api.Principal, error) {
		return s.Create(ctx, kind, request)
	}
	return core.Administer(ctx, s.Services, manageActions[kind], authorize.Instance(), create)
}

// Manage changes a person or an app as an owner.
func (s *Service) Manage(
	ctx context.Context, kind api.PrincipalKind, id ids.ID, change identity.Change,
) (api.Principal, error) {
	update := func(ctx context.Context) (api.Principal, error) {
		return s.Update(ctx, kind, id, change)
	}
	return core.Administer(ctx, s.Services, manageActions[kind], authorize.Principal(id), update)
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
