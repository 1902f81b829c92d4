package client

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// scripted answers in memory, so that pauses pass on the test's own clock.
type scripted func(http.ResponseWriter, *http.Request)

func (s scripted) RoundTrip(request *http.Request) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	recorder.Header().Set("Content-Type", "application/json")
	s(recorder, request)
	response := recorder.Result()
	response.Request = request
	return response, nil
}

// refusing answers status to the first requests, and counts all.
func refusing(t *testing.T, times int32, status int, retryAfter string) (*Conn, *atomic.Int32) {
	conn, err := New("https://chat.example.com", "bothy_pat_x")
	require.NoError(t, err)
	var requests atomic.Int32
	conn.retrier.http.Transport = scripted(func(w http.ResponseWriter, _ *http.Request) {
		if requests.Add(1) <= times {
			w.Header().Set("Retry-After", retryAfter)
			w.Header().Set("Location", "https://www.example.com/")
			w.WriteHeader(status)
		}
		fmt.Fprint(w, "{}")
	})
	return conn, &requests
}

func TestRetryHonoursRetryAfterAndGivesUpInTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		conn, _ := refusing(t, 2, http.StatusServiceUnavailable, "20")
		start := time.Now()
		_, err := OK(conn.GetMeWithResponse(t.Context()))
		require.NoError(t, err)
		assert.Equal(t, 40*time.Second, time.Since(start))

		conn, requests := refusing(t, 100, http.StatusServiceUnavailable, "50")
		_, err = OK(conn.GetMeWithResponse(t.Context()))
		assert.Equal(t, http.StatusServiceUnavailable, Status(err))
		assert.EqualValues(t, 3, requests.Load(), "a fourth would come after the two minutes")
	})
}

func TestOnlyWhatCannotHappenTwiceIsRepeated(t *testing.T) {
	for _, c := range []struct {
		status   int
		key      *IdempotencyKey
		editors  []RequestEditorFn
		requests int32
	}{
		{http.StatusBadGateway, nil, nil, 1},
		{http.StatusBadGateway, NewKey(), nil, 2},
		{http.StatusBadGateway, nil, []RequestEditorFn{Repeatable}, 2},
		{http.StatusTooManyRequests, nil, nil, 2},
		{521, NewKey(), nil, 2},
		{521, nil, nil, 1},
		{http.StatusInternalServerError, NewKey(), nil, 1},
		{http.StatusMovedPermanently, NewKey(), nil, 1},
	} {
		synctest.Test(t, func(t *testing.T) {
			conn, requests := refusing(t, 1, c.status, "")
			_, err := conn.CreateSpaceWithResponse(
				t.Context(),
				&CreateSpaceParams{IdempotencyKey: c.key},
				SpaceCreate{Name: "Support"},
				c.editors...)
			assert.Equal(t, c.requests, requests.Load(), c)
			assert.Equal(t, c.requests == 1, Status(err) == c.status, c)
		})
	}
}

func TestALastingFaultIsRepeatedOnlyAsOftenAsAsked(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		conn, requests := refusing(t, 100, http.StatusInternalServerError, "")
		conn = conn.WithRetry(Retry{For: Forever, Faults: 3})
		_, err := conn.GetMeWithResponse(t.Context())
		assert.Equal(t, http.StatusInternalServerError, Status(err))
		assert.EqualValues(t, 4, requests.Swap(0))
		_, _ = conn.CreateSpaceWithResponse(t.Context(), nil, SpaceCreate{Name: "Support"})
		assert.EqualValues(t, 1, requests.Load(), "without a key it could happen twice")
	})
}

func TestAProxyThatHasLostItsRouteIsWaitedFor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		conn, requests := refusing(t, 2, http.StatusNotFound, "")
		getMe := func() error {
			_, err := OK(conn.WithToken("bothy_agt_x").WithRetry(Retry{For: time.Hour}).GetMeWithResponse(t.Context()))
			return err
		}
		assert.Equal(t, http.StatusNotFound, Status(getMe()), "a URL that has never worked is wrong")
		requests.Store(2)
		require.NoError(t, getMe())

		requests.Store(0)
		require.NoError(t, getMe())
		assert.EqualValues(t, 3, requests.Load())

		conn.retrier.http.Transport = scripted(func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(http.StatusNotFound)
			fmt.Fprint(w, `{"code":"not_found"}`)
		})
		start := time.Now()
		assert.True(t, Is(getMe(), "not_found"))
		assert.Zero(t, time.Since(start), "the server's own 404 is final")
	})
}

func TestAnotherKindOfServerIsNamed(t *testing.T) {
	conn, _ := refusing(t, 1, http.StatusMovedPermanently, "")
	_, err := OK(conn.GetMeWithResponse(t.Context()))
	assert.ErrorContains(t, err, "redirects to https://www.example.com")

	conn.retrier.http.Transport = scripted(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html")
	})
	_, err = OK(conn.GetMeWithResponse(t.Context()))
	assert.ErrorIs(t, err, errNotBothy)
}

func TestNewTakesURLsAsPeopleWriteThem(t *testing.T) {
	for _, end := range []string{"", "/", "/api/v1", "/api/v1/\n"} {
		conn, err := New("https://example.com/chat"+end, "bothy_pat_x\r\n")
		require.NoError(t, err)
		assert.Equal(t, "https://example.com/chat", conn.URL())
	}
	for _, bad := range []string{"", "example.com", "localhost:8080", "ftp://example.com", "https://alex:secret@example.com"} {
		_, err := New(bad, "bothy_pat_x")
		assert.ErrorContains(t, err, "must look like", bad)
	}
}

func FuzzWriteGivesValidTextWhereverItIsCut(f *testing.F) {
	for _, text := range []string{"Grüße 😀", "a\x00b", "\xf0\x9f", "\xff\xfe", "\xe2\x82a", "\x1b]0;✓\aü"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		task := &Task{
			agent:    &agent{AgentOptions: AgentOptions{MaxReplyBytes: 4 * len(text)}},
			terminal: newTerminalFilter(),
		}
		for i := range len(text) {
			_, err := task.Write([]byte{text[i]})
			require.NoError(t, err)
		}
		require.Equal(t, Clean(string(task.reply)), string(task.reply))
		readable := func(s string) string { return strings.ReplaceAll(Clean(s), "\uFFFD", "") }
		require.Equal(t, readable(Plain(text)), readable(string(task.reply)))
	})
}
