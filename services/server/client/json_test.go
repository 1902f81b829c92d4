package client

import (
	"io"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// This package does not link the server, so the test shows what any other program sends.
func TestRequestsAreEncodedAsTheServerExpects(t *testing.T) {
	body := func(request *http.Request, err error) string {
		require.NoError(t, err)
		encoded, err := io.ReadAll(request.Body)
		require.NoError(t, err)
		return string(encoded)
	}
	const server = "https://chat.example.com"
	assert.Equal(t, `{"parts":[]}`, body(NewCompleteUploadRequest(server, NewID(), nil, UploadComplete{})))
	assert.Equal(t, "{\"text_delta\":\"<a>\uFFFD\"}",
		body(NewReportRunProgressRequest(server, NewID(), nil, RunProgress{TextDelta: "<a>\xff"})))
}
