// Package httpapi connects the operations of sync to its use cases.
package httpapi

import (
	"context"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/modules/sync/app"
)

// Handler is this module's part of api.StrictServerInterface.
type Handler struct{ Service *app.Service }

// ListEvents answers listEvents.
func (h Handler) ListEvents(ctx context.Context, r api.ListEventsRequestObject) (api.ListEventsResponseObject, error) {
	result, err := h.Service.CatchUp(ctx, r.Params)
	return api.ListEvents200JSONResponse(result), err
}

// GetSnapshot answers getSnapshot.
func (h Handler) GetSnapshot(
	ctx context.Context,
	_ api.GetSnapshotRequestObject,
) (api.GetSnapshotResponseObject, error) {
	result, err := h.Service.Snapshot(ctx)
	return api.GetSnapshot200JSONResponse(result), err
}
