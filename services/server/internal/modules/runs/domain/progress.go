package domain

import (
	"slices"
	"strings"
	"unicode/utf8"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/errs"
)

// Text is the streamed reply of a run.
type Text struct {
	Kept string
	// Reported counts all bytes that were reported, also those beyond the limit.
	Reported int64
}

// Append adds the part of delta that lies beyond what was reported before.
// offset is where delta starts; nil means at the end.
func (t Text) Append(delta string, offset *int64, maxBytes int64) (Text, error) {
	if offset != nil {
		known := t.Reported - *offset
		if known < 0 || known < int64(len(delta)) && !utf8.RuneStart(delta[known]) {
			return t, errs.Invalid("/text_offset", "out_of_range",
				"The run has %d bytes of text. Go on from there, counting UTF-8 bytes.", t.Reported)
		}
		delta = delta[min(known, int64(len(delta))):]
	}
	if int64(len(t.Kept)) == t.Reported && t.Reported < maxBytes {
		t.Kept += strings.ToValidUTF8(delta[:min(int64(len(delta)), maxBytes-t.Reported)], "")
	}
	t.Reported += int64(len(delta))
	return t, nil
}

// MergeSteps replaces the steps that are reported again, adds the new ones and keeps the last maxSteps.
func MergeSteps(steps, reported []api.RunStep, maxSteps int) []api.RunStep {
	steps = append([]api.RunStep{}, steps...)
	for _, step := range reported {
		if i := slices.IndexFunc(steps, func(s api.RunStep) bool { return s.ID == step.ID }); i >= 0 {
			steps[i] = step
		} else {
			steps = append(steps, step)
		}
	}
	return steps[max(len(steps)-maxSteps, 0):]
}
