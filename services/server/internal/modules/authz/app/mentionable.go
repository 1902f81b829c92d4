package app

import (
	"context"
	"slices"
	"time"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/actor"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/authz"
	"example.com/bothy/services/server/internal/modules/authz/domain"
	"example.com/bothy/services/server/internal/modules/identity"
)

// Mentionable completes a mention in a channel. It offers the people who read the channel and the agents who write in
// it, all of whom every reader may see.
func (s *Service) Mentionable(
	ctx context.Context, channelID ids.ID, p api.ListMentionableParams,
) (list api.PrincipalRefList, err error) {
	if err := s.Require(ctx, authorize.AccessRead, authorize.Channel(channelID)); err != nil {
		return list, err
	}
	place, err := s.structure.ChannelPlace(ctx, channelID)
	if err != nil {
		return list, err
	}
	found, err := s.directory.Search(ctx, p.Q)
	if err != nil {
		return list, err
	}
	now := s.Clock.Now()
	readership, err := s.readershipAt(ctx, now)
	if err != nil {
		return list, err
	}
	agents, err := s.writingAgents(ctx, found.Members, place, now)
	if err != nil {
		return list, err
	}
	readers, callerID := readership.Of(place), actor.From(ctx).ID
	var byHandle, ofAgents, ofPeople, self []api.PrincipalRef
	for i, member := range found.Members {
		switch {
		case !agents[member.ID] && !readers.Has(member.ID):
		case i == 0 && found.ByHandle:
			byHandle = append(byHandle, member.Ref())
		case agents[member.ID]:
			ofAgents = append(ofAgents, member.Ref())
		case member.ID == callerID:
			self = append(self, member.Ref())
		case len(ofPeople) < p.Limit:
			ofPeople = append(ofPeople, member.Ref())
		}
	}
	ranked := slices.Concat(byHandle, ofAgents, ofPeople, self)
	return api.PrincipalRefList{Items: ranked[:min(len(ranked), p.Limit)]}, nil
}

// writingAgents returns the set of those members that are agents with write at a place.
func (s *Service) writingAgents(
	ctx context.Context, members []*identity.Member, place authz.Place, now time.Time,
) (map[ids.ID]bool, error) {
	var agentIDs []ids.ID
	for _, member := range members {
		if member.Kind == api.PrincipalKindAgent {
			agentIDs = append(agentIDs, member.ID)
		}
	}
	if err := s.Preload(ctx, agentIDs); err != nil {
		return nil, err
	}
	writing := map[ids.ID]bool{}
	for _, id := range agentIDs {
		agent, err := s.subjects.Get(ctx, id)
		if err != nil {
			return nil, err
		}
		writing[id] = agent.RightsAt(place, now).Has(domain.Write)
	}
	return writing, nil
}
