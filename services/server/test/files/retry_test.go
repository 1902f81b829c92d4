package files_test

import (
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/modules/files/adapters/s3/s3test"
)

func TestPassingFaultsOfS3AreNotNoticed(t *testing.T) {
	bucket := s3test.NewFake(t)
	w := newWorld(t, onS3(bucket.Settings))
	file := checked(w, "a.txt", content)
	bucket.FailEveryOther()
	require.Equal(t, content, w.Alex.Download(file.ID).OK().Body)

	second := checked(w, "b.txt", content)
	require.Equal(t, "complete clean", state(second))
	w.Alex.Delete("/files/%s", file.ID).OK()
	w.Alex.Delete("/files/%s", second.ID).OK()
	w.RunJobs()
	bucket.Intercept(nil)
	require.Empty(t, w.Stored())
}

func TestADownloadThatGetsNoByteFails(t *testing.T) {
	bucket := s3test.NewFake(t)
	w := newWorld(t, onS3(bucket.Settings))
	file := checked(w, "a.txt", content)
	bucket.Refuse(http.StatusInternalServerError, func(r *http.Request) bool { return r.Method == http.MethodGet })

	w.Alex.Download(file.ID).Refused(http.StatusServiceUnavailable, "unavailable", "storage_unavailable")
	w.Alex.With("Range", "bytes=2-4").Download(file.ID).
		Refused(http.StatusServiceUnavailable, "unavailable", "storage_unavailable")
	require.Contains(t, w.Log(), "the file store failed")
}

// cutAnswers breaks the connection after so many bytes of each answer to a GET.
func cutAnswers(after int) s3test.Interceptor {
	return func(w http.ResponseWriter, r *http.Request, service http.Handler) {
		answer := httptest.NewRecorder()
		service.ServeHTTP(answer, r)
		maps.Copy(w.Header(), answer.Header())
		w.WriteHeader(answer.Code)
		_, _ = w.Write(answer.Body.Next(after))
		if answer.Body.Len() > 0 {
			_ = http.NewResponseController(w).Flush()
			panic(http.ErrAbortHandler)
		}
	}
}

func TestADownloadResumesWhereS3BrokeOff(t *testing.T) {
	bucket := s3test.NewFake(t)
	w := newWorld(t, onS3(bucket.Settings))
	large := random(100_000)
	file := checked(w, "a.bin", large)
	bucket.Intercept(cutAnswers(30_000))

	require.Equal(t, large, w.Alex.Download(file.ID).OK().Body)
	ranged := w.Alex.With("Range", "bytes=20000-").Download(file.ID)
	require.Equal(t, large[20_000:], ranged.Is(http.StatusPartialContent).Body)
}

// The status is out by then, so the client must see that the connection broke.
func TestADownloadThatCannotResumeBreaksOff(t *testing.T) {
	bucket := s3test.NewFake(t)
	w := newWorld(t, onS3(bucket.Settings))
	file := checked(w, "a.bin", random(100_000))
	bucket.Intercept(func(w http.ResponseWriter, r *http.Request, service http.Handler) {
		r.Header.Del("Range") // This service answers with the start of the object again.
		cutAnswers(30_000)(w, r, service)
	})

	_, _, err := raw(w.Alex, http.MethodGet, "/files/"+file.ID.String()+"/content", http.NoBody)
	require.ErrorIs(t, err, io.ErrUnexpectedEOF)
	require.Contains(t, w.Log(), "the file store failed")
}
