package app

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/actor"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/page"
	"example.com/bothy/services/server/internal/modules/chat/adapters/postgres/sqlcgen"
	"example.com/bothy/services/server/internal/platform/core"
)

// DMs lists the caller's direct conversations.
func (s *Service) DMs(ctx context.Context, p page.Request) (api.ChannelList, error) {
	if err := s.Authorizer.Require(ctx, authorize.DMOpen, authorize.Instance()); err != nil {
		return api.ChannelList{}, err
	}
	dms, err := s.dms.Get(ctx, actor.From(ctx).ID)
	if err != nil {
		return api.ChannelList{}, err
	}
	return s.channelPage(ctx, p, dms.channels)
}

// OpenDM returns the conversation of the caller with those people or that agent, and whether it is new.
func (s *Service) OpenDM(ctx context.Context, userIDs []ids.ID) (dm api.Channel, created bool, err error) {
	if err := s.Authorizer.Require(ctx, authorize.DMOpen, authorize.Instance()); err != nil {
		return dm, false, err
	}
	members := ids.Set(append([]ids.ID{actor.From(ctx).ID}, userIDs...))
	if limit := s.Config.Message.MaxDMMembers; len(members) > limit {
		return dm, false, errs.Invalid("/user_ids", "limit_reached",
			"At most %d people, with you (message.max_dm_members). Use a private channel.", limit).
			WithLimit(int64(limit))
	}
	// Opening an existing conversation is common, so it is looked for before the lock is taken.
	if dm, found, err := s.findDM(ctx, members); err != nil || found {
		return dm, false, err
	}
	create := func(ctx context.Context) (api.Channel, error) {
		existing, found, err := s.findDM(ctx, members)
		if created = !found; err != nil || found {
			return existing, err
		}
		agentID, err := s.checkPartners(ctx, userIDs, members)
		if err != nil {
			return api.Channel{}, err
		}
		channel, err := s.insertChannel(ctx, sqlcgen.CreateChannelParams{
			ID: ids.New(), Kind: api.ChannelKindDm, Private: true, MemberIDs: members, AutoJoin: true,
			OperatorAgentID: agentID,
		}, actor.From(ctx).ID)
		if err == nil && agentID != ids.None {
			err = s.rights.AdmitConversation(ctx, placeOf(channel))
		}
		if err != nil {
			return api.Channel{}, err
		}
		return s.channelWithAccess(ctx, channel)
	}
	dm, err = core.Administer(ctx, s.Services, authorize.DMOpen, authorize.Instance(), create)
	return dm, created, err
}

func (s *Service) findDM(ctx context.Context, memberIDs []ids.ID) (dm api.Channel, found bool, err error) {
	row, err := s.queries.DMBetween(ctx, memberIDs)
	if errors.Is(err, pgx.ErrNoRows) {
		return dm, false, nil
	} else if err != nil {
		return dm, false, err
	}
	dm, err = s.channelWithAccess(ctx, s.channelView(row, sqlcgen.Space{}))
	return dm, true, err
}

// checkPartners refuses those with whom the caller cannot have a conversation. If it is to be one with an agent, it
// returns that agent.
func (s *Service) checkPartners(ctx context.Context, userIDs, members []ids.ID) (agentID ids.ID, err error) {
	checked := map[ids.ID]bool{}
	for i, id := range userIDs {
		if checked[id] {
			continue
		}
		checked[id] = true
		kind, err := s.kindOfActive(ctx, id)
		pointer := fmt.Sprintf("/user_ids/%d", i)
		switch {
		case err != nil:
			return ids.None, err
		case kind == api.PrincipalKindAgent && len(members) > 2:
			return ids.None, errs.Invalid(pointer, "not_found",
				"A conversation with an agent has nobody else in it. Use a private channel.")
		case kind == api.PrincipalKindAgent:
			agentID = id
		case kind != api.PrincipalKindUser:
			return ids.None, errs.Invalid(pointer, "not_found", "There is no such active person or agent.")
		}
	}
	return agentID, nil
}

// kindOfActive returns the kind of a principal, or "" if it is disabled or the caller does not see it.
func (s *Service) kindOfActive(ctx context.Context, id ids.ID) (api.PrincipalKind, error) {
	if sees, err := s.Authorizer.Allows(ctx, authorize.UserRead, authorize.Principal(id)); err != nil || !sees {
		return "", err
	}
	partner, err := s.people.Principal(ctx, id)
	if err != nil || partner.DisabledAt(s.Clock.Now()) {
		return "", err
	}
	return partner.Kind, nil
}
