package app

import (
	"context"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/modules/authz"
	"example.com/bothy/services/server/internal/modules/chat"
	"example.com/bothy/services/server/internal/modules/chat/adapters/postgres/sqlcgen"
)

// The functions here add my_access to an answer. Events and cached channels never hold it, because all readers share
// those.

// channelsWithAccess returns a copy of channels that tells the caller their rights in each.
func (s *Service) channelsWithAccess(ctx context.Context, channels []chat.Channel) ([]api.Channel, error) {
	places := make([]authz.Place, len(channels))
	for i, channel := range channels {
		places[i] = placeOf(channel)
	}
	held, err := s.rights.MyAccess(ctx, places...)
	if err != nil {
		return nil, err
	}
	answer := make([]api.Channel, len(channels))
	for i, channel := range channels {
		answer[i] = channel.Channel
		answer[i].MyAccess = held[i]
	}
	return answer, nil
}

func (s *Service) channelWithAccess(ctx context.Context, channel chat.Channel) (api.Channel, error) {
	answer, err := s.channelsWithAccess(ctx, []chat.Channel{channel})
	if err != nil {
		return api.Channel{}, err
	}
	return answer[0], nil
}

// spacesWithAccess returns spaces with the rights that the caller holds on each.
func (s *Service) spacesWithAccess(ctx context.Context, rows []sqlcgen.Space) ([]api.Space, error) {
	places := make([]authz.Place, len(rows))
	for i, row := range rows {
		places[i] = authz.Place{SpaceID: row.ID}
	}
	held, err := s.rights.MyAccess(ctx, places...)
	if err != nil {
		return nil, err
	}
	answer := make([]api.Space, len(rows))
	for i, row := range rows {
		answer[i] = spaceView(row)
		answer[i].MyAccess = held[i]
	}
	return answer, nil
}

func (s *Service) spaceWithAccess(ctx context.Context, row sqlcgen.Space) (api.Space, error) {
	answer, err := s.spacesWithAccess(ctx, []sqlcgen.Space{row})
	if err != nil {
		return api.Space{}, err
	}
	return answer[0], nil
}
