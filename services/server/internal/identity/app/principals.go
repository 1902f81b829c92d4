package app

import (
	"context"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/identity"
	"example.com/bothy/services/server/internal/identity/adapters/postgres/sqlcgen"
	"example.com/bothy/services/server/internal/identity/domain"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/kernel/eventlog"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/input"
	"example.com/bothy/services/server/internal/kernel/txn"
)

// Create implements identity.Principals.
func (s *Service) Create(ctx context.Context, kind api.PrincipalKind, request api.PrincipalCreate) (none api.Principal, err error) {
	handle, err := domain.NewHandle(request.Handle)
	if err != nil {
		return none, err
	}
	name, err := input.Label("/display_name", request.DisplayName)
	if err != nil {
		return none, err
	}
	if err := s.Permissions.Raise(ctx); err != nil {
		return none, err
	}
	row, err := s.queries.CreatePrincipal(ctx, sqlcgen.CreatePrincipalParams{
		ID: ids.New(), Kind: kind, Handle: handle, DisplayName: name, CreatedAt: s.Clock.Now(),
	})
	if txn.Violates(err, "principals_handle_key") {
		return none, errs.New(errs.Conflict, "A person, agent or app already has this handle.").Because("handle_taken")
	} else if err != nil {
		return none, err
	}
	if err := s.audit(ctx, string(kind)+".created", "principal", row.ID, nil); err != nil {
		return none, err
	}
	return view(row), s.announce(ctx, view(row))
}

// Update implements identity.Principals.
func (s *Service) Update(ctx context.Context, kind api.PrincipalKind, id ids.ID, change identity.Change) (none api.Principal, err error) {
	before, err := s.lock(ctx, kind, id)
	if err != nil {
		return none, err
	}
	if err := input.IfMatch(change.IfMatch, before.Version); err != nil {
		return none, err
	}
	after := before
	input.Patch(&after.Disabled, change.Disabled)
	input.Patch(&after.IsOwner, change.Owner)
	if err := input.PatchLabel("/display_name", &after.DisplayName, change.DisplayName); err != nil {
		return none, err
	}
	updated, err := s.save(ctx, after)
	if err != nil {
		return none, err
	}
	return updated, s.settleRights(ctx, before, after)
}

// SetAvatar implements identity.Principals.
func (s *Service) SetAvatar(ctx context.Context, id, fileID ids.ID) (ids.ID, error) {
	row, err := s.lock(ctx, api.PrincipalKindUser, id)
	if err != nil {
		return ids.None, err
	}
	replaced := row.AvatarFileID
	row.AvatarFileID = fileID
	_, err = s.save(ctx, row)
	return replaced, err
}

// lock needs no row lock: whoever changes a principal holds the permission version.
func (s *Service) lock(ctx context.Context, kind api.PrincipalKind, id ids.ID) (sqlcgen.Principal, error) {
	if err := s.Permissions.Raise(ctx); err != nil {
		return sqlcgen.Principal{}, err
	}
	row, err := s.queries.Principal(ctx, id)
	if err == nil && row.Kind != kind {
		err = errs.Missing()
	}
	return row, errs.OrMissing(err)
}

func (s *Service) save(ctx context.Context, p sqlcgen.Principal) (api.Principal, error) {
	row, err := s.queries.UpdatePrincipal(ctx, sqlcgen.UpdatePrincipalParams{
		ID: p.ID, DisplayName: p.DisplayName, Disabled: p.Disabled, IsOwner: p.IsOwner, AvatarFileID: p.AvatarFileID,
	})
	if err != nil {
		return api.Principal{}, err
	}
	return view(row), s.announce(ctx, view(row))
}

// announce covers people only. Agents have an event of their own, and apps none.
func (s *Service) announce(ctx context.Context, p api.Principal) error {
	if p.Kind != api.PrincipalKindUser {
		return nil
	}
	return s.Events.Append(ctx, eventlog.Event{
		Type: "user.updated", Resource: api.EventResource{Kind: "user", ID: p.ID, Version: p.Version},
		Receive: authorize.UserRead, Payload: api.UserPayload{User: p},
	})
}

// settleRights follows up on a change of the owner role or of being disabled.
func (s *Service) settleRights(ctx context.Context, before, after sqlcgen.Principal) error {
	var action string
	switch {
	case after.Disabled && !before.Disabled:
		action = string(after.Kind) + ".disabled"
		if err := s.endCredentials(ctx, after.ID); err != nil {
			return err
		}
	case before.Disabled && !after.Disabled:
		action = string(after.Kind) + ".enabled"
	case after.IsOwner && !before.IsOwner:
		action = "owner.added"
	case before.IsOwner && !after.IsOwner:
		action = "owner.removed"
	default:
		return nil
	}
	if before.IsOwner {
		if left, err := s.queries.HasActiveOwner(ctx); err != nil {
			return err
		} else if !left {
			return errs.New(errs.LastOwner, "This is the last active owner. Make someone else an owner first.")
		}
	}
	if err := s.audit(ctx, action, "principal", after.ID, nil); err != nil {
		return err
	}
	return rightsChanged(ctx, after.ID)
}

func (s *Service) endCredentials(ctx context.Context, id ids.ID) error {
	if _, err := s.queries.RevokeTokens(ctx, sqlcgen.RevokeTokensParams{PrincipalID: id, Now: s.Clock.Now()}); err != nil {
		return err
	}
	if err := s.queries.DeleteLogins(ctx, sqlcgen.DeleteLoginsParams{PrincipalID: id}); err != nil {
		return err
	}
	return s.queries.DeleteLinks(ctx, id)
}
