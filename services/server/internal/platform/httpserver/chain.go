package httpserver

import (
	"bytes"
	"context"
	"errors"
	"io"
	"mime"
	"net/http"
	"strconv"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/platform/apispec"
)

// answerMargin is the time left to write the refusal of a request that timed out.
const answerMargin = 5 * time.Second

func (s *server) chain(op *apispec.Operation, handle step) step {
	timeout := s.Config.HTTP.RequestTimeout
	switch op.Timeout {
	case "transfer":
		timeout = s.Config.HTTP.TransferTimeout
	case "poll":
		timeout += s.Config.Sync.PollMaxWait
	}
	// A transfer must not run inside a unit of work, so its handler records
	// its own key once the body has arrived.
	keyed := op.Takes("header", keyHeader) && op.Timeout != "transfer"
	paged := op.Takes("query", "limit")

	serve := func(ctx context.Context, w http.ResponseWriter, r *http.Request) (err error) {
		r = r.WithContext(authorize.WithTrail(ctx))
		if err := op.ValidateParameters(r); err != nil {
			return err
		}
		if paged {
			s.applyPageLimit(r)
		}
		var body []byte
		if op.Body != nil {
			if body, err = s.readJSON(w, r); err != nil {
				return err
			}
			if err := op.ValidateBody(body); err != nil {
				return err
			}
			r.Body = io.NopCloser(bytes.NewReader(body))
		}
		if keyed && r.Header.Get(keyHeader) != "" {
			return s.serveIdempotent(w, r, op, body, handle)
		}
		return handle(w, r)
	}

	return func(w http.ResponseWriter, r *http.Request) error {
		ctx, cancel := context.WithTimeout(r.Context(), timeout)
		defer cancel()
		deadline, _ := ctx.Deadline()
		if err := limitConnection(w, r, deadline); err != nil {
			return err
		}

		if op.TakesTicket && HasTicket(r) {
			admitted, err := s.admitTicket(ctx, r)
			if err != nil {
				return err
			}
			return concealRefusal(serve(admitted, w, r))
		}
		admitted, err := s.admit(ctx, w, r, op)
		if err != nil {
			return err
		}
		err = serve(admitted, w, r)
		if op.Public() {
			s.countFailure(admitted, op, err)
		}
		return err
	}
}

// limitConnection keeps a client that stops sending or reading from holding a request beyond its deadline.
//
// Once no body is left to read, net/http reads on by itself to notice a client that has gone. A deadline on that read
// would look like one, and cancel every later request on the connection. net/http lifts the deadline at the end of a
// body, but for a request without one that moment has passed.
func limitConnection(w http.ResponseWriter, r *http.Request, deadline time.Time) error {
	connection := http.NewResponseController(w)
	if r.ContentLength != 0 {
		if err := connection.SetReadDeadline(deadline); err != nil {
			return err
		}
	}
	return connection.SetWriteDeadline(deadline.Add(answerMargin))
}

// applyPageLimit writes the effective page size into the query, so that no
// handler can forget the default or the maximum.
func (s *server) applyPageLimit(r *http.Request) {
	query := r.URL.Query()
	limit, err := strconv.Atoi(query.Get("limit"))
	if err != nil {
		limit = s.Config.HTTP.PageSizeDefault
	}
	query.Set("limit", strconv.Itoa(min(limit, s.Config.HTTP.PageSizeMax)))
	withLimit := *r.URL
	withLimit.RawQuery = query.Encode()
	r.URL = &withLimit
}

func (s *server) readJSON(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	if mediaType != "application/json" && r.ContentLength != 0 {
		return nil, errs.New(errs.UnsupportedMediaType, "Send the body with Content-Type: application/json.")
	}
	limit := s.Config.HTTP.MaxBodyBytes
	tooLarge := func() error {
		return errs.New(errs.PayloadTooLarge, "The body is larger than http.max_body_bytes (%d bytes).", limit)
	}
	if r.ContentLength > limit {
		return nil, tooLarge()
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, limit))
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return nil, tooLarge()
	} else if err != nil {
		return nil, errs.Invalid("", "incomplete", "The body broke off, or did not arrive within http.request_timeout.")
	}
	// Windows editors start a saved file with a byte order mark.
	body = bytes.TrimPrefix(body, []byte("\ufeff"))
	if most := s.Config.HTTP.MaxBodyTokens; moreTokensThan(body, most) {
		return nil, errs.New(errs.PayloadTooLarge,
			"The body has more than http.max_body_tokens (%d) names, values and brackets.", most)
	}
	return body, nil
}

// moreTokensThan leaves a syntax error to the validation, which stops at it too.
func moreTokensThan(body []byte, most int) bool {
	if len(body) <= most {
		return false
	}
	tokens := jsontext.NewDecoder(bytes.NewBuffer(body))
	for range most + 1 {
		if _, err := tokens.ReadToken(); err != nil {
			return false
		}
	}
	return true
}
