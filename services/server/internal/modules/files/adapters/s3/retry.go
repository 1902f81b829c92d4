package s3

import (
	"context"
	"encoding/xml"
	"errors"
	"io"
	"net"
	"net/http"

	"github.com/cenkalti/backoff/v5"
	"github.com/minio/minio-go/v7"
)

// retry makes a call until it succeeds, fails for a lasting reason, or has used up file.s3.attempts_max.
// The S3 client's own retries would not do, because they end once the head of an answer has arrived.
func (s *Store) retry(ctx context.Context, call func() error) error {
	delays := backoff.NewExponentialBackOff()
	delays.InitialInterval, delays.Multiplier = s.settings.RetryDelay, 2
	tries := uint(max(s.settings.AttemptsMax, 1))
	var last error
	_, stopped := backoff.Retry(ctx, func() (struct{}, error) {
		if last = call(); last != nil && transient(last) {
			return struct{}{}, last
		}
		return struct{}{}, nil
	}, backoff.WithBackOff(delays), backoff.WithMaxTries(tries), backoff.WithMaxElapsedTime(0))
	if stopped != nil {
		return stopped
	}
	return last
}

// transient reports whether the same call may succeed a moment later.
func transient(err error) bool {
	answer, answered := errors.AsType[minio.ErrorResponse](err)
	if !answered {
		_, ofNetwork := errors.AsType[net.Error](err)
		_, cutShort := errors.AsType[*xml.SyntaxError](err)
		return ofNetwork || cutShort || errors.Is(err, errSilent) || errors.Is(err, io.ErrUnexpectedEOF)
	}
	switch answer.StatusCode {
	case http.StatusNotImplemented, http.StatusInsufficientStorage:
		return false
	case http.StatusRequestTimeout, http.StatusTooManyRequests:
		return true
	}
	// Amazon sends RequestTimeout with the status 400, and the other two also inside an answer with the status 200.
	return answer.StatusCode >= http.StatusInternalServerError ||
		answer.Code == "RequestTimeout" || answer.Code == "InternalError" || answer.Code == "SlowDown"
}
