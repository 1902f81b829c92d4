package clients_test

import (
	"bytes"
	"context"
	"errors"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"path"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/client"
	"example.com/bothy/services/server/internal/platform/config"
)

const partBytes = 64 << 10

func smallParts(c *config.Config) { c.File.UploadPartBytes = partBytes }

func noise(size int) []byte {
	content := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{1}).Read(content)
	return content
}

// partOf returns the number of the part that r sends, or 0.
func partOf(r *http.Request) int {
	number, _ := strconv.Atoi(path.Base(r.URL.Path))
	return number
}

func (s *stage) downloaded(file client.File) []byte {
	s.Checked(s.Alex, file.ID)
	var content bytes.Buffer
	require.NoError(s.t, s.Connect(s.Alex).Download(s.t.Context(), file.ID, &content))
	return content.Bytes()
}

func TestUploadSendsPartsInParallelAndReportsProgress(t *testing.T) {
	s := newStage(t, smallParts)
	var together sync.WaitGroup
	together.Add(3)
	s.Intercept(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if number := partOf(r); number >= 1 && number <= 3 {
			together.Done()
			together.Wait()
		}
		pass.ServeHTTP(w, r)
	})
	content := noise(5*partBytes + 17)
	var reported []int64
	upload := client.BytesUpload("Bericht März.bin", content)
	upload.Progress = func(sent int64) { reported = append(reported, sent) }

	file, err := s.Connect(s.Alex).Upload(t.Context(), s.Allgemein.ID, upload)

	require.NoError(t, err)
	assert.Equal(t, "Bericht März.bin", file.OriginalName)
	assert.Equal(t, content, s.downloaded(file))
	assert.IsNonDecreasing(t, reported)
	assert.EqualValues(t, len(content), reported[len(reported)-1])
}

func TestUploadSurvivesTheLossOfEveryFirstAnswer(t *testing.T) {
	s := newStage(t, smallParts)
	var seen sync.Map
	s.Intercept(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if _, again := seen.LoadOrStore(r.Method+r.URL.Path, true); !again {
			pass.ServeHTTP(httptest.NewRecorder(), r)
			hangUp()
		}
		pass.ServeHTTP(w, r)
	})
	content := noise(3 * partBytes)

	file, err := s.Connect(s.Alex).Upload(t.Context(), s.Allgemein.ID, client.BytesUpload("a.bin", content))

	require.NoError(t, err)
	assert.Equal(t, content, s.downloaded(file))
	var files int
	require.NoError(t, s.Pool.QueryRow(t.Context(), "SELECT count(*) FROM files").Scan(&files))
	assert.Equal(t, 1, files)
}

func TestUploadGoesOnAfterARestartWithoutRepeatingConfirmedParts(t *testing.T) {
	s := newStage(t, smallParts)
	var sent [5]atomic.Int32
	halfway := make(chan struct{})
	var restarted atomic.Bool
	s.Intercept(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if sent[partOf(r)].Add(1) == 1 && partOf(r) == 3 {
			close(halfway)
		}
		if partOf(r) == 3 && !restarted.Load() {
			hangUp()
		}
		pass.ServeHTTP(w, r)
	})
	content := noise(4 * partBytes)
	upload := client.BytesUpload("a.bin", content)
	upload.Parallel = 1
	conn, done := s.Connect(s.Alex), make(chan client.File)
	go func() {
		file, err := conn.Upload(t.Context(), s.Allgemein.ID, upload)
		assert.NoError(t, err)
		done <- file
	}()

	<-halfway
	s.Restart()
	restarted.Store(true)

	assert.Equal(t, content, s.downloaded(<-done))
	assert.Equal(t, []int32{1, 1, 1}, []int32{sent[1].Load(), sent[2].Load(), sent[4].Load()})
}

func TestUploadWithAKeyIsResumedByALaterCall(t *testing.T) {
	s := newStage(t, smallParts)
	ctx, giveUp := context.WithCancel(t.Context())
	defer giveUp()
	var sent [4]atomic.Int32
	s.Intercept(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if sent[partOf(r)].Add(1) == 1 && partOf(r) == 3 {
			giveUp()
			hangUp()
		}
		pass.ServeHTTP(w, r)
	})
	content := noise(3 * partBytes)
	upload := client.BytesUpload("a.bin", content)
	upload.Key, upload.Parallel = "nächtlicher Bericht 7", 1
	_, err := s.Connect(s.Alex).Upload(ctx, s.Allgemein.ID, upload)
	require.ErrorIs(t, err, context.Canceled)

	file, err := s.Connect(s.Alex).Upload(t.Context(), s.Allgemein.ID, upload)
	require.NoError(t, err)
	again, err := s.Connect(s.Alex).Upload(t.Context(), s.Allgemein.ID, upload)
	require.NoError(t, err)

	assert.Equal(t, file.ID, again.ID)
	assert.Equal(t, content, s.downloaded(file))
	assert.Equal(t, []int32{1, 1, 2}, []int32{sent[1].Load(), sent[2].Load(), sent[3].Load()})
}

func TestUploadThatGivesUpLeavesNoOpenUpload(t *testing.T) {
	s := newStage(t, func(c *config.Config) { c.File.UploadMaxOpenSessions = 1 })
	s.Intercept(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if partOf(r) > 0 {
			hangUp()
		}
		pass.ServeHTTP(w, r)
	})
	conn := s.Connect(s.Alex).WithRetry(client.Retry{})
	_, err := conn.Upload(t.Context(), s.Allgemein.ID, client.BytesUpload("a.txt", []byte("a")))
	require.Error(t, err)

	s.intercept.Store(nil)
	_, err = conn.Upload(t.Context(), s.Allgemein.ID, client.BytesUpload("a.txt", []byte("a")))
	assert.NoError(t, err)
}

func TestUploadReturnsTheServersRefusal(t *testing.T) {
	s := newStage(t)

	_, err := s.Connect(s.Sam).Upload(t.Context(), s.Allgemein.ID, client.BytesUpload("a.txt", []byte("a")))

	refusal, ok := errors.AsType[*client.Error](err)
	require.True(t, ok, err)
	assert.Equal(t, http.StatusForbidden, refusal.Status)
	assert.True(t, client.Is(err, "level_insufficient"), err)
	assert.NotZero(t, refusal.CorrelationID)
}

func TestDownloadGoesOnWhereItBrokeOff(t *testing.T) {
	s := newStage(t)
	content := noise(200_000)
	file, err := s.Connect(s.Alex).Upload(t.Context(), s.Allgemein.ID, client.BytesUpload("a.bin", content))
	require.NoError(t, err)
	var resumed atomic.Value
	s.Intercept(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if wanted := r.Header.Get("Range"); wanted != "" || !strings.HasSuffix(r.URL.Path, "/content") {
			resumed.Store(wanted)
			pass.ServeHTTP(w, r)
			return
		}
		w.Header().Set("Content-Length", strconv.Itoa(len(content)))
		_, _ = w.Write(content[:70_000])
		w.(http.Flusher).Flush()
	})

	assert.Equal(t, content, s.downloaded(file))
	assert.Equal(t, "bytes=70000-", resumed.Load())
}
