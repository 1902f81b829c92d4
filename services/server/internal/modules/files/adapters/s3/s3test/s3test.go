// Package s3test gives tests a bucket of their own.
package s3test

import (
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"
	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/files/domain"
	"example.com/bothy/services/server/internal/platform/config"
)

// Fake is an S3 within the test process.
type Fake struct {
	// Settings lead to its one bucket.
	Settings config.S3
	failWith atomic.Int64
	serving  atomic.Int64
	// intercept is nil while the fake answers by itself.
	intercept atomic.Pointer[Interceptor]
}

// Interceptor answers a request in place of the fake. It may pass the request on to service.
type Interceptor func(w http.ResponseWriter, r *http.Request, service http.Handler)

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
	service := newService()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		f.serving.Add(1)
		defer f.serving.Add(-1)
		switch status := int(f.failWith.Load()); status {
		case 0:
			if intercept := f.intercept.Load(); intercept != nil && *intercept != nil {
				(*intercept)(w, r, service)
				return
			}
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
			refuse(w, r, status)
		}
	}))
	t.Cleanup(server.Close)
	f.Settings = newBucket(t, config.S3{Endpoint: server.URL, AccessKey: "test", SecretKey: "test"})
	return f
}

// newService adds what gofakes3 lacks: S3 tells a HEAD when a delete marker hides the object.
func newService() http.Handler {
	backend := s3mem.New()
	service := gofakes3.New(backend).Server()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if bucket, key, _ := strings.Cut(r.URL.Path[1:], "/"); r.Method == http.MethodHead {
			_, missing := backend.HeadObject(bucket, key)
			listed, err := backend.ListBucketVersions(bucket, &gofakes3.Prefix{HasPrefix: true, Prefix: key}, nil)
			if missing != nil && err == nil && len(listed.Versions) > 0 {
				w.Header().Set("X-Amz-Delete-Marker", "true")
			}
		}
		service.ServeHTTP(w, r)
	})
}

// Fail makes the fake answer every request with that status, until it is 0.
func (f *Fake) Fail(status int) { f.failWith.Store(int64(status)) }

// Intercept hands every request to intercept, until that is nil.
func (f *Fake) Intercept(intercept Interceptor) { f.intercept.Store(&intercept) }

// Refuse answers the requests that match with that status, and serves the others.
func (f *Fake) Refuse(status int, matches func(*http.Request) bool) {
	f.Intercept(func(w http.ResponseWriter, r *http.Request, service http.Handler) {
		if matches(r) {
			refuse(w, r, status)
			return
		}
		service.ServeHTTP(w, r)
	})
}

// FailEveryOther answers the first try of each request with 500, the second as usual, and so on.
func (f *Fake) FailEveryOther() {
	var failed sync.Map
	f.Refuse(http.StatusInternalServerError, func(r *http.Request) bool {
		request := r.Method + " " + r.URL.String()
		if _, repeated := failed.LoadAndDelete(request); repeated {
			return false
		}
		failed.Store(request, true)
		return true
	})
}

func refuse(w http.ResponseWriter, r *http.Request, status int) {
	_, _ = io.Copy(io.Discard, r.Body) // Otherwise the client may see a reset instead of the status.
	w.WriteHeader(status)
}

// Busy reports whether a request is under way.
func (f *Fake) Busy() bool { return f.serving.Load() > 0 }

// Buckets returns a new bucket on a Fake and, if BOTHY_TEST_S3_ENDPOINT is set, another on that service.
func Buckets(t testing.TB) map[string]config.S3 {
	t.Helper()
	buckets := map[string]config.S3{"in-process s3": NewFake(t).Settings}
	if endpoint := os.Getenv("BOTHY_TEST_S3_ENDPOINT"); endpoint != "" {
		buckets["real s3"] = newBucket(t, config.S3{
			Endpoint:  endpoint,
			AccessKey: os.Getenv("BOTHY_TEST_S3_ACCESS_KEY"),
			SecretKey: os.Getenv("BOTHY_TEST_S3_SECRET_KEY"),
		})
	}
	return buckets
}

func newBucket(t testing.TB, settings config.S3) config.S3 {
	settings.Bucket, settings.Region = "bothy-test-"+ids.New().String(), "us-east-1"
	settings.AnswerTimeout, settings.AttemptsMax, settings.RetryDelay = time.Minute, 2, time.Millisecond
	require.NoError(t, connect(t, settings).MakeBucket(t.Context(), settings.Bucket, minio.MakeBucketOptions{}))
	return settings
}

// Keys lists the objects of files in a bucket.
func Keys(t testing.TB, settings config.S3) []string {
	t.Helper()
	return list(t, settings, minio.ListObjectsOptions{Prefix: domain.ObjectsFolder + "/", Recursive: true})
}

func list(t testing.TB, settings config.S3, options minio.ListObjectsOptions) (keys []string) {
	t.Helper()
	for object := range connect(t, settings).ListObjectsIter(t.Context(), settings.Bucket, options) {
		require.NoError(t, object.Err)
		keys = append(keys, object.Key)
	}
	return keys
}

// KeepVersions turns on the versioning of a bucket.
func KeepVersions(t testing.TB, settings config.S3) {
	t.Helper()
	require.NoError(t, connect(t, settings).EnableVersioning(t.Context(), settings.Bucket))
}

// Versions lists the key of every version and delete marker under a prefix.
func Versions(t testing.TB, settings config.S3, prefix string) []string {
	t.Helper()
	return list(t, settings, minio.ListObjectsOptions{Prefix: prefix, Recursive: true, WithVersions: true})
}

// Remove deletes an object as another program would. A versioned bucket only hides it.
func Remove(t testing.TB, settings config.S3, key string) {
	t.Helper()
	require.NoError(
		t,
		connect(t, settings).RemoveObject(t.Context(), settings.Bucket, key, minio.RemoveObjectOptions{}),
	)
}

// OpenUploads counts the multipart uploads that are neither completed nor aborted.
func OpenUploads(t testing.TB, settings config.S3) int {
	t.Helper()
	core := minio.Core{Client: connect(t, settings)}
	listed, err := core.ListMultipartUploads(t.Context(), settings.Bucket, "", "", "", "", 0)
	require.NoError(t, err)
	return len(listed.Uploads)
}

func connect(t testing.TB, settings config.S3) *minio.Client {
	scheme, host, _ := strings.Cut(settings.Endpoint, "://")
	service, err := minio.New(host, &minio.Options{
		Creds:  credentials.NewStaticV4(settings.AccessKey, settings.SecretKey, ""),
		Secure: scheme == "https",
		Region: settings.Region,
	})
	require.NoError(t, err)
	return service
}
