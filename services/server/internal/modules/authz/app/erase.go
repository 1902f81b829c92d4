package app

import (
	"context"

	"example.com/bothy/services/server/internal/kernel/lifecycle"
	"example.com/bothy/services/server/internal/modules/authz/adapters/postgres/sqlcgen"
)

// OnErase revokes a person's grants and blanks their reasons. The grants that they gave stay in force, and lose their
// reasons with the person's messages.
func (s *Service) OnErase(ctx context.Context, e lifecycle.Erase) error {
	if err := s.revoke(ctx, sqlcgen.RevokeGrantsParams{SubjectID: e.PersonID, Now: s.Clock.Now()}); err != nil {
		return err
	}
	return s.queries.EraseGrantReasons(
		ctx,
		sqlcgen.EraseGrantReasonsParams{PersonID: e.PersonID, AlsoGiven: e.Messages},
	)
}
