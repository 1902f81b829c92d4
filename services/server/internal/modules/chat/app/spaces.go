package app

import (
	"cmp"
	"context"
	"slices"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/eventlog"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/input"
	"example.com/bothy/services/server/internal/kernel/page"
	"example.com/bothy/services/server/internal/kernel/txn"
	"example.com/bothy/services/server/internal/modules/chat/adapters/postgres/sqlcgen"
	"example.com/bothy/services/server/internal/platform/core"
)

func spaceView(s sqlcgen.Space) api.Space {
	return api.Space{
		ID:                     s.ID,
		Name:                   s.Name,
		DefaultOperatorAgentID: s.DefaultOperatorAgentID,
		RetentionDays:          s.RetentionDays,
		Version:                s.Version,
		CreatedAt:              s.CreatedAt,
	}
}

// Spaces lists the spaces that the caller can see.
func (s *Service) Spaces(ctx context.Context, p page.Request) (list api.SpaceList, err error) {
	if err := s.Authorizer.Require(ctx, authorize.SpaceList, authorize.Instance()); err != nil {
		return list, err
	}
	spaces, err := s.visibleSpaces(ctx)
	list.Items, list.NextCursor = page.Of(p, spaces, func(space api.Space) ids.ID { return space.ID })
	return list, err
}

func (s *Service) visibleSpaces(ctx context.Context) ([]api.Space, error) {
	rows, err := s.allSpaces.Get(ctx)
	if err != nil {
		return nil, err
	}
	var spaces []sqlcgen.Space
	for _, row := range rows {
		if visible, err := s.Authorizer.Allows(ctx, authorize.SpaceRead, authorize.Space(row.ID)); err != nil {
			return nil, err
		} else if visible {
			spaces = append(spaces, row)
		}
	}
	return s.spacesWithAccess(ctx, spaces)
}

// Space returns a space.
func (s *Service) Space(ctx context.Context, id ids.ID) (api.Space, error) {
	if err := s.Authorizer.Require(ctx, authorize.SpaceRead, authorize.Space(id)); err != nil {
		return api.Space{}, err
	}
	row, err := s.spaces.Get(ctx, id)
	if err != nil {
		return api.Space{}, err
	}
	return s.spaceWithAccess(ctx, row)
}

// CreateSpace adds a space.
func (s *Service) CreateSpace(ctx context.Context, request api.SpaceCreate) (api.Space, error) {
	create := func(ctx context.Context) (none api.Space, err error) {
		row, err := s.insertSpace(ctx, request)
		if err != nil {
			return none, err
		}
		return s.spaceWithAccess(ctx, row)
	}
	return core.Administer(ctx, s.Services, authorize.SpaceManage, authorize.Instance(), create)
}

func (s *Service) insertSpace(ctx context.Context, request api.SpaceCreate) (none sqlcgen.Space, err error) {
	p := sqlcgen.CreateSpaceParams{ID: ids.New(), CreatedAt: s.Clock.Now()}
	if p.Name, err = input.Label("/name", request.Name); err != nil {
		return none, err
	}
	p.NameKey = input.NameKey(p.Name)
	if err := s.patchOperator(ctx, "/default_operator_agent_id", &p.DefaultOperatorAgentID,
		request.DefaultOperatorAgentID, false); err != nil {
		return none, err
	}
	row, err := s.queries.CreateSpace(ctx, p)
	if err != nil {
		return none, spaceFault(err)
	}
	return row, s.recordSpace(ctx, api.EventTypeSpaceCreated, sqlcgen.Space{}, row)
}

// UpdateSpace changes a space.
func (s *Service) UpdateSpace(
	ctx context.Context, id ids.ID, ifMatch string, request api.SpaceUpdate,
) (api.Space, error) {
	update := func(ctx context.Context) (none api.Space, err error) {
		before, err := s.spaces.Get(ctx, id)
		if err != nil {
			return none, err
		}
		if err := input.IfMatch(ifMatch, before.Version); err != nil {
			return none, err
		}
		p := sqlcgen.UpdateSpaceParams{
			ID:                     id,
			Name:                   before.Name,
			DefaultOperatorAgentID: before.DefaultOperatorAgentID,
			RetentionDays:          *cmp.Or(request.RetentionDays, &before.RetentionDays),
		}
		if err := input.PatchLabel("/name", &p.Name, request.Name); err != nil {
			return none, err
		}
		// A stored twin of another space has a key of its own, which it keeps until it is renamed.
		if p.NameKey = input.NameKey(p.Name); p.NameKey == input.NameKey(before.Name) {
			p.NameKey = before.NameKey
		}
		if err := s.patchOperator(ctx, "/default_operator_agent_id", &p.DefaultOperatorAgentID,
			request.DefaultOperatorAgentID, request.ClearDefaultOperator); err != nil {
			return none, err
		}
		row, err := s.queries.UpdateSpace(ctx, p)
		if err != nil {
			return none, spaceFault(err)
		}
		if err := s.recordSpace(ctx, api.EventTypeSpaceUpdated, before, row); err != nil {
			return none, err
		}
		return s.spaceWithAccess(ctx, row)
	}
	return core.Administer(ctx, s.Services, authorize.SpaceManage, authorize.Space(id), update)
}

func spaceFault(err error) error {
	if txn.Violates(err, "spaces_name_key_key") {
		return errNameTaken("space")
	}
	return err
}

func (s *Service) recordSpace(ctx context.Context, eventType api.EventType, before, space sqlcgen.Space) error {
	if err := s.Events.Append(ctx, eventlog.Event{
		Type:     eventType,
		Scope:    api.EventScope{SpaceID: space.ID},
		Resource: api.EventResource{Kind: "space", ID: space.ID, Version: space.Version},
		Receive:  authorize.SpaceRead,
		Payload:  api.SpacePayload{Space: spaceView(space)},
	}); err != nil {
		return err
	}
	if err := s.auditSpace(ctx, eventType, before, space); err != nil {
		return err
	}
	if err := announcePeriod(ctx, before.RetentionDays, space.RetentionDays); err != nil {
		return err
	}
	if space.DefaultOperatorAgentID == before.DefaultOperatorAgentID {
		return nil
	}
	operators := []ids.ID{before.DefaultOperatorAgentID, space.DefaultOperatorAgentID}
	operators = slices.DeleteFunc(operators, func(id ids.ID) bool { return id == ids.None })
	return txn.Publish(ctx, authorize.RightsChanged{PrincipalIDs: operators})
}
