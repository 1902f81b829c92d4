package httpapi

import (
	"context"

	"example.com/bothy/services/server/internal/api"
)

// GetFile returns the facts and the state of a file.
func (h *Handler) GetFile(ctx context.Context, r api.GetFileRequestObject) (api.GetFileResponseObject, error) {
	file, err := h.service.File(ctx, r.FileID)
	return api.GetFile200JSONResponse(file), err
}

// GetFileText returns the text of a file, or why it has none.
func (h *Handler) GetFileText(
	ctx context.Context,
	r api.GetFileTextRequestObject,
) (api.GetFileTextResponseObject, error) {
	text, err := h.service.Text(ctx, r.FileID)
	return api.GetFileText200JSONResponse(text), err
}

// ListFiles returns a page of the files that the caller can read.
func (h *Handler) ListFiles(ctx context.Context, r api.ListFilesRequestObject) (api.ListFilesResponseObject, error) {
	list, err := h.service.ListFiles(ctx, r.Params)
	return api.ListFiles200JSONResponse(list), err
}

// DeleteFile deletes a file that is not attached.
func (h *Handler) DeleteFile(ctx context.Context, r api.DeleteFileRequestObject) (api.DeleteFileResponseObject, error) {
	return api.DeleteFile204Response{}, h.service.DeleteFile(ctx, r.FileID)
}

// DeleteAvatar removes the picture of the caller.
func (h *Handler) DeleteAvatar(
	ctx context.Context,
	_ api.DeleteAvatarRequestObject,
) (api.DeleteAvatarResponseObject, error) {
	return api.DeleteAvatar204Response{}, h.service.DeleteAvatar(ctx)
}

// GetStorage describes the store and the scanner.
func (h *Handler) GetStorage(ctx context.Context, _ api.GetStorageRequestObject) (api.GetStorageResponseObject, error) {
	storage, err := h.service.Storage(ctx)
	return api.GetStorage200JSONResponse(storage), err
}
