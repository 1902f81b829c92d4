// Package s3test gives tests a bucket of their own.
package s3test

import (
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"
	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/platform/config"
)

// Fake is an S3 within the test process.
type Fake struct {
	// Settings lead to its one bucket.
	Settings config.S3
	failWith atomic.Int64
	serving  atomic.Int64
}

// Ways to fail that Fail takes instead of a status.
const (
	// Down hangs up without an answer.
	Down = -1
	// Stalled sends the head of each answer to a GET, and then nothing.
	Stalled = -2
)

// NewFake starts a fake that runs until the test ends.
func NewFake(t testing.TB) *Fake {
	t.Helper()
	f := &Fake{}
	service := gofakes3.New(s3mem.New()).Server()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		f.serving.Add(1)
		defer f.serving.Add(-1)
		switch status := int(f.failWith.Load()); status {
		case 0:
			service.ServeHTTP(w, r)
		case Down:
			panic(http.ErrAbortHandler)
		case Stalled:
			if r.Method != http.MethodGet {
				service.ServeHTTP(w, r)
				return
			}
			answer := httptest.NewRecorder()
			service.ServeHTTP(answer, r)
			maps.Copy(w.Header(), answer.Header())
			w.WriteHeader(answer.Code)
			_ = http.NewResponseController(w).Flush()
			<-r.Context().Done()
		default:
			_, _ = io.Copy(io.Discard, r.Body) // Otherwise the client may see a reset instead of the status.
			w.WriteHeader(status)
		}
	}))
	t.Cleanup(server.Close)
	f.Settings = newBucket(t, config.S3{Endpoint: server.URL, AccessKey: "test", SecretKey: "test"})
	return f
}

// Fail makes the fake answer every request with that status, until it is 0.
func (f *Fake) Fail(status int) { f.failWith.Store(int64(status)) }

// Busy reports whether a request is under way.
func (f *Fake) Busy() bool { return f.serving.Load() > 0 }

// Buckets returns a new bucket on a Fake and, if BOTHY_TEST_S3_ENDPOINT is set, another on that service.
func Buckets(t testing.TB) map[string]config.S3 {
	t.Helper()
	buckets := map[string]config.S3{"in-process s3": NewFake(t).Settings}
	if endpoint := os.Getenv("BOTHY_TEST_S3_ENDPOINT"); endpoint != "" {
		buckets["real s3"] = newBucket(t, config.S3{
			Endpoint: endpoint, AccessKey: os.Getenv("BOTHY_TEST_S3_ACCESS_KEY"), SecretKey: os.Getenv("BOTHY_TEST_S3_SECRET_KEY"),
		})
	}
	return buckets
}

func newBucket(t testing.TB, settings config.S3) config.S3 {
	settings.Bucket, settings.Region = "bothy-test-"+ids.New().String(), "us-east-1"
	settings.AnswerTimeout = time.Minute
	require.NoError(t, connect(t, settings).MakeBucket(t.Context(), settings.Bucket, minio.MakeBucketOptions{}))
	return settings
}

// Keys lists the objects in a bucket.
func Keys(t testing.TB, settings config.S3) []string {
	t.Helper()
	var keys []string
	for object := range connect(t, settings).ListObjectsIter(t.Context(), settings.Bucket, minio.ListObjectsOptions{Recursive: true}) {
		require.NoError(t, object.Err)
		keys = append(keys, object.Key)
	}
	return keys
}

func connect(t testing.TB, settings config.S3) *minio.Client {
	scheme, host, _ := strings.Cut(settings.Endpoint, "://")
	service, err := minio.New(host, &minio.Options{
		Creds: credentials.NewStaticV4(settings.AccessKey, settings.SecretKey, ""), Secure: scheme == "https", Region: settings.Region,
	})
	require.NoError(t, err)
	return service
}
