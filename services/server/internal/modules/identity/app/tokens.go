package app

import (
	"context"
	"slices"
	"time"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/actor"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/input"
	"example.com/bothy/services/server/internal/kernel/page"
	"example.com/bothy/services/server/internal/modules/identity/adapters/postgres/sqlcgen"
	"example.com/bothy/services/server/internal/modules/identity/domain"
	"example.com/bothy/services/server/internal/platform/core"
)

func tokenView(t sqlcgen.Token) api.Token {
	return api.Token{
		ID: t.ID, PrincipalID: t.PrincipalID, Name: t.Name, Scopes: t.Scopes,
		CreatedAt: t.CreatedAt, CreatedBy: t.CreatedBy, ExpiresAt: t.ExpiresAt, LastUsedAt: t.LastUsedAt,
		ParentTokenID: t.ParentTokenID,
	}
}

// CreateToken makes a token and returns it with its secret.
func (s *Service) CreateToken(ctx context.Context, principalID ids.ID, request api.TokenCreate) (api.Token, error) {
	create := func(ctx context.Context) (api.Token, error) {
		holder, err := s.queries.Principal(ctx, principalID)
		if err != nil {
			return api.Token{}, err
		}
		from, err := s.callerOrigin(ctx)
		if err != nil {
			return api.Token{}, err
		}
		return s.issueToken(ctx, holder, request, from)
	}
	return core.Administer(ctx, s.Services, authorize.TokenCreate, authorize.Principal(principalID), create)
}

func (s *Service) issueToken(
	ctx context.Context, holder sqlcgen.Principal, request api.TokenCreate, from origin,
) (none api.Token, err error) {
	if holder.OfHook {
		return none, errs.Missing()
	}
	if s.disabled(holder) {
		return none, errDisabled(holder)
	}
	name, err := input.Label("/name", request.Name)
	if err != nil {
		return none, err
	}
	expiry, err := input.Expiry("/expires_at", request.ExpiresAt, s.Clock.Now())
	if err != nil {
		return none, err
	}
	if from.limit(expiry).Before(expiry) {
		return none, errs.Invalid("/expires_at", "out_of_range",
			"The token that this is made with ends at %s. Ask for no later end, or sign in with a password.",
			from.tokenEnd.Format(time.RFC3339))
	}
	switch isApp := holder.Kind == api.PrincipalKindApp; {
	case isApp && len(request.Scopes) == 0:
		return none, errs.Invalid("/scopes", "required",
			"The token of an app needs at least one scope, such as messages:write.")
	case !isApp && len(request.Scopes) > 0:
		return none, errs.Invalid("/scopes", "not_enabled",
			"Only the tokens of apps have scopes. This one would hold all rights of its principal.")
	}
	secret := domain.NewSecret(domain.TokenPrefix(holder.Kind))
	row, err := s.queries.CreateToken(ctx, sqlcgen.CreateTokenParams{
		ID: ids.New(), PrincipalID: holder.ID, Name: name, SecretSha256: domain.Digest(secret),
		Scopes:    append([]api.Scope{}, slices.Compact(slices.Sorted(slices.Values(request.Scopes)))...),
		CreatedBy: actor.From(ctx).ID, CreatedAt: s.Clock.Now(), ExpiresAt: from.limit(expiry),
		ParentTokenID: from.tokenID, VouchedBy: from.vouchedBy,
	})
	if err != nil {
		return none, err
	}
	token := tokenView(row)
	token.Token = secret
	details := map[string]string{"principal_id": holder.ID.String(), "name": name}
	return token, s.audit(ctx, "token.created", "token", row.ID, details)
}

func errDisabled(p sqlcgen.Principal) error {
	if p.Erased {
		return errErased()
	}
	return errs.New(errs.InvalidStateTransition, "This principal is disabled. Enable it first.").Because("disabled")
}

// TokensOf lists the tokens of one principal.
func (s *Service) TokensOf(ctx context.Context, principalID ids.ID, p page.Request) (api.TokenList, error) {
	if err := s.Authorizer.Require(ctx, authorize.TokenManage, authorize.Principal(principalID)); err != nil {
		return api.TokenList{}, err
	}
	return s.tokens(ctx, sqlcgen.TokensParams{PrincipalID: principalID}, p)
}

// AllTokens lists the tokens of the instance, or those that one person made.
func (s *Service) AllTokens(ctx context.Context, createdBy ids.ID, p page.Request) (api.TokenList, error) {
	if err := s.Authorizer.Require(ctx, authorize.UserManage, authorize.Instance()); err != nil {
		return api.TokenList{}, err
	}
	return s.tokens(ctx, sqlcgen.TokensParams{CreatedBy: createdBy}, p)
}

func (s *Service) tokens(
	ctx context.Context,
	filter sqlcgen.TokensParams,
	p page.Request,
) (list api.TokenList, err error) {
	filter.Cursor, filter.Fetch = p.Cursor, p.Fetch()
	rows, err := s.queries.Tokens(ctx, filter)
	list.Items, list.NextCursor = page.Cut(p, rows, func(row sqlcgen.Token) (api.Token, ids.ID) {
		return tokenView(row), row.ID
	})
	return list, err
}

// RevokeToken ends a token, and whatever was made with it, on every node.
func (s *Service) RevokeToken(ctx context.Context, id ids.ID) error {
	token, err := s.queries.Token(ctx, id)
	if err != nil {
		return errs.OrMissing(err)
	}
	holder := authorize.Principal(token.PrincipalID)
	if err := authorize.Conceal(s.Authorizer.Allows(ctx, authorize.TokenManage, holder)); err != nil {
		return err
	}
	return core.Apply(ctx, s.Services, authorize.TokenManage, holder, func(ctx context.Context) error {
		_, err := s.revoke(ctx, sqlcgen.RevokeTokensParams{ID: id})
		return err
	})
}
