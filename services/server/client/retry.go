package client

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"math"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"
)

const (
	// Forever as Retry.For keeps trying until the context ends.
	Forever time.Duration = math.MaxInt64

	// answerTimeout lies well above pollWait, so it ends only a request whose server has vanished.
	answerTimeout = 3 * pollWait
	firstPause    = 100 * time.Millisecond
	longestPause  = 5 * time.Second
	// firstOriginError begins the statuses by which Cloudflare says that it cannot reach a server.
	firstOriginError = 520
)

// Retry says how a client rides out a server that is away or busy. It repeats
// any request after a 429. After a lost connection, a 502, a 503, a 504 or a
// proxy's own word that the server is gone, it repeats only what cannot happen
// twice: GET, PUT, DELETE, and a request with an Idempotency-Key or marked Repeatable.
type Retry struct {
	// For is how long one request keeps trying. Zero tries once.
	For time.Duration
	// Faults is how often a request that cannot happen twice is also repeated after a 500.
	Faults int
	// Notify, if set, is called before each pause, from any goroutine.
	Notify func(cause error, pause time.Duration)
}

// WithRetry returns a client that shares c's connections and retries in another way.
func (c *Conn) WithRetry(retry Retry) *Conn {
	return connect(c.url, c.token, retrier{Retry: retry, http: c.retrier.http, reached: c.retrier.reached})
}

// Repeatable marks a request whose body makes it safe to repeat, such as one
// with a client_msg_id. Pass it as the last argument of a generated method.
func Repeatable(_ context.Context, request *http.Request) error {
	// By the convention of net/http, a key without a value is not sent.
	request.Header["Idempotency-Key"] = request.Header.Values("Idempotency-Key")
	return nil
}

func newHTTPClient() *http.Client {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.ResponseHeaderTimeout, transport.MaxIdleConnsPerHost = answerTimeout, 16
	// Following a redirect would turn a POST into a GET.
	return &http.Client{Transport: transport, CheckRedirect: func(*http.Request, []*http.Request) error {
		return http.ErrUseLastResponse
	}}
}

type retrier struct {
	Retry
	http *http.Client
	// reached is set by the first success, which shows that the URL is right.
	reached *atomic.Bool
}

func (r retrier) Do(request *http.Request) (response *http.Response, err error) {
	_, keyed := request.Header["Idempotency-Key"]
	safe := keyed || request.Method != http.MethodPost && request.Method != http.MethodPatch
	rewindable := request.Body == nil || request.GetBody != nil
	faults := 0
	err = r.repeat(request.Context(), func() (bool, error) {
		response, err = r.once(request) //nolint:bodyclose // it goes to the caller
		if Status(err) == http.StatusInternalServerError {
			faults++
			return rewindable && safe && faults <= r.Faults, err
		}
		return rewindable && (Status(err) == http.StatusTooManyRequests || safe && r.isTransient(err)), err
	})
	return response, err
}

// repeat calls try until it succeeds, says not to go on, or the time is up.
func (r Retry) repeat(ctx context.Context, try func() (again bool, err error)) error {
	pauses := &backoff.ExponentialBackOff{
		InitialInterval:     firstPause,
		MaxInterval:         longestPause,
		Multiplier:          1.6,
		RandomizationFactor: 0.3,
	}
	var failingSince time.Time
	for {
		again, err := try()
		if ctx.Err() != nil && err != nil {
			return context.Cause(ctx)
		} else if err == nil || !again {
			return err
		}
		if failingSince.IsZero() {
			failingSince = time.Now()
		}
		pause := pauses.NextBackOff()
		if refusal, ok := errors.AsType[*Error](err); ok {
			pause = max(pause, refusal.RetryAfter)
		}
		if pause > r.For-time.Since(failingSince) {
			return err
		}
		if r.Notify != nil {
			r.Notify(err, pause)
		}
		if err := sleep(ctx, pause); err != nil {
			return err
		}
	}
}

func (r retrier) once(request *http.Request) (_ *http.Response, err error) {
	request = request.Clone(request.Context())
	if request.GetBody != nil {
		if request.Body, err = request.GetBody(); err != nil {
			return nil, err
		}
	}
	response, err := r.http.Do(request) //nolint:gosec // the server is the one that the caller of New has named
	if err != nil {
		return nil, err
	}
	failed := response.StatusCode >= http.StatusMultipleChoices && response.StatusCode != http.StatusNotModified
	if !failed {
		r.reached.Store(true)
	}
	if !failed && strings.HasSuffix(request.URL.Path, "/content") {
		return response, nil
	}
	defer response.Body.Close()
	if failed {
		return nil, errorOf(response)
	}
	// Reading it here lets an answer that breaks off be asked for again.
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, err
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, nil
}

// isTransient reports whether err can go away by itself.
func (r retrier) isTransient(err error) bool {
	refusal, answered := errors.AsType[*Error](err)
	if !answered {
		_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
		return !untrusted && !errors.Is(err, http.ErrSchemeMismatch)
	}
	fromProxy := refusal.Code == ""
	switch refusal.Status {
	case http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return true
	case http.StatusNotFound:
		// Traefik drops the route of a container while that restarts.
		return fromProxy && r.reached.Load()
	}
	return fromProxy && refusal.Status >= firstOriginError
}

func sleep(ctx context.Context, pause time.Duration) error {
	select {
	case <-time.After(pause):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
