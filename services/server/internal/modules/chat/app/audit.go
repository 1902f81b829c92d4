package app

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/auditlog"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/chat"
	"example.com/bothy/services/server/internal/modules/chat/adapters/postgres/sqlcgen"
)

// auditSpace records a space's name, and what differs from before. That is zero for a new space.
func (s *Service) auditSpace(ctx context.Context, action api.EventType, before, after sqlcgen.Space) error {
	details := nameDetails(before.Name, after.Name)
	if after.DefaultOperatorAgentID != before.DefaultOperatorAgentID {
		details["operator_agent_id"] = auditedID(after.DefaultOperatorAgentID)
	}
	if after.RetentionDays != before.RetentionDays {
		details["retention_days"] = strconv.Itoa(after.RetentionDays)
	}
	return s.Audit.Record(ctx, auditlog.Entry{
		Action: string(action), TargetKind: "space", TargetID: after.ID, Details: details,
	})
}

// auditChannel records a channel's name and settings, and which of them differ from before. That is zero for a new
// channel.
func (s *Service) auditChannel(ctx context.Context, action string, before, after chat.Channel) error {
	details, old := nameDetails(before.Name, after.Name), settingsOf(before)
	var changed []string
	for key, value := range settingsOf(after) {
		if value != old[key] {
			changed = append(changed, key)
		}
		// These two are somebody's text, so the log only says that they have changed.
		if key != "topic" && key != "prompt" {
			details[key] = value
		}
	}
	if before.ID != ids.None {
		slices.Sort(changed)
		details["changed"] = strings.Join(changed, " ")
	}
	return s.Audit.Record(ctx, auditlog.Entry{
		Action: action, TargetKind: "channel", TargetID: after.ID, Details: details,
	})
}

func settingsOf(c chat.Channel) map[string]string {
	return map[string]string{
		"topic":                  c.Topic,
		"prompt":                 c.Prompt,
		"private":                strconv.FormatBool(c.Private),
		"read_only":              strconv.FormatBool(c.ReadOnly),
		"archived":               strconv.FormatBool(c.Archived),
		"posting":                string(c.Posting),
		"operator_agent_id":      auditedID(c.Operator),
		"require_mention":        strconv.FormatBool(c.RequireMention),
		"thread_require_mention": strconv.FormatBool(c.ThreadRequireMention),
		"auto_thread":            strconv.FormatBool(c.AutoThread),
		"allow_handoffs":         strconv.FormatBool(c.AllowHandoffs),
		"retention_days":         strconv.Itoa(c.KeptDays),
		"auto_join":              strconv.FormatBool(c.AutoJoin != nil && *c.AutoJoin),
	}
}

func nameDetails(before, after string) map[string]string {
	details := map[string]string{"name": after}
	if before != "" && before != after {
		details["old_name"] = before
	}
	return details
}

func auditedID(id ids.ID) string {
	if id == ids.None {
		return "none"
	}
	return id.String()
}
