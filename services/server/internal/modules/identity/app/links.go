package app

import (
	"cmp"
	"context"
	"errors"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/actor"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/txn"
	"example.com/bothy/services/server/internal/modules/identity/adapters/postgres/sqlcgen"
	"example.com/bothy/services/server/internal/modules/identity/domain"
	"example.com/bothy/services/server/internal/platform/core"
)

// CreateLink makes a sign-in link for a person.
func (s *Service) CreateLink(ctx context.Context, userID ids.ID) (api.SignInLink, error) {
	create := func(ctx context.Context) (api.SignInLink, error) {
		user, err := s.lock(ctx, api.PrincipalKindUser, userID)
		if err != nil {
			return api.SignInLink{}, err
		}
		originOfLink := s.originForOthers
		if actor.From(ctx).ID == userID {
			originOfLink = s.callerOrigin
		}
		from, err := originOfLink(ctx)
		if err != nil {
			return api.SignInLink{}, err
		}
		return s.linkFor(ctx, user, from)
	}
	return core.Administer(ctx, s.Services, authorize.UserManage, authorize.Principal(userID), create)
}

func (s *Service) linkFor(ctx context.Context, user sqlcgen.Principal, from origin) (api.SignInLink, error) {
	if err := s.allowLink(ctx, user, from); err != nil {
		return api.SignInLink{}, err
	}
	return s.issueLink(ctx, user.ID, from)
}

// allowLink refuses a link for a person, or records that it is made.
func (s *Service) allowLink(ctx context.Context, user sqlcgen.Principal, from origin) error {
	if user.IsOwner && !from.tokenEnd.IsZero() {
		return errLoginRequired(
			"A token with an end cannot make a link for an owner, because the link could set a password.")
	}
	if s.disabled(user) {
		return errDisabled(user)
	}
	return s.audit(ctx, "user.sign_in_link_created", "principal", user.ID, from.auditDetails())
}

// linkURL puts a secret into the fragment, which browsers send to no server or proxy.
func linkURL(secret string) string { return "/sign-in#" + secret }

func (s *Service) issueLink(ctx context.Context, userID ids.ID, from origin) (api.SignInLink, error) {
	if _, err := s.queries.DeleteLinks(ctx, userID); err != nil {
		return api.SignInLink{}, err
	}
	secret, expiry := domain.NewSecret(domain.LinkPrefix), from.limit(s.Clock.Now().Add(s.Config.Auth.LinkTTL))
	err := s.queries.CreateLink(ctx, sqlcgen.CreateLinkParams{
		SecretSha256: domain.Digest(secret), PrincipalID: userID, ExpiresAt: expiry,
		CreatedBy: actor.From(ctx).ID, ParentTokenID: from.tokenID, VouchedBy: from.vouchedBy,
	})
	return api.SignInLink{URL: linkURL(secret), Token: secret, ExpiresAt: expiry}, err
}

// openLink is a link that works, with its person. That is zero for the first-owner link.
type openLink struct {
	sqlcgen.SignInLink
	user sqlcgen.Principal
}

func (s *Service) findLink(ctx context.Context, token string) (link openLink, err error) {
	link.SignInLink, err = s.queries.Link(ctx, sqlcgen.LinkParams{
		SecretSha256: domain.Digest(token), Now: s.Clock.Now(),
	})
	if err == nil && link.PrincipalID != ids.None {
		link.user, err = s.queries.Principal(ctx, link.PrincipalID)
	}
	if errors.Is(err, pgx.ErrNoRows) || err == nil && s.disabled(link.user) {
		return openLink{}, errs.New(errs.Gone,
			"This link was already used, has expired, was withdrawn or is incomplete. Ask an owner for a new one.").
			Because("link_unusable")
	}
	return link, err
}

// InspectLink says what a link is for, without using it up.
func (s *Service) InspectLink(ctx context.Context, token string) (api.SignInLinkInfo, error) {
	link, err := s.findLink(ctx, token)
	return api.SignInLinkInfo{
		FirstOwner:       link.PrincipalID == ids.None,
		HasPassword:      link.user.PasswordHash != "",
		User:             view(link.user).Ref(),
		PasswordMinChars: s.Config.Auth.PasswordMinChars,
	}, err
}

// Redeem uses up a link and signs its person in, in the browser that userAgent describes.
func (s *Service) Redeem(ctx context.Context, request api.Redeem, userAgent string) (none Login, err error) {
	// A first look keeps strangers from making the server hash and lock.
	if _, err := s.findLink(ctx, request.Token); err != nil {
		return none, err
	}
	var hash zeronull.Text
	if request.Password != "" {
		if hash, err = s.hashNew(ctx, "/password", request.Password); err != nil {
			return none, err
		}
	} else if request.RevokeTokens {
		return none, errs.Invalid("/password", "required", "Tokens are revoked only together with a new password.")
	}
	return txn.Result(ctx, s.DB, func(ctx context.Context) (Login, error) {
		if err := s.Permissions.RaiseDirectory(ctx); err != nil {
			return none, err
		}
		link, err := s.useLink(ctx, request)
		if err != nil {
			return none, err
		}
		// Whoever chooses a password could sign in with it at once, so their login need not depend on the link.
		var from origin
		if hash != "" {
			link.user.PasswordHash = hash
			err = s.storePassword(ctx, link.user.ID, newPassword{
				hash: hash, byOwnersLink: link.VouchedBy != ids.None, revokeTokens: request.RevokeTokens,
			})
		} else {
			from, err = s.originOf(ctx, link.ParentTokenID, link.VouchedBy)
		}
		if err != nil {
			return none, err
		}
		if err := s.forgetAttempts(ctx, link.user.Handle); err != nil {
			return none, err
		}
		login, err := s.startLogin(ctx, link.user, from, userAgent)
		// A newcomer's next device would warn them of their own arrival. Whoever has set the password could dismiss
		// the notice anyway.
		arrives := link.user.AwaitsSignIn && hash != ""
		if err != nil || link.CreatedBy == ids.None || arrives {
			return login, err
		}
		return login, s.leaveNotice(ctx, sqlcgen.CreateNoticeParams{
			ID: login.id, PrincipalID: link.user.ID, LinkCreatedBy: link.CreatedBy, PasswordSet: hash != "",
			UserAgent: domain.UserAgent(userAgent), UsedAt: s.Clock.Now(),
		})
	})
}

func (s *Service) useLink(ctx context.Context, request api.Redeem) (openLink, error) {
	link, err := s.findLink(ctx, request.Token)
	switch {
	case err != nil:
		return link, err
	case link.PrincipalID == ids.None:
		owner, err := s.BootstrapOwner(ctx, api.PrincipalCreate{
			Handle: request.Handle, DisplayName: request.DisplayName,
		})
		if err != nil {
			return link, err
		}
		link.user, err = s.queries.Principal(ctx, owner.ID)
		return link, err
	case cmp.Or(request.Handle, request.DisplayName) != "":
		return link, errs.Invalid("/handle", "not_enabled",
			"Only the link for the first owner takes a handle and a display name.")
	}
	if _, err := s.queries.DeleteLinks(ctx, link.PrincipalID); err != nil {
		return link, err
	}
	return link, s.audit(ctx, "user.sign_in_link_used", "principal", link.PrincipalID, nil)
}
