// Package cli_test runs the built program as an operator would.
package cli_test

import (
	"crypto/rand"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/platform/pgtest"
	"example.com/bothy/services/server/test/program"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// outside is an instance on a migrated database of the test server.
func outside(t *testing.T, env ...string) *program.Program {
	return program.New(t, "BOTHY_DATABASE__URL="+pgtest.URL(t)).With(env...)
}

func call(t *testing.T, token, method, url, body string) (int, string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	require.NoError(t, err)
	request.Close = true
	request.Header.Set("Content-Type", "application/json")
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return response.StatusCode, string(answer)
}

// object is call for a request that has to succeed with a JSON object.
func object(t *testing.T, token, method, url, body string) map[string]any {
	t.Helper()
	status, answer := call(t, token, method, url, body)
	require.Less(t, status, 300, answer)
	var members map[string]any
	require.NoError(t, json.Unmarshal([]byte(answer), &members))
	return members
}

// newChannel returns the ids of a new channel and of its main thread.
func newChannel(t *testing.T, token, server string) (channelID, threadID string) {
	t.Helper()
	space := object(t, token, "POST", server+"/api/v1/spaces", `{"name":"`+rand.Text()+`"}`)
	channel := object(t, token, "POST", server+"/api/v1/spaces/"+space["id"].(string)+"/channels", `{"name":"General"}`)
	return channel["id"].(string), channel["main_thread_id"].(string)
}

// upload returns the id of a small file in a new channel.
func upload(t *testing.T, token, server, name string) string {
	t.Helper()
	channelID, _ := newChannel(t, token, server)
	return object(t, token, "POST", server+"/api/v1/channels/"+channelID+"/files?name="+name, "content of "+name)["id"].(string)
}

// eventually waits for what another process does. Unlike testify's, it lets the condition fail the test.
func eventually(t *testing.T, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !condition(); time.Sleep(20 * time.Millisecond) {
		require.True(t, time.Now().Before(deadline), "the condition was never met")
	}
}
