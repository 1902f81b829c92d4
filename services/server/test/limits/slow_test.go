package limits_test

import (
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// crowd is far more than the server has connections to its database.
const crowd = 100

// begin sends the start of a request and leaves the connection open.
func (s *site) begin(text string) net.Conn {
	conn, err := new(net.Dialer).DialContext(s.t.Context(), "tcp", strings.TrimPrefix(s.URL, "http://"))
	require.NoError(s.t, err)
	s.t.Cleanup(func() { conn.Close() })
	require.NoError(s.t, conn.SetDeadline(time.Now().Add(time.Minute)))
	_, err = io.WriteString(conn, text)
	require.NoError(s.t, err)
	return conn
}

func (s *site) head(path, contentType string, more ...string) string {
	return fmt.Sprintf(
		"POST /api/v1%s HTTP/1.1\r\nHost: example.com\r\nAuthorization: Bearer %s\r\nContent-Type: %s\r\n%s\r\n\r\n",
		path,
		s.token,
		contentType,
		strings.Join(more, "\r\n"),
	)
}

// lastWords returns what the server sends until it hangs up.
func lastWords(t *testing.T, conn net.Conn) string {
	answer, err := io.ReadAll(conn)
	require.NotErrorIs(t, err, os.ErrDeadlineExceeded, "the server keeps the connection open")
	return string(answer)
}

func (s *site) stall() (slowHeaders, stalledBodies []net.Conn) {
	for i := range crowd {
		slowHeaders = append(slowHeaders, s.begin("GET /api/v1/me HTTP/1.1\r\nHost: example.com\r\nX-Slow: "))
		key := fmt.Sprint("Idempotency-Key: ", i)
		stalledBodies = append(
			stalledBodies,
			s.begin(s.head("/spaces", "application/json", "Content-Length: 2000000", key)+`{"name": "`),
		)
	}
	upload := s.head("/channels/"+s.channel.ID.String()+"/files?name=a.txt", "application/octet-stream",
		"Content-Length: 90000000")
	send := s.head("/threads/"+s.channel.MainThreadID.String()+"/messages", "application/json", "Content-Length: 200")
	for range 10 {
		stalledBodies = append(stalledBodies, s.begin(upload+"the first bytes"), s.begin(send+`{"content_md": "`))
	}
	return slowHeaders, stalledBodies
}

func TestStalledClientsHoldUpNobody(t *testing.T) {
	t.Parallel()
	s := startOutside(t, "BOTHY_DATABASE__MAX_CONNECTIONS=4",
		"BOTHY_HTTP__READ_HEADER_TIMEOUT=1h", "BOTHY_HTTP__REQUEST_TIMEOUT=1h", "BOTHY_HTTP__SHUTDOWN_GRACE=0s")
	s.stall()
	for range 20 {
		s.requireServed()
	}
	s.requireSmall()
}

func TestStalledClientsAreDropped(t *testing.T) {
	t.Parallel()
	s := startOutside(t,
		"BOTHY_HTTP__READ_HEADER_TIMEOUT=1s", "BOTHY_HTTP__REQUEST_TIMEOUT=5s", "BOTHY_HTTP__TRANSFER_TIMEOUT=5s")
	slowHeaders, stalledBodies := s.stall()
	// A byte now and then does not buy time.
	trickling := s.begin("GET /api/v1/me HTTP/1.1\r\nHost: example.com\r\nX-Slow: ")
	var err error
	for ; err == nil; time.Sleep(50 * time.Millisecond) {
		_, err = io.WriteString(trickling, "a")
	}
	require.NotErrorIs(t, err, os.ErrDeadlineExceeded)
	for _, conn := range slowHeaders {
		lastWords(t, conn)
	}
	for _, conn := range stalledBodies {
		assert.Contains(t, lastWords(t, conn), `"incomplete"`)
	}
	s.requireServed()
}
