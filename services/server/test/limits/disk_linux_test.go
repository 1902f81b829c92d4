//go:build chaos

package limits_test

import (
	"bytes"
	"crypto/rand"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/client"
	"example.com/bothy/services/server/internal/platform/privatepg"
	"example.com/bothy/services/server/test/program"
)

// The database and the files share one small disk. Mounting it needs root, so
// `make full-disk` runs this, in a mount namespace of its own.
func TestFullDisk(t *testing.T) {
	ctx := t.Context()
	p := program.New(t, "BOTHY_FILE__FS__MIN_FREE_BYTES=16MiB", "BOTHY_FILE__MAX_UPLOAD_BYTES=4MiB")
	require.NoError(t, syscall.Mount("bothy-test", p.DataDir, "tmpfs", 0, "size=192m,mode=0711"))
	t.Cleanup(func() { assert.NoError(t, syscall.Unmount(p.DataDir, syscall.MNT_DETACH)) })
	s := start(t, p)
	filler, err := os.Create(filepath.Join(p.DataDir, "filler"))
	require.NoError(t, err)
	lowSpace := func() bool {
		storage, err := client.OK(s.alex.GetStorageWithResponse(ctx))
		require.NoError(t, err)
		return storage.LowSpace
	}
	upload := func() (client.File, error) {
		return s.alex.Upload(ctx, s.channel.ID, client.BytesUpload("a.txt", []byte("minutes")))
	}
	requireLater := func(err error) {
		t.Helper()
		refusal, ok := errors.AsType[*client.Error](err)
		require.True(t, ok, err)
		require.Equal(t, http.StatusServiceUnavailable, client.Status(err), err)
		require.Positive(t, refusal.RetryAfter)
	}

	// The owner is warned while everything still works.
	require.False(t, lowSpace())
	for !lowSpace() {
		_, err := filler.Write(make([]byte, 1<<20))
		require.NoError(t, err)
	}
	before, err := s.say("before")
	require.NoError(t, err)
	early, err := upload()
	require.NoError(t, err)

	for err == nil {
		_, err = filler.Write(make([]byte, 4<<10))
	}
	require.ErrorIs(t, err, syscall.ENOSPC)
	_, err = upload()
	requireLater(err)
	assert.True(t, client.Is(err, "storage_full"), err)

	// The tables may have room for a few more.
	var acknowledged []client.Message
	sendUntilRefused := func() error {
		for {
			var text strings.Builder
			for text.Len() < 100<<10 {
				text.WriteString(rand.Text())
			}
			message, err := s.say(text.String())
			if err != nil {
				requireLater(err)
				return err
			}
			acknowledged = append(acknowledged, message)
		}
	}
	err = sendUntilRefused()
	assert.True(t, client.Is(err, "storage_full"), err)
	_, err = s.alex.GetMessageWithResponse(ctx, before.ID)
	require.NoError(t, err, "reading goes on")

	exhaustLog(t, p)
	s.Await(`PANIC.*No space left`)
	for range 50 { // long enough for PostgreSQL to try its recovery on the full disk
		_ = sendUntilRefused() // With the database away, the server cannot tell why.
		time.Sleep(100 * time.Millisecond)
	}

	require.NoError(t, errors.Join(filler.Close(), os.Remove(filler.Name())))
	var last client.Message
	require.Eventually(t, func() bool {
		last, err = s.say("room again")
		return err == nil
	}, time.Minute, 100*time.Millisecond)
	assert.Equal(t, int64(len(acknowledged)+2), last.ThreadSeq, "a refused message was stored")
	for _, want := range append(acknowledged, before) {
		got, err := client.OK(s.alex.GetMessageWithResponse(ctx, want.ID))
		require.NoError(t, err)
		assert.True(t, want.ContentMd == got.ContentMd)
	}
	late, err := upload()
	require.NoError(t, err)
	for _, file := range []client.File{early, late} {
		var content bytes.Buffer
		require.Eventually(t, func() bool {
			return s.alex.Download(ctx, file.ID, &content) == nil
		}, time.Minute, 100*time.Millisecond)
		assert.Equal(t, "minutes", content.String())
	}
	// A backup reads every row and object, and PostgreSQL verifies the checksum of each page.
	p.Must("backup", filepath.Join(t.TempDir(), "backup.tar"))
}

// exhaustLog makes PostgreSQL need another file for its write-ahead log, as a
// busy hour would. Without room for one it stops altogether.
func exhaustLog(t *testing.T, p *program.Program) {
	private, err := privatepg.Attach(t.Context(), privatepg.Options{DataDir: p.DataDir})
	require.NoError(t, err)
	conn, err := pgx.Connect(t.Context(), private.URL())
	require.NoError(t, err)
	for err == nil {
		_, err = conn.Exec(t.Context(), `SELECT pg_logical_emit_message(true, 'test', repeat('a', 1000000))`)
	}
	require.NoError(t, errors.Join(conn.Close(t.Context()), private.Close()))
}
