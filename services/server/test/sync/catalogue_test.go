package sync_test

import (
	"context"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/eventlog"
	h "example.com/bothy/services/server/test/harness"
)

const eventSchema = "/components/schemas/Event"

func eventTypes() []any { return h.Spec().Object("/components/schemas/EventType")["enum"].([]any) }

func TestCatalogue_GivesEachTypeOnePayload(t *testing.T) {
	t.Parallel()
	var withPayload []any
	for _, entry := range h.Spec().Object(eventSchema)["oneOf"].([]any) {
		members := entry.(map[string]any)["properties"].(map[string]any)
		assert.Contains(t, members["payload"], "$ref")
		withPayload = append(withPayload, members["type"].(map[string]any)["enum"].([]any)...)
	}
	assert.ElementsMatch(t, eventTypes(), withPayload)
}

func TestCatalogue_RefusesWhatDoesNotFit(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	head := w.Head()
	w.Alex.Say(w.Main, "Hello")
	event := w.Alex.Events(head)[0]
	validateAs := func(eventType api.EventType) error {
		event.Type = eventType
		encoded, err := json.Marshal(event)
		require.NoError(t, err)
		return h.Validate(eventSchema, encoded)
	}
	require.NoError(t, validateAs(api.EventTypeMessageUpdated))
	require.Error(t, validateAs(api.EventTypeThreadUpdated), "the payload of another type")
	require.Error(t, validateAs("message.invented"))

	require.ErrorContains(t, w.DB.Run(t.Context(), func(ctx context.Context) error {
		return w.Events.Append(ctx, eventlog.Event{Type: "message.invented", Payload: event.Payload})
	}), "catalogue")
}
