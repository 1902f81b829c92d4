package notify_test

import (
	"context"
	"path"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/lifecycle"
	"example.com/bothy/services/server/internal/kernel/txn"
	h "example.com/bothy/services/server/test/harness"
)

func TestAnExportHoldsNoEndpointOrKey(t *testing.T) {
	t.Parallel()
	w, service := pushWorld(t)
	device := w.Alex.NewDevice(service)
	subscription := w.Alex.AddDevice(device)
	w.Sam.AddDevice(w.Sam.NewDevice(service))
	w.Alex.Patch(h.Object{"quiet_hours": nights}, settingsPath).OK()
	export := func(e lifecycle.Export) map[string][]any {
		lists := map[string][]any{}
		e.Add = func(list string, record any) error { lists[list] = append(lists[list], record); return nil }
		require.NoError(t, w.DB.Run(t.Context(), func(ctx context.Context) error { return txn.Publish(ctx, e) }))
		return lists
	}

	lists := export(lifecycle.Export{PersonID: w.Alex.ID})

	subscription.Current = false
	assert.Equal(t, []any{subscription}, lists["push_subscriptions"])
	assert.Equal(t, []any{settingsOf(w.Alex)}, lists["notification_settings"])
	text, err := json.Marshal(lists)
	require.NoError(t, err)
	for _, secret := range []string{path.Base(device.Endpoint), device.Keys.Auth, device.Keys.P256DH} {
		assert.NotContains(t, string(text), secret)
	}
	ofChannel := export(lifecycle.Export{ChannelID: w.Allgemein.ID})
	delete(ofChannel, "grants")
	assert.Empty(t, ofChannel)
}

func TestErasureTakesOnePersonsRows(t *testing.T) {
	t.Parallel()
	w, service := pushWorld(t)
	for _, person := range []*h.Client{w.Alex, w.Sam} {
		person.AddDevice(person.NewDevice(service))
		person.Patch(h.Object{"quiet_hours": nights}, settingsPath).OK()
		person.Listen().SetActive(true)
	}

	require.NoError(t, w.DB.Run(t.Context(), func(ctx context.Context) error {
		return txn.Publish(ctx, lifecycle.Erase{PersonID: w.Alex.ID})
	}))

	for _, table := range []string{"push_subscriptions", "notification_settings", "socket_activity"} {
		assert.Zero(t, w.Count(table+" WHERE principal_id = $1", w.Alex.ID), table)
		assert.Equal(t, 1, w.Count(table), table)
	}
	assert.Equal(t, 1, w.Count("event_log WHERE payload::text LIKE '%quiet_hours%'"), "only Sam's event has any")
	assert.Equal(t, nights, settingsOf(w.Sam).QuietHours)
	w.Alex.Events(0) // The redacted event still fits the catalogue.
}

func TestTheSweepDeletesOnlyWhatHasEnded(t *testing.T) {
	t.Parallel()
	w, service := pushWorld(t)
	phone := logIn(w, w.Alex)
	phone.AddDevice(phone.NewDevice(service))
	// More rows than the sweep reads at once follow, each with a login that is gone.
	w.Exec(`INSERT INTO push_subscriptions
			(id, principal_id, credential_id, endpoint, p256dh, auth, name, origin, created_at)
		SELECT gen_random_uuid(), $1, gen_random_uuid(), endpoint || n, p256dh, auth, name, origin, created_at
		FROM push_subscriptions, generate_series(1, 1200) n`, w.Sam.ID)
	kept := w.Alex.AddDevice(w.Alex.NewDevice(service))
	phone.Post(nil, "/auth/logout").OK()
	head := w.Head()

	w.RunPeriodic("notify.sweep")

	assert.Equal(t, 1, w.Count("push_subscriptions"))
	assert.Equal(t, []api.PushSubscription{kept}, w.Alex.Devices())
	assert.Equal(t, []string{"push_subscriptions.changed"}, h.Types(w.Alex.Events(head)))
}
