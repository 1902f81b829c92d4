package httpapi

import (
	"context"
	"net/http"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/modules/lifecycle/app"
	"example.com/bothy/services/server/internal/platform/httpserver"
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
	zip, err := h.Exports.Download(ctx, r.ExportID)
	return download{Zip: zip, request: httpserver.Request(ctx)}, err
}

type download struct {
	app.Zip
	request *http.Request
}

func (d download) VisitDownloadExportResponse(w http.ResponseWriter) error {
	defer d.Content.Close()
	return httpserver.ServeContent(w, d.request, http.Header{
		"Content-Type":                 {"application/zip"},
		"Content-Disposition":          {httpserver.ContentDisposition("attachment", d.Name)},
		"Cross-Origin-Resource-Policy": {"same-origin"},
		"Cache-Control":                {"no-store"},
		"Etag":                         {d.ETag},
	}, d.Content)
}
