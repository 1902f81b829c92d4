package app

import (
	"context"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/kernel/eventlog"
	"example.com/bothy/services/server/internal/kernel/lifecycle"
	"example.com/bothy/services/server/internal/modules/identity/adapters/postgres/sqlcgen"
)

// OnErase leaves of a person only a nameless row for their messages to point to. Disabling them has revoked their
// tokens, and the bytes of their picture belong to files. Counts of wrong passwords expire by themselves.
func (s *Service) OnErase(ctx context.Context, e lifecycle.Erase) error {
	if err := s.Permissions.Raise(ctx); err != nil {
		return err
	}
	row, err := s.queries.ErasePerson(ctx, sqlcgen.ErasePersonParams{
		ID: e.PersonID, DisplayName: "Deleted person", Handle: randomHandle("deleted-"),
	})
	if err != nil {
		return err
	}
	if err := s.announce(ctx, view(row)); err != nil {
		return err
	}
	// A guest gets no user.updated for a disabled person, but may hold messages that name them.
	return s.Events.Append(ctx, eventlog.Event{
		Type: api.EventTypeUserErased, Resource: api.EventResource{Kind: "user", ID: row.ID, Version: row.Version},
		Receive: authorize.SelfRead, Payload: api.UserPayload{User: view(row)},
	})
}

func errErased() error {
	return errs.New(errs.InvalidStateTransition, "This person has been erased, which cannot be undone.").
		Because("erased")
}
