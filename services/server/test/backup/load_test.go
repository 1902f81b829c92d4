package backup_test

import (
	"bytes"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/platform/config"
	h "example.com/bothy/services/server/test/harness"
)

type posted struct {
	message api.Message
	file    []byte
}

// The restored log says which moment the backup caught, and the log of the
// source says what existed then.
func TestBackupUnderLoad(t *testing.T) {
	t.Parallel()
	w := h.New(t, h.Live(), h.Configure(func(cfg *config.Config) { cfg.File.UploadPartBytes = 16 << 10 }))
	var (
		sent    sync.Map
		rounds  atomic.Int64
		stop    atomic.Bool
		writers sync.WaitGroup
	)
	finish := func() { stop.Store(true); writers.Wait() }
	defer finish()
	for _, upload := range []func(api.Channel, string, []byte) api.File{w.Alex.Upload, w.Alex.UploadInParts, w.Owner.UploadInParts} {
		writers.Go(func() {
			for previous := ids.None; !stop.Load(); {
				n := rounds.Add(1)
				content := bytes.Repeat(fmt.Appendf(nil, "file %d\n", n), int(n%7)*1000+1)
				file, author := upload(w.Allgemein, "notes.txt", content), w.Alex
				if file.UploadedBy == w.Owner.ID {
					author = w.Owner
				}
				message := author.Say(w.Main, fmt.Sprintf("Nr.\t%d\n\\.\n\\N 'ü' 😀", n), file.ID)
				sent.Store(message.ID, posted{message, content})
				if n%3 == 0 && previous != ids.None {
					author.Delete("/messages/%s", previous).OK()
				}
				previous = message.ID
			}
		})
	}
	require.Eventually(t, func() bool { return rounds.Load() > 20 }, time.Minute, time.Millisecond)
	before := w.Head()
	archive := save(t, w.Server)
	more := rounds.Load() + 6
	require.Eventually(t, func() bool { return rounds.Load() > more }, time.Minute, time.Millisecond)
	finish()

	twin := restored(t, archive, blank(t))
	moment := twin.Head()
	require.GreaterOrEqual(t, moment, before)
	require.Less(t, moment, w.Head())
	var created []ids.ID
	deleted := map[ids.ID]bool{}
	for _, event := range w.Logged(0)[:moment] {
		switch event.Type {
		case "message.created":
			created = append(created, event.Resource.ID)
		case "message.deleted":
			deleted[event.Resource.ID] = true
		}
	}
	require.NotEmpty(t, deleted)

	twin.SweepFiles(time.Hour)
	reader := w.Sam.On(twin)
	history := reader.History(w.Main)
	require.Len(t, history, len(created))
	for i, got := range history {
		require.Equal(t, created[i], got.ID)
		entry, _ := sent.Load(got.ID)
		want := entry.(posted)
		fileID := want.message.Attachments[0].File.ID
		if deleted[got.ID] {
			assert.Empty(t, got.ContentMd)
			reader.Download(fileID).Missing()
			continue
		}
		require.Len(t, got.Attachments, 1)
		assert.Equal(t, want.file, reader.Download(fileID).Is(http.StatusOK).Body)
		got.Attachments, got.Version = want.message.Attachments, want.message.Version // The check has ended since.
		assert.Equal(t, want.message, got)
	}
}
