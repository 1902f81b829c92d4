package files_test

import (
	"crypto/sha256"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/modules/files/adapters/s3/s3test"
	"example.com/bothy/services/server/internal/platform/config"
	"example.com/bothy/services/server/test/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

// partBytes makes the ten bytes of content three parts.
const partBytes = 4

var content = []byte("0123456789")

func settings(change func(*config.File)) harness.Option {
	return harness.Configure(func(c *config.Config) { change(&c.File) })
}

// newWorld is harness.New for a parallel test, with parts of partBytes.
func newWorld(t *testing.T, options ...harness.Option) *harness.World {
	t.Helper()
	t.Parallel()
	small := settings(func(f *config.File) { f.UploadPartBytes = partBytes })
	return harness.New(t, append([]harness.Option{small}, options...)...)
}

func onS3(bucket config.S3) harness.Option {
	return settings(func(f *config.File) { f.Storage.Driver, f.S3, f.UploadPartBytes = config.DriverS3, bucket, 5<<20 })
}

// onEveryStore runs a test on the file system and on each S3 that there is.
func onEveryStore(t *testing.T, test func(*testing.T, *harness.World)) {
	t.Parallel()
	stores := map[string]harness.Option{"fs": settings(func(f *config.File) { f.UploadPartBytes = 5 << 20 })}
	for name, bucket := range s3test.Buckets(t) {
		stores[name] = onS3(bucket)
	}
	for name, store := range stores {
		t.Run(name, func(t *testing.T) { test(t, newWorld(t, store)) })
	}
}

// checked uploads a file as Alex and returns it after its check.
func checked(w *harness.World, name string, content []byte) api.File {
	w.T.Helper()
	file := w.Alex.Upload(w.Allgemein, name, content)
	w.RunJobs()
	return w.Alex.File(file.ID)
}

// state sums up where a file stands.
func state(file api.File) string {
	return strings.TrimSpace(fmt.Sprint(file.UploadState, " ", file.ScanStatus, " ", file.FailureReason))
}

// random returns bytes that are the same in every run.
func random(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data) // It never fails.
	return data
}

func hexDigest(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

// raw sends a body of unknown length, which the harness cannot, and returns the status and the answer.
func raw(c *harness.Client, method, path string, body io.Reader) (int, string, error) {
	request, err := http.NewRequestWithContext(
		c.Server.T.Context(),
		method,
		c.Server.URL+api.Base+path,
		io.NopCloser(body),
	)
	if err != nil {
		return 0, "", err
	}
	request.Header = c.Header()
	response, err := c.Server.HTTP.Do(request)
	if err != nil {
		return 0, "", err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	return response.StatusCode, string(answer), err
}

// requireSameMissing requires that two answers are the same 404, headers included.
func requireSameMissing(t *testing.T, hidden, unknown *harness.Response) {
	t.Helper()
	for _, response := range []*harness.Response{hidden, unknown} {
		response.Missing()
		response.Header.Del("Date")
	}
	require.Equal(t, unknown.Header, hidden.Header)
}

// audited returns the audit entries of one action.
func audited(w *harness.World, action string) []api.AuditEntry {
	entries := harness.Decode[api.AuditList](w.Owner.Get("/audit?limit=200")).Items
	return slices.DeleteFunc(entries, func(e api.AuditEntry) bool { return e.Action != action })
}

// fileEvents returns the file.updated events that a client can read.
func fileEvents(c *harness.Client) []api.Event {
	return slices.DeleteFunc(c.Events(0), func(e api.Event) bool { return e.Type != "file.updated" })
}
