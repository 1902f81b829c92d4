package app

import (
	"context"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/eventlog"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/lifecycle"
)

// OnExport adds a person's settings, devices and recent pushes. It leaves out endpoints and keys, as the API does.
func (s *Service) OnExport(ctx context.Context, e lifecycle.Export) error {
	if !e.Private() {
		return nil
	}
	person := []ids.ID{e.PersonID}
	settings, err := s.settingsOf(ctx, person)
	if err != nil {
		return err
	}
	if err := e.Add("notification_settings", settings[e.PersonID]); err != nil {
		return err
	}
	rows, err := s.queries.SubscriptionsOf(ctx, person)
	if err != nil {
		return err
	}
	for _, row := range rows {
		if err := e.Add("push_subscriptions", subscriptionView(row, ids.None)); err != nil {
			return err
		}
	}
	return s.exportDeliveries(ctx, e)
}

// OnErase deletes all that the module keeps of a person.
func (s *Service) OnErase(ctx context.Context, e lifecycle.Erase) error {
	if err := s.queries.ErasePerson(ctx, e.PersonID); err != nil {
		return err
	}
	return s.Events.Redact(ctx, eventlog.Redaction{
		Kind: settingsKind, ID: e.PersonID, Payload: api.NotificationSettingsPayload{Settings: defaultSettings},
	})
}
