package app

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/identity/adapters/postgres/sqlcgen"
	"example.com/bothy/services/server/internal/identity/domain"
	"example.com/bothy/services/server/internal/kernel/actor"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/platform/core"
)

// Login is a person who has just signed in, with the secret for their cookie.
type Login struct {
	User   api.Principal
	Secret string
}

func errWrongPassword() error {
	return errs.New(errs.Unauthenticated, "The handle or the password is wrong. An owner can make you a new sign-in link.")
}

// LogIn checks a password. It answers and takes the same for an unknown handle.
func (s *Service) LogIn(ctx context.Context, request api.Login) (Login, error) {
	handle := domain.FoldHandle(request.Handle)
	user, err := s.queries.PrincipalByHandle(ctx, handle)
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return Login{}, err
	}
	if s.disabled(user) {
		user.PasswordHash = ""
	}
	if ok, err := s.verify(ctx, handle, request.Password, string(user.PasswordHash)); err != nil {
		return Login{}, err
	} else if !ok {
		return Login{}, errWrongPassword()
	}
	return s.startLogin(ctx, user)
}

// verify counts the attempt before it looks, so that parallel guesses count too.
func (s *Service) verify(ctx context.Context, handle, password, hash string) (bool, error) {
	now, key := s.Clock.Now(), domain.Digest(handle)
	count, err := s.queries.CountAttempt(ctx, sqlcgen.CountAttemptParams{
		HandleSha256: key, Now: now, ExpiresAt: now.Add(s.Config.Auth.FailedLoginWindow),
	})
	if err != nil {
		return false, err
	}
	if count.Attempts > int64(s.Config.Auth.FailedLoginMax) {
		return false, errs.New(errs.RateLimited, "Too many wrong passwords for this handle. Wait, or ask an owner for a sign-in link.").
			After(count.ExpiresAt.Sub(now))
	}
	if err := s.hashing.Acquire(ctx, 1); err != nil {
		return false, err
	}
	ok := domain.VerifyPassword(password, hash)
	s.hashing.Release(1)
	if !ok {
		return false, nil
	}
	return true, s.queries.ForgetAttempts(ctx, key)
}

func (s *Service) hashNew(ctx context.Context, pointer, password string) (zeronull.Text, error) {
	if err := domain.CheckPassword(pointer, password, s.Config.Auth.PasswordMinChars); err != nil {
		return "", err
	}
	if err := s.hashing.Acquire(ctx, 1); err != nil {
		return "", err
	}
	defer s.hashing.Release(1)
	return zeronull.Text(domain.HashPassword(password)), nil
}

func (s *Service) startLogin(ctx context.Context, user sqlcgen.Principal) (Login, error) {
	secret := domain.NewSecret(domain.LoginPrefix)
	stored, err := s.queries.CreateLogin(ctx, sqlcgen.CreateLoginParams{
		SecretSha256: domain.Digest(secret), PrincipalID: user.ID, PasswordHash: user.PasswordHash,
		ExpiresAt: s.Clock.Now().Add(s.Config.Auth.LoginTTL),
	})
	if err == nil && stored == 0 {
		err = errWrongPassword()
	}
	return Login{User: view(user), Secret: secret}, err
}

// LogOut ends the login with that secret, and its sockets.
func (s *Service) LogOut(ctx context.Context, secret string) error {
	if actor.From(ctx).Kind != api.PrincipalKindUser {
		// Only people have logins, so nobody else gets to raise the permission version.
		return s.Authorizer.Require(ctx, authorize.SelfRead, authorize.Instance())
	}
	return core.Apply(ctx, s.Services, authorize.SelfRead, authorize.Instance(), func(ctx context.Context) error {
		return s.queries.DeleteLogin(ctx, domain.Digest(secret))
	})
}

// SetPassword changes the caller's password and ends every login but the one with keepSecret.
func (s *Service) SetPassword(ctx context.Context, request api.PasswordChange, keepSecret string) error {
	if err := s.Authorizer.Require(ctx, authorize.SelfUpdate, authorize.Instance()); err != nil {
		return err
	}
	user, err := s.queries.Principal(ctx, actor.From(ctx).ID)
	if err != nil {
		return err
	}
	if user.PasswordHash != "" {
		if ok, err := s.verify(ctx, user.Handle, request.CurrentPassword, string(user.PasswordHash)); err != nil {
			return err
		} else if !ok {
			return errs.Invalid("/current_password", "invalid", "This is not your current password.")
		}
	}
	hash, err := s.hashNew(ctx, "/new_password", request.NewPassword)
	if err != nil {
		return err
	}
	return core.Apply(ctx, s.Services, authorize.SelfUpdate, authorize.Instance(), func(ctx context.Context) error {
		return s.storePassword(ctx, user.ID, hash, keepSecret)
	})
}

func (s *Service) storePassword(ctx context.Context, id ids.ID, hash zeronull.Text, keepSecret string) error {
	if err := s.queries.SetPassword(ctx, sqlcgen.SetPasswordParams{ID: id, PasswordHash: hash}); err != nil {
		return err
	}
	if err := s.queries.DeleteLogins(ctx, sqlcgen.DeleteLoginsParams{PrincipalID: id, Keep: domain.Digest(keepSecret)}); err != nil {
		return err
	}
	return s.audit(ctx, "user.password_set", "principal", id, nil)
}
