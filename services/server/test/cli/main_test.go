// Package cli_test runs the built program as an operator would.
package cli_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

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
