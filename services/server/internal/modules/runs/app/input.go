package app

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/actor"
	"example.com/bothy/services/server/internal/kernel/auditlog"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/messaging"
	"example.com/bothy/services/server/internal/modules/runs/domain"
)

// cardOf returns the last question or approval of a run, or nil. Its content
// lives only on its message, so deleting that removes it everywhere.
func (s *Service) cardOf(ctx context.Context, r *run) (*api.RunInput, error) {
	if r.InputMessageID == ids.None {
		return nil, nil
	}
	messages, err := s.Messages.Load(ctx, r.InputMessageID)
	if err != nil || len(messages) == 0 { // Without a lock, the run can have left since it was read.
		return nil, err
	}
	if card := messages[0]; card.DeletedAt.IsZero() {
		return &card.Components[0], nil
	}
	// A deleted card is shown as withdrawn, so that the agent stops waiting for an answer.
	return &api.RunInput{
		ID:        r.InputMessageID.String(),
		RunID:     r.ID,
		MessageID: r.InputMessageID,
		Kind:      api.RunInputKindApproval,
		State:     api.RunInputStateWithdrawn,
		ExpiresAt: messages[0].DeletedAt,
		Answer:    &api.RunAnswer{AnsweredAt: messages[0].DeletedAt},
	}, nil
}

// addAnswerMessage adds to an answer the text and the files of the follow-up that gave it. The text is left out if the
// message was edited and its author may no longer trigger, because an answer cannot be marked as unverified.
func (s *Service) addAnswerMessage(ctx context.Context, r *run, answer *api.RunAnswer) error {
	messages, err := s.Messages.Load(ctx, answer.MessageID)
	if err != nil || len(messages) == 0 {
		return err
	}
	message := messages[0]
	answer.Attachments = message.Attachments
	if !message.EditedAt.IsZero() {
		if trust, err := s.trustOf(ctx, r, message); err != nil || trust != api.TrustAuthorized {
			return err
		}
	}
	answer.Text = message.ContentMd
	return nil
}

// openCard returns the card that a run waits on, unless its time has passed.
func (s *Service) openCard(ctx context.Context, r *run) (*api.RunInput, error) {
	if r.State != api.RunStateWaitingInput || !s.Clock.Now().Before(r.Deadline) {
		return nil, nil
	}
	return s.cardOf(ctx, r)
}

// AwaitInput posts a card and lets the run wait for a person.
func (s *Service) AwaitInput(ctx context.Context, id ids.ID, request api.RunInputRequest) (api.Run, error) {
	return s.changeAs(ctx, authorize.RunReport, id, func(ctx context.Context, r *run) error {
		if err := s.requireStarted(ctx, r); err != nil {
			return err
		}
		options, err := domain.Options(request, s.Config.Message.MaxContentBytes)
		if err != nil {
			return err
		}
		last, err := s.cardOf(ctx, r)
		switch {
		case err != nil:
			return err
		case last != nil && last.ID == request.ID:
			return s.requireRepeat(ctx, *last, request, options)
		case !r.CancelRequestedAt.IsZero():
			return nil // the answer shows the agent that it is to stop
		case r.State == api.RunStateWaitingInput:
			return errs.New(errs.InvalidStateTransition, "This run is still waiting for its last answer.").
				Because("already_waiting")
		}
		r.InputMessageID, r.Deadline = ids.New(), s.Clock.Now().Add(s.Config.Run.InputTTL)
		card := messaging.RunPost{ID: r.InputMessageID, AgentID: r.AgentID, Text: request.Prompt, Input: &api.RunInput{
			ID:           cmp.Or(request.ID, r.InputMessageID.String()),
			RunID:        r.ID,
			MessageID:    r.InputMessageID,
			Kind:         request.Kind,
			State:        api.RunInputStateOpen,
			Detail:       request.Detail,
			DetailFormat: request.DetailFormat,
			Options:      options,
			ExpiresAt:    r.Deadline,
		}}
		if _, err := s.Writer.Post(ctx, messaging.Post{ThreadID: r.ThreadID, ForRun: &card}); err != nil {
			return err
		}
		return s.setState(ctx, r, api.RunStateWaitingInput)
	})
}

