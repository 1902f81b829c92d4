package app

import (
	"context"
	"time"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/modules/identity"
	"example.com/bothy/services/server/internal/modules/identity/adapters/postgres/sqlcgen"
)

// expiryInterval is how soon clients and runs learn that an account has ended.
const expiryInterval = 15 * time.Second

type disableExpired struct{}

func (disableExpired) Kind() string { return "identity.disable_expired" }

// disabled reports whether a principal is disabled or its account has ended.
func (s *Service) disabled(p sqlcgen.Principal) bool { return view(p).DisabledAt(s.Clock.Now()) }

// disableExpired stores that accounts have ended, which tells clients and ends runs.
// Decisions do not wait for it, because they judge each account by the clock.
func (s *Service) disableExpired(ctx context.Context) error {
	expired, err := s.queries.ExpiredPrincipals(ctx, s.Clock.Now())
	if err != nil {
		return err
	}
	for _, id := range expired {
		// Each gets a unit of its own, because ending its runs locks threads.
		if err := s.DB.Run(ctx, func(ctx context.Context) error {
			_, err := s.Update(ctx, api.PrincipalKindUser, id, identity.Change{})
			return err
		}); err != nil {
			return err
		}
	}
	return nil
}
