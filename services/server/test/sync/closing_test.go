package sync_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/platform/config"
	"example.com/bothy/services/server/internal/platform/telemetry"
	"example.com/bothy/services/server/internal/wire"
	h "example.com/bothy/services/server/test/harness"
)

func closeCode(socket *h.Socket) int {
	_, code := socket.Closed()
	return code
}

func TestRevokingClosesSocketsOnEveryNode(t *testing.T) {
	t.Parallel()
	w := h.New(t, onlyNotified)
	other := w.Node()
	token := h.Decode[api.Token](w.Sam.Post(api.TokenCreate{Name: "phone"}, "/principals/%s/tokens", w.Sam.ID))
	here, there, kept := w.Sam.As(token.Token).
		Listen(),
		w.Sam.As(token.Token).
			On(other).
			Listen(),
		w.Sam.On(other).
			Listen()
	w.Sam.Delete("/tokens/%s", token.ID).OK()
	assert.Equal(t, []int{4012, 4012}, []int{closeCode(here), closeCode(there)})
	assert.Equal(t, w.Alex.Say(w.Main, "still here"), message(kept.Next().Event))

	w.Owner.Post(nil, "/users/%s/disable", w.Sam.ID).OK()
	w.Alex.Say(w.Main, "too late")
	events, code := kept.Closed()
	assert.Equal(t, 4012, code)
	assert.Empty(t, events)
}

func TestAnExpiredTokenClosesItsSocket(t *testing.T) {
	t.Parallel()
	w := h.New(t, quickTicks)
	request := api.TokenCreate{Name: "short", ExpiresAt: new(w.Clock.Now().Add(time.Hour))}
	socket := w.Sam.As(h.Decode[api.Token](w.Sam.Post(request, "/principals/%s/tokens", w.Sam.ID)).Token).Listen()
	w.Time.Advance(time.Hour)
	assert.Equal(t, 4012, closeCode(socket))
}

func TestARestartSaysSoAndLosesNothing(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	leaving := w.Node()
	socket, cursor := w.Sam.On(leaving).Listen(), w.Head()
	w.Sam.On(leaving).Listen() // never read, so it does not answer the close
	go leaving.Stop()
	assert.Equal(t, 4013, closeCode(socket))
	m := w.Alex.Say(w.Main, "meanwhile")
	assert.Equal(t, m, message(w.Sam.Dial("after=%d", cursor).CatchUp()[0]))
}

// flood sends more than the kernel's buffers and a socket's queue hold. The
// healthy socket must get each message before the next is sent.
func flood(w *h.World, healthy *h.Socket) (count int) {
	const size = 1 << 20
	for count = 0; count < 16; count++ {
		m := w.Alex.Say(w.Main, strings.Repeat("x", size))
		require.Equal(w.T, m.ID, healthy.Next().Event.Resource.ID)
	}
	return count
}

var floodable = h.Configure(func(c *config.Config) {
	c.Message.MaxContentBytes, c.Sync.EventPayloadMaxBytes, c.Sync.OutboundQueueBytes = 1<<20, 2<<20, 2<<20
	c.Sync.PingInterval = time.Hour // the queue must close it, not a missed ping
})

func TestAReaderThatStopsIsClosedAndOthersGoOn(t *testing.T) {
	t.Parallel()
	w := h.New(t, floodable)
	node := w.Node()
	start, stalled, stuck, healthy := w.Head(), w.Sam.Listen(), w.Sam.On(node).Listen(), w.Alex.Listen()
	count := flood(w, healthy)

	received, code := stalled.Closed()
	require.Equal(t, 4014, code)
	require.Less(t, len(received), count)
	resumed := w.Sam.Dial("after=%d", start+int64(len(received))).CatchUp()
	assert.Equal(t, seqs(w.Logged(start)), seqs(append(received, resumed...)))

	// One that never reads again does not hold up the shutdown of its node.
	node.Stop()
	assert.Equal(t, -1, closeCode(stuck))
}

