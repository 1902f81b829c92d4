package app

import (
	"context"
	"crypto/rand"
	"strings"

	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/identity/adapters/postgres/sqlcgen"
)

// CreateHookAuthor implements identity.HookAuthors. No cache holds what does not exist, so it raises no version.
func (s *Service) CreateHookAuthor(ctx context.Context, name string) (ids.ID, error) {
	id, handle := ids.New(), randomHandle("hook-")
	return id, s.queries.CreateHookAuthor(ctx, sqlcgen.CreateHookAuthorParams{
		ID: id, Handle: handle, DisplayName: name, CreatedAt: s.Clock.Now(),
	})
}

// UpdateHookAuthor implements identity.HookAuthors.
func (s *Service) UpdateHookAuthor(ctx context.Context, id ids.ID, name string, disabled bool) error {
	if err := s.Permissions.RaiseDirectory(ctx); err != nil {
		return err
	}
	return s.queries.UpdateHookAuthor(
		ctx,
		sqlcgen.UpdateHookAuthorParams{ID: id, DisplayName: name, Disabled: disabled},
	)
}

// randomHandle returns a handle that nobody can have taken beforehand. One that came from a name would also tell
// whoever tries to take it that there is such a name.
func randomHandle(prefix string) string {
	const letters = 16
	return prefix + strings.ToLower(rand.Text()[:letters])
}
