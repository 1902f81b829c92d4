package app

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/actor"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/identity"
	"example.com/bothy/services/server/internal/modules/identity/adapters/postgres/sqlcgen"
	"example.com/bothy/services/server/internal/modules/identity/domain"
)

// Authenticator turns a token or the secret of a login into an actor.
type Authenticator struct {
	*Service
	invocations identity.InvocationTokens
	credentials *authorize.Cache[credentialKey, *credential]
	tokens      *authorize.Cache[ids.ID, sqlcgen.Token]
}

// credentialKey names a token or a login by its id, or else by its digest, so that no secret stays in memory.
type credentialKey struct {
	login  bool
	id     ids.ID
	digest string
}

type credential struct {
	actor.Credential
	principalID    ids.ID
	scopes         []api.Scope
	lastUsedMicros atomic.Int64
}

// NewAuthenticator returns an Authenticator that leaves invocation tokens to invocations.
func NewAuthenticator(s *Service, invocations identity.InvocationTokens) *Authenticator {
	return &Authenticator{
		Service: s, invocations: invocations,
		credentials: authorize.NewRightsCache(s.loadCredential), tokens: authorize.NewRightsCache(s.queries.Token),
	}
}

// Authenticate returns who secret belongs to. Whatever is wrong with it, the answer is the same 401.
func (a *Authenticator) Authenticate(ctx context.Context, secret string) (actor.Actor, error) {
	resolve := a.resolve
	if strings.HasPrefix(secret, identity.InvocationTokenPrefix) {
		resolve = a.resolveInvocation
	}
	caller, ok, err := resolve(ctx, secret)
	if err == nil && !ok {
		err = errCredentialEnded()
	}
	return caller, err
}

// resolveInvocation accepts the token of a run for as long as the agent's token that received it holds.
func (a *Authenticator) resolveInvocation(ctx context.Context, secret string) (actor.Actor, bool, error) {
	caller, ok, err := a.invocations.Resolve(ctx, secret)
	if err != nil || !ok || caller.Credential.ID == ids.None {
		return caller, ok, err
	}
	receiver, err := a.tokens.Get(ctx, caller.Credential.ID)
	if errors.Is(err, pgx.ErrNoRows) { // a restore has gone back to before that token
		return actor.Actor{}, false, nil
	} else if err != nil {
		return actor.Actor{}, false, err
	}
	caller.Credential.ExpiresAt = receiver.ExpiresAt
	return caller, receiver.RevokedAt.IsZero() && !caller.Credential.ExpiredAt(a.Clock.Now()), nil
}

// resolve judges the token or login of a request. The query ValidCredentials does so for open sockets, and must
// follow every change of this rule. TestEveryEndOfACredentialStopsRequestsAndSockets compares the two.
func (a *Authenticator) resolve(ctx context.Context, secret string) (none actor.Actor, ok bool, err error) {
	c, err := a.credentials.Get(ctx, credentialKey{
		login: strings.HasPrefix(secret, domain.LoginPrefix), digest: string(domain.Digest(secret)),
	})
	if errors.Is(err, pgx.ErrNoRows) {
		return none, false, nil
	} else if err != nil {
		return none, false, err
	}
	caller, ok, err := a.holderOf(ctx, c)
	if !ok {
		return none, false, err
	}
	now, last := a.Clock.Now(), c.lastUsedMicros.Load()
	record := now.Sub(time.UnixMicro(last)) >= a.Config.Auth.LastUsedInterval
	if record && c.lastUsedMicros.CompareAndSwap(last, now.UnixMicro()) {
		// Reading must go on working while the database cannot write.
		if err := a.recordUse(ctx, c.Credential, now); err != nil {
			a.Logger.WarnContext(ctx, "cannot record the use of a token or login", "error", err)
		}
	}
	return caller, true, nil
}

// holderOf returns who a credential acts as. ok is false if it has run out, or if its holder is disabled.
func (s *Service) holderOf(ctx context.Context, c *credential) (none actor.Actor, ok bool, err error) {
	holder, err := s.directory.Principal(ctx, c.principalID)
	if now := s.Clock.Now(); err != nil || holder.DisabledAt(now) || c.ExpiredAt(now) {
		return none, false, err
	}
	return actor.Actor{PrincipalRef: holder.Ref(), Credential: c.Credential, Scopes: c.scopes}, true, nil
}

func (s *Service) recordUse(ctx context.Context, c actor.Credential, now time.Time) error {
	if c.Kind == actor.Login {
		return s.queries.TouchLogin(ctx, sqlcgen.TouchLoginParams{ID: c.ID, Now: now})
	}
	return s.queries.TouchToken(ctx, sqlcgen.TouchTokenParams{ID: c.ID, Now: now})
}

func (s *Service) loadCredential(ctx context.Context, key credentialKey) (*credential, error) {
	if key.login {
		login, err := s.loadLogin(ctx, key)
		c := &credential{principalID: login.PrincipalID, Credential: actor.Credential{
			Kind: actor.Login, ID: login.ID, ProvenAt: login.CreatedAt, ExpiresAt: login.ExpiresAt,
		}}
		c.lastUsedMicros.Store(login.LastUsedAt.UnixMicro())
		return c, err
	}
	token, err := s.loadToken(ctx, key)
	c := &credential{principalID: token.PrincipalID, scopes: token.Scopes, Credential: actor.Credential{
		Kind: actor.Token, ID: token.ID, ProvenAt: token.CreatedAt, ExpiresAt: token.ExpiresAt,
	}}
	c.lastUsedMicros.Store(token.LastUsedAt.UnixMicro())
	return c, err
}

func (s *Service) loadLogin(ctx context.Context, key credentialKey) (sqlcgen.Login, error) {
	if key.digest == "" {
		return s.queries.Login(ctx, key.id)
	}
	return s.queries.LoginBySecret(ctx, []byte(key.digest))
}

// loadToken does not find a token that is revoked.
func (s *Service) loadToken(ctx context.Context, key credentialKey) (sqlcgen.Token, error) {
	if key.digest == "" {
		return s.queries.UnrevokedToken(ctx, key.id)
	}
	return s.queries.TokenBySecret(ctx, []byte(key.digest))
}

// CheckCredentials implements identity.Directory.
func (d *Directory) CheckCredentials(ctx context.Context, credentialIDs []ids.ID) (map[ids.ID]time.Time, error) {
	rows, err := d.queries.ValidCredentials(ctx, credentialIDs)
	if err != nil {
		return nil, err
	}
	ends := make(map[ids.ID]time.Time, len(rows))
	for _, row := range rows {
		ends[row.ID] = earlierEnd(row.ExpiresAt, row.HolderExpiresAt)
	}
	return ends, nil
}
