package cli_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/test/program"
)

func TestServe_PrivateInstanceSurvivesKill(t *testing.T) {
	t.Parallel()
	bothy := program.New(t)
	server := bothy.Serve()
	link := server.Await(`(http://\S+)/sign-in#(\S+)\n`)
	assert.Equal(t, server.URL, link[1])
	redeem := `{"token":"` + link[2] + `","handle":"alex","display_name":"Alex","password":"correct horse battery"}`
	object(t, "", "POST", server.URL+"/api/v1/auth/redeem", redeem)
	status, _ := call(t, "", "POST", server.URL+"/api/v1/auth/redeem", redeem)
	assert.Equal(t, http.StatusGone, status)
	token := bothy.Must("token", "create", "--handle", "alex")

	second := bothy.Run("serve")
	assert.Equal(t, 1, second.Code)
	assert.Contains(t, second.Stderr, "another `bothy serve` is running")

	server.Kill()
	before := len(server.Output())
	server.Start()
	_, me := call(t, token, "GET", server.URL+"/api/v1/me", "")
	assert.Contains(t, me, `"handle":"alex"`)
	require.Zero(t, server.Stop())
	assert.NotContains(t, server.Output()[before:], "/sign-in#")
	assert.NotContains(t, server.Output(), token)
}

func TestServe_StopAnswersLongPollsAndClosesSockets(t *testing.T) {
	t.Parallel()
	bothy := outside(t, "BOTHY_HTTP__SHUTDOWN_GRACE=1h")
	owner, server := bothy.Owner("alex"), bothy.Serve()
	api := server.URL + "/api/v1"
	agent := object(t, owner, "POST", api+"/agents", `{"handle":"lotse","display_name":"Lotse"}`)
	lotse := bothy.Must("token", "create", "--handle", "lotse")
	socket, _, err := websocket.Dial(t.Context(), api+"/gateway", //nolint:bodyclose // Dial closes it.
		&websocket.DialOptions{HTTPHeader: http.Header{"Authorization": {"Bearer " + owner}}})
	require.NoError(t, err)
	closed, polled := make(chan error, 1), make(chan int, 1)
	go func() {
		var err error
		for err == nil {
			_, _, err = socket.Read(t.Context())
		}
		closed <- err
	}()
	go func() {
		defer close(polled)
		status, _ := call(t, lotse, "GET", api+"/agents/me/consumers/a/events?wait=60", "")
		polled <- status
	}()
	eventually(t, func() bool {
		return object(t, owner, "GET", api+"/agents/"+agent["id"].(string), "")["online"] == true
	})

	assert.Zero(t, server.Stop())
	assert.Equal(t, http.StatusOK, <-polled)
	assert.Equal(t, websocket.StatusCode(4013), websocket.CloseStatus(<-closed))
	assert.NotContains(t, server.Output(), "level=ERROR")
}

func TestServe_SplitRoles(t *testing.T) {
	t.Parallel()
	bothy := outside(t)
	owner, front := bothy.Owner("alex"), bothy.Serve("--role=api")
	assert.Contains(t, front.Output(), "No process is checking files")
	file := front.URL + "/api/v1/files/" + upload(t, owner, front.URL, "notes.txt")
	assert.Equal(t, "pending", object(t, owner, "GET", file, "")["scan_status"])

	worker := bothy.Serve("--role=worker")
	status, _ := call(t, "", "GET", worker.URL+"/readyz", "")
	assert.Equal(t, http.StatusOK, status)
	status, _ = call(t, owner, "GET", worker.URL+"/api/v1/me", "")
	assert.Equal(t, http.StatusNotFound, status)
	eventually(t, func() bool { return object(t, owner, "GET", file, "")["scan_status"] == "clean" })
}

func TestServe_StartsWithoutSignaturesButNotOnATakenPort(t *testing.T) {
	t.Parallel()
	bothy := outside(t, "BOTHY_FILE__SCAN__SIGNATURE_DIR="+t.TempDir())
	server := bothy.Serve()
	assert.Regexp(t, `Scanner +not ready.*freshclam`, server.Output())

	result := bothy.With("BOTHY_METRICS__LISTEN=" + strings.TrimPrefix(server.URL, "http://")).Run("serve")
	assert.Equal(t, 1, result.Code)
	assert.Regexp(t, "address already in use.*metrics.listen", result.Stderr)
}
