package httpapi

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/actor"
	"example.com/bothy/services/server/internal/modules/files/app"
	"example.com/bothy/services/server/internal/modules/files/domain"
	"example.com/bothy/services/server/internal/platform/httpserver"
)

// DownloadFile serves the bytes of a file.
func (h *Handler) DownloadFile(
	ctx context.Context,
	r api.DownloadFileRequestObject,
) (api.DownloadFileResponseObject, error) {
	found, err := h.service.Download(ctx, r.FileID)
	return newDownload(ctx, found), err
}

// DownloadThumbnail serves the preview of an image.
func (h *Handler) DownloadThumbnail(
	ctx context.Context,
	r api.DownloadThumbnailRequestObject,
) (api.DownloadThumbnailResponseObject, error) {
	found, err := h.service.Thumbnail(ctx, r.FileID, r.Size)
	return newDownload(ctx, found), err
}

// CreateFileTicket returns an address that serves a file without a credential.
func (h *Handler) CreateFileTicket(
	ctx context.Context,
	r api.CreateFileTicketRequestObject,
) (api.CreateFileTicketResponseObject, error) {
	request := cmp.Or(r.Body, &api.FileTicketCreate{})
	ticket, err := h.service.CreateTicket(ctx, r.FileID, *request, httpserver.Request(ctx).Host)
	return api.CreateFileTicket201JSONResponse(ticket), err
}

type download struct {
	app.Download
	request *http.Request
	// byLogin says that a browser asks with its login, and no program with a token.
	byLogin bool
}

func newDownload(ctx context.Context, found app.Download) download {
	byLogin := actor.From(ctx).Credential.Kind == actor.Login
	return download{Download: found, request: httpserver.Request(ctx), byLogin: byLogin}
}

func (d download) VisitDownloadThumbnailResponse(w http.ResponseWriter) error {
	return d.VisitDownloadFileResponse(w)
}

func (d download) VisitDownloadFileResponse(w http.ResponseWriter) error {
	defer d.Content.Close()
	return httpserver.ServeContent(w, d.request, d.header(), d.Content)
}

func (d download) header() http.Header {
	disposition, contentType := "attachment", d.MIMEType
	if domain.Inline(d.MIMEType) {
		disposition = "inline"
	}
	// A script tag heeds neither the disposition nor the policy, only the type.
	if d.MIMEType == "text/javascript" {
		contentType = "application/octet-stream"
	}
	// Chromium's player loads the address again, which 'self' forbids to a page without an origin. No script runs
	// either way.
	sandbox := "sandbox"
	if strings.HasPrefix(d.MIMEType, "audio/") || strings.HasPrefix(d.MIMEType, "video/") {
		sandbox += " allow-same-origin"
	}
	header := http.Header{
		"Content-Type":        {contentType},
		"Content-Disposition": {httpserver.ContentDisposition(disposition, d.Name)},
		"Content-Security-Policy": {
			sandbox + "; default-src 'none'; media-src 'self'; img-src 'self'; style-src 'unsafe-inline'",
		},
		"Cross-Origin-Resource-Policy": {"same-origin"},
		// Rights are decided again on every request, so a cached copy must be revalidated.
		"Cache-Control": {"private, no-cache"},
		"Etag":          {d.ETag},
	}
	if d.byLogin {
		// A browser's cache would keep the bytes after signing out, and after the loss of the channel.
		header.Set("Cache-Control", "no-store")
	}
	if httpserver.HasTicket(d.request) {
		// The address is a secret. No browser adds it to a request by itself, so any page that has it may use it.
		header.Set("Cache-Control", "no-store")
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("Cross-Origin-Resource-Policy", "cross-origin")
	}
	return header
}
