package acpagent

import (
	"context"
	"regexp"
	"slices"
	"strings"

	acp "github.com/coder/acp-go-sdk"

	"example.com/bothy/services/server/client"
)

const (
	// ownDenial is offered when the agent has no option that denies.
	ownDenial     = "bothy.deny"
	maxTitleChars = 200
)

var punctuation = regexp.MustCompile(`[[:punct:]]`)

// askPermission lets a person decide. Nothing but a person's choice of an
// allowing option allows: a card that cannot be posted, or expires, denies.
func (t *turn) askPermission(ctx context.Context, request acp.RequestPermissionRequest) acp.RequestPermissionOutcome {
	t.mu.Lock()
	call := *t.patch(request.ToolCall)
	t.mu.Unlock()
	title := client.Clip(visible(strings.Join(strings.Fields(call.name()), " ")), maxTitleChars)
	card := client.RunInputRequest{
		Kind: client.RunInputKindApproval, Prompt: "May I do this? " + punctuation.ReplaceAllString(title, `\$0`),
		Detail: visible(strings.TrimSpace(call.name() + "\n\n" + call.describe())),
	}
	for _, option := range request.Options {
		allows := option.Kind == acp.PermissionOptionKindAllowOnce || option.Kind == acp.PermissionOptionKindAllowAlways
		rejects := option.Kind == acp.PermissionOptionKindRejectOnce ||
			option.Kind == acp.PermissionOptionKindRejectAlways
		// One of an unknown kind is left out, since it is not known who may choose it.
		if allows || rejects {
			card.Options = append(card.Options, client.RunOption{
				ID: string(option.OptionId), Label: option.Name, Approves: allows,
			})
		}
	}
	if !slices.ContainsFunc(card.Options, func(option client.RunOption) bool { return !option.Approves }) {
		card.Options = append(card.Options, client.RunOption{ID: ownDenial, Label: "Deny"})
	}

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(t.ctx, cancel)()
	answer, err := t.task.Ask(ctx, card)
	switch {
	case t.ctx.Err() != nil || ctx.Err() != nil:
		return acp.NewRequestPermissionOutcomeCancelled()
	case err != nil:
		t.task.SetStep(client.RunStep{
			ID:     "denied:" + string(call.id),
			State:  client.RunStepStateFailed,
			Title:  "Denied, because the request cannot be shown in full: " + title,
			Detail: err.Error(),
		})
	case answer.OptionID != "" && answer.OptionID != ownDenial:
		return acp.NewRequestPermissionOutcomeSelected(acp.PermissionOptionId(answer.OptionID))
	}
	for _, option := range request.Options {
		if option.Kind == acp.PermissionOptionKindRejectOnce {
			return acp.NewRequestPermissionOutcomeSelected(option.OptionId)
		}
	}
	return acp.NewRequestPermissionOutcomeCancelled()
}
