package app

import (
	"context"
	"time"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/lifecycle"
	"example.com/bothy/services/server/internal/modules/automations/adapters/postgres/sqlcgen"
)

// exported is an automation in an export. It holds nothing with which one could post through a hook.
type exported struct {
	api.AutomationRef
	ChannelID    ids.ID           `json:"channel_id"`
	SponsorID    ids.ID           `json:"sponsor_id"`
	AgentID      ids.ID           `json:"agent_id,omitzero"`
	Instructions string           `json:"instructions,omitzero"`
	PausedReason api.PausedReason `json:"paused_reason,omitzero"`
	Format       string           `json:"format,omitzero"`
	Events       []string         `json:"events,omitempty"`
	Cron         string           `json:"cron,omitzero"`
	At           time.Time        `json:"at,omitzero"`
	TimeZone     string           `json:"time_zone,omitzero"`
	CreatedAt    time.Time        `json:"created_at"`
}

// OnExport adds the automations of the channel, or those that the person sponsors.
func (s *Service) OnExport(ctx context.Context, e lifecycle.Export) error {
	rows, err := s.queries.ExportAutomations(ctx, sqlcgen.ExportAutomationsParams{
		PersonID: e.PersonID, ChannelID: e.ChannelID,
	})
	if err != nil {
		return err
	}
	for _, row := range rows {
		a := row.Automation
		// Instructions are for those who manage the channel, which a former sponsor does not.
		if manages, err := e.Allows(ctx, authorize.AutomationManage, authorize.Channel(a.ChannelID)); err != nil {
			return err
		} else if !manages {
			continue
		}
		if err := e.Hold(ctx, lifecycle.Source{Kind: lifecycle.FromManagedChannel, ID: a.ChannelID}); err != nil {
			return err
		}
		if err := e.Add("automations", exported{
			AutomationRef: refOf(a), ChannelID: a.ChannelID, SponsorID: a.SponsorID, AgentID: a.AgentID,
			Instructions: a.Instructions, PausedReason: a.PausedReason, CreatedAt: a.CreatedAt,
			Format: string(row.Format), Events: row.Events,
			Cron: string(row.Cron), At: row.OnceAt, TimeZone: string(row.TimeZone),
		}); err != nil {
			return err
		}
	}
	return nil
}

// OnErase pauses what the person sponsors. An automation belongs to its channel, so it stays for another manager.
func (s *Service) OnErase(ctx context.Context, e lifecycle.Erase) error {
	sponsorships, err := s.queries.Sponsorships(ctx, sqlcgen.SponsorshipsParams{PersonIDs: []ids.ID{e.PersonID}})
	if err != nil {
		return err
	}
	for _, sponsorship := range sponsorships {
		if err := s.pauseSponsored(ctx, sponsorship); err != nil {
			return err
		}
	}
	return nil
}
