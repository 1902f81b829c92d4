package app

import (
	"context"

	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/chat"
	"example.com/bothy/services/server/internal/modules/messaging"
	"example.com/bothy/services/server/internal/modules/messaging/adapters/postgres/sqlcgen"
)

// PostForRun implements messaging.Writer.
func (s *Service) PostForRun(ctx context.Context, thread *chat.Thread, post messaging.RunPost) error {
	agent, err := s.People.Principal(ctx, post.AgentID)
	if err != nil {
		return err
	}
	m := api.Message{ID: post.ID, Author: agent.Ref(), Origin: api.OriginAgent}
	if post.Input == nil {
		m.Kind, m.RunID, m.Silent = api.MessageKindRun, post.RunID, true
	} else {
		m.Kind, m.ContentMd, m.Components = api.MessageKindCard, post.Text, []api.RunInput{*post.Input}
	}
	return s.post(ctx, &posting{ctx: ctx, thread: thread, message: m})
}

// SetTriggerState implements messaging.Writer.
func (s *Service) SetTriggerState(ctx context.Context, messageID ids.ID, state api.TriggerState, reason string) error {
	p := sqlcgen.SetTriggerStateParams{
		ID:                 messageID,
		TriggerState:       zeronull.Text(state),
		TriggerStateReason: zeronull.Text(reason),
	}
	if m := beingPosted(ctx, messageID); m != nil {
		m.TriggerState, m.TriggerStateReason = state, reason
		return s.deferred.SetFirstTriggerState(ctx, sqlcgen.SetFirstTriggerStateParams(p))
	}
	return s.update(ctx, messageID, func(ctx context.Context) ([]sqlcgen.Message, error) {
		return s.queries.SetTriggerState(ctx, p)
	})
}

// SetCard implements messaging.Writer.
func (s *Service) SetCard(ctx context.Context, input api.RunInput) error {
	return s.update(ctx, input.MessageID, func(ctx context.Context) ([]sqlcgen.Message, error) {
		return s.queries.SetComponents(ctx, sqlcgen.SetComponentsParams{
			ID: input.MessageID, Components: []api.RunInput{input},
		})
	})
}
