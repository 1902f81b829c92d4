package httpserver

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"

	"github.com/go-json-experiment/json/jsontext"

	"example.com/bothy/services/server/internal/platform/apispec"
	"example.com/bothy/services/server/internal/platform/idempotency"
)

const keyHeader = "Idempotency-Key"

// serveIdempotent runs handle under the request's Idempotency-Key. The answer is held
// back until the unit of work has committed.
func (s *server) serveIdempotent(
	w http.ResponseWriter,
	r *http.Request,
	op *apispec.Operation,
	body []byte,
	handle step,
) error {
	// A client that encodes its request again may order the members differently.
	canonical := jsontext.Value(bytes.Clone(body))
	if len(body) > 0 {
		if err := canonical.Canonicalize(jsontext.CanonicalizeRawInts(false)); err != nil {
			return err
		}
	}
	digest := sha256.Sum256(
		fmt.Appendf(nil, "%s %q %q %s", op.ID, r.URL.RequestURI(), r.Header.Get("If-Match"), canonical),
	)
	request := idempotency.Request{Key: r.Header.Get(keyHeader), SHA256: digest[:], Secret: op.Secret}

	answer, err := s.Keys.Once(r.Context(), request, func(ctx context.Context) (idempotency.Answer, error) {
		attempt := r.WithContext(ctx)
		attempt.Body = io.NopCloser(bytes.NewReader(body))
		held := bufferedAnswer{header: http.Header{}}
		err := handle(&held, attempt)
		held.Replayed = held.header.Get("Idempotent-Replay") != ""
		return held.Answer, err
	})
	if err != nil {
		return err
	}
	if answer.Replayed {
		w.Header().Set("Idempotent-Replay", "true")
	}
	if len(answer.Body) > 0 {
		w.Header().Set("Content-Type", "application/json")
	}
	w.WriteHeader(answer.Status)
	_, err = bytes.NewReader(answer.Body).WriteTo(w)
	return err
}

// bufferedAnswer collects what a handler writes.
type bufferedAnswer struct {
	idempotency.Answer
	header http.Header
}

func (h *bufferedAnswer) Header() http.Header    { return h.header }
func (h *bufferedAnswer) WriteHeader(status int) { h.Status = status }

func (h *bufferedAnswer) Write(p []byte) (int, error) {
	h.Body = append(h.Body, p...)
	return len(p), nil
}
