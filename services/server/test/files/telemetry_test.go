package files_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/modules/files/adapters/clamd"
	"example.com/bothy/services/server/internal/platform/config"
	"example.com/bothy/services/server/internal/platform/telemetry"
	"example.com/bothy/services/server/internal/wire"
	"example.com/bothy/services/server/test/harness"
)

// recording keeps what a server measures and traces.
type recording struct {
	providers *telemetry.Providers
	spans     tracetest.SpanRecorder
}

func (r *recording) option(t *testing.T) harness.Option {
	return harness.Tune(func(o *wire.Options) {
		var err error
		r.providers, err = telemetry.Start(t.Context(), telemetry.Options{Logger: o.Logger, Metrics: true})
		require.NoError(t, err)
		r.providers.TracerProvider = sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(&r.spans))
		o.Telemetry = r.providers
	})
}

func (r *recording) metrics(t *testing.T) string {
	scrape := httptest.NewRecorder()
	r.providers.MetricsHandler().
		ServeHTTP(scrape, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/metrics", nil))
	return scrape.Body.String()
}

func TestUploadSizeMetric(t *testing.T) {
	var recorded recording
	w := newWorld(t, recorded.option(t))
	w.Alex.Complete(w.Alex.UploadInParts(w.Allgemein, "a", content).ID).OK()
	w.Alex.Upload(w.Allgemein, "b", content[:3])
	w.Alex.Complete(w.Alex.Announce(w.Allgemein, "unfinished", content).FileID).Is(http.StatusConflict)
	require.Contains(t, recorded.metrics(t), "\nbothy_file_upload_size_bytes_count 2\n")
	require.Contains(t, recorded.metrics(t), "\nbothy_file_upload_size_bytes_sum 13\n")
}

func TestScannerMetrics(t *testing.T) {
	var recorded recording
	w := newWorld(t, recorded.option(t))
	w.Alex.Upload(w.Allgemein, "a", content)
	require.Contains(t, recorded.metrics(t), "\nbothy_file_scan_backlog 1\n")
	w.SweepFiles(0)
	require.Contains(t, recorded.metrics(t), "\nbothy_file_scan_backlog 0\n")
	age := w.Time.Now().Sub(w.Scanner(t.Context()).SignaturesAt).Seconds()
	require.Contains(t, recorded.metrics(t), fmt.Sprintf("\nbothy_file_scan_signature_age_seconds %g\n", age))
}

func TestStorageOnANodeWithoutAScanner(t *testing.T) {
	worker := true
	w := newWorld(t, harness.Tune(func(o *wire.Options) { o.Role.Worker = worker }))
	worker = false
	owner := w.Owner.On(w.Node())
	storage := func() api.Storage { return harness.Decode[api.Storage](owner.Get("/storage")) }
	w.Alex.Get("/storage").Refused(http.StatusForbidden, "forbidden", "owner_only")
	require.Contains(t, storage().Scanner.Detail, "--role=worker")

	checked(w, "kept", content)
	checked(w, "deleted by the check", clamd.EICAR())
	w.SweepFiles(0)
	seen := storage()
	require.Positive(t, *seen.FreeBytes)
	require.Equal(t, api.Storage{
		Driver:     "fs",
		StoreState: api.StoreStateOwned,
		FileCount:  1,
		UsedBytes:  10,
		FreeBytes:  seen.FreeBytes,
		Scanner: api.Scanner{
			Mode:         "required",
			Ready:        true,
			SignaturesAt: time.Date(2025, time.July, 15, 8, 30, 0, 0, time.Local).UTC(),
		},
	}, seen)

	w.Time.Advance(w.Config.File.Scan.Lease)
	require.False(t, storage().Scanner.Ready, "the worker has fallen silent")
}

func TestCanariesStayWhereTheyBelong(t *testing.T) {
	const canary = "kanarienvogel"
	const name, text = canary + ".txt", "@lotse " + canary
	var recorded recording
	w := newWorld(t, recorded.option(t), settings(func(f *config.File) {
		f.MaxUploadBytes, f.DeniedMIMETypes = 1000, []string{"application/pdf"}
	}))
	w.Clamd.Stop()
	private := w.Alex.UploadInParts(w.Allgemein, name, content)
	w.SweepFiles(0)
	notReady := w.Alex.Download(private.ID)
	w.Clamd.Start()
	w.SweepFiles(0)
	w.Alex.Download(private.ID).OK()
	aborted := w.Alex.Announce(w.Allgemein, name, content)
	wrongPart := w.Alex.PutPart(aborted.FileID, 1, []byte(canary))
	w.Alex.Delete("/uploads/%s", aborted.FileID).OK()
	infected, locked := checked(w, name, clamd.EICAR()), w.Alex.Upload(w.Eskalation, name, clamd.EncryptedZip())
	require.Len(t, listed(w.Alex, "q="+canary), 3)
	require.Contains(t, string(w.Alex.Get("/events?after=0&limit=200").Body), canary)
	require.NotContains(t, string(w.Owner.Get("/events?after=0&limit=200").Body), canary)

	// The owner may read this message. Sam and Robin may not.
	w.Alex.Say(w.Eskalation.MainThreadID, text, locked.ID)
	w.RunJobs()
	w.Owner.Post(nil, "/files/%s/release", locked.ID).OK()
	require.NoError(t, w.Index(t.Context()))
	require.Contains(t, string(w.Owner.Get("/search?q=%s", canary).OK().Body), text)

	badDigest, badType := harness.Announcement(name, content), harness.Announcement(name, content)
	badDigest.Sha256, badType.DeclaredMimeType = canary, canary
	places := map[string]string{}
	for i, refusal := range []*harness.Response{
		notReady, wrongPart, w.Alex.Download(infected.ID), w.Sam.Download(private.ID),
		create(w, w.Alex, badDigest),
		create(w, w.Alex, badType),
		create(w, w.Alex, harness.Announcement(name, random(1001))),
		w.Alex.TryUpload(w.Allgemein, name, random(1001)), w.Alex.TryUpload(w.Allgemein, name, []byte{}),
		w.Alex.TryUpload(w.Allgemein, canary+".pdf", content), w.Sam.TryUpload(w.Allgemein, name, content),
		w.Alex.With("Range", "bytes=99-").Download(private.ID), w.Sam.Send(w.Main, harness.Text(text)),
		w.Alex.Send(w.Main, harness.Text(text, aborted.FileID)), w.Alex.Send(w.Main, harness.Text(text+"\x00")),
		w.Alex.Get("/search?q=%s&limit=0", canary), w.Sam.Get("/search?q=%s%%00", canary),
	} {
		require.GreaterOrEqual(t, refusal.Status, http.StatusBadRequest, i)
		places[fmt.Sprint("refusal ", i)] = fmt.Sprint(refusal.Header, string(refusal.Body))
	}
	for _, c := range []*harness.Client{w.Sam, w.Robin} {
		places["events of "+c.Handle] = string(c.Get("/events?after=0&limit=200").OK().Body)
		places["search of "+c.Handle] = string(c.Get("/search?q=%s", canary).OK().Body)
		places["files of "+c.Handle] = string(c.Get("/files?q=%s", canary).OK().Body)
	}
	places["poll"] = string(w.Lotse.Get("/agents/me/consumers/test/events").OK().Body)
	places["audit"] = string(w.Owner.Get("/audit?limit=200").OK().Body)
	places["keys"], places["metrics"], places["log"] = strings.Join(w.Stored(), " "), recorded.metrics(t), w.Log()
	for span := range slices.Values(recorded.spans.Ended()) {
		places["traces"] += fmt.Sprint(span.Name(), span.Status(), span.Events())
		for _, attribute := range span.Attributes() {
			places["traces"] += fmt.Sprint(attribute.Value.AsInterface())
		}
	}
	// Each of these did see the traffic.
	for place, sign := range map[string]string{
		"log":     "/files",
		"traces":  "/files",
		"metrics": "/files",
		"audit":   "file.malware_detected",
		"poll":    "agent.invocation",
	} {
		require.Contains(t, places[place], sign, place)
	}
	for _, place := range []string{"log", "traces", "metrics"} {
		require.Contains(t, places[place], "/search", place)
	}
	for place, seen := range places {
		require.NotContains(t, seen, canary, place)
	}
}
