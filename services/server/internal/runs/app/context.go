package app

import (
	"context"
	"slices"

	"github.com/go-json-experiment/json"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/kernel/ids"
)

// contextBatch is how many messages are read at a time until the budget is spent.
const contextBatch = 50

// Context returns the conversation that a run answers.
func (s *Service) Context(ctx context.Context, id ids.ID) (result api.RunContext, err error) {
	r, err := s.get(ctx, id)
	if err != nil {
		return result, err
	}
	if err := s.Authorizer.Require(ctx, authorize.RunReport, r.resource()); err != nil {
		return result, err
	}
	if err := s.requireActive(ctx, r); err != nil {
		return result, err
	}
	if !r.InvocationHeldUntil.IsZero() {
		return result, errs.New(errs.InvalidStateTransition, "This run is waiting for the check of its files. Wait for its invocation.").Because("held")
	}
	// An invocation token may be limited by more people than the starter.
	if err := s.Authorizer.Require(ctx, authorize.MessageRead, authorize.Thread(r.TriggerThreadID)); err != nil {
		return result, err
	}
	channel, err := s.Channels.Channel(ctx, r.ChannelID)
	if err != nil {
		return result, err
	}
	trigger, err := s.Messages.Load(ctx, r.TriggeringMessageID)
	if err != nil {
		return result, err
	}
	result = api.RunContext{RunID: id, TriggerMessage: trigger[0], Prompt: channel.Prompt}
	result.TriggerMessage.Trust = api.TrustTrigger

	budget := s.Config.Run.ContextMaxBytes - int64(len(result.TriggerMessage.ContentMd))
	before, err := s.earlier(ctx, r, r.TriggerThreadID, result.TriggerMessage.ThreadSeq-1, &budget)
	if r.TriggerThreadID != r.ThreadID {
		result.ChannelContext = before
		return result, err
	}
	if result.ThreadContext = before; err != nil {
		return result, err
	}
	result.ChannelContext, err = s.upToParent(ctx, r, &budget)
	return result, err
}

// upToParent returns the message that the run's thread hangs under, and those before it.
func (s *Service) upToParent(ctx context.Context, r *run, budget *int64) ([]api.Message, error) {
	thread, err := s.Threads.Thread(ctx, r.ThreadID)
	if err != nil || thread.ParentMessageID == ids.None {
		return nil, err
	}
	parent, err := s.Messages.Load(ctx, thread.ParentMessageID)
	if err != nil {
		return nil, err
	}
	return s.earlier(ctx, r, parent[0].ThreadID, parent[0].ThreadSeq, budget)
}

// earlier returns the newest messages of a thread up to a seq that fit the
// budget, ascending, if the caller, the agent and the starter can all read it.
func (s *Service) earlier(ctx context.Context, r *run, threadID ids.ID, upTo int64, budget *int64) (kept []api.Message, err error) {
	if readable, err := s.bothRead(ctx, r, threadID); err != nil || !readable {
		return nil, err
	}
	if readable, err := s.Authorizer.Allows(ctx, authorize.MessageRead, authorize.Thread(threadID)); err != nil || !readable {
		return nil, err
	}
	for ; upTo > 0 && *budget > 0; upTo -= contextBatch {
		batch, err := s.Messages.Range(ctx, threadID, upTo-contextBatch+1, upTo)
		if err != nil {
			return nil, err
		}
		for _, m := range slices.Backward(batch) {
			if m.Trust, err = s.trustIn(ctx, r, m); err != nil {
				return nil, err
			}
			encoded, err := json.Marshal(m)
			if err != nil {
				return nil, err
			}
			if *budget -= int64(len(encoded)); *budget < 0 {
				break
			}
			if m.DeletedAt.IsZero() && m.Kind != api.MessageKindRun {
				kept = append(kept, m)
			}
		}
	}
	slices.Reverse(kept)
	return kept, nil
}

func (s *Service) trustIn(ctx context.Context, r *run, m api.Message) (api.Trust, error) {
	switch {
	case m.Origin == api.OriginSystem:
		return api.TrustSystem, nil
	case m.Author.ID == r.AgentID:
		return api.TrustSelf, nil
	}
	if may, err := s.Authorizer.AllowsFor(ctx, m.Author.ID, authorize.AgentInvoke, authorize.Channel(r.ChannelID)); err != nil || !may {
		return api.TrustUnverified, err
	}
	return api.TrustAuthorized, nil
}
