package app

import (
	"context"
	"maps"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/kernel/eventlog"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/input"
	"example.com/bothy/services/server/internal/kernel/txn"
	"example.com/bothy/services/server/internal/modules/identity"
	"example.com/bothy/services/server/internal/modules/identity/adapters/postgres/sqlcgen"
	"example.com/bothy/services/server/internal/modules/identity/domain"
)

// Create implements identity.Principals.
func (s *Service) Create(
	ctx context.Context, kind api.PrincipalKind, request api.PrincipalCreate,
) (api.Principal, error) {
	row, err := s.create(ctx, kind, request, nil)
	return view(row), err
}

// create adds a principal. What is in cause goes into its audit entry.
func (s *Service) create(
	ctx context.Context, kind api.PrincipalKind, request api.PrincipalCreate, cause map[string]string,
) (none sqlcgen.Principal, err error) {
	handle, err := domain.NewHandle(request.Handle)
	if err != nil {
		return none, err
	}
	name, err := input.Label("/display_name", request.DisplayName)
	if err != nil {
		return none, err
	}
	switch {
	case kind != api.PrincipalKindUser && request.Guest:
		return none, errs.Invalid("/guest", "not_enabled", "Only a person can be a guest.")
	case kind != api.PrincipalKindUser && request.ExpiresAt != nil:
		return none, errs.Invalid("/expires_at", "not_enabled", "Only a person's account ends. Give the token an end.")
	}
	expiry, err := input.Expiry("/expires_at", request.ExpiresAt, s.Clock.Now())
	if err != nil {
		return none, err
	}
	// A new person holds whatever everyone does.
	if err := s.Permissions.Raise(ctx); err != nil {
		return none, err
	}
	row, err := s.queries.CreatePrincipal(ctx, sqlcgen.CreatePrincipalParams{
		ID: ids.New(), Kind: kind, Handle: handle, DisplayName: name, IsGuest: request.Guest, ExpiresAt: expiry,
		CreatedAt: s.Clock.Now(),
	})
	if err != nil {
		return none, orHandleTaken(err)
	}
	names := map[string]string{"name": name, "handle": handle}
	maps.Copy(names, cause)
	if err := s.auditPrincipal(ctx, string(kind)+".created", row, names); err != nil {
		return none, err
	}
	return row, s.announce(ctx, view(row))
}

func orHandleTaken(err error) error {
	if txn.Violates(err, "principals_handle_key") {
		return errs.New(errs.Conflict, "A person, agent or app already has this handle.").Because("handle_taken")
	}
	return err
}

// Update implements identity.Principals.
func (s *Service) Update(
	ctx context.Context, kind api.PrincipalKind, id ids.ID, change identity.Change,
) (none api.Principal, err error) {
	before, err := s.lock(ctx, kind, id)
	if err != nil {
		return none, err
	}
	if before.Erased {
		return none, errErased()
	}
	if err := input.IfMatch(change.IfMatch, before.Version); err != nil {
		return none, err
	}
	after, err := s.patch(before, change)
	if err != nil {
		return none, err
	}
	updated, err := s.save(ctx, after)
	if err != nil {
		return none, err
	}
	gone, err := s.applyChangedRights(ctx, before, after)
	if err != nil {
		return none, err
	}
	return updated, s.auditChanges(ctx, before, after, gone)
}

