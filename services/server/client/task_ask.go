package client

import (
	"context"
	"slices"
)

const maxLabel = 300

// Ask posts a question or an approval and waits for a person. A card that
// expires or is withdrawn gives an answer that is not approved. Several calls
// at once take turns. Prompt and Detail are never shortened, since nobody may
// approve what they cannot see: if they are too long, the error is a 413.
//
// If a message answers a question, the answer has its Attachments and may have
// no Text. Read them with API, as those of Context.
func (t *Task) Ask(ctx context.Context, request RunInputRequest) (RunAnswer, error) {
	select {
	case t.asking <- struct{}{}:
		defer func() { <-t.asking }()
	case <-ctx.Done():
		return RunAnswer{}, context.Cause(ctx)
	}
	t.limit.pause()
	defer t.limit.resume()

	request.ID, request.Prompt, request.Detail = *NewKey(), Clean(request.Prompt), Clean(request.Detail)
	request.Options = slices.Clone(request.Options)
	for i, option := range request.Options {
		request.Options[i].Label = Clip(option.Label, maxLabel)
	}
	card, err := t.post(ctx, request)
	if err != nil {
		return RunAnswer{}, err
	}
	for {
		run, changed := t.current()
		if run.Input != nil && run.Input.MessageID == card && run.Input.Answer != nil {
			return *run.Input.Answer, nil
		}
		if err := await(ctx, changed); err != nil {
			return RunAnswer{}, err
		}
	}
}

// post returns the id of the new card.
func (t *Task) post(ctx context.Context, request RunInputRequest) (ID, error) {
	for {
		_, changed := t.current()
		run, err := OK(t.agent.api.AwaitRunInputWithResponse(ctx, t.Run.ID, nil, request, Repeatable))
		switch {
		case Is(err, "already_waiting"):
			// An earlier Ask gave up, and an agent cannot take its card back.
			if err := await(ctx, changed); err != nil {
				return ID{}, err
			}
		case err != nil:
			return ID{}, err
		case !run.CancelRequestedAt.IsZero():
			t.stop(ErrCancelled)
			return ID{}, ErrCancelled
		default:
			return run.Input.MessageID, nil
		}
	}
}

func await(ctx context.Context, changed <-chan struct{}) error {
	select {
	case <-changed:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
