package app

import (
	"context"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/chat"
	"example.com/bothy/services/server/internal/modules/messaging"
	"example.com/bothy/services/server/internal/modules/runs/adapters/postgres/sqlcgen"
	"example.com/bothy/services/server/internal/modules/runs/domain"
)

// OnMessagePosted decides whether a new message is for an agent. If so, it opens a
// run or gives the message to the active one. Any other message costs no statement.
func (s *Service) OnMessagePosted(ctx context.Context, e messaging.MessagePosted) error {
	if e.Origin == api.OriginAgent && e.HasAttachments {
		return s.checkFilesOut(ctx, e.AuthorID)
	}
	// Only people trigger, so agents cannot call each other in a loop.
	if e.Origin != api.OriginHuman || e.SpaceID == ids.None {
		return nil
	}
	refuse := func(reason string) error {
		return s.Writer.SetTriggerState(ctx, e.MessageID, api.TriggerStateFailed, reason)
	}
	if len(e.NamedAgentIDs) > 1 {
		return refuse(domain.MultipleAgentsMentioned)
	}
	threads, err := s.ThreadLocker.Lock(ctx, e.ThreadID)
	if err != nil {
		return err
	}
	thread := threads[e.ThreadID]
	agentID, err := s.candidate(ctx, e, thread)
	if err != nil || agentID == ids.None {
		return err
	}
	if len(e.NamedAgentIDs) == 0 {
		// A person who may not start agents and names none has asked for nothing, and so gets no refusal.
		may, err := s.Authorizer.Allows(ctx, authorize.AgentInvoke, authorize.Channel(e.ChannelID))
		if err != nil || !may {
			return err
		}
	}
	if reason, err := s.refusalReason(ctx, agentID, e.AuthorID, e.ChannelID); err != nil {
		return err
	} else if reason != "" {
		return refuse(reason)
	}
	var active []sqlcgen.Run
	var unready []ids.ID
	err = s.DB.Together(ctx,
		func(ctx context.Context) (err error) {
			active, err = s.queries.ActiveRunsIn(ctx, []ids.ID{thread.ID})
			return err
		},
		func(ctx context.Context) (err error) {
			unready, err = s.unreadyMessagesOf(ctx, e.AuthorID, thread, e.CreatedAt)
			return err
		},
	)
	if err != nil {
		return err
	}
	if len(active) > 0 && active[0].AgentID != agentID {
		return refuse(domain.RunActiveOtherAgent)
	}
	if len(unready) > 0 {
		if err := s.Attachments.Lock(ctx, unready); err != nil {
			return err
		}
	}
	if len(active) > 0 {
		return s.followUp(ctx, active[0].ID, e, thread, unready)
	}
	return s.openFor(ctx, e, thread, agentID, unready)
}

func (s *Service) checkFilesOut(ctx context.Context, agentID ids.ID) error {
	allowed, err := s.Agents.MaySendFiles(ctx, agentID)
	if err == nil && !allowed {
		return errs.New(errs.FeatureDisabled, "An owner has turned off supports_files_out for this agent.")
	}
	return err
}

// candidate returns the agent that a message is meant for, or ids.None. requeueSlow in messaging
// keeps such messages out of the shared lane, so a new way to reach an agent belongs there too.
func (s *Service) candidate(ctx context.Context, e messaging.MessagePosted, thread *chat.Thread) (ids.ID, error) {
	channel, err := s.Channels.Channel(ctx, e.ChannelID)
	switch {
	case err != nil:
		return ids.None, err
	case len(e.NamedAgentIDs) == 1:
		return e.NamedAgentIDs[0], nil
	case len(e.MentionedIDs) > 0:
		return ids.None, nil
	case thread.LastAgentListens(channel):
		return thread.LastAgentID, nil
	case !thread.OperatorListens(channel):
		return ids.None, nil
	}
	// A thread keeps the operator that it was created with, for as long as that agent may write here.
	here := authorize.Channel(channel.ID)
	writes, err := s.Authorizer.AllowsFor(ctx, thread.OperatorAgentID, authorize.MessageCreate, here)
	if err != nil || writes {
		return thread.OperatorAgentID, err
	}
	return channel.Operator, nil
}

// refusalReason returns why a person cannot have an agent run in a channel, or "".
func (s *Service) refusalReason(ctx context.Context, agentID, personID, channelID ids.ID) (string, error) {
	if agent, err := s.People.Principal(ctx, agentID); err != nil || agent.Disabled {
		return domain.AgentDisabled, err
	}
	channel := authorize.Channel(channelID)
	if writes, err := s.Authorizer.AllowsFor(ctx, agentID, authorize.MessageCreate, channel); err != nil || !writes {
		return domain.AgentNotAllowedHere, err
	}
	if may, err := s.Authorizer.AllowsFor(ctx, personID, authorize.AgentInvoke, channel); err != nil || !may {
		return domain.NoTriggerRight, err
	}
	return "", nil
}

// openFor opens a run for a message. From a main thread it may move the run into a new thread under that message.
func (s *Service) openFor(
	ctx context.Context, e messaging.MessagePosted, thread *chat.Thread, agentID ids.ID, mayAwait []ids.ID,
) error {
	channel, err := s.Channels.Channel(ctx, e.ChannelID)
	if err != nil {
		return err
	}
	if thread.Kind == api.ThreadKindMain && (channel.AutoThread || channel.Posting == api.PostingManagers) {
		trigger, err := s.Messages.Load(ctx, e.MessageID)
		if err != nil {
			return err
		}
		if thread, err = s.ThreadLocker.Create(ctx, chat.NewThread{
			ChannelID:      e.ChannelID,
			Parent:         e.MessageID,
			ParentThreadID: e.ThreadID,
			Quoted:         e.MessageID,
			QuotedText:     trigger[0].ContentMd,
			AgentID:        agentID,
		}); err != nil {
			return err
		}
	}
	return s.open(ctx, mayAwait, &run{thread: thread, Run: sqlcgen.Run{
		Cause: api.RunCauseMessage, AgentID: agentID, TriggeredBy: e.AuthorID,
		TriggeringMessageID: e.MessageID, TriggerThreadID: e.ThreadID,
	}})
}
