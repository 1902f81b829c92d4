package app

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/actor"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/txn"
	"example.com/bothy/services/server/internal/modules/chat/adapters/postgres/sqlcgen"
)

// OwnMainThread implements chat.OwnConversations.
func (s *Service) OwnMainThread(ctx context.Context, personID ids.ID) (ids.ID, error) {
	members := []ids.ID{personID}
	if row, err := s.queries.DMBetween(ctx, members); !errors.Is(err, pgx.ErrNoRows) {
		return row.MainThreadID, err
	}
	person, err := s.people.Principal(ctx, personID)
	if err != nil {
		return ids.None, err
	}
	asPerson := actor.With(ctx, actor.Actor{PrincipalRef: person.Ref()})
	return txn.Result(asPerson, s.DB, func(ctx context.Context) (ids.ID, error) {
		if err := s.Permissions.RaiseDirectory(ctx); err != nil {
			return ids.None, err
		}
		if row, err := s.queries.DMBetween(ctx, members); !errors.Is(err, pgx.ErrNoRows) {
			return row.MainThreadID, err
		}
		channel, err := s.insertChannel(ctx, sqlcgen.CreateChannelParams{
			ID: ids.New(), Kind: api.ChannelKindDm, Private: true, MemberIDs: members, AutoJoin: true,
		}, personID)
		return channel.MainThreadID, err
	})
}

// OwnChannels implements chat.OwnConversations.
func (s *Service) OwnChannels(ctx context.Context, personID ids.ID, withAgents bool) (own []ids.ID, err error) {
	rows, err := s.queries.DMsOf(ctx, personID)
	for _, row := range rows {
		if len(row.MemberIDs) == 1 || withAgents && row.OperatorAgentID != ids.None {
			own = append(own, row.ID)
		}
	}
	return own, err
}
