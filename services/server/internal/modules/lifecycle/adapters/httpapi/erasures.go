package httpapi

import (
	"context"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/modules/lifecycle/app"
)

// ErasureHandler is the part of api.StrictServerInterface that erases people.
type ErasureHandler struct{ Erasures *app.Erasures }

// EraseUser answers eraseUser.
func (h ErasureHandler) EraseUser(
	ctx context.Context, r api.EraseUserRequestObject,
) (api.EraseUserResponseObject, error) {
	result, err := h.Erasures.Erase(ctx, r.UserID, *r.Body)
	return api.EraseUser202JSONResponse(result), err
}

// GetErasure answers getErasure.
func (h ErasureHandler) GetErasure(
	ctx context.Context, r api.GetErasureRequestObject,
) (api.GetErasureResponseObject, error) {
	result, err := h.Erasures.Erasure(ctx, r.UserID)
	return api.GetErasure200JSONResponse(result), err
}

// PreviewErasure answers previewErasure.
func (h ErasureHandler) PreviewErasure(
	ctx context.Context, r api.PreviewErasureRequestObject,
) (api.PreviewErasureResponseObject, error) {
	result, err := h.Erasures.Preview(ctx, r.UserID)
	return api.PreviewErasure200JSONResponse(result), err
}
