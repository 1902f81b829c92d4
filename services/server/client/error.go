package client

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// maxProblemBytes bounds what is read of an answer that is no success.
const maxProblemBytes = 1 << 20

// Error is an answer that is no success. If it did not come from Bothy but
// from a proxy, it has a Status and no Code.
type Error struct {
	Problem
	// RetryAfter is how long the server asked the caller to wait.
	RetryAfter time.Duration
}

// Error says what the server said, for a person.
func (e *Error) Error() string {
	words := []string{cmp.Or(e.Detail, e.Title)}
	for _, field := range e.Errors {
		words = append(words, field.Pointer+": "+field.Detail)
	}
	codes := strings.Fields(fmt.Sprint(e.Status, " ", e.Code, " ", e.Reason))
	return fmt.Sprintf("%s (%s)", strings.Join(words, " "), strings.Join(codes, " "))
}

// Status returns the HTTP status in err, or 0 if err is not an answer.
func Status(err error) int {
	if refusal, ok := errors.AsType[*Error](err); ok {
		return refusal.Status
	}
	return 0
}

// Is reports whether err is an answer with that code or reason.
func Is(err error, codeOrReason string) bool {
	refusal, ok := errors.AsType[*Error](err)
	return ok && (refusal.Code == codeOrReason || refusal.Reason == codeOrReason)
}

// isInvalidAt reports whether err names a member of the request below that JSON pointer.
func isInvalidAt(err error, pointer string) bool {
	refusal, ok := errors.AsType[*Error](err)
	return ok && len(refusal.Errors) > 0 && strings.HasPrefix(refusal.Errors[0].Pointer, pointer)
}

func errorOf(response *http.Response) *Error {
	refusal := &Error{}
	if json.NewDecoder(io.LimitReader(response.Body, maxProblemBytes)).Decode(&refusal.Problem) != nil ||
		refusal.Code == "" {
		refusal.Problem = Problem{
			Title: response.Request.URL.Host + " answered: " + http.StatusText(response.StatusCode),
		}
		if target, err := response.Location(); err == nil {
			refusal.Detail = fmt.Sprintf("The server redirects to %s://%s. Use its final URL.",
				target.Scheme, target.Host)
		}
	}
	refusal.Status = response.StatusCode
	wait := response.Header.Get("Retry-After")
	if seconds, err := strconv.Atoi(wait); err == nil {
		refusal.RetryAfter = time.Duration(seconds) * time.Second
	} else if at, err := http.ParseTime(wait); err == nil {
		refusal.RetryAfter = time.Until(at)
	}
	return refusal
}
