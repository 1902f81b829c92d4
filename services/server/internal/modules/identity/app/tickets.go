package app

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"example.com/bothy/services/server/internal/kernel/actor"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/modules/identity/domain"
)

// Tickets implements identity.Tickets, and turns a ticket back into an actor.
type Tickets struct {
	service     *Service
	key         *authorize.Shared[[]byte]
	credentials *authorize.Cache[credentialKey, *credential]
}

// NewTickets returns the tickets of the instance. All its processes accept the same.
func NewTickets(s *Service) *Tickets {
	return &Tickets{
		service:     s,
		key:         authorize.NewSharedRights(s.loadTicketKey),
		credentials: authorize.NewRightsCache(s.loadCredential),
	}
}

// loadTicketKey makes the key when it is first needed, because a restored database has none.
func (s *Service) loadTicketKey(ctx context.Context) ([]byte, error) {
	key, err := s.queries.TicketKey(ctx)
	if errors.Is(err, pgx.ErrNoRows) {
		return s.queries.CreateTicketKey(ctx, []byte(rand.Text()+rand.Text()))
	}
	return key, err
}

// Issue implements identity.Tickets.
func (t *Tickets) Issue(ctx context.Context, path string) (string, time.Time, error) {
	key, err := t.key.Get(ctx)
	if err != nil {
		return "", time.Time{}, err
	}
	caller := actor.From(ctx)
	latest := t.service.Clock.Now().Add(t.service.Config.Auth.TicketTTL)
	expiresAt := earlierEnd(latest, caller.Credential.ExpiresAt).Truncate(time.Millisecond)
	return domain.Ticket{
		PrincipalID: caller.ID, CredentialID: caller.Credential.ID, Login: caller.Credential.Kind == actor.Login,
		ExpiresAtMillis: expiresAt.UnixMilli(),
	}.Sign(key, path), expiresAt.UTC(), nil
}

// Authenticate returns the actor that the credential behind a ticket gives now, or errs.Missing whatever is wrong. It
// records no use of that credential, since whoever has the ticket need not be its holder.
func (t *Tickets) Authenticate(ctx context.Context, text, path string) (actor.Actor, error) {
	key, err := t.key.Get(ctx)
	if err != nil {
		return actor.Actor{}, err
	}
	ticket, genuine := domain.ParseTicket(key, text, path)
	if !genuine || t.service.Clock.Now().UnixMilli() >= ticket.ExpiresAtMillis {
		return actor.Actor{}, errs.Missing()
	}
	c, err := t.credentials.Get(ctx, credentialKey{login: ticket.Login, id: ticket.CredentialID})
	if errors.Is(err, pgx.ErrNoRows) {
		return actor.Actor{}, errs.Missing()
	} else if err != nil {
		return actor.Actor{}, err
	}
	caller, ok, err := t.service.holderOf(ctx, c)
	if err == nil && (!ok || caller.ID != ticket.PrincipalID) {
		return actor.Actor{}, errs.Missing()
	}
	return caller, err
}
