package app

import (
	"context"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/authz"
	"example.com/bothy/services/server/internal/modules/chat/adapters/postgres/sqlcgen"
)

// OnRightsChanged keeps has_guests true to who can read each channel, and tells the readers where it changes.
// The mark is only for display: no decision rests on it.
func (s *Service) OnRightsChanged(ctx context.Context, _ authorize.RightsChanged) error {
	guests, err := s.rights.Guests(ctx)
	if err != nil {
		return err
	}
	candidates, err := s.queries.ChannelsNearGuests(ctx, guests.IDs)
	if err != nil {
		return err
	}
	for _, row := range candidates {
		hasGuests := guests.AnyReads(placeOf(channelView(row, ids.None)))
		if hasGuests == row.HasGuests {
			continue
		}
		row, err := s.queries.MarkGuests(ctx, sqlcgen.MarkGuestsParams{ID: row.ID, HasGuests: hasGuests})
		if err != nil {
			return err
		}
		if err := s.announceChannel(ctx, api.EventTypeChannelUpdated, channelView(row, ids.None)); err != nil {
			return err
		}
	}
	return nil
}

// guestReads reports whether a guest can read a channel that is about to be created.
func (s *Service) guestReads(ctx context.Context, p sqlcgen.CreateChannelParams) (bool, error) {
	guests, err := s.rights.Guests(ctx)
	if err != nil {
		return false, err
	}
	place := authz.Place{SpaceID: p.SpaceID, ChannelID: p.ID, Private: p.Private, MemberIDs: p.MemberIDs}
	return guests.AnyReads(place), nil
}
