package httpapi

import (
	"context"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/modules/lifecycle/app"
)

// ExportHandler is the part of api.StrictServerInterface that concerns exports.
type ExportHandler struct{ Exports *app.Exports }

// CreateExport answers createExport.
func (h ExportHandler) CreateExport(
	ctx context.Context, r api.CreateExportRequestObject,
) (api.CreateExportResponseObject, error) {
	result, err := h.Exports.Create(ctx, *r.Body)
	return api.CreateExport202JSONResponse(result), err
}

// ListExports answers listExports.
func (h ExportHandler) ListExports(
	ctx context.Context, _ api.ListExportsRequestObject,
) (api.ListExportsResponseObject, error) {
	result, err := h.Exports.List(ctx)
	return api.ListExports200JSONResponse(result), err
}

// GetExport answers getExport.
func (h ExportHandler) GetExport(
	ctx context.Context, r api.GetExportRequestObject,
) (api.GetExportResponseObject, error) {
	result, err := h.Exports.Get(ctx, r.ExportID)
	return api.GetExport200JSONResponse(result), err
}

// DeleteExport answers deleteExport.
func (h ExportHandler) DeleteExport(
	ctx context.Context, r api.DeleteExportRequestObject,
) (api.DeleteExportResponseObject, error) {
	return api.DeleteExport204Response{}, h.Exports.Delete(ctx, r.ExportID)
}

// DownloadExport answers downloadExport.
func (h ExportHandler) DownloadExport(
	ctx context.Context, r api.DownloadExportRequestObject,
) (api.DownloadExportResponseObject, error) {
	if _, err := h.Exports.Get(ctx, r.ExportID); err != nil {
		return nil, err
	}
	return nil, errs.New(errs.Conflict, "This export is not ready.").Because("export_not_ready")
}
