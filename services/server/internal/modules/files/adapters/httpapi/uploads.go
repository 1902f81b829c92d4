// Package httpapi serves the operations of the files module.
package httpapi

import (
	"context"
	"io"
	"net/http"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/modules/files/app"
	"example.com/bothy/services/server/internal/platform/httpserver"
	"example.com/bothy/services/server/internal/platform/idempotency"
)

// Handler implements its part of api.StrictServerInterface.
type Handler struct {
	service *app.Service
}

// New returns the handler of service.
func New(service *app.Service) *Handler { return &Handler{service: service} }

func rawBody(ctx context.Context, body io.Reader) app.Body {
	return app.Body{Reader: body, Length: httpserver.Request(ctx).ContentLength}
}

// CreateUpload announces a file.
func (h *Handler) CreateUpload(
	ctx context.Context,
	r api.CreateUploadRequestObject,
) (api.CreateUploadResponseObject, error) {
	session, err := h.service.CreateUpload(ctx, r.ChannelID, *r.Body)
	return api.CreateUpload201JSONResponse(session), err
}

// UploadPart takes one part.
func (h *Handler) UploadPart(ctx context.Context, r api.UploadPartRequestObject) (api.UploadPartResponseObject, error) {
	result, err := h.service.PutPart(ctx, r.FileID, r.PartNumber, r.Params.ContentDigest, rawBody(ctx, r.Body))
	return api.UploadPart200JSONResponse(result), err
}

// GetUpload lists the confirmed parts.
func (h *Handler) GetUpload(ctx context.Context, r api.GetUploadRequestObject) (api.GetUploadResponseObject, error) {
	state, err := h.service.UploadState(ctx, r.FileID)
	return api.GetUpload200JSONResponse(state), err
}

// CompleteUpload queues the check.
func (h *Handler) CompleteUpload(
	ctx context.Context,
	r api.CompleteUploadRequestObject,
) (api.CompleteUploadResponseObject, error) {
	file, err := h.service.CompleteUpload(ctx, r.FileID, r.Body.Parts)
	return api.CompleteUpload200JSONResponse(file), err
}

// AbortUpload ends an open upload.
func (h *Handler) AbortUpload(
	ctx context.Context,
	r api.AbortUploadRequestObject,
) (api.AbortUploadResponseObject, error) {
	return api.AbortUpload204Response{}, h.service.AbortUpload(ctx, r.FileID)
}

// UploadFile takes a whole file.
func (h *Handler) UploadFile(ctx context.Context, r api.UploadFileRequestObject) (api.UploadFileResponseObject, error) {
	answer, err := h.service.UploadFile(ctx, r.ChannelID, r.Params.Name, r.Params.IdempotencyKey, rawBody(ctx, r.Body))
	return encodedFile(answer), err
}

// encodedFile is an answer as it is stored for its Idempotency-Key.
type encodedFile idempotency.Answer

func (f encodedFile) VisitUploadFileResponse(w http.ResponseWriter) error {
	if f.Replayed {
		w.Header().Set("Idempotent-Replay", "true")
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(f.Status)
	_, err := w.Write(f.Body)
	return err
}

// SetAvatar takes the picture of the caller.
func (h *Handler) SetAvatar(ctx context.Context, r api.SetAvatarRequestObject) (api.SetAvatarResponseObject, error) {
	file, err := h.service.SetAvatar(ctx, rawBody(ctx, r.Body))
	return api.SetAvatar201JSONResponse(file), err
}
