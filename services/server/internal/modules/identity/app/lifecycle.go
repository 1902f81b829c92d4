package app

import (
	"context"
	"errors"
	"math"

	"github.com/jackc/pgx/v5"

	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/lifecycle"
	"example.com/bothy/services/server/internal/modules/identity/adapters/postgres/sqlcgen"
)

// OnExport adds a person's account, groups and credentials, without any secret.
func (s *Service) OnExport(ctx context.Context, e lifecycle.Export) error {
	id := e.PersonID
	if id == ids.None {
		return nil
	}
	person, err := s.queries.Principal(ctx, id)
	if err != nil {
		return err
	}
	if err := e.Add("profile", view(person)); err != nil {
		return err
	}
	if person.ImportedEmail != "" {
		if err := e.Add("imported_addresses", map[string]string{"email": person.ImportedEmail}); err != nil {
			return err
		}
	}
	groups, err := s.queries.GroupsOf(ctx, id)
	if err != nil {
		return err
	}
	tokens, err := s.queries.Tokens(ctx, sqlcgen.TokensParams{PrincipalID: id, Fetch: math.MaxInt64})
	if err != nil {
		return err
	}
	logins, err := s.queries.Logins(ctx, sqlcgen.LoginsParams{
		PrincipalID: id, Now: s.Clock.Now(), Fetch: math.MaxInt64,
	})
	if err != nil {
		return err
	}
	// No notice has the id of a person, so this leaves none out.
	notices, err := s.queries.Notices(ctx, sqlcgen.NoticesParams{PrincipalID: id, ExceptID: id, Fetch: math.MaxInt64})
	if err != nil {
		return err
	}
	if linked, err := s.queries.IdentityOf(ctx, id); err == nil {
		if err := e.Add("identities", identityView(linked)); err != nil {
			return err
		}
	} else if !errors.Is(err, pgx.ErrNoRows) {
		return err
	}
	if !e.Private() {
		logins, notices = nil, nil // Not even an owner sees where somebody is signed in.
	}
	return errors.Join(
		addAll(e, "groups", groups, groupView), addAll(e, "tokens", tokens, tokenView),
		addAll(e, "logins", logins, loginView), addAll(e, "sign_in_notices", notices, noticeView),
	)
}

func addAll[Row, View any](e lifecycle.Export, list string, rows []Row, viewOf func(Row) View) error {
	for _, row := range rows {
		if err := e.Add(list, viewOf(row)); err != nil {
			return err
		}
	}
	return nil
}
