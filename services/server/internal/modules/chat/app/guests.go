package app

import (
	"context"
	"slices"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/authz"
	"example.com/bothy/services/server/internal/modules/chat/adapters/postgres/sqlcgen"
)

// OnRightsChanged keeps has_guests true to who can read each channel, and tells the readers where it changes.
// The mark is only for display: no decision rests on it.
func (s *Service) OnRightsChanged(ctx context.Context, change authorize.RightsChanged) error {
	guests, err := s.people.Guests(ctx)
	if err != nil {
		return err
	}
	changed, changedGuests := ids.Set(change.PrincipalIDs), []ids.ID{}
	for _, guest := range guests {
		if _, found := slices.BinarySearchFunc(changed, guest.ID, ids.Compare); found {
			changedGuests = append(changedGuests, guest.ID)
		}
	}
	if len(changedGuests) == 0 && !change.FormerGuest {
		return nil
	}
	candidates, err := s.queries.ChannelsNearGuests(ctx, sqlcgen.ChannelsNearGuestsParams{
		PrincipalIDs: changedGuests, SpaceID: change.SpaceID, ChannelID: change.ChannelID,
	})
	if err != nil {
		return err
	}
	guestReads, err := s.rights.ReadByAny(ctx, guests)
	if err != nil {
		return err
	}
	for _, row := range candidates {
		hasGuests := guestReads(placeOf(s.channelView(row, sqlcgen.Space{})))
		if hasGuests == row.HasGuests {
			continue
		}
		row, err := s.queries.MarkGuests(ctx, sqlcgen.MarkGuestsParams{ID: row.ID, HasGuests: hasGuests})
		if err != nil {
			return err
		}
		if err := s.announceChannel(ctx, api.EventTypeChannelUpdated, s.channelView(row, sqlcgen.Space{})); err != nil {
			return err
		}
	}
	return nil
}

// guestReads reports whether a guest can read a channel that is about to be created.
func (s *Service) guestReads(ctx context.Context, p sqlcgen.CreateChannelParams) (bool, error) {
	guests, err := s.people.Guests(ctx)
	if err != nil {
		return false, err
	}
	guestReads, err := s.rights.ReadByAny(ctx, guests)
	if err != nil {
		return false, err
	}
	return guestReads(authz.Place{SpaceID: p.SpaceID, ChannelID: p.ID, Private: p.Private, MemberIDs: p.MemberIDs}), nil
}
