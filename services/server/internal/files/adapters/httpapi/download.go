package httpapi

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"time"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/files/app"
	"example.com/bothy/services/server/internal/files/domain"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/platform/httpserver"
)

// DownloadFile serves the bytes of a file.
func (h *Handler) DownloadFile(ctx context.Context, r api.DownloadFileRequestObject) (api.DownloadFileResponseObject, error) {
	found, err := h.service.Download(ctx, r.FileID)
	return download{Download: found, request: httpserver.Request(ctx)}, err
}

// DownloadThumbnail serves the preview of an image.
func (h *Handler) DownloadThumbnail(ctx context.Context, r api.DownloadThumbnailRequestObject) (api.DownloadThumbnailResponseObject, error) {
	found, err := h.service.Thumbnail(ctx, r.FileID, r.Size)
	return download{Download: found, request: httpserver.Request(ctx)}, err
}

type download struct {
	app.Download
	request *http.Request
}

func (d download) VisitDownloadThumbnailResponse(w http.ResponseWriter) error {
	return d.VisitDownloadFileResponse(w)
}

func (d download) VisitDownloadFileResponse(w http.ResponseWriter) error {
	defer d.Content.Close()
	request := d.request
	// Each range of a list would cost a request to S3. A server may send the whole file instead.
	if strings.Contains(request.Header.Get("Range"), ",") {
		request = request.Clone(request.Context())
		request.Header.Del("Range")
	}
	answer := &successOnly{ResponseWriter: w, header: d.header()}
	http.ServeContent(answer, request, "", time.Time{}, d.Content)
	switch answer.refused {
	case 0:
		return nil
	case http.StatusRequestedRangeNotSatisfiable:
		w.Header()["Content-Range"] = answer.header["Content-Range"]
		return errs.New(errs.RangeNotSatisfiable, "The Range is malformed or starts after the end of the file.")
	case http.StatusPreconditionFailed:
		return errs.New(errs.VersionConflict, "If-Match does not name the ETag of this file.")
	}
	return errs.New(errs.Unavailable, "The file store does not answer. Repeat the request shortly.").Because("storage_unavailable")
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
	return http.Header{
		"Content-Type":                 {contentType},
		"Content-Disposition":          {contentDisposition(disposition, d.Name)},
		"Content-Security-Policy":      {"sandbox; default-src 'none'; media-src 'self'; img-src 'self'; style-src 'unsafe-inline'"},
		"Cross-Origin-Resource-Policy": {"same-origin"},
		// Rights are decided again on every request, so a cached copy must be revalidated.
		"Cache-Control": {"private, no-cache"},
		"Etag":          {d.ETag},
	}
}

// contentDisposition names the file exactly (RFC 8187), and in plain ASCII for
// programs such as curl that read only that.
func contentDisposition(disposition, name string) string {
	plain := strings.Map(func(r rune) rune {
		if r < ' ' || r > '~' || strings.ContainsRune(`"\%;`, r) {
			return '_'
		}
		return r
	}, name)
	exact := strings.ReplaceAll(url.QueryEscape(name), "+", "%20")
	return fmt.Sprintf(`%s; filename="%s"; filename*=UTF-8''%s`, disposition, plain, exact)
}

// successOnly holds back the plain-text errors of http.ServeContent, and with
// them the headers of the file, so that the chain can write a problem instead.
type successOnly struct {
	http.ResponseWriter
	header  http.Header
	refused int
}

func (s *successOnly) Header() http.Header { return s.header }

func (s *successOnly) WriteHeader(status int) {
	if status >= http.StatusBadRequest {
		s.refused = status
		return
	}
	maps.Copy(s.ResponseWriter.Header(), s.header)
	s.ResponseWriter.WriteHeader(status)
}

func (s *successOnly) Write(p []byte) (int, error) {
	if s.refused != 0 {
		return len(p), nil
	}
	return s.ResponseWriter.Write(p)
}
