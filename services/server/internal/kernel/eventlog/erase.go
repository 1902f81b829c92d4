package eventlog

import (
	"context"
	"math"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/eventlog/sqlcgen"
	"example.com/bothy/services/server/internal/kernel/lifecycle"
)

// OnErase deletes the events that were for a person alone, and puts their nameless form wherever a stored event names
// them. It must be the last subscriber, so that its sweep also meets the events of the others.
func (l *Log) OnErase(_ context.Context, e lifecycle.Erase) error {
	e.Later("events", func(ctx context.Context, position string) (lifecycle.Window, error) {
		after, _ := strconv.ParseInt(position, 10, 64) // The first position is no number, and stands for 0.
		end, err := l.eraseWindow(ctx, e, after)
		if err != nil || end == math.MaxInt64 {
			return lifecycle.Window{}, err
		}
		return lifecycle.Window{End: strconv.FormatInt(end, 10)}, nil
	})
	return nil
}

// eraseWindow returns the seq up to which it has worked, which is the largest integer for the last window.
func (l *Log) eraseWindow(ctx context.Context, e lifecycle.Erase, after int64) (int64, error) {
	ahead, err := l.queries.WindowEnd(ctx, sqlcgen.WindowEndParams{After: after, Max: lifecycle.WindowRows})
	if err != nil {
		return 0, err
	}
	end := int64(math.MaxInt64)
	if len(ahead) > 0 {
		end = ahead[0]
	}
	rows, err := l.queries.LockEventsNaming(ctx, sqlcgen.LockEventsNamingParams{
		After: after, UpTo: end, IDAsText: e.PersonID.String(), Max: lifecycle.WindowChanges,
	})
	if err != nil {
		return 0, err
	}
	if len(rows) == lifecycle.WindowChanges {
		end = rows[len(rows)-1].Seq
	}
	var rewritten sqlcgen.RewriteEventsParams
	for _, row := range rows {
		var payload any
		if err := json.Unmarshal(row.Payload, &payload); err != nil {
			return 0, err
		}
		unname(payload, e.Nameless)
		encoded, err := json.Marshal(payload)
		if err != nil {
			return 0, err
		}
		rewritten.Seqs = append(rewritten.Seqs, row.Seq)
		rewritten.Payloads = append(rewritten.Payloads, string(encoded))
	}
	if err := l.queries.RewriteEvents(ctx, rewritten); err != nil {
		return 0, err
	}
	return end, l.queries.DeleteEventsOf(ctx, sqlcgen.DeleteEventsOfParams{
		After: after, UpTo: end, PersonID: e.PersonID, Reactions: e.Messages,
	})
}

// unname rewrites every object in a decoded payload that represents the person. It goes by shape and not by the type
// of the event, so that a new type cannot be forgotten.
func unname(value any, person api.PrincipalRef) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			unname(item, person)
		}
	case map[string]any:
		id := any(person.ID.String())
		if value["id"] == id && value["display_name"] != nil {
			value["handle"], value["display_name"] = person.Handle, person.DisplayName
			value["disabled"], value["erased"] = true, true
			for _, member := range []string{"avatar_file_id", "time_zone", "expires_at"} {
				delete(value, member)
			}
		}
		// Beside the @handle in the text, a mention would tell who the person was.
		if mentioned, ok := value["mention_ids"].([]any); ok {
			value["mention_ids"] = slices.DeleteFunc(mentioned, func(other any) bool { return other == id })
		}
		for _, member := range value {
			unname(member, person)
		}
	}
}
