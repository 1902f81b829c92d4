package app

import (
	"cmp"
	"context"
	"slices"

	"github.com/go-json-experiment/json"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/actor"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/runs/adapters/postgres/sqlcgen"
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
		return result, errs.New(errs.InvalidStateTransition,
			"This run is waiting for files. Wait for its invocation.").Because("held")
	}
	// The context is meant for the model, so it holds what the invocation token may read, whichever token asks.
	token, err := s.actorOf(ctx, r)
	if err != nil {
		return result, err
	}
	ctx = actor.With(ctx, token)
	if err := s.Authorizer.Require(ctx, authorize.MessageRead, authorize.Thread(r.TriggerThreadID)); err != nil {
		return result, err
	}
	channel, err := s.Channels.Channel(ctx, r.ChannelID)
	if err != nil {
		return result, err
	}
	trigger, err := s.Messages.Load(ctx, r.TriggeringMessageID)
	if err != nil || len(trigger) == 0 { // Retention may just have ended the run and removed its trigger.
		return result, cmp.Or(err, error(errs.Missing()))
	}
	result = api.RunContext{RunID: id, TriggerMessage: trigger[0], Prompt: channel.Prompt}
	result.TriggerMessage.Trust = api.TrustTrigger
	if result.Agents, err = s.agentsToAsk(ctx, r, channel, token.RunPeople); err != nil {
		return result, err
	}

	budget := s.Config.Run.ContextMaxBytes
	// The carried follow-ups count as answered when the run ends, so they are included whatever the budget.
	if r.followups, err = s.queries.Followups(ctx, id); err != nil {
		return result, err
	}
	carried, err := s.withTrust(ctx, r, r.followupsWith(followupCarried))
	if err != nil {
		return result, err
	}
	for _, m := range append(trigger, carried...) {
		if err := spend(&budget, m); err != nil {
			return result, err
		}
	}
	for _, m := range carried {
		result.FollowupMessageIDs = append(result.FollowupMessageIDs, m.ID)
	}
	about, err := s.messagesAbout(ctx, r, &budget)
	if err != nil {
		return result, err
	}
	for _, m := range slices.Backward(about) {
		result.AboutMessageIDs = append(result.AboutMessageIDs, m.ID)
	}
	// Up to the anchor, not the trigger: a follow-on run must see the reply that came after its trigger.
	if result.ThreadContext, err = s.messagesUpTo(ctx, r, r.AnchorMessageID, &budget); err != nil {
		return result, err
	}
	thread, err := s.Threads.Thread(ctx, r.ThreadID)
	if err == nil && thread.ParentMessageID != ids.None {
		result.ChannelContext, err = s.messagesUpTo(ctx, r, thread.ParentMessageID, &budget)
	}
	for _, m := range append(carried, about...) {
		if m.ThreadID == r.ThreadID {
			result.ThreadContext = append(result.ThreadContext, m)
		} else {
			result.ChannelContext = append(result.ChannelContext, m)
		}
	}
	slices.SortFunc(result.ThreadContext, bySeq)
	slices.SortFunc(result.ChannelContext, bySeq)
	return result, err
}

// messagesAbout returns what came from outside for a run, as far as the caller can read it, the newest first. It takes
// from the budget before the rest of the thread does. The newest is always there, and only a storm loses its oldest.
func (s *Service) messagesAbout(ctx context.Context, r *run, budget *int64) (kept []api.Message, err error) {
	newestFirst := slices.Clone(r.AboutMessageIDs)
	slices.Reverse(newestFirst)
	for batch := range slices.Chunk(newestFirst, contextBatch) {
		messages, err := s.Messages.Load(ctx, batch...)
		if err != nil {
			return nil, err
		}
		for _, m := range slices.Backward(messages) {
			readable, err := s.Authorizer.Allows(ctx, authorize.MessageRead, authorize.Channel(m.ChannelID))
			if err != nil {
				return nil, err
			} else if !readable || !m.DeletedAt.IsZero() {
				continue
			}
			m.Trust = api.TrustUnverified
			if err := spend(budget, m); err != nil || *budget < 0 && len(kept) > 0 {
				return kept, err
			}
			kept = append(kept, m)
		}
	}
	return kept, nil
}

// messagesUpTo returns a message and as many before it as fit the budget, ascending,
// if the caller can read their thread. It leaves out those that the run answers or is about.
func (s *Service) messagesUpTo(
	ctx context.Context,
	r *run,
	lastID ids.ID,
	budget *int64,
) (kept []api.Message, err error) {
	last, err := s.Messages.Load(ctx, lastID)
	if err != nil || len(last) == 0 {
		return nil, err
	}
	threadID := last[0].ThreadID
	readable, err := s.Authorizer.Allows(ctx, authorize.MessageRead, authorize.Thread(threadID))
	if err != nil || !readable {
		return nil, err
	}
	channel, err := s.Channels.Channel(ctx, last[0].ChannelID)
	if err != nil {
		return nil, err
	}
	requests := r.requests()
	for seq := last[0].ThreadSeq; seq > 0 && *budget > 0; seq -= contextBatch {
		batch, err := s.Messages.Range(ctx, threadID, seq-contextBatch+1, seq)
		if err != nil {
			return nil, err
		} else if len(batch) == 0 {
			break // The beginning of the thread is no longer kept.
		}
		for _, m := range slices.Backward(batch) {
			// In a main thread, the instructions for other automatic runs stand without their answers, and would
			// read as open requests of their sponsors.
			instructs := m.Automation != nil && m.Author.Kind == api.PrincipalKindUser
			foreign := instructs && threadID == channel.MainThreadID && m.ID != lastID
			if foreign || slices.Contains(requests, m.ID) {
				continue
			}
			if m.Trust, err = s.trustOf(ctx, r, m); err != nil {
				return nil, err
			}
			if err := spend(budget, m); err != nil {
				return nil, err
			}
			if *budget < 0 {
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

// spend takes from the budget all that the agent gets of a message, which includes the transcript of a recording.
func spend(budget *int64, m api.Message) error {
	encoded, err := json.Marshal(m)
	*budget -= int64(len(encoded))
	return err
}

func bySeq(a, b api.Message) int { return cmp.Compare(a.ThreadSeq, b.ThreadSeq) }

// withTrust returns the messages of follow-ups, ascending. Their trust is judged by
// the present rights, because an author who may no longer trigger can still edit.
func (s *Service) withTrust(ctx context.Context, r *run, followups []sqlcgen.RunFollowup) ([]api.Message, error) {
	messages, err := s.Messages.Load(ctx, messageIDs(followups)...)
	if err != nil {
		return nil, err
	}
	for i, m := range messages {
		if messages[i].Trust, err = s.trustOf(ctx, r, m); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(messages, bySeq)
	return messages, nil
}

func (s *Service) trustOf(ctx context.Context, r *run, m api.Message) (api.Trust, error) {
	switch {
	case m.Origin == api.OriginSystem:
		return api.TrustSystem, nil
	case m.Author.ID == r.AgentID:
		return api.TrustSelf, nil
	case m.Origin == api.OriginImport:
		// Only a file says who wrote it.
		return api.TrustUnverified, nil
	}
	mayTrigger, err := s.Authorizer.AllowsFor(ctx, m.Author.ID, authorize.AgentInvoke, authorize.Channel(r.ChannelID))
	if err != nil || !mayTrigger {
		return api.TrustUnverified, err
	}
	return api.TrustAuthorized, nil
}
