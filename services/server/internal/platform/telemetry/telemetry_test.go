package telemetry_test

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel"

	"example.com/bothy/services/server/internal/platform/config"
	"example.com/bothy/services/server/internal/platform/telemetry"
)

// setEnv leaves only the given OTEL_ variables, so that no test reaches a
// developer's own collector. Tests that call it cannot run in parallel.
func setEnv(t *testing.T, environ ...string) {
	t.Helper()
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "OTEL_") {
			t.Setenv(name, "")
			require.NoError(t, os.Unsetenv(name))
		}
	}
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		t.Setenv(name, value)
	}
}

// collector answers with status and reports each request as its path and body.
func collector(t *testing.T, status int) (url string, requests chan string) {
	t.Helper()
	requests = make(chan string, 8)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		requests <- r.URL.Path + " " + string(body)
		w.WriteHeader(status)
	}))
	t.Cleanup(server.Close)
	return server.URL, requests
}

func start(t *testing.T, log io.Writer, metrics bool) *telemetry.Providers {
	t.Helper()
	p, err := telemetry.Start(t.Context(), telemetry.Options{
		Version: "1.2.3", Logger: telemetry.NewLogger(log, config.Default().Log), Metrics: metrics,
	})
	require.NoError(t, err)
	return p
}

// traceOnce makes one span, shuts down, and reports whether the span was recorded.
func traceOnce(t *testing.T, p *telemetry.Providers) bool {
	t.Helper()
	_, span := p.TracerProvider.Tracer("test").Start(t.Context(), "send message")
	recorded := span.IsRecording()
	span.End()
	require.NoError(t, p.Shutdown(t.Context()))
	return recorded
}

func scrape(t *testing.T, p *telemetry.Providers) *httptest.ResponseRecorder {
	t.Helper()
	answer := httptest.NewRecorder()
	p.MetricsHandler().ServeHTTP(answer, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/metrics", nil))
	return answer
}

func TestShutdownSendsSpansToCollector(t *testing.T) {
	url, requests := collector(t, http.StatusOK)
	for variable, path := range map[string]string{
		"OTEL_EXPORTER_OTLP_ENDPOINT=" + url:                  "/v1/traces ",
		"OTEL_EXPORTER_OTLP_TRACES_ENDPOINT=" + url + "/mine": "/mine ",
	} {
		setEnv(t, variable)
		tracers, meters := otel.GetTracerProvider(), otel.GetMeterProvider()
		require.True(t, traceOnce(t, start(t, t.Output(), true)))
		require.Len(t, requests, 1)
		request := <-requests
		for _, want := range []string{path, "send message", "bothy", "1.2.3"} {
			require.Contains(t, request, want)
		}
		require.Same(t, tracers, otel.GetTracerProvider())
		require.Same(t, meters, otel.GetMeterProvider())
	}
}

func TestNothingIsRecordedUnlessAskedFor(t *testing.T) {
	url, requests := collector(t, http.StatusOK)
	endpoint := "OTEL_EXPORTER_OTLP_ENDPOINT=" + url
	for _, environ := range [][]string{nil, {endpoint, "OTEL_SDK_DISABLED=true"}, {endpoint, "OTEL_TRACES_EXPORTER=none"}} {
		setEnv(t, environ...)
		p := start(t, t.Output(), false)
		counter, err := p.MeterProvider.Meter("test").Int64Counter("bothy.sends")
		require.NoError(t, err)
		require.False(t, counter.Enabled(t.Context()))
		require.Equal(t, http.StatusNotFound, scrape(t, p).Code)
		require.False(t, traceOnce(t, p))
		require.Empty(t, requests)
	}
}

func TestRefusedExportIsLogged(t *testing.T) {
	url, _ := collector(t, http.StatusUnauthorized)
	setEnv(t, "OTEL_EXPORTER_OTLP_ENDPOINT="+url)
	var log bytes.Buffer
	traceOnce(t, start(t, &log, false))
	require.Regexp(t, `level=WARN msg="could not send traces" spans=1 error=.*401`, log.String())
}

func TestUnusableVariablesStopTheStart(t *testing.T) {
	url, _ := collector(t, http.StatusOK)
	for want, environ := range map[string][]string{
		"OTEL_EXPORTER_OTLP_ENDPOINT must be": {"OTEL_EXPORTER_OTLP_ENDPOINT=" + strings.TrimPrefix(url, "http://")},
		"gRPC":                                {"OTEL_EXPORTER_OTLP_ENDPOINT=" + url, "OTEL_EXPORTER_OTLP_PROTOCOL=grpc"},
	} {
		setEnv(t, environ...)
		_, err := telemetry.Start(t.Context(), telemetry.Options{})
		require.ErrorContains(t, err, want)
	}
}

func TestMetricsAreServedPerInstance(t *testing.T) {
	setEnv(t, "OTEL_SERVICE_NAME=chat")
	p, other := start(t, t.Output(), true), start(t, t.Output(), true)
	counter, err := p.MeterProvider.Meter("test").Int64Counter("bothy.sends")
	require.NoError(t, err)
	counter.Add(t.Context(), 3)

	page := scrape(t, p).Body.String()
	require.Regexp(t, `(?m)^bothy_sends_total 3$`, page)
	require.Contains(t, page, `service_name="chat",service_version="1.2.3"`)
	require.Contains(t, page, "go_goroutines")
	require.NotContains(t, scrape(t, other).Body.String(), "bothy_sends")
	require.NoError(t, p.Shutdown(t.Context()))
	require.NoError(t, other.Shutdown(t.Context()))
}
