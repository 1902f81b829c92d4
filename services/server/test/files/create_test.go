package files_test

import (
	"fmt"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/platform/config"
	"example.com/bothy/services/server/test/harness"
)

func create(w *harness.World, c *harness.Client, request any) *harness.Response {
	return c.Post(request, "/channels/%s/uploads", w.Allgemein.ID)
}

func TestCreateUpload_Session(t *testing.T) {
	w := newWorld(t)
	head := w.Head()
	request := harness.Announcement("Minutes.txt", content)
	request.DeclaredMimeType = "Text/Plain; charset=utf-8"
	session := harness.Decode[api.UploadSession](create(w, w.Alex, request).Is(http.StatusCreated))

	id := session.FileID.String()
	want := api.UploadSession{
		ID: session.FileID, FileID: session.FileID, Mode: "direct", PartSizeBytes: partBytes,
		ExpiresAt: w.Time.Now().Add(w.Config.File.UploadSessionTTL),
	}
	for n := 1; n <= 3; n++ {
		want.Parts = append(want.Parts, api.UploadPart{
			PartNumber: n, URL: fmt.Sprintf("/api/v1/uploads/%s/parts/%d", id, n),
			Headers: []api.UploadHeader{{Name: "Content-Type", Value: "application/octet-stream"}},
		})
	}
	require.Equal(t, want, session)
	require.Equal(
		t,
		fmt.Sprintf(
			"f/%s/%s/%s/orig-1 %s 10 application/octet-stream text/plain attachment pending pending open 10 4 3 t",
			id[32:34],
			id[34:],
			id,
			request.Sha256,
		),
		harness.Scalar[string](
			w.Server,
			`SELECT concat_ws(' ', object_key, encode(sha256, 'hex'), size_bytes, mime_type, declared_mime_type, purpose,
			upload_state, scan_status, state, declared_size_bytes, part_size_bytes, part_count, declared_sha256 = sha256)
			FROM files JOIN file_upload_sessions ON file_id = id WHERE uploaded_by = $1 AND scope_channel_id = $2`,
			w.Alex.ID,
			w.Allgemein.ID,
		),
	)
	require.Equal(t, head, w.Head())
	require.Zero(t, w.Count("river_job WHERE kind LIKE 'files.%'"))
}

func TestCreateUpload_Rights(t *testing.T) {
	w := newWorld(t)
	request := harness.Announcement("a.txt", content)
	refused := func(c *harness.Client, status int, code string, reason ...string) {
		t.Helper()
		create(w, c, request).Refused(status, code, reason...)
		c.TryUpload(w.Allgemein, "a.txt", content).Refused(status, code, reason...)
	}
	refused(w.Robin, http.StatusNotFound, "not_found")
	refused(w.Sam, http.StatusForbidden, "forbidden", "level_insufficient")
	w.Grant(w.Sam, w.Support, api.LevelWrite)
	refused(w.Sam, http.StatusForbidden, "forbidden", "capability_missing")
	builds := w.AddApp("builds", api.ScopeFilesRead)
	w.Grant(builds, w.Support, api.LevelWrite, api.CapabilityUpload)
	refused(builds, http.StatusForbidden, "scope_missing")
	w.SetChannel(w.Allgemein, harness.Object{"archived": true})
	refused(w.Alex, http.StatusForbidden, "channel_read_only")
	require.Zero(t, w.Count("files"))
}

func TestCreateUpload_Limits(t *testing.T) {
	w := newWorld(t, settings(func(f *config.File) {
		f.MaxUploadBytes, f.QuotaBytesPerPrincipal, f.UploadMaxOpenSessions, f.DeniedMIMETypes = 10, 21, 2, []string{
			"application/zip",
		}
	}))
	both := func(name string, data []byte) []*harness.Response {
		return []*harness.Response{
			create(w, w.Alex, harness.Announcement(name, data)),
			w.Alex.TryUpload(w.Allgemein, name, data),
		}
	}
	for _, response := range both("a.txt", random(11)) {
		require.Contains(
			t,
			response.Refused(http.StatusRequestEntityTooLarge, "payload_too_large").Detail,
			"file.max_upload_bytes",
		)
	}
	declared := harness.Announcement("a", content)
	declared.DeclaredMimeType = "application/zip"
	for _, response := range append(both("a.Zip", content), create(w, w.Alex, declared)) {
		response.Refused(http.StatusUnsupportedMediaType, "unsupported_media_type", "file_type_denied")
	}

	first := w.Alex.Announce(w.Allgemein, "1", content)
	w.Time.Advance(time.Hour + time.Millisecond)
	w.Alex.Announce(w.Eskalation, "2", content)
	for _, response := range both("3", content[:2]) {
		response.Refused(http.StatusConflict, "conflict", "quota_exceeded")
	}
	for _, response := range both("3", content[:1]) {
		require.Contains(t, response.Refused(http.StatusTooManyRequests, "rate_limited").Detail,
			"file.upload_max_open_sessions")
		require.Equal(t, strconv.Itoa(23*3600), response.Header.Get("Retry-After"))
	}
	w.Lotse.Announce(w.Allgemein, "not Alex's", content)
	w.Alex.Delete("/uploads/%s", first.FileID).OK()
	w.Alex.Announce(w.Allgemein, "3", content)

	full := harness.New(t, settings(func(f *config.File) { f.FS.MinFreeBytes = math.MaxInt64 }))
	response := create(full, full.Alex, harness.Announcement("private.txt", content))
	response.Refused(http.StatusServiceUnavailable, "unavailable", "storage_full")
	require.Equal(t, "5", response.Header.Get("Retry-After"))
	require.Contains(t, full.Log(), "file.fs.min_free_bytes")
	require.True(t, harness.Decode[api.Storage](full.Owner.Get("/storage")).LowSpace)
}

