package s3

import (
	"context"
	"errors"
	"io"
	"net/http"
	"sync"
	"time"
)

var errSilent = errors.New("the service was silent for longer than file.s3.answer_timeout")

// silenceLimit is a transport that ends a request when the service neither takes nor sends a byte for the timeout.
// A limit on the whole request would not do, because a body takes as long as the person at its other end needs.
type silenceLimit struct {
	next    *http.Transport
	timeout time.Duration
}

func (t silenceLimit) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancelCause(request.Context())
	expire := func() {
		// Whatever silenced this connection has probably hit the idle ones too, and a retry would take one of them.
		t.next.CloseIdleConnections()
		cancel(errSilent)
	}
	sending := &watchdog{timer: time.AfterFunc(t.timeout, expire), timeout: t.timeout}
	defer sending.end()

	request = request.WithContext(ctx)
	if request.Body != nil && request.Body != http.NoBody {
		request.Body = requestBody{ReadCloser: request.Body, watchdog: sending}
	}
	response, err := t.next.RoundTrip(request)
	if err != nil {
		if errors.Is(context.Cause(ctx), errSilent) {
			err = errSilent
		}
		cancel(nil)
		return nil, err
	}
	response.Body = responseBody{body: response.Body, timeout: t.timeout, expire: expire, release: cancel}
	return response, nil
}

// watchdog runs from the start of a request to the head of its answer.
type watchdog struct {
	timeout time.Duration
	mu      sync.Mutex
	timer   *time.Timer
	// ended is needed because the transport may still read the request's body after the answer has arrived.
	ended bool
}

func (w *watchdog) restart() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.ended {
		w.timer.Reset(w.timeout)
	}
}

func (w *watchdog) end() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.ended = true
	w.timer.Stop()
}

// requestBody stops the watchdog during each Read. A Read shows that the service has taken the bytes before it,
// and the wait for the uploader's next bytes is not the silence of the service.
type requestBody struct {
	io.ReadCloser
	watchdog *watchdog
}

func (b requestBody) Read(p []byte) (int, error) {
	b.watchdog.timer.Stop()
	defer b.watchdog.restart()
	return b.ReadCloser.Read(p)
}

// responseBody limits each Read. The time between two of them belongs to the reader.
type responseBody struct {
	body    io.ReadCloser
	timeout time.Duration
	expire  func()
	release context.CancelCauseFunc
}

func (b responseBody) Read(p []byte) (int, error) {
	defer time.AfterFunc(b.timeout, b.expire).Stop()
	return b.body.Read(p)
}

func (b responseBody) Close() error {
	defer b.release(nil)
	return b.body.Close()
}