// patch returns p with a change applied, or the reason why that is refused.
func (s *Service) patch(p sqlcgen.Principal, change identity.Change) (_ sqlcgen.Principal, err error) {
	// An account that has ended is disabled first, so that a later end never brings its tokens back.
	p.Disabled = s.disabled(p)
	if p.Disabled && change.Disabled != nil && !*change.Disabled {
		// Whoever lets a former owner back in may not know what they were, so ownership has to be given again.
		p.IsOwner = false
	}
	input.Patch(&p.Disabled, change.Disabled)
	input.Patch(&p.IsOwner, change.Owner)
	input.Patch(&p.IsGuest, change.Guest)
	if err := input.PatchLabel("/display_name", &p.DisplayName, change.DisplayName); err != nil {
		return p, err
	}
	if change.Handle != nil {
		if p.Handle, err = domain.NewHandle(*change.Handle); err != nil {
			return p, err
		}
	}
	if change.ExpiresAt != nil && change.ClearExpiry {
		return p, errs.Invalid("/expires_at", "invalid", "Either set the end or clear it, not both.")
	} else if change.ExpiresAt != nil || change.ClearExpiry {
		if p.ExpiresAt, err = input.Expiry("/expires_at", change.ExpiresAt, s.Clock.Now()); err != nil {
			return p, err
		}
	}
	switch {
	case p.IsOwner && (p.IsGuest || !p.ExpiresAt.IsZero()):
		// An owner reads everything, and the last one must not vanish on a date.
		return p, errs.New(errs.Conflict, "An owner cannot be a guest, and an owner's account cannot have an end.").
			Because("owner_unlimited")
	case !p.Disabled && s.disabled(p):
		return p, errs.New(errs.InvalidStateTransition, "This account has ended. Move or clear its end first.").
			Because("account_ended")
	}
	return p, nil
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

// lock returns a principal that nobody else can change until the unit ends. It needs no row lock, because whoever
// changes a principal holds the lock of the versions.
func (s *Service) lock(ctx context.Context, kind api.PrincipalKind, id ids.ID) (sqlcgen.Principal, error) {
	if err := s.Permissions.RaiseDirectory(ctx); err != nil {
		return sqlcgen.Principal{}, err
	}
	row, err := s.queries.Principal(ctx, id)
	if err == nil && (row.Kind != kind || row.OfHook) {
		err = errs.Missing()
	}
	return row, errs.OrMissing(err)
}

func (s *Service) save(ctx context.Context, p sqlcgen.Principal) (api.Principal, error) {
	row, err := s.queries.UpdatePrincipal(ctx, sqlcgen.UpdatePrincipalParams{
		ID: p.ID, Handle: p.Handle, DisplayName: p.DisplayName, AvatarFileID: p.AvatarFileID,
		Disabled: p.Disabled, IsOwner: p.IsOwner, IsGuest: p.IsGuest, ExpiresAt: p.ExpiresAt,
	})
	if err != nil {
		return api.Principal{}, orHandleTaken(err)
	}
	return view(row), s.announce(ctx, view(row))
}

// announce covers people only. Agents have an event of their own, and apps none.
func (s *Service) announce(ctx context.Context, p api.Principal) error {
	if p.Kind != api.PrincipalKindUser {
		return nil
	}
	return s.Events.Append(ctx, eventlog.Event{
		Type: api.EventTypeUserUpdated, Resource: api.EventResource{Kind: "user", ID: p.ID, Version: p.Version},
		Receive: authorize.UserRead, Payload: api.UserPayload{User: p},
	})
}

// applyChangedRights ends what rested on being an owner or enabled, and announces the change. It refuses to leave the
// instance without an owner.
func (s *Service) applyChangedRights(ctx context.Context, before, after sqlcgen.Principal) (gone ended, err error) {
	if before.Disabled == after.Disabled && before.IsOwner == after.IsOwner && before.IsGuest == after.IsGuest {
		if before.ExpiresAt.Equal(after.ExpiresAt) {
			return gone, nil
		}
		// Clients have nothing to load again yet, but caches and sockets must learn of the new end.
		return gone, s.Permissions.Raise(ctx)
	}
	if before.IsOwner {
		if left, err := s.queries.HasActiveOwner(ctx); err != nil {
			return gone, err
		} else if !left {
			return gone, errs.New(errs.LastOwner, "This is the last active owner. Make someone else an owner first.")
		}
		if gone, err = s.endVouching(ctx, after.ID); err != nil {
			return gone, err
		}
	}
	if after.Disabled && !before.Disabled {
		own, err := s.endCredentials(ctx, after.ID)
		if err != nil {
			return gone, err
		}
		gone = gone.plus(own)
	}
	return gone, txn.Publish(ctx, authorize.RightsChanged{
		PrincipalIDs: []ids.ID{after.ID}, FormerGuest: before.IsGuest && !after.IsGuest,
	})
}
