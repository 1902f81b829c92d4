package platform_test

import (
	"net/http"
	"testing"
	"time"

	h "example.com/bothy/services/server/test/harness"
)

// A proxy keeps its connections, so one that stayed broken would fail the requests of everyone who gets it next.
func TestAConnectionServesAgainAfterARequestHasTimedOut(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	w.Config.HTTP.RequestTimeout = 500 * time.Millisecond
	alex := w.Alex.On(w.Node())
	for _, request := range []func() *h.Response{
		func() *h.Response { return alex.Get("/threads/%s/messages", w.Main) },
		func() *h.Response { return alex.Send(w.Main, h.Text("Hello")) },
	} {
		release := w.Hold("LOCK TABLE threads")
		for range 3 {
			request().Refused(http.StatusServiceUnavailable, "unavailable")
		}
		release()
		// On a busy machine a healthy request can time out too, so it gets several tries.
		answer := request()
		for try := 1; try < 50 && answer.Status == http.StatusServiceUnavailable; try++ {
			answer = request()
		}
		answer.OK()
	}
}
