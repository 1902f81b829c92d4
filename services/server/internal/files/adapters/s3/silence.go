package s3

import (
	"context"
	"errors"
	"io"
	"net/http"
	"time"
)

var errSilent = errors.New("the answer stopped for longer than file.s3.answer_timeout")

// impatient gives up on an answer whose body stops coming. A limit on the whole
// request would not do, because a body takes as long as its reader needs.
type impatient struct {
	next    http.RoundTripper
	timeout time.Duration
}

func (t impatient) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancelCause(request.Context())
	response, err := t.next.RoundTrip(request.WithContext(ctx))
	if err != nil {
		cancel(nil)
		return nil, err
	}
	response.Body = watchedBody{body: response.Body, timeout: t.timeout, cancel: cancel}
	return response, nil
}

type watchedBody struct {
	body    io.ReadCloser
	timeout time.Duration
	cancel  context.CancelCauseFunc
}

func (b watchedBody) Read(p []byte) (int, error) {
	defer time.AfterFunc(b.timeout, func() { b.cancel(errSilent) }).Stop()
	return b.body.Read(p)
}

func (b watchedBody) Close() error {
	defer b.cancel(nil)
	return b.body.Close()
}
