package httpapi

import (
	"context"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/page"
)

// RequestRelease asks the owners to release a file.
func (h *Handler) RequestRelease(
	ctx context.Context,
	r api.RequestReleaseRequestObject,
) (api.RequestReleaseResponseObject, error) {
	file, err := h.service.RequestRelease(ctx, r.FileID)
	return api.RequestRelease200JSONResponse(file), err
}

// ListReleaseRequests returns a page of the requests that wait for an owner.
func (h *Handler) ListReleaseRequests(
	ctx context.Context,
	r api.ListReleaseRequestsRequestObject,
) (api.ListReleaseRequestsResponseObject, error) {
	list, err := h.service.ReleaseRequests(ctx, page.Request{Cursor: r.Params.Cursor, Limit: r.Params.Limit})
	return api.ListReleaseRequests200JSONResponse(list), err
}

// ReleaseFile takes a file out of quarantine.
func (h *Handler) ReleaseFile(
	ctx context.Context,
	r api.ReleaseFileRequestObject,
) (api.ReleaseFileResponseObject, error) {
	file, err := h.service.Release(ctx, r.FileID)
	return api.ReleaseFile200JSONResponse(file), err
}

// DeclineRelease leaves a file in quarantine and ends its request.
func (h *Handler) DeclineRelease(
	ctx context.Context,
	r api.DeclineReleaseRequestObject,
) (api.DeclineReleaseResponseObject, error) {
	return api.DeclineRelease204Response{}, h.service.DeclineRelease(ctx, r.FileID)
}
