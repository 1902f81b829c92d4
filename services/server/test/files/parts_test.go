package files_test

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/iotest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/files/domain"
	"example.com/bothy/services/server/test/harness"
)

func uploadState(c *harness.Client, fileID ids.ID) api.UploadState {
	return harness.Decode[api.UploadState](c.Get("/uploads/%s", fileID))
}

func confirmedPart(number int, part []byte) api.UploadPartResult {
	return api.UploadPartResult{PartNumber: number, Etag: `"` + hexDigest(part) + `"`}
}

func requireNoPart(t *testing.T, w *harness.World) {
	t.Helper()
	require.Zero(t, w.Count("file_upload_parts"))
	require.Empty(t, w.Stored())
}

func TestUploadPart_SameDigest200(t *testing.T) {
	w := newWorld(t)
	id := w.Alex.Announce(w.Allgemein, "a.txt", content).FileID
	var stored []os.FileInfo
	for range 2 {
		require.Equal(
			t,
			confirmedPart(1, content[:4]),
			harness.Decode[api.UploadPartResult](w.Alex.PutPart(id, 1, content[:4]).Is(http.StatusOK)),
		)
		info, err := os.Stat(filepath.Join(w.Config.File.FS.Root, w.Stored()[0]))
		require.NoError(t, err)
		stored = append(stored, info)
	}
	require.True(t, os.SameFile(stored[0], stored[1]), "written once")
	require.Equal(t, 1, w.Count("file_upload_parts"))
}

func TestUploadPart_OtherDigest409(t *testing.T) {
	w := newWorld(t)
	session := w.Alex.Announce(w.Allgemein, "a.txt", content)
	id := session.FileID
	w.Alex.PutParts(session, content)
	w.Alex.PutPart(id, 1, []byte("abcd")).Refused(http.StatusConflict, "conflict", "part_conflict")
	w.Alex.Complete(id).OK()
	w.RunJobs()

	// Also afterwards, for a client whose answer was lost.
	w.Alex.PutPart(id, 1, content[:4]).OK()
	w.Alex.PutPart(id, 1, []byte("abcd")).Refused(http.StatusConflict, "conflict", "part_conflict")
	require.Equal(t, content, w.Alex.Download(id).OK().Body)
	require.Equal(t, []string{domain.OriginalKey(id)}, w.Stored())
}

func TestUploadPart_WrongLengthRejected(t *testing.T) {
	w := newWorld(t)
	id := w.Alex.Announce(w.Allgemein, "a.txt", content).FileID
	for number, right := range map[int]string{2: "4567", 3: "89"} {
		for _, wrong := range []string{"", right[1:], right + "x"} {
			w.Alex.PutPart(id, number, []byte(wrong)).Invalid("", "part_digest_mismatch")

			// Without Content-Length only reading shows it, even under the digest of the right bytes.
			status, answer, err := raw(
				w.Alex.WithDigest([]byte(right)),
				http.MethodPut,
				fmt.Sprintf("/uploads/%s/parts/%d", id, number),
				strings.NewReader(wrong),
			)
			require.NoError(t, err)
			require.Equal(t, http.StatusBadRequest, status)
			require.Contains(t, answer, "part_digest_mismatch")
			require.Contains(t, answer, fmt.Sprintf("must be %d bytes", len(right)))
		}
	}
	requireNoPart(t, w)
}

func TestUploadPart_WrongDigestRejected(t *testing.T) {
	onEveryStore(t, func(t *testing.T, w *harness.World) {
		id := w.Alex.Announce(w.Allgemein, "a.txt", content).FileID
		w.Alex.WithDigest(content).
			Put([]byte("9876543210"), "/uploads/%s/parts/1", id).
			Invalid("#header/Content-Digest", "part_digest_mismatch")
		requireNoPart(t, w)
		w.Alex.PutPart(id, 1, content).OK()
	})
}

func TestUploadPart_ConnectionCut(t *testing.T) {
	onEveryStore(t, func(t *testing.T, w *harness.World) {
		data := random(200 << 10)
		id := w.Alex.Announce(w.Allgemein, "a.bin", data).FileID
		cut := io.MultiReader(bytes.NewReader(data[:100<<10]), iotest.ErrReader(net.ErrClosed))
		_, _, err := raw(w.Alex.WithDigest(data), http.MethodPut, fmt.Sprintf("/uploads/%s/parts/1", id), cut)
		require.Error(t, err)
		require.Empty(t, uploadState(w.Alex, id).CompletedParts)

		w.Alex.PutPart(id, 1, data).OK()
		w.Alex.Complete(id).OK()
		w.RunJobs()
		require.Equal(t, hexDigest(data), hexDigest(w.Alex.Download(id).OK().Body))
	})
}

