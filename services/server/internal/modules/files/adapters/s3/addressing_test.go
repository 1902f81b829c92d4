package s3

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/platform/config"
)

func TestAddressingPlacesTheBucket(t *testing.T) {
	t.Parallel()
	for addressing, want := range map[string]string{
		"auto": "s3.example.com/bothy/key", "path": "s3.example.com/bothy/key",
		"virtual_host": "bothy.s3.example.com/key",
	} {
		asked := make(chan string, 1)
		service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			asked <- r.Host + r.URL.Path
			w.WriteHeader(http.StatusNoContent)
		}))
		t.Cleanup(service.Close)
		// Every host name leads to the test's own server.
		transport := &http.Transport{DialContext: func(ctx context.Context, network, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, network, service.Listener.Addr().String())
		}}
		store, err := newStore(config.File{S3: config.S3{
			Endpoint: "http://s3.example.com", Bucket: "bothy", Region: "test", Addressing: addressing,
			AccessKey: "test", SecretKey: "test", AnswerTimeout: time.Minute,
		}}, transport)
		require.NoError(t, err)
		require.NoError(t, store.remove(t.Context(), "key", ""))
		require.Equal(t, want, <-asked, addressing)
	}
}