func TestCreateUpload_ParallelAtLimit(t *testing.T) {
	t.Parallel()
	for refusal, limit := range map[int]func(*config.File){
		http.StatusTooManyRequests: func(f *config.File) { f.UploadMaxOpenSessions = 2 },
		http.StatusConflict:        func(f *config.File) { f.QuotaBytesPerPrincipal = 25 },
	} {
		w := harness.New(t, settings(limit))
		w.Alex.Announce(w.Allgemein, "first", content)
		statuses := make([]int, 12)
		var creating sync.WaitGroup
		for i := range statuses {
			creating.Go(func() { statuses[i] = create(w, w.Alex, harness.Announcement("next", content)).Status })
		}
		creating.Wait()
		slices.Sort(statuses)
		require.Equal(t, append([]int{http.StatusCreated}, slices.Repeat([]int{refusal}, 11)...), statuses)
	}
}

func TestASingleRequestUploadCountsUntilItsAnswer(t *testing.T) {
	w := newWorld(t, settings(func(f *config.File) { f.UploadMaxOpenSessions = 1 }))
	release := w.Hold("LOCK files IN SHARE MODE")
	first := make(chan *harness.Response, 1)
	go func() { first <- w.Alex.TryUpload(w.Allgemein, "first", content) }()
	w.AwaitLockWaits(1)
	w.Alex.TryUpload(w.Allgemein, "second", content).Refused(http.StatusTooManyRequests, "rate_limited")

	release()
	(<-first).Is(http.StatusCreated)
	w.Alex.TryUpload(w.Allgemein, "empty", []byte{}).Invalid("", "empty")
	w.Alex.Upload(w.Allgemein, "third", content)
}

func TestCreateUpload_IdempotencyKey(t *testing.T) {
	w := newWorld(t)
	keyed, request := w.Alex.With("Idempotency-Key", "k"), harness.Announcement("a.txt", content)
	first, again := create(w, keyed, request), create(w, keyed, request).Is(http.StatusCreated)
	require.Equal(t, first.Body, again.Body)
	require.Equal(t, "true", again.Header.Get("Idempotent-Replay"))
	require.Equal(t, 1, w.Count("files"))
}

func TestCreateUpload_NameCleaned(t *testing.T) {
	w := newWorld(t)
	for typed, want := range map[string]string{
		"../../in\u202evoice\a.pdf":           "invoice.pdf",
		"a\x00b":                              "ab",
		`C:\Users\Alex\Mu` + "\u0308ller.txt": "Müller.txt",
		"":                                    "file",
		strings.Repeat("漢", 100) + ".txt":     strings.Repeat("漢", 83) + ".txt",
	} {
		require.Equal(t, want, w.Alex.File(w.Alex.Announce(w.Allgemein, typed, content).FileID).OriginalName)
		require.Equal(t, want, w.Alex.Upload(w.Allgemein, typed, content).OriginalName)
	}
}

func TestCreateUpload_BadInput(t *testing.T) {
	w := newWorld(t)
	for pointer, response := range map[string]*harness.Response{
		"/size_bytes": create(w, w.Alex, harness.Announcement("a.txt", nil)),
		"":            w.Alex.TryUpload(w.Allgemein, "a.txt", []byte{}),
	} {
		response.Invalid(pointer, "empty")
		require.Contains(t, string(response.Body), "The file is empty")
	}
	request := harness.Announcement("a.txt", content)
	for _, request.DeclaredMimeType = range []string{"pdf", "a/b/c", "text/plain; ="} {
		create(w, w.Alex, request).Invalid("/declared_mime_type", "invalid")
	}
	request.DeclaredMimeType, request.SizeBytes = "", math.MaxInt64
	create(w, w.Alex, request).Is(http.StatusRequestEntityTooLarge)
	require.Zero(t, w.Count("files"))
}