func TestUploadPart_HeaderAndNumber(t *testing.T) {
	w := newWorld(t)
	id := w.Alex.Announce(w.Allgemein, "a.txt", content).FileID
	bare := w.Alex.With("Content-Type", "application/octet-stream")
	for _, c := range []*harness.Client{bare, bare.With("Content-Digest", "sha-256=abc"), bare.With("Content-Digest", "a=@")} {
		c.Put(content[:4], "/uploads/%s/parts/1", id).Invalid("#header/Content-Digest", "invalid")
	}
	for _, number := range []int{0, 4} {
		w.Alex.PutPart(id, number, content[:4]).Invalid("#path/part_number", "out_of_range")
	}
	requireNoPart(t, w)
}

func TestUploadPart_ForeignAndUnknown404(t *testing.T) {
	w := newWorld(t)
	id := w.Alex.Announce(w.Allgemein, "a.txt", content).FileID
	for _, c := range []*harness.Client{w.Sam, w.Lotse, w.Owner} {
		requireSameMissing(t, c.PutPart(id, 1, content[:4]), c.PutPart(ids.New(), 1, content[:4]))
		requireSameMissing(t, c.Complete(id), c.Complete(ids.New()))
	}
	requireNoPart(t, w)
}

func TestUploadPart_ParallelAnyOrder(t *testing.T) {
	onEveryStore(t, func(t *testing.T, w *harness.World) {
		data := random(10<<20 + 1)
		session := w.Alex.Announce(w.Allgemein, "a.bin", data)
		var sending sync.WaitGroup
		for i, part := range slices.Backward(slices.Collect(slices.Chunk(data, int(session.PartSizeBytes)))) {
			sending.Go(func() { assert.Equal(t, http.StatusOK, w.Alex.PutPart(session.FileID, i+1, part).Status) })
		}
		sending.Wait()
		parts := uploadState(w.Alex, session.FileID).CompletedParts
		require.Len(t, parts, 3)
		w.Alex.Complete(session.FileID, parts...).OK()
		w.RunJobs()
		require.Equal(t, hexDigest(data), hexDigest(w.Alex.Download(session.FileID).OK().Body))
		require.Equal(t, []string{domain.OriginalKey(session.FileID)}, w.Stored())
	})
}

func requireGone(c *harness.Client, id ids.ID) {
	c.Server.T.Helper()
	for _, response := range []*harness.Response{c.PutPart(id, 1, content[:4]), c.Get("/uploads/%s", id), c.Complete(id)} {
		response.Refused(http.StatusGone, "gone")
	}
}

func TestUploadPart_Expired410(t *testing.T) {
	w := newWorld(t)
	id := w.Alex.Announce(w.Allgemein, "a.txt", content).FileID
	w.Time.Advance(w.Config.File.UploadSessionTTL - time.Second)
	w.Alex.PutPart(id, 1, content[:4]).OK()
	w.Time.Advance(time.Second)
	requireGone(w.Alex, id)
}

func TestUploadPart_Aborted410(t *testing.T) {
	w := newWorld(t)
	id := w.Alex.Announce(w.Allgemein, "a.txt", content).FileID
	w.Alex.Delete("/uploads/%s", id).OK()
	requireGone(w.Alex, id)
	requireNoPart(t, w)
}

func TestGetUpload_Resume(t *testing.T) {
	w := newWorld(t)
	session := w.Alex.Announce(w.Allgemein, "a.txt", content)
	id := session.FileID
	want := api.UploadState{
		FileID:         id,
		UploadState:    "pending",
		PartSizeBytes:  partBytes,
		ExpiresAt:      session.ExpiresAt,
		CompletedParts: []api.UploadPartResult{},
	}
	require.Equal(t, want, uploadState(w.Alex, id))
	requireSameMissing(t, w.Sam.Get("/uploads/%s", id), w.Sam.Get("/uploads/%s", ids.New()))

	w.Alex.PutPart(id, 3, content[8:]).OK()
	w.Alex.PutPart(id, 1, content[:4]).OK()
	w.Stop()
	alex := w.Alex.On(w.Node())
	want.UploadState, want.CompletedParts = "uploading", []api.UploadPartResult{
		confirmedPart(1, content[:4]),
		confirmedPart(3, content[8:]),
	}
	require.Equal(t, want, uploadState(alex, id))

	alex.PutPart(id, 2, content[4:8]).OK()
	alex.Complete(id).OK()
	want.UploadState, want.CompletedParts = "complete", slices.Insert(
		want.CompletedParts,
		1,
		confirmedPart(2, content[4:8]),
	)
	require.Equal(t, want, uploadState(alex, id))
}
