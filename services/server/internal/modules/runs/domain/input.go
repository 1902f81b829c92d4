package domain

import (
	"fmt"
	"slices"
	"strings"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/errs"
)

// Options checks a request for input and returns the options of its card.
func Options(request api.RunInputRequest, maxBytes int64) ([]api.RunOption, error) {
	if strings.TrimSpace(request.Prompt) == "" {
		return nil, errs.Invalid("/prompt", "empty", "Say what you are asking.")
	}
	if int64(len(request.Prompt)+len(request.Detail)) > maxBytes {
		return nil, errs.New(errs.PayloadTooLarge,
			"prompt and detail are longer than message.max_content_bytes (%d bytes).", maxBytes)
	}
	approval := request.Kind == api.RunInputKindApproval
	if approval && len(request.Options) == 0 {
		return []api.RunOption{{ID: "approve", Label: "Approve", Approves: true}, {ID: "deny", Label: "Deny"}}, nil
	}
	for i, option := range request.Options {
		pointer := fmt.Sprintf("/options/%d", i)
		switch {
		case option.ID == "" || strings.TrimSpace(option.Label) == "":
			return nil, errs.Invalid(pointer, "empty", "An option needs an id and a label.")
		case slices.ContainsFunc(request.Options[:i], func(o api.RunOption) bool { return o.ID == option.ID }):
			return nil, errs.Invalid(pointer+"/id", "duplicate", "Another option has this id.")
		case option.Approves && !approval:
			return nil, errs.Invalid(pointer+"/approves", "invalid",
				"Only an approval can approve; a question needs fewer rights.")
		}
	}
	if approval && !slices.ContainsFunc(request.Options, func(o api.RunOption) bool { return !o.Approves }) {
		return nil, errs.Invalid("/options", "required", "An approval needs an option that denies.")
	}
	return request.Options, nil
}

// Answer checks what a person answers against the card.
func Answer(card api.RunInput, given api.RunAnswerCreate) (api.RunAnswer, error) {
	answer := api.RunAnswer{OptionID: given.OptionID, Text: given.Text}
	i := slices.IndexFunc(card.Options, func(o api.RunOption) bool { return o.ID == given.OptionID })
	switch {
	case i >= 0:
		answer.Approved = card.Options[i].Approves
	case given.OptionID != "" || card.Kind == api.RunInputKindApproval:
		return answer, errs.Invalid("/option_id", "invalid", "Must be the id of one of the card's options.")
	case strings.TrimSpace(given.Text) == "":
		return answer, errs.Invalid("/text", "empty", "Choose an option or write an answer.")
	}
	return answer, nil
}
