package files_test

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/platform/config"
	"example.com/bothy/services/server/test/harness"
)

func sessionState(w *harness.World, id ids.ID) string {
	return harness.Scalar[string](w.Server, "SELECT state FROM file_upload_sessions WHERE file_id = $1", id)
}

func TestCompleteUpload_MissingParts409(t *testing.T) {
	w := newWorld(t)
	id := w.Alex.Announce(w.Allgemein, "a.txt", random(9*partBytes)).FileID
	for _, number := range []int{1, 2, 3, 7, 8} {
		w.Alex.PutPart(id, number, content[:partBytes]).OK()
	}
	require.Equal(t, "4-6,9", w.Alex.Complete(id).Refused(http.StatusConflict, "conflict", "upload_incomplete").Detail)
	require.Equal(t, "open", sessionState(w, id))
}

func TestCompleteUpload_Completes(t *testing.T) {
	w := newWorld(t)
	session := w.Alex.Announce(w.Allgemein, "a.txt", content)
	w.Alex.PutParts(session, content)
	head, completedAt := w.Head(), w.Time.Now()
	first := w.Alex.With("Idempotency-Key", "k").Complete(session.FileID).Is(http.StatusOK)
	require.Equal(t, "pending pending", state(harness.Decode[api.File](first)))

	w.Time.Advance(w.Config.File.UploadSessionTTL)
	require.Equal(t, first.Body, w.Alex.Complete(session.FileID).Is(http.StatusOK).Body)
	require.Equal(t, 1, w.Count("file_upload_sessions WHERE state = 'completed' AND completed_at = $1", completedAt))
	require.Equal(t, 1, w.Count("river_job WHERE kind = 'files.scan'"))
	require.Equal(t, head, w.Head())
}

func TestCompleteUpload_PartsCrossCheck(t *testing.T) {
	w := newWorld(t)
	session := w.Alex.Announce(w.Allgemein, "a.txt", content)
	id, first := session.FileID, confirmedPart(1, content[:4])
	w.Alex.PutParts(session, content)
	w.Alex.Complete(id, first, first).Invalid("/parts", "duplicate")
	for _, number := range []int{-1, 0, 4} {
		w.Alex.Complete(id, confirmedPart(number, nil)).Invalid("/parts", "out_of_range")
	}
	w.Alex.Complete(id, first, confirmedPart(2, nil)).Refused(http.StatusConflict, "conflict", "part_conflict")
	require.Equal(t, "open", sessionState(w, id))
	w.Alex.Complete(id, first, api.UploadPartResult{PartNumber: 3, Etag: hexDigest(content[8:])}).OK()
}

func TestAbortUpload_DeletesParts(t *testing.T) {
	w := newWorld(t)
	session := w.Alex.Announce(w.Allgemein, "a.txt", content)
	w.Alex.PutParts(session, content)
	require.Len(t, w.Stored(), 3)
	head := w.Head()

	w.Alex.Delete("/uploads/%s", session.FileID).Is(http.StatusNoContent)
	requireNoPart(t, w)
	require.Equal(t, "aborted", sessionState(w, session.FileID))
	file := w.Alex.File(session.FileID)
	require.Equal(t, "failed pending aborted", state(file))

	events := w.Logged(head)
	require.Equal(t, []string{"file.updated"}, harness.Types(events))
	require.Equal(t, api.EventScope{SpaceID: w.Support.ID, ChannelID: w.Allgemein.ID}, events[0].Scope)
	require.Equal(t, file, harness.Payload[api.FilePayload](events[0]).File)
	require.NoError(t, harness.Validate("/components/schemas/FilePayload", events[0].Payload))
	require.Equal(
		t,
		1,
		w.Count(
			"event_log WHERE seq > $1 AND audience_principal_id = $2 AND receive_action = 'file.read'",
			head,
			w.Alex.ID,
		),
	)
}

