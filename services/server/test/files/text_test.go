package files_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/riverqueue/river/rivertype"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/files/adapters/extract/extracttest"
	"example.com/bothy/services/server/internal/modules/files/domain"
	"example.com/bothy/services/server/internal/platform/config"
	"example.com/bothy/services/server/test/harness"
)

const minutes = "<html><body><script>let hidden</script><p>Sam orders quinces.</p></body></html>"

func fileText(c *harness.Client, fileID ids.ID) api.FileText {
	return harness.Decode[api.FileText](c.Get("/files/%s/text", fileID))
}

// perform runs the job of that kind for a file, and leaves all others queued.
func perform(w *harness.World, kind string, fileID ids.ID) {
	job := &rivertype.JobRow{Kind: kind, EncodedArgs: fmt.Appendf(nil, `{"file_id":"%s"}`, fileID)}
	assert.NoError(w.T, w.Jobs.Perform(w.T.Context(), job))
}

// awaitingText returns a servable file whose text is still to be extracted.
func awaitingText(w *harness.World) api.File {
	file := w.Alex.Upload(w.Allgemein, "minutes.html", []byte(minutes))
	perform(w, "files.scan", file.ID)
	return w.Alex.File(file.ID)
}

func TestTextFollowsTheCheckAndTheRightsOfItsFile(t *testing.T) {
	onEveryStore(t, func(t *testing.T, w *harness.World) {
		file := w.Alex.Upload(w.Allgemein, "minutes.html", []byte(minutes))
		w.Alex.Get("/files/%s/text", file.ID).Refused(http.StatusConflict, "file_not_ready")
		require.Empty(t, file.TextStatus)

		perform(w, "files.scan", file.ID)
		waiting := fileText(w.Alex, file.ID)
		require.Equal(t, api.TextStatusPending, waiting.Status)
		require.Empty(t, waiting.Text)

		w.RunJobs()
		text := fileText(w.Alex, file.ID)
		require.Equal(t, api.TextStatusDone, text.Status)
		require.Equal(t, "Sam orders quinces.", strings.TrimSpace(text.Text))
		events := fileEvents(w.Alex)
		require.Equal(t, api.TextStatusDone, harness.Payload[api.FilePayload](events[len(events)-1]).File.TextStatus)

		unknown := w.Sam.Get("/files/%s/text", ids.New())
		requireSameMissing(t, w.Sam.Get("/files/%s/text", file.ID), unknown)
		thread := w.Alex.OpenThread(w.Allgemein)
		w.Alex.Say(thread.ID, "", file.ID)
		require.Equal(t, text, fileText(w.Sam, file.ID))
		requireSameMissing(t, w.Robin.Get("/files/%s/text", file.ID), unknown)
		w.Move(thread.ID, w.Eskalation)
		requireSameMissing(t, w.Sam.Get("/files/%s/text", file.ID), unknown)
		require.Equal(t, text, fileText(w.Alex, file.ID))
	})
}

func TestAFileWithoutTextSaysWhyAndStillDownloads(t *testing.T) {
	w := newWorld(t, settings(func(f *config.File) { f.Text.MaxInputBytes, f.Text.MaxBytes = 1000, 11 }))
	for name, want := range map[string]struct {
		content string
		text    api.FileText
		detail  string
	}{
		"noise": {string(random(100)), api.FileText{Status: api.TextStatusUnsupported}, "this type"},
		"large": {
			strings.Repeat("a", 1001),
			api.FileText{Status: api.TextStatusFailed, Failure: api.TextFailureTooLarge},
			"file.text.max_input_bytes",
		},
		"latin": {
			"Gr\xfc\xdfe, Alex",
			api.FileText{Status: api.TextStatusFailed, Failure: api.TextFailureUnknownEncoding},
			"UTF-8",
		},
		"long": {
			"Greetings für Sam",
			api.FileText{Status: api.TextStatusDone, Text: "Greetings f", Truncated: true},
			"only the start",
		},
	} {
		file := checked(w, name, []byte(want.content))
		got := fileText(w.Alex, file.ID)
		assert.Contains(t, got.Detail, want.detail, name)
		want.text.FileID, want.text.Detail = file.ID, got.Detail
		assert.Equal(t, want.text, got, name)
		assert.Equal(t, []any{got.Status, got.Failure, got.Truncated},
			[]any{file.TextStatus, file.TextFailure, file.TextTruncated}, name)
		assert.Equal(t, want.content, string(w.Alex.Download(file.ID).OK().Body), name)
	}
}

func TestTheBacklogTakesOverFromAJobThatDied(t *testing.T) {
	w := newWorld(t)
	first, second := awaitingText(w), awaitingText(w)
	w.Exec("DELETE FROM river_job")
	w.RunPeriodic("files.text_backlog")
	require.Equal(t, api.TextStatusPending, fileText(w.Alex, first.ID).Status, "the job may still be running")

	w.Time.Advance(w.Config.File.Scan.Lease + w.Config.File.Text.Timeout)
	w.RunPeriodic("files.text_backlog")
	w.RunJobs()
	require.Contains(t, fileText(w.Alex, first.ID).Text, "quinces")
	require.Contains(t, fileText(w.Alex, second.ID).Text, "quinces")

	announced := len(fileEvents(w.Alex))
	perform(w, "files.extract_text", first.ID)
	require.Len(t, fileEvents(w.Alex), announced, "a late job changes nothing")
}

