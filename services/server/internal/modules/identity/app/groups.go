package app

import (
	"context"
	"slices"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/actor"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/input"
	"example.com/bothy/services/server/internal/kernel/page"
	"example.com/bothy/services/server/internal/kernel/txn"
	"example.com/bothy/services/server/internal/modules/identity"
	"example.com/bothy/services/server/internal/modules/identity/adapters/postgres/sqlcgen"
	"example.com/bothy/services/server/internal/platform/core"
)

func groupView(g sqlcgen.Group) api.Group {
	return api.Group{ID: g.ID, Name: g.Name, BuiltIn: g.BuiltIn, Version: g.Version, CreatedAt: g.CreatedAt}
}

// Groups lists the groups that the caller can see.
func (s *Service) Groups(ctx context.Context, p page.Request) (list api.GroupList, err error) {
	if err := s.Authorizer.Require(ctx, authorize.UserList, authorize.Instance()); err != nil {
		return list, err
	}
	caller, err := s.directory.Principal(ctx, actor.From(ctx).ID)
	if err != nil {
		return list, err
	}
	rows, err := s.queries.Groups(ctx)
	var visible []api.Group
	for _, row := range rows {
		if caller.SeesGroup(row.ID) {
			visible = append(visible, groupView(row))
		}
	}
	list.Items, list.NextCursor = page.Of(p, visible, func(group api.Group) ids.ID { return group.ID })
	return list, err
}

// GroupMembers lists the people in a group whom the caller can see.
func (s *Service) GroupMembers(ctx context.Context, id ids.ID, p page.Request) (none api.PrincipalList, err error) {
	if err := s.Authorizer.Require(ctx, authorize.UserList, authorize.Instance()); err != nil {
		return none, err
	}
	caller, err := s.directory.Principal(ctx, actor.From(ctx).ID)
	if err != nil {
		return none, err
	} else if !caller.SeesGroup(id) {
		return none, errs.Missing()
	}
	group, err := s.queries.Group(ctx, id)
	if err != nil {
		return none, errs.OrMissing(err)
	}
	now := s.Clock.Now()
	return s.listPeople(ctx, p, func(person *identity.Member) bool {
		return slices.Contains(person.GroupIDs, id) && (!group.BuiltIn || !person.DisabledAt(now))
	})
}

// CreateGroup adds a group.
func (s *Service) CreateGroup(ctx context.Context, typedName string) (api.Group, error) {
	return s.nameGroup(ctx, typedName, func(ctx context.Context, name, key string) (sqlcgen.Group, error) {
		row, err := s.queries.CreateGroup(ctx, sqlcgen.CreateGroupParams{
			ID: ids.New(), Name: name, NameKey: key, CreatedAt: s.Clock.Now(),
		})
		if err != nil {
			return row, err
		}
		return row, s.audit(ctx, "group.created", "group", row.ID, map[string]string{"name": name})
	})
}

// RenameGroup gives a group another name.
func (s *Service) RenameGroup(ctx context.Context, id ids.ID, ifMatch, typedName string) (api.Group, error) {
	return s.nameGroup(ctx, typedName, func(ctx context.Context, name, key string) (sqlcgen.Group, error) {
		before, err := s.changeableGroup(ctx, id, ifMatch)
		if err != nil {
			return before, err
		}
		row, err := s.queries.RenameGroup(ctx, sqlcgen.RenameGroupParams{ID: id, Name: name, NameKey: key})
		if err != nil {
			return row, err
		}
		return row, s.audit(ctx, "group.renamed", "group", id, map[string]string{"old_name": before.Name, "name": name})
	})
}

func (s *Service) nameGroup(
	ctx context.Context, typedName string, store func(ctx context.Context, name, key string) (sqlcgen.Group, error),
) (api.Group, error) {
	change := func(ctx context.Context) (none api.Group, err error) {
		name, err := input.Label("/name", typedName)
		if err != nil {
			return none, err
		}
		row, err := store(ctx, name, input.NameKey(name))
		if txn.Violates(err, "groups_name_key_key") {
			return none, errs.New(errs.Conflict, "A group already has this name.").Because("name_taken")
		}
		return groupView(row), err
	}
	return core.Administer(ctx, s.Services, authorize.GroupManage, authorize.Instance(), change)
}

// DeleteGroup removes a group, which revokes its grants.
func (s *Service) DeleteGroup(ctx context.Context, id ids.ID, ifMatch string) error {
	return core.Apply(ctx, s.Services, authorize.GroupManage, authorize.Instance(), func(ctx context.Context) error {
		group, err := s.changeableGroup(ctx, id, ifMatch)
		if err != nil {
			return err
		}
		if err := txn.Publish(ctx, identity.GroupDeleted{GroupID: id}); err != nil {
			return err
		}
		if err := s.queries.DeleteGroup(ctx, id); err != nil {
			return err
		}
		return s.audit(ctx, "group.deleted", "group", id, map[string]string{"name": group.Name})
	})
}

// AddMember puts a person into a group.
func (s *Service) AddMember(ctx context.Context, groupID, userID ids.ID) error {
	return s.changeMember(ctx, "group.member_added", groupID, userID, func(ctx context.Context) (int64, error) {
		user, err := s.directory.Principal(ctx, userID)
		if errs.Is(err, errs.NotFound) || err == nil && (user.Kind != api.PrincipalKindUser || user.Erased) {
			return 0, errs.Invalid("/user_id", "not_found", "There is no such person. Groups hold only people.")
		} else if err != nil {
			return 0, err
		}
		return s.queries.AddGroupMember(ctx, sqlcgen.AddGroupMemberParams{GroupID: groupID, PrincipalID: userID})
	})
}

// RemoveMember takes a person out of a group.
func (s *Service) RemoveMember(ctx context.Context, groupID, userID ids.ID) error {
	return s.changeMember(ctx, "group.member_removed", groupID, userID, func(ctx context.Context) (int64, error) {
		return s.queries.RemoveGroupMember(ctx, sqlcgen.RemoveGroupMemberParams{GroupID: groupID, PrincipalID: userID})
	})
}

func (s *Service) changeMember(
	ctx context.Context,
	auditAction string,
	groupID, userID ids.ID,
	store func(context.Context) (int64, error),
) error {
	return core.Apply(ctx, s.Services, authorize.GroupManage, authorize.Instance(), func(ctx context.Context) error {
		if _, err := s.changeableGroup(ctx, groupID, ""); err != nil {
			return err
		}
		if changed, err := store(ctx); err != nil || changed == 0 {
			return err
		}
		details := map[string]string{"user_id": userID.String()}
		if err := s.audit(ctx, auditAction, "group", groupID, details); err != nil {
			return err
		}
		return txn.Publish(ctx, authorize.RightsChanged{PrincipalIDs: []ids.ID{userID}})
	})
}

func (s *Service) changeableGroup(ctx context.Context, id ids.ID, ifMatch string) (sqlcgen.Group, error) {
	group, err := s.queries.Group(ctx, id)
	if err != nil {
		return group, errs.OrMissing(err)
	}
	if group.BuiltIn {
		return group, errs.New(errs.Conflict, "This group always holds all active people but guests, and cannot be changed.").
			Because("built_in_group")
	}
	return group, input.IfMatch(ifMatch, group.Version)
}