func TestAbortUpload_States(t *testing.T) {
	w := newWorld(t)
	id := w.Alex.Announce(w.Allgemein, "a.txt", content).FileID
	for _, c := range []*harness.Client{w.Sam, w.Robin, w.Owner} {
		c.Delete("/uploads/%s", id).Missing()
	}
	w.Time.Advance(w.Config.File.UploadSessionTTL)
	for range 2 {
		w.Alex.Delete("/uploads/%s", id).Is(http.StatusNoContent)
		require.Len(t, fileEvents(w.Alex), 1)
	}
	completed := w.Alex.UploadInParts(w.Allgemein, "b.txt", content)
	w.Alex.Delete("/uploads/%s", completed.ID).Refused(http.StatusConflict, "invalid_state_transition")
}

func TestLostReadAbortsSession(t *testing.T) {
	w := newWorld(t)
	id := w.Alex.Announce(w.Allgemein, "a.txt", content).FileID
	w.Alex.PutPart(id, 1, content[:4]).OK()

	reading := w.Grant(w.Alex, w.Allgemein, api.LevelRead)
	w.Revoke(w.AlexGrant)
	w.Alex.PutPart(id, 2, content[4:8]).Is(http.StatusForbidden)
	require.Equal(t, "open", sessionState(w, id))

	w.Revoke(reading)
	w.Alex.PutPart(id, 2, content[4:8]).Missing()
	require.Equal(t, "aborted", sessionState(w, id))
	requireNoPart(t, w)
}

func TestUploadFile_IdempotencyKey(t *testing.T) {
	w := newWorld(t, settings(func(f *config.File) { f.QuotaBytesPerPrincipal = int64(len(content)) }))
	keyed := w.Alex.With("Idempotency-Key", "k")
	first := keyed.TryUpload(w.Allgemein, "a.txt", content).Is(http.StatusCreated)
	require.Empty(t, first.Header.Get("Idempotent-Replay"))

	again := keyed.TryUpload(w.Allgemein, "a.txt", content).Is(http.StatusCreated)
	require.Equal(t, first.Body, again.Body, "although the quota is used up now")
	require.Equal(t, "true", again.Header.Get("Idempotent-Replay"))
	keyed.TryUpload(w.Allgemein, "a.txt", []byte("9876543210")).
		Refused(http.StatusUnprocessableEntity, "idempotency_key_reuse")
	keyed.TryUpload(w.Allgemein, "b.txt", content).Refused(http.StatusUnprocessableEntity, "idempotency_key_reuse")
	w.Alex.With("Idempotency-Key", "other").
		TryUpload(w.Allgemein, "a.txt", content).
		Refused(http.StatusConflict, "conflict", "quota_exceeded")
	require.Equal(t, 1, w.Count("files"))
}

func TestUploadFile_OneKeyTwiceAtOnce(t *testing.T) {
	w := newWorld(t)
	answers := make([]string, 6)
	var sending sync.WaitGroup
	for i := range answers {
		sending.Go(func() {
			answers[i] = string(w.Alex.With("Idempotency-Key", "k").TryUpload(w.Allgemein, "a.txt", content).Body)
		})
	}
	sending.Wait()
	w.RunJobs()
	require.Len(t, slices.Compact(answers), 1)
	require.Equal(t, 1, w.Count("files WHERE deleted_at IS NULL"))
	require.Len(t, w.Stored(), 1)
}

func TestUploadFile_UnknownLength(t *testing.T) {
	w := newWorld(t, settings(func(f *config.File) { f.MaxUploadBytes = int64(len(content)) }))
	path := fmt.Sprintf("/channels/%s/files?name=log", w.Allgemein.ID)
	for body, want := range map[string]int{string(content): http.StatusCreated, string(content) + "x": http.StatusRequestEntityTooLarge} {
		status, answer, err := raw(w.Alex, http.MethodPost, path, strings.NewReader(body))
		require.NoError(t, err)
		require.Equal(t, want, status, answer)
	}
	_, _, err := raw(
		w.Alex,
		http.MethodPost,
		path,
		io.MultiReader(strings.NewReader("half"), iotest.ErrReader(net.ErrClosed)),
	)
	require.Error(t, err)
	w.Stop() // It waits for the request that was cut.
	require.Equal(t, 1, w.Node().Count("files"))
}
