package app

import (
	"cmp"
	"context"
	"errors"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/identity/adapters/postgres/sqlcgen"
	"example.com/bothy/services/server/internal/identity/domain"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/txn"
	"example.com/bothy/services/server/internal/platform/core"
)

// CreateLink makes a sign-in link for a person.
func (s *Service) CreateLink(ctx context.Context, userID ids.ID) (api.SignInLink, error) {
	return core.Administer(ctx, s.Services, authorize.UserManage, authorize.Principal(userID), func(ctx context.Context) (api.SignInLink, error) {
		user, err := s.lock(ctx, api.PrincipalKindUser, userID)
		if err != nil {
			return api.SignInLink{}, err
		}
		return s.linkFor(ctx, user)
	})
}

func (s *Service) linkFor(ctx context.Context, user sqlcgen.Principal) (api.SignInLink, error) {
	if s.disabled(user) {
		return api.SignInLink{}, errDisabled()
	}
	if err := s.audit(ctx, "user.sign_in_link_created", "principal", user.ID, nil); err != nil {
		return api.SignInLink{}, err
	}
	return s.issueLink(ctx, user.ID)
}

func (s *Service) issueLink(ctx context.Context, userID ids.ID) (api.SignInLink, error) {
	if err := s.queries.DeleteLinks(ctx, userID); err != nil {
		return api.SignInLink{}, err
	}
	secret := domain.NewSecret(domain.LinkPrefix)
	link := api.SignInLink{URL: "/sign-in#" + secret, Token: secret, ExpiresAt: s.Clock.Now().Add(s.Config.Auth.LinkTTL)}
	return link, s.queries.CreateLink(ctx, sqlcgen.CreateLinkParams{SecretSha256: domain.Digest(secret), PrincipalID: userID, ExpiresAt: link.ExpiresAt})
}

// linkHolder returns the person of a link, who is zero for the first-owner link.
func (s *Service) linkHolder(ctx context.Context, token string) (none sqlcgen.Principal, err error) {
	userID, err := s.queries.Link(ctx, sqlcgen.LinkParams{SecretSha256: domain.Digest(token), Now: s.Clock.Now()})
	if errors.Is(err, pgx.ErrNoRows) {
		return none, errs.New(errs.Gone, "This link was already used, has expired or is incomplete. Ask an owner for a new one.")
	} else if err != nil || userID == ids.None {
		return none, err
	}
	return s.queries.Principal(ctx, userID)
}

// InspectLink says what a link is for, without using it up.
func (s *Service) InspectLink(ctx context.Context, token string) (api.SignInLinkInfo, error) {
	user, err := s.linkHolder(ctx, token)
	return api.SignInLinkInfo{FirstOwner: user.ID == ids.None, HasPassword: user.PasswordHash != "", User: view(user).Ref()}, err
}

// Redeem uses up a link and signs its person in.
func (s *Service) Redeem(ctx context.Context, request api.Redeem) (none Login, err error) {
	// A first look keeps strangers from making the server hash and lock.
	if _, err := s.linkHolder(ctx, request.Token); err != nil {
		return none, err
	}
	var hash zeronull.Text
	if request.Password != "" {
		if hash, err = s.hashNew(ctx, "/password", request.Password); err != nil {
			return none, err
		}
	}
	return txn.Result(ctx, s.DB, func(ctx context.Context) (Login, error) {
		if err := s.Permissions.Raise(ctx); err != nil {
			return none, err
		}
		user, err := s.useLink(ctx, request)
		if err != nil {
			return none, err
		}
		if hash != "" {
			user.PasswordHash = hash
			if err := s.storePassword(ctx, user.ID, hash, ""); err != nil {
				return none, err
			}
		}
		if err := s.queries.ForgetAttempts(ctx, domain.Digest(user.Handle)); err != nil {
			return none, err
		}
		return s.startLogin(ctx, user)
	})
}

func (s *Service) useLink(ctx context.Context, request api.Redeem) (sqlcgen.Principal, error) {
	user, err := s.linkHolder(ctx, request.Token)
	switch {
	case err != nil:
		return user, err
	case user.ID == ids.None:
		owner, err := s.BootstrapOwner(ctx, api.PrincipalCreate{Handle: request.Handle, DisplayName: request.DisplayName})
		if err != nil {
			return user, err
		}
		return s.queries.Principal(ctx, owner.ID)
	case cmp.Or(request.Handle, request.DisplayName) != "":
		return user, errs.Invalid("/handle", "not_enabled", "Only the link for the first owner takes a handle and a display name.")
	}
	if err := s.queries.DeleteLinks(ctx, user.ID); err != nil {
		return user, err
	}
	return user, s.audit(ctx, "user.sign_in_link_used", "principal", user.ID, nil)
}
