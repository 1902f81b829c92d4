package files_test

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/modules/files/adapters/clamd/clamdtest"
	"example.com/bothy/services/server/internal/modules/files/adapters/s3/s3test"
	"example.com/bothy/services/server/test/harness"
	"example.com/bothy/services/server/test/program"
)

// TestKilledDuringAPartAndDuringTheCheck runs the built program with its
// default lease, so most of its time is the wait that it measures.
func TestKilledDuringAPartAndDuringTheCheck(t *testing.T) {
	t.Parallel()
	// As parallel subtests, the two would keep two other tests waiting.
	var both sync.WaitGroup
	both.Go(func() {
		t.Run("fs", func(t *testing.T) {
			w := harness.New(t)
			killTwice(t, w, func() bool { return len(w.Stored()) > 1 })
		})
	})
	both.Go(func() {
		t.Run("s3", func(t *testing.T) {
			bucket := s3test.NewFake(t)
			killTwice(t, harness.New(t, onS3(bucket.Settings)), bucket.Busy)
		})
	})
	both.Wait()
}

// killTwice lets the program take over from w. storing reports that a second part is being written.
func killTwice(t *testing.T, w *harness.World, storing func() bool) {
	const part, poll = 5 << 20, 20 * time.Millisecond
	w.Stop()
	cfg := w.Config.File
	server := program.New(t, "BOTHY_DATABASE__URL="+w.Config.Database.URL, "BOTHY_FILE__SCAN__CLAMD_ADDRESS="+cfg.Scan.ClamdAddress,
		"BOTHY_FILE__UPLOAD_PART_BYTES=5MiB", "BOTHY_FILE__STORAGE__DRIVER="+cfg.Storage.Driver, "BOTHY_FILE__FS__ROOT="+cfg.FS.Root,
		"BOTHY_FILE__S3__ENDPOINT="+cfg.S3.Endpoint, "BOTHY_FILE__S3__BUCKET="+cfg.S3.Bucket, "BOTHY_FILE__S3__REGION="+cfg.S3.Region,
		"BOTHY_FILE__S3__ACCESS_KEY="+cfg.S3.AccessKey, "BOTHY_FILE__S3__SECRET_KEY="+cfg.S3.SecretKey,
	).
		Serve()
	alex := w.Alex.On(&harness.Server{T: t, URL: server.URL, HTTP: harness.Checked(t)})
	data := random(part + 200<<10)
	id := alex.Announce(w.Allgemein, "a.bin", data).FileID
	first := harness.Decode[api.UploadPartResult](alex.PutPart(id, 1, data[:part]))

	rest, never := io.Pipe()
	cut := make(chan error)
	go func() {
		half := io.MultiReader(bytes.NewReader(data[part:part+100<<10]), rest)
		_, _, err := raw(alex.WithDigest(data[part:]), http.MethodPut, fmt.Sprintf("/uploads/%s/parts/2", id), half)
		cut <- err
	}()
	require.Eventually(t, storing, time.Minute, poll)
	server.Kill()
	never.CloseWithError(net.ErrClosed)
	require.Error(t, <-cut)
	server.Start()
	require.Equal(t, []api.UploadPartResult{first}, uploadState(alex, id).CompletedParts)
	alex.PutPart(id, 2, data[part:]).OK()

	scanning := make(chan struct{})
	w.Clamd.Answer(func(scanned []byte) string {
		if len(scanned) == len(data) {
			w.Clamd.Answer(clamdtest.Judge)
			close(scanning)
			<-t.Context().Done()
		}
		return clamdtest.Judge(scanned)
	})
	alex.Complete(id).OK()
	<-scanning
	server.Kill()
	server.Start()
	alex.Download(id).Refused(http.StatusConflict, "file_not_ready")

	require.Eventually(t, func() bool {
		return alex.File(id).UploadState != api.FileUploadStatePending
	}, time.Minute, 10*poll)
	require.Equal(t, hexDigest(data), hexDigest(alex.Download(id).OK().Body))
	require.Eventually(t, func() bool { return len(w.Stored()) == 1 }, time.Minute, poll,
		"the half part and the inputs are purged")
}
