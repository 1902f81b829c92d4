package app

import (
	"context"

	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/lifecycle"
	"example.com/bothy/services/server/internal/modules/runs/adapters/postgres/sqlcgen"
	"example.com/bothy/services/server/internal/modules/runs/domain"
)

// exportPage is small, because each run comes with its whole text and all its steps.
const exportPage = 25

// OnExport adds the runs of the channel, or those that the person has started.
func (s *Service) OnExport(ctx context.Context, e lifecycle.Export) error {
	for last := (sqlcgen.Run{}); ; {
		rows, err := s.runsAfter(ctx, e, last)
		if err != nil || len(rows) == 0 {
			return err
		}
		if err := s.exportRuns(ctx, e, rows); err != nil {
			return err
		}
		if err := e.Rest(ctx); err != nil {
			return err
		}
		last = rows[len(rows)-1]
	}
}

func (s *Service) runsAfter(ctx context.Context, e lifecycle.Export, last sqlcgen.Run) ([]sqlcgen.Run, error) {
	if e.ChannelID != ids.None {
		return s.queries.ExportRunsOfChannel(ctx, sqlcgen.ExportRunsOfChannelParams{
			ChannelID: e.ChannelID, After: last.ID, Fetch: exportPage,
		})
	}
	return s.queries.ExportRunsOfPerson(ctx, sqlcgen.ExportRunsOfPersonParams{
		PersonID: e.PersonID, AfterTime: last.QueuedAt, After: last.ID, Fetch: exportPage,
	})
}

// exportRuns leaves out the text and the steps of an active run. They leave with its reply, which it has yet to post,
// so the export could not be withdrawn then.
func (s *Service) exportRuns(ctx context.Context, e lifecycle.Export, rows []sqlcgen.Run) error {
	var readable []sqlcgen.Run
	var ended []ids.ID
	var sources []lifecycle.Source
	for _, row := range rows {
		if reads, err := e.Reads(ctx, row.ChannelID); err != nil {
			return err
		} else if !reads {
			continue
		}
		readable = append(readable, row)
		sources = append(sources, lifecycle.Source{Kind: lifecycle.FromThread, ID: row.ThreadID})
		if domain.Active(row.State) {
			continue
		}
		ended = append(ended, row.ID)
		sources = append(sources, lifecycle.Source{Kind: lifecycle.FromRun, ID: row.ID})
		for _, id := range []ids.ID{row.TriggeringMessageID, row.AnchorMessageID, row.InputMessageID, row.ReplyMessageID} {
			sources = append(sources, lifecycle.Source{Kind: lifecycle.FromMessage, ID: id})
		}
	}
	if err := e.Hold(ctx, sources...); err != nil {
		return err
	}
	whole, err := s.readProgress(ctx, 0, ended...)
	if err != nil {
		return err
	}
	for _, row := range readable {
		view := summary(row)
		if p, ok := whole[row.ID]; ok {
			view = p.addTo(withStatus(p.Run))
		} else if !domain.Active(row.State) {
			continue // It has left before it was held.
		}
		if err := e.Add("runs", view); err != nil {
			return err
		}
	}
	return nil
}