// gauges returns an option that turns metrics on, and a reader of one gauge.
func gauges(t *testing.T) (h.Option, func(name string) string) {
	var providers *telemetry.Providers
	option := h.Tune(func(o *wire.Options) {
		var err error
		providers, err = telemetry.Start(t.Context(), telemetry.Options{Logger: o.Logger, Metrics: true})
		require.NoError(t, err)
		o.Telemetry = providers
	})
	return option, func(name string) string {
		page := httptest.NewRecorder()
		providers.MetricsHandler().
			ServeHTTP(page, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/metrics", nil))
		match := regexp.MustCompile(`(?m)^` + name + `(?:\{.*\})? (.*)$`).FindStringSubmatch(page.Body.String())
		require.NotNil(t, match, "there is no %s", name)
		return match[1]
	}
}

func TestGauges(t *testing.T) {
	t.Parallel()
	metrics, gauge := gauges(t)
	w := h.New(t, metrics, onlyNotified)
	first, second := w.Sam.Listen(), w.Alex.Listen()
	assert.Equal(t, "2", gauge("bothy_sockets"))
	require.NoError(t, first.Close(websocket.StatusNormalClosure, ""))
	require.Eventually(t, func() bool { return gauge("bothy_sockets") == "1" }, time.Minute, time.Millisecond)

	// Nothing announces the copy, so it waits until the next message wakes the tail.
	w.Alex.Say(w.Main, "original")
	second.Next()
	copyLastEvent(w, 1)
	w.Time.Advance(3 * time.Second)
	w.Alex.Say(w.Main, "next")
	require.Eventually(t, func() bool { return gauge("bothy_event_lag_seconds") == "3" }, time.Minute, time.Millisecond)
}

func TestAPeerThatMissesAPingIsDropped(t *testing.T) {
	t.Parallel()
	w := h.New(t, h.Configure(func(c *config.Config) { c.Sync.PingInterval = time.Second }))
	pings := 0
	answerOnlyTheFirst := func(context.Context, []byte) bool {
		pings++
		return pings == 1
	}
	assert.Equal(t, 4014, closeCode(w.Sam.DialWith(websocket.DialOptions{OnPingReceived: answerOnlyTheFirst}, "")))
	assert.Equal(t, 2, pings)
}

func TestBadFrames(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	socket := w.Sam.Listen()
	for _, frame := range []string{"", "{", "null", `{"op":"focus"}`, `{"op":"ready","d":{}}`, `{"op":"focus","d":{"thread_ids":["x"]}}`, `{"op":"focus","d":{"x":1}}`} {
		require.NoError(t, socket.Write(t.Context(), websocket.MessageText, []byte(frame)))
		assert.Equal(t, "validation_failed", socket.Next().Error.Code, frame)
	}
	socket.Tell(api.GatewayOpFocus, api.GatewayFocus{ThreadIDs: make([]ids.ID, w.Config.Sync.FocusMaxThreads+1)})
	assert.Contains(t, socket.Next().Error.Detail, "sync.focus_max_threads")
	assert.Equal(t, w.Alex.Say(w.Main, "still open"), message(socket.Next().Event))

	require.NoError(t, socket.Write(t.Context(), websocket.MessageText, make([]byte, w.Config.Sync.FrameMaxBytes+1)))
	assert.Equal(t, int(websocket.StatusMessageTooBig), closeCode(socket))
}

func TestUpgradesWithACookie(t *testing.T) {
	t.Parallel()
	const public = "https://chat.example.com:8443"
	w := h.New(t, onlyNotified, h.Configure(func(c *config.Config) { c.HTTP.PublicURL = public }))
	link := h.Decode[api.SignInLink](w.Owner.Post(nil, "/users/%s/sign-in-links", w.Sam.ID))
	signedIn := w.Anonymous().
		Post(h.Object{"token": link.Token, "password": "correct horse battery"}, "/auth/redeem").
		OK()
	cookie, _, _ := strings.Cut(signedIn.Header.Get("Set-Cookie"), ";")
	browser := w.Anonymous().With("Cookie", cookie)

	for _, origin := range []string{"https://other.example.com", "https://chat.example.com", "null"} {
		browser.With("Origin", origin).With("Upgrade", "websocket").With("Connection", "Upgrade").
			Get("/gateway").Refused(http.StatusForbidden, "forbidden", "cross_origin")
	}
	direct, proxied, withToken := browser.With("Origin", w.URL).
		Listen(),
		browser.With("Origin", public).
			Listen(),
		w.Sam.With("Origin", "https://other.example.com").
			Listen()
	m := w.Alex.Say(w.Main, "hello")
	for _, socket := range []*h.Socket{direct, proxied, withToken} {
		assert.Equal(t, m, message(socket.Next().Event))
	}
	browser.Post(nil, "/auth/logout").OK()
	assert.Equal(t, []int{4012, 4012}, []int{closeCode(direct), closeCode(proxied)})

	// A proxy that drops one of the two headers is named as the cause.
	w.Sam.With("Connection", "Upgrade").Get("/gateway").Invalid("#header/Upgrade", "required")
	w.Sam.With("Upgrade", "websocket").Get("/gateway").Invalid("#header/Upgrade", "required")
}
