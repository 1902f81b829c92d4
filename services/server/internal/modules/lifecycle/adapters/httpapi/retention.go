package httpapi

import (
	"context"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/modules/lifecycle/app"
)

// RetentionHandler is the part of api.StrictServerInterface that retention answers.
type RetentionHandler struct{ Retention *app.Retention }

// GetRetention answers getRetention.
func (h RetentionHandler) GetRetention(
	ctx context.Context, _ api.GetRetentionRequestObject,
) (api.GetRetentionResponseObject, error) {
	result, err := h.Retention.Settings(ctx)
	return api.GetRetention200JSONResponse(result), err
}

// PreviewChannelRetention answers previewChannelRetention.
func (h RetentionHandler) PreviewChannelRetention(
	ctx context.Context, r api.PreviewChannelRetentionRequestObject,
) (api.PreviewChannelRetentionResponseObject, error) {
	result, err := h.Retention.PreviewChannel(ctx, r.ChannelID, r.Params.Days)
	return api.PreviewChannelRetention200JSONResponse(result), err
}

// PreviewSpaceRetention answers previewSpaceRetention.
func (h RetentionHandler) PreviewSpaceRetention(
	ctx context.Context, r api.PreviewSpaceRetentionRequestObject,
) (api.PreviewSpaceRetentionResponseObject, error) {
	result, err := h.Retention.PreviewSpace(ctx, r.SpaceID, r.Params.Days)
	return api.PreviewSpaceRetention200JSONResponse(result), err
}

// PreviewDirectRetention answers previewDirectRetention.
func (h RetentionHandler) PreviewDirectRetention(
	ctx context.Context, r api.PreviewDirectRetentionRequestObject,
) (api.PreviewDirectRetentionResponseObject, error) {
	result, err := h.Retention.PreviewDirect(ctx, r.Params.Days)
	return api.PreviewDirectRetention200JSONResponse(result), err
}
