package app

import (
	"context"

	"example.com/bothy/services/server/internal/kernel/actor"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/runs/adapters/postgres/sqlcgen"
	"example.com/bothy/services/server/internal/modules/runs/domain"
)

// addPeople records that the words of these people reach a run. It must be called in the unit of work that lets the
// agent see those words. Nobody is ever removed, because the agent may have read what is deleted later.
func (s *Service) addPeople(ctx context.Context, runID ids.ID, people ...ids.ID) error {
	return s.deferred.AddPeople(ctx, sqlcgen.AddPeopleParams{RunID: runID, PersonIDs: people})
}

// actorOf returns who the invocation token of a run acts as.
func (s *Service) actorOf(ctx context.Context, r *run) (none actor.Actor, err error) {
	people, err := s.queries.People(ctx, r.ID)
	if err != nil {
		return none, err
	}
	agent, err := s.People.Principal(ctx, r.AgentID)
	if err != nil {
		return none, err
	}
	return actor.Actor{PrincipalRef: agent.Ref(), RunID: r.ID, RunThreadID: r.ThreadID, RunPeople: people}, nil
}

// Resolve implements identity.InvocationTokens. It caches nothing, so the token dies with the run and narrows as soon
// as someone joins its people.
func (s *Service) Resolve(ctx context.Context, token string) (none actor.Actor, ok bool, err error) {
	key, err := s.invocationKey(ctx)
	if err != nil {
		return none, false, err
	}
	runID, agentTokenID := domain.ParseToken(key, token)
	if runID == ids.None {
		return none, false, nil
	}
	r, err := s.get(ctx, runID)
	if errs.Is(err, errs.NotFound) || err == nil && !r.active() {
		return none, false, nil
	} else if err != nil {
		return none, false, err
	}
	if agent, err := s.People.Principal(ctx, r.AgentID); err != nil || agent.Disabled {
		return none, false, err
	}
	caller, err := s.actorOf(ctx, r)
	caller.Credential = actor.Credential{Kind: actor.Invocation, ID: agentTokenID}
	return caller, err == nil, err
}
