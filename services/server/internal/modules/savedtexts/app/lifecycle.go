package app

import (
	"context"
	"math"

	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/lifecycle"
	"example.com/bothy/services/server/internal/modules/savedtexts/adapters/postgres/sqlcgen"
)

// OnExport adds the list of the person or of the channel. saved_texts.max_count bounds it.
func (s *Service) OnExport(ctx context.Context, e lifecycle.Export) error {
	if e.PersonID != ids.None && !e.Private() {
		return nil
	}
	rows, err := s.queries.SavedTexts(ctx, sqlcgen.SavedTextsParams{
		PersonID: e.PersonID, ChannelID: e.ChannelID, Fetch: math.MaxInt64,
	})
	if err != nil {
		return err
	}
	for _, row := range rows {
		if err := e.Add("saved_texts", view(row)); err != nil {
			return err
		}
	}
	return nil
}

// OnErase deletes a person's own texts. Those that they gave to a channel stay.
func (s *Service) OnErase(ctx context.Context, e lifecycle.Erase) error {
	deleted, err := s.queries.DeleteOwnSavedTexts(ctx, e.PersonID)
	if err != nil {
		return err
	}
	return s.Keys.Redact(ctx, deleted...)
}
