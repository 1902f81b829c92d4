package httpserver

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"time"

	"example.com/bothy/services/server/internal/kernel/errs"
)

// ServeContent answers with bytes from the file store and that header, with ranges and conditions. If it returns an
// error before the first byte, nothing has been written.
func ServeContent(w http.ResponseWriter, request *http.Request, header http.Header, stored io.ReadSeeker) error {
	// Each range of a list would cost a request to S3. A server may send the whole file instead.
	if strings.Contains(request.Header.Get("Range"), ",") {
		request = request.Clone(request.Context())
		request.Header.Del("Range")
	}
	answer, content := &heldAnswer{ResponseWriter: w, header: header}, &checkedReader{ReadSeeker: stored}
	http.ServeContent(answer, request, "", time.Time{}, content)
	if content.failure != nil {
		// Once bytes have gone out, the server closes the connection short of the Content-Length instead.
		return content.failure
	}
	if answer.status < http.StatusBadRequest {
		answer.sendHead()
		return nil
	}
	switch answer.status {
	case http.StatusRequestedRangeNotSatisfiable:
		w.Header()["Content-Range"] = answer.header["Content-Range"]
		return errs.New(errs.RangeNotSatisfiable, "The Range is malformed or starts after the end of the file.")
	case http.StatusPreconditionFailed:
		return errs.New(errs.VersionConflict, "If-Match does not name the ETag of this file.")
	}
	return errs.New(errs.Unavailable, "The file store does not answer. Repeat the request shortly.").
		Because("storage_unavailable")
}

// ContentDisposition names the file exactly (RFC 8187), and in plain ASCII for
// programs such as curl that read only that.
func ContentDisposition(disposition, name string) string {
	plain := strings.Map(func(r rune) rune {
		if r < ' ' || r > '~' || strings.ContainsRune(`"\%;`, r) {
			return '_'
		}
		return r
	}, name)
	exact := strings.ReplaceAll(url.QueryEscape(name), "+", "%20")
	return fmt.Sprintf(`%s; filename="%s"; filename*=UTF-8''%s`, disposition, plain, exact)
}

// checkedReader remembers a failed Read, which http.ServeContent ignores.
type checkedReader struct {
	io.ReadSeeker
	failure error
}

func (r *checkedReader) Read(p []byte) (int, error) {
	n, err := r.ReadSeeker.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		r.failure = err
	}
	return n, err
}

// heldAnswer holds back the status and headers of http.ServeContent until the store has delivered the first byte,
// and its plain-text errors for good. Until then the chain can still write a problem instead.
type heldAnswer struct {
	http.ResponseWriter
	header http.Header
	status int
	sent   bool
}

func (a *heldAnswer) Header() http.Header { return a.header }

func (a *heldAnswer) WriteHeader(status int) { a.status = status }

func (a *heldAnswer) Write(p []byte) (int, error) {
	if a.status >= http.StatusBadRequest {
		return len(p), nil
	}
	a.sendHead()
	return a.ResponseWriter.Write(p)
}

func (a *heldAnswer) sendHead() {
	if !a.sent {
		a.sent = true
		maps.Copy(a.ResponseWriter.Header(), a.header)
		a.ResponseWriter.WriteHeader(a.status)
	}
}