// It changes the PATH of the process, so it does not run in parallel.
func TestAPDFGetsItsTextOncePdftotextIsInstalled(t *testing.T) {
	w, path := harness.New(t), os.Getenv("PATH")
	t.Setenv("PATH", t.TempDir())
	file := checked(w, "order.pdf", extracttest.PDF("Sam orders quinces."))
	require.Equal(t, api.TextFailureToolMissing, file.TextFailure)
	require.Contains(t, fileText(w.Alex, file.ID).Detail, "pdftotext")
	announced := len(fileEvents(w.Alex))
	w.RunPeriodic("files.text_backlog")
	require.Len(t, fileEvents(w.Alex), announced, "it is not tried in vain")

	t.Setenv("PATH", path)
	w.RunPeriodic("files.text_backlog")
	text := fileText(w.Alex, file.ID)
	require.Contains(t, text.Text, "Sam orders quinces.")
	require.Empty(t, text.Failure)
}

// It changes the PATH of the process, so it does not run in parallel.
func TestAFaultOfTheServerIsNamedAndHoldsUpNoOtherFile(t *testing.T) {
	w, path, broken := harness.New(t), os.Getenv("PATH"), t.TempDir()
	require.NoError(t, os.Symlink("/usr/bin/env", filepath.Join(broken, "pdftotext")))
	t.Setenv("PATH", broken)
	sound := awaitingText(w)
	w.Exec("DELETE FROM river_job")
	w.Time.Advance(time.Second)
	file := w.Alex.Upload(w.Allgemein, "order.pdf", extracttest.PDF("Sam orders pears."))
	run := w.Alex.RunFor(w.Alex.Say(w.Main, "@lotse read", file.ID).ID)
	require.Error(t, w.TryJobs())
	w.Exec("DELETE FROM river_job")
	require.Empty(t, w.Lotse.Poll())

	backlog := func(after time.Duration) {
		w.Time.Advance(after)
		w.RunPeriodic("files.text_backlog")
		w.RunJobs()
	}
	backlog(w.Config.File.Scan.Lease + w.Config.File.Text.Timeout)
	require.Equal(t, "server_error", string(fileText(w.Alex, file.ID).Failure))
	require.NotEmpty(t, fileText(w.Alex, file.ID).Detail)
	require.Zero(t, w.Alex.Run(run.ID).InvocationHeldUntil)
	require.Contains(t, fileText(w.Alex, sound.ID).Text, "quinces")
	announced := len(fileEvents(w.Alex))
	backlog(15 * time.Minute)
	require.Len(t, fileEvents(w.Alex), announced, "the same fault is announced once")

	t.Setenv("PATH", path)
	backlog(15 * time.Minute)
	require.Contains(t, fileText(w.Alex, file.ID).Text, "pears")
}

func TestASlowFileGivesUpItsWorkerAndIsReadInTheBacklog(t *testing.T) {
	w := newWorld(t, settings(func(f *config.File) { f.Text.QuickTimeout = time.Millisecond }))
	file := awaitingText(w)
	w.Exec("DELETE FROM river_job")
	perform(w, "files.extract_text", file.ID)
	require.Equal(t, api.TextStatusPending, fileText(w.Alex, file.ID).Status)
	w.RunJobs()
	require.Contains(t, fileText(w.Alex, file.ID).Text, "quinces")
}

func TestALostFileGetsItsTextOnceItIsPutBack(t *testing.T) {
	w := newWorld(t)
	file := awaitingText(w)
	path := filepath.Join(w.Config.File.FS.Root, domain.OriginalKey(file.ID))
	require.NoError(t, os.Remove(path))
	w.RunJobs()
	w.RunPeriodic("files.text_backlog")
	w.Alex.Get("/files/%s/text", file.ID).Refused(http.StatusGone, "gone", "file_lost")

	require.NoError(t, os.WriteFile(path, []byte(minutes), 0o600))
	survey(w)
	w.RunPeriodic("files.text_backlog")
	require.Contains(t, fileText(w.Alex, file.ID).Text, "quinces")
}

func TestADeleteLeavesNoTextWhereverItMeetsTheJobs(t *testing.T) {
	t.Parallel()
	const fileRow = "SELECT FROM files FOR UPDATE"
	extract := func(w *harness.World, fileID ids.ID) { perform(w, "files.extract_text", fileID) }
	queueIndex := func(w *harness.World, fileID ids.ID) {
		extract(w, fileID)
		require.NoError(w.T, w.Index(w.T.Context()))
	}
	index := func(w *harness.World, _ ids.ID) { perform(w, "search.index_files", ids.None) }
	for name, race := range map[string]struct {
		before, job func(*harness.World, ids.ID)
		held        string
		deleteFirst bool
	}{
		"the text is saved first":   {job: extract, held: fileRow},
		"the delete is saved first": {job: extract, held: fileRow, deleteFirst: true},
		"search is reading the text": {
			before: queueIndex, job: index, held: "LOCK TABLE message_attachments",
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			file := awaitingText(w)
			message := w.Alex.Say(w.Main, "", file.ID)
			if race.before != nil {
				race.before(w, file.ID)
				require.Contains(t, w.Dump(), "quinces")
			}
			steps := []func(){
				func() { race.job(w, file.ID) },
				func() { w.Alex.Delete("/messages/%s", message.ID).OK() },
			}
			if race.deleteFirst {
				steps[0], steps[1] = steps[1], steps[0]
			}
			release := w.Hold(race.held)
			var running sync.WaitGroup
			for i, step := range steps {
				running.Go(step)
				w.AwaitLockWaits(i + 1)
			}
			release()
			running.Wait()

			require.NotContains(t, w.Dump(), "quinces")
			require.NoError(t, w.Index(t.Context()))
			w.RunJobs()
			require.NotContains(t, w.Dump(), "quinces")
			w.Alex.Get("/files/%s/text", file.ID).Missing()
		})
	}
}
