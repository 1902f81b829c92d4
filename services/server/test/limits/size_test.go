package limits_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/client"
	"example.com/bothy/services/server/internal/platform/config"
)

// fill repeats a piece up to a size.
func fill(piece string, size int64) string { return strings.Repeat(piece, int(size)/len(piece)) }

func TestOversizedRequestsAreRefusedUnread(t *testing.T) {
	t.Parallel()
	s := startOutside(t)
	announced := s.begin(s.head(s.messagesPath(), "application/json", "Content-Length: 10000000000"))
	assert.Contains(t, lastWords(t, announced), "HTTP/1.1 413")

	for want, start := range map[string]string{
		"HTTP/1.1 413": s.head(s.messagesPath(), "application/json", "Transfer-Encoding: chunked") + "ffffffffff\r\n",
		"HTTP/1.1 431": "GET /api/v1/me HTTP/1.1\r\nHost: example.com\r\nX-Endless: ",
	} {
		endless := s.begin(start)
		go func() {
			for piece, err := fill("a", 64<<10), error(nil); err == nil; {
				_, err = io.WriteString(endless, piece)
			}
		}()
		assert.Contains(t, lastWords(t, endless), want)
	}
	s.requireServed()
	s.requireSmall()
}

func TestIntricateJSONIsRefused(t *testing.T) {
	t.Parallel()
	s := startOutside(t)
	room := config.Default().HTTP.MaxBodyBytes - 200
	var members strings.Builder
	for i := 0; int64(members.Len()) < room; i++ {
		fmt.Fprintf(&members, `"m%d":0,`, i)
	}
	for name, member := range map[string]string{
		"open arrays":      `"content_md":` + fill("[", room),
		"open objects":     `"content_md":` + fill(`{"a":`, room),
		"closed arrays":    `"components":` + fill("[", 9000) + fill("]", 9000) + `,"x":0`,
		"many deep arrays": `"mention_ids":[` + fill(fill("[", 9000)+fill("]", 9000)+",", room) + `0]`,
		"many wrong items": `"attachment_file_ids":[` + fill("0,", room) + `0]`,
		"many objects":     `"mention_ids":[` + fill("{},", room) + `0]`,
		"many members":     members.String() + `"x":0`,
		"fewer of them":    `"attachment_file_ids":[` + fill("0,", 120_000) + `0]`,
		"a long number":    `"silent":` + fill("9", room),
		"a long name":      `"` + fill("n", room) + `":0`,
	} {
		status, answer := s.post(s.messagesPath(), fmt.Appendf(nil, `{"client_msg_id":"%s",%s}`,
			client.NewID(), member))
		assert.Contains(t, []int{http.StatusBadRequest, http.StatusRequestEntityTooLarge}, status, name)
		assert.Less(t, len(answer), 32<<10, name)
		s.requireServed()
	}
	s.requireSmall()
}

// A parser that is quadratic in any of these runs into http.request_timeout.
func TestPathologicalMarkdownIsStored(t *testing.T) {
	t.Parallel()
	s := startOutside(t, "BOTHY_HTTP__REQUEST_TIMEOUT=10s")
	const start = "@alex `code`\n\n" // which makes the server look for code
	room := config.Default().Message.MaxContentBytes - int64(len(start)) - 1
	var backticks, stairs strings.Builder
	for i := 1; int64(backticks.Len()+i) < room; i++ {
		backticks.WriteString(fill("`", int64(i)) + "a")
	}
	for i := 0; int64(stairs.Len()+2*i+4) < room; i++ {
		stairs.WriteString(fill(" ", int64(2*i)) + "- a\n")
	}
	texts := []string{
		backticks.String(),
		stairs.String(),
		fill("- ", 40) + "a\n" + fill("\n", room-50),
		fill("> ", 40) + "a\n" + fill("a\n", room-50),
	}
	for _, piece := range []string{
		">",
		"> ",
		"- ",
		"1. ",
		"- > ",
		"- a\n",
		"-\n",
		"*",
		"*a ",
		"*a **a ",
		"_a",
		"[",
		"[a](",
		"![[]()",
		"[a]: <",
		"<a ",
		"<!--",
		"`",
		"` ``",
		"```\n",
		"\\`",
		"#",
		"a\n=\n",
		"|a",
		"|-|\n",
		"\t",
		"\t\n",
		"&#",
		"@",
		"@alex ",
		"@a.",
		"a\u0301\u0301",
		"\U0001F469\u200D",
		"\r",
	} {
		texts = append(texts, fill(piece, room))
	}
	var slowest time.Duration
	for _, text := range texts {
		began := time.Now()
		message, err := s.say(start + text + ".")
		slowest = max(slowest, time.Since(began))
		require.NoError(t, err, "%.12q", text)
		assert.Len(t, message.ContentMd, len(start+text+"."), "%.12q", text)
	}
	t.Log("slowest send:", slowest)

	// The search index gets through them too.
	_, err := s.say("afterwards")
	require.NoError(t, err)
	require.Eventually(t, func() bool {
		found, err := client.OK(s.alex.SearchWithResponse(t.Context(), &client.SearchParams{Q: "afterwards"}))
		return err == nil && len(found.Items) == 1
	}, time.Minute, 20*time.Millisecond)
	s.requireSmall()
}

func TestOversizedFrameClosesOnlyItsSocket(t *testing.T) {
	t.Parallel()
	s := startOutside(t)
	dial := func() *websocket.Conn {
		//nolint:bodyclose // The connection has taken over the body.
		conn, _, err := websocket.Dial(
			t.Context(),
			s.URL+"/api/v1/gateway",
			&websocket.DialOptions{HTTPHeader: http.Header{"Authorization": {"Bearer " + s.token}}},
		)
		require.NoError(t, err)
		t.Cleanup(func() { _ = conn.CloseNow() })
		return conn
	}
	readUntil := func(conn *websocket.Conn, text string) error {
		for {
			if _, frame, err := conn.Read(t.Context()); err != nil || strings.Contains(string(frame), text) {
				return err
			}
		}
	}
	limit, bystander := config.Default().Sync.FrameMaxBytes, dial()
	for _, size := range []int64{limit + 1, 300 << 20} {
		conn := dial()
		go func() {
			// The server hangs up before the end.
			frame, err := conn.Writer(t.Context(), websocket.MessageText)
			for left := size; left > 0 && err == nil; left -= 1 << 20 {
				_, err = io.WriteString(frame, fill("a", min(left, 1<<20)))
			}
			if err == nil {
				_ = frame.Close()
			}
		}()
		err := readUntil(conn, `"error"`)
		require.Error(t, err)
		if size == limit+1 { // While more is arriving, a reset may overtake the close frame.
			assert.Equal(t, websocket.StatusMessageTooBig, websocket.CloseStatus(err))
		}
	}
	require.NoError(t, bystander.Write(t.Context(), websocket.MessageText, []byte(fill("[", limit))))
	require.NoError(t, readUntil(bystander, `"error"`))
	s.requireServed()
	require.NoError(t, readUntil(bystander, "still here"))
	require.NoError(t, bystander.CloseNow())
	s.requireSmall()
}
