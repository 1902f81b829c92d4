package app

import (
	"context"
	"slices"

	"example.com/bothy/services/server/internal/modules/authz"
	"example.com/bothy/services/server/internal/modules/authz/domain"
)

// Guests implements authz.Rights.
func (s *Service) Guests(ctx context.Context) (guests authz.Guests, err error) {
	members, err := s.directory.Guests(ctx)
	if err != nil {
		return guests, err
	}
	for _, member := range members {
		guests.IDs = append(guests.IDs, member.ID)
	}
	subjects, err := s.subjectsOf(ctx, members)
	now := s.Clock.Now()
	guests.AnyReads = func(place authz.Place) bool {
		return slices.ContainsFunc(subjects, func(guest domain.Subject) bool {
			return guest.RightsAt(place, now).Has(domain.Read)
		})
	}
	return guests, err
}