// requireRepeat refuses a request that has the id of the last card and other content.
// Otherwise the agent would take the answer to that card for an answer to something that nobody has seen.
func (s *Service) requireRepeat(
	ctx context.Context,
	card api.RunInput,
	request api.RunInputRequest,
	options []api.RunOption,
) error {
	shown, err := s.Messages.Load(ctx, card.MessageID)
	if err != nil {
		return err
	}
	if shown[0].ContentMd != request.Prompt || card.Kind != request.Kind || card.Detail != request.Detail ||
		cmp.Or(card.DetailFormat, api.DetailFormatText) != cmp.Or(request.DetailFormat, api.DetailFormatText) ||
		!slices.Equal(card.Options, options) {
		return errs.New(errs.IdempotencyKeyReuse,
			"This id was used for a different question or approval. Make a new one for each.")
	}
	return nil
}

// Answer gives a person's answer to the card that a run waits on.
func (s *Service) Answer(ctx context.Context, id ids.ID, given api.RunAnswerCreate) (api.Run, error) {
	return s.changeAs(ctx, authorize.RunRead, id, func(ctx context.Context, r *run) error {
		card, err := s.openCard(ctx, r)
		if err != nil {
			return err
		} else if card == nil || given.MessageID != ids.None && given.MessageID != card.MessageID {
			return errs.New(errs.Conflict, "This has already been answered, has expired, or was withdrawn.").
				Because("not_waiting")
		}
		answer, err := domain.Answer(*card, given)
		if err != nil {
			return err
		}
		answer.AnsweredBy = actor.From(ctx).ID
		switch {
		case card.Kind == api.RunInputKindQuestion:
			err = s.Authorizer.Require(ctx, authorize.AgentInvoke, r.resource())
		case answer.Approved || answer.AnsweredBy != r.TriggeredBy:
			err = s.Authorizer.Require(ctx, authorize.RunApprove, r.resource())
		}
		if err != nil {
			return err
		}
		if answer.Text != "" {
			if err := s.addPeople(ctx, r.ID, answer.AnsweredBy); err != nil {
				return err
			}
		}
		return s.resume(ctx, r, card, api.RunInputStateAnswered, answer)
	})
}

// resume closes the card of a waiting run and lets the agent go on.
func (s *Service) resume(
	ctx context.Context,
	r *run,
	card *api.RunInput,
	state api.RunInputState,
	answer api.RunAnswer,
) error {
	if err := s.closeCard(ctx, card, state, answer); err != nil {
		return err
	}
	// The id of the option is text that the agent chose, and so must stay out of the audit log.
	entry := auditlog.Entry{Action: "run.answered", TargetKind: "run", TargetID: r.ID, Details: map[string]string{
		"message_id": card.MessageID.String(),
		"kind":       string(card.Kind),
		"state":      string(state),
		"approved":   strconv.FormatBool(answer.Approved),
	}}
	if err := s.Audit.Record(ctx, entry); err != nil {
		return err
	}
	r.Deadline = s.Clock.Now().Add(s.Config.Run.OrphanTimeout)
	if err := s.setState(ctx, r, api.RunStateRunning); err != nil {
		return err
	}
	return s.appendForAgent(ctx, r, api.EventTypeRunAnswered, r.signalPayload())
}

// resumeUnanswered is resume for a card that nobody has answered, which counts as a denial.
func (s *Service) resumeUnanswered(ctx context.Context, r *run, state api.RunInputState) error {
	card, err := s.cardOf(ctx, r)
	if err != nil {
		return err
	}
	return s.resume(ctx, r, card, state, api.RunAnswer{})
}

func (s *Service) closeCard(
	ctx context.Context,
	card *api.RunInput,
	state api.RunInputState,
	answer api.RunAnswer,
) error {
	answer.AnsweredAt = s.Clock.Now()
	card.State, card.Answer = state, &answer
	return s.Writer.SetCard(ctx, *card)
}

// withdrawCard closes the card of a run that stops waiting without an answer.
func (s *Service) withdrawCard(ctx context.Context, r *run) error {
	if r.State != api.RunStateWaitingInput {
		return nil
	}
	card, err := s.cardOf(ctx, r)
	if err != nil {
		return err
	}
	return s.closeCard(ctx, card, api.RunInputStateWithdrawn, api.RunAnswer{})
}
