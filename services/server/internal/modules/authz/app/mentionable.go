package app

import (
	"context"
	"slices"
	"strings"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/actor"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/authz"
	"example.com/bothy/services/server/internal/modules/authz/domain"
)

// Mentionable completes a mention in a channel. It offers the people who read the channel and the agents who write in
// it, all of whom every reader may see.
func (s *Service) Mentionable(
	ctx context.Context, channelID ids.ID, p api.ListMentionableParams,
) (none api.PrincipalRefList, err error) {
	if err := s.Require(ctx, authorize.AccessRead, authorize.Channel(channelID)); err != nil {
		return none, err
	}
	place, err := s.structure.ChannelPlace(ctx, channelID)
	if err != nil {
		return none, err
	}
	agents, err := s.findWritingAgents(ctx, place, p.Q)
	if err != nil {
		return none, err
	}
	// One more than the limit, because the caller may be among them and then goes to the end.
	people, err := s.findReaders(ctx, place, p.Q, p.Limit+1)
	if err != nil {
		return none, err
	}
	callerID := actor.From(ctx).ID
	rank := func(who api.PrincipalRef) int {
		switch {
		case strings.EqualFold(who.Handle, p.Q):
			return -1
		case who.ID == callerID:
			return 1
		default:
			return 0
		}
	}
	found := slices.Concat(agents, people)
	slices.SortStableFunc(found, func(a, b api.PrincipalRef) int { return rank(a) - rank(b) })
	return api.PrincipalRefList{Items: found[:min(len(found), p.Limit)]}, nil
}

// findReaders returns the best matches among the people who can read a place.
func (s *Service) findReaders(
	ctx context.Context, place authz.Place, typed string, limit int,
) (found []api.PrincipalRef, err error) {
	matches, err := s.directory.Search(ctx, api.PrincipalKindUser, typed)
	if err != nil {
		return nil, err
	}
	readership, err := s.readershipAt(ctx, s.Clock.Now())
	if err != nil {
		return nil, err
	}
	readers := readership.Of(place)
	for person := range matches {
		if len(found) == limit {
			break
		}
		if readers.Has(person.ID) {
			found = append(found, person.Ref())
		}
	}
	return found, nil
}

// findWritingAgents returns the matches among the agents who can write at a place.
func (s *Service) findWritingAgents(
	ctx context.Context, place authz.Place, typed string,
) (found []api.PrincipalRef, err error) {
	matches, err := s.directory.Search(ctx, api.PrincipalKindAgent, typed)
	if err != nil {
		return nil, err
	}
	agents := slices.Collect(matches)
	agentIDs := make([]ids.ID, len(agents))
	for i, agent := range agents {
		agentIDs[i] = agent.ID
	}
	subjects, err := s.subjects.GetAll(ctx, agentIDs, s.loadSubjects)
	if err != nil {
		return nil, err
	}
	now := s.Clock.Now()
	for i, subject := range subjects {
		if subject.RightsAt(place, now).Has(domain.Write) {
			found = append(found, agents[i].Ref())
		}
	}
	return found, nil
}
