package cli_test

import (
	"net/http"
	"testing"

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
