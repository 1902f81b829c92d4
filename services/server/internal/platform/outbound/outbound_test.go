package outbound

import (
	"compress/gzip"
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/kernel/txn"
	"example.com/bothy/services/server/internal/platform/config"
	"example.com/bothy/services/server/internal/platform/pgtest"
)

// Every URL here is that of a server which the test has started on 127.0.0.1.

func TestMain(m *testing.M) { pgtest.Main(m) }

type server struct {
	*httptest.Server
	connections atomic.Int64
}

func startServer(t *testing.T, scheme string, handle http.HandlerFunc) *server {
	s := &server{Server: httptest.NewUnstartedServer(handle)}
	s.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			s.connections.Add(1)
		}
	}
	if scheme == "https" {
		s.StartTLS()
	} else {
		s.Start()
	}
	t.Cleanup(s.Close)
	return s
}

func answerOK(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok") }

func allowingLoopback() config.Outbound {
	cfg := config.Default().Outbound
	cfg.AllowNetworks = []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")}
	return cfg
}

func get(ctx context.Context, client *http.Client, url string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return "", err
	}
	response, err := client.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return string(body), err
}

func requireBody(t *testing.T, want string, client *http.Client, url string) {
	t.Helper()
	body, err := get(t.Context(), client, url)
	require.NoError(t, err)
	require.Equal(t, want, body)
}

func requireFailure(t *testing.T, want error, client *http.Client, url string) {
	t.Helper()
	_, err := get(t.Context(), client, url)
	require.ErrorIs(t, err, want)
}

func TestRestrictedReachesLoopbackOnlyIfItIsAllowed(t *testing.T) {
	t.Parallel()
	plain, secure := startServer(t, "http", answerOK), startServer(t, "https", answerOK)
	byDefault := Restricted(config.Default().Outbound)
	requireFailure(t, ErrAddressRefused, byDefault, plain.URL)
	requireFailure(t, ErrAddressRefused, byDefault, secure.URL)
	requireFailure(t, ErrAddressRefused, Restricted(allowingLoopback()), strings.Replace(plain.URL, "http", "ftp", 1))
	assert.Zero(t, plain.connections.Load()+secure.connections.Load())

	requireBody(t, "ok", Restricted(allowingLoopback()), plain.URL)
	requireBody(t, "ok", Trusted(config.Default().Outbound), plain.URL)
}

func TestRestrictedChecksTheTargetOfARedirect(t *testing.T) {
	t.Parallel()
	plain, secure := startServer(t, "http", answerOK), startServer(t, "https", answerOK)
	first := startServer(t, "https", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, map[string]string{"/plain": plain.URL, "/secure": secure.URL}[r.URL.Path], http.StatusFound)
	})
	var public atomic.Int64 // how many more connections count as public
	cfg := config.Default().Outbound
	transports := newSchemeTransports(cfg, addressRule{public: func(netip.Addr) bool { return public.Add(-1) >= 0 }})
	transports["https"].TLSClientConfig = first.Client().Transport.(*http.Transport).TLSClientConfig
	transports["https"].DisableKeepAlives = true
	client := newClient(cfg, transports)

	public.Store(2)
	requireFailure(t, ErrAddressRefused, client, first.URL+"/plain")
	public.Store(1)
	requireFailure(t, ErrAddressRefused, client, first.URL+"/secure")
	assert.EqualValues(t, 2, first.connections.Load())
	assert.Zero(t, plain.connections.Load()+secure.connections.Load())
	public.Store(2)
	requireBody(t, "ok", client, first.URL+"/secure")
}

// Go never sends a request for a loopback address through a proxy, so no call could show this.
func TestRestrictedUsesNoProxy(t *testing.T) {
	t.Parallel()
	transports := Restricted(allowingLoopback()).Transport.(limitedTransport).next.(schemeTransports)
	assert.Nil(t, transports["http"].Proxy)
	assert.Nil(t, transports["https"].Proxy)
}

func forBothClients(t *testing.T, cfg config.Outbound, test func(*testing.T, *http.Client)) {
	t.Run("trusted", func(t *testing.T) { test(t, Trusted(cfg)) })
	t.Run("restricted", func(t *testing.T) { test(t, Restricted(cfg)) })
}

func TestRedirectsAreCountedAndCarryNoReferer(t *testing.T) {
	t.Parallel()
	s := startServer(t, "http", func(w http.ResponseWriter, r *http.Request) {
		assert.Empty(t, r.Referer())
		if left, _ := strconv.Atoi(r.URL.Path[1:]); left > 0 {
			http.Redirect(w, r, strconv.Itoa(left-1), http.StatusFound)
		}
	})
	cfg := allowingLoopback()
	cfg.MaxRedirects = 2
	forBothClients(t, cfg, func(t *testing.T, client *http.Client) {
		requireBody(t, "", client, s.URL+"/2")
		requireFailure(t, ErrTooManyRedirects, client, s.URL+"/3")
	})
}

func TestAnAnswerIsLimitedAfterItIsDecompressed(t *testing.T) {
	t.Parallel()
	s := startServer(t, "http", func(w http.ResponseWriter, r *http.Request) {
		size, _ := strconv.Atoi(r.URL.Path[1:])
		w.Header().Set("Content-Encoding", "gzip")
		packer := gzip.NewWriter(w)
		_, _ = packer.Write(make([]byte, size))
		_ = packer.Close()
	})
	cfg := allowingLoopback()
	cfg.MaxResponseBytes = 2000
	forBothClients(t, cfg, func(t *testing.T, client *http.Client) {
		requireBody(t, string(make([]byte, 2000)), client, s.URL+"/2000")
		requireFailure(t, ErrTooLarge, client, s.URL+"/2001")
	})
}

func TestTheDeadlineCoversTheHeadAndTheBody(t *testing.T) {
	t.Parallel()
	s := startServer(t, "http", func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/body" {
			_ = http.NewResponseController(w).Flush()
		}
		<-r.Context().Done()
	})
	cfg := allowingLoopback()
	cfg.Timeout = 50 * time.Millisecond
	forBothClients(t, cfg, func(t *testing.T, client *http.Client) {
		requireFailure(t, context.DeadlineExceeded, client, s.URL+"/head")
		requireFailure(t, context.DeadlineExceeded, client, s.URL+"/body")
	})
}

func TestACallFromInsideAUnitIsRefused(t *testing.T) {
	t.Parallel()
	s, db := startServer(t, "http", answerOK), txn.New(pgtest.Pool(t), 0)
	forBothClients(t, allowingLoopback(), func(t *testing.T, client *http.Client) {
		_, err := txn.Result(
			t.Context(),
			db,
			func(ctx context.Context) (string, error) { return get(ctx, client, s.URL) },
		)
		require.ErrorIs(t, err, txn.ErrInUnit)
	})
	assert.Zero(t, s.connections.Load())
}
