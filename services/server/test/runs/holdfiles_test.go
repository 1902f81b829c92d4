package runs_test

import (
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/riverqueue/river/rivertype"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/files/adapters/clamd"
	"example.com/bothy/services/server/internal/modules/files/adapters/transcription/transcriptiontest"
	h "example.com/bothy/services/server/test/harness"
)

// The jobs that make a file ready.
const (
	checkJob      = "files.scan"
	textJob       = "files.extract_text"
	transcriptJob = "files.transcribe"
)

func withTranscription(t *testing.T) *h.World {
	return h.New(t, h.Configure(transcriptiontest.NewFake(t).Configure))
}

// perform runs those jobs of one file, if they are queued, and no other job.
func perform(w *h.World, fileID ids.ID, kinds ...string) {
	for _, kind := range kinds {
		taken := h.Scalar[[]string](w.Server, `WITH taken AS (
			DELETE FROM river_job WHERE kind = $1 AND args ->> 'file_id' = $2 RETURNING args::text)
			SELECT array_agg(args) FROM taken`, kind, fileID.String())
		for _, args := range taken {
			assert.NoError(w.T, w.Jobs.Perform(w.T.Context(), &rivertype.JobRow{Kind: kind, EncodedArgs: []byte(args)}))
		}
	}
}

func makeReady(w *h.World, fileID ids.ID) { perform(w, fileID, checkJob, textJob, transcriptJob) }

// passStalled lets time pass while no file makes progress.
func passStalled(w *h.World, d time.Duration) {
	w.Exec("UPDATE river_job SET state = 'pending' WHERE kind LIKE 'files.%'")
	w.Pass(d)
}

// speak sends a voice message whose transcript is pending.
func speak(w *h.World, threadID ids.ID, caption string) api.Message {
	file := w.Alex.Upload(w.Allgemein, "voice.wav", transcriptiontest.WAV())
	perform(w, file.ID, checkJob)
	return h.Decode[api.Message](w.Alex.Send(threadID, h.Voice(caption, file.ID)))
}

// share posts a file that has not been checked.
func share(w *h.World, c *h.Client, threadID ids.ID, text string) api.Message {
	return c.Say(threadID, text, upload(c, w.Allgemein))
}

func fileOf(m api.Message) ids.ID { return m.Attachments[0].File.ID }

func lacking(m api.Message, lacks api.FileLack) []api.UnreadyFile {
	return []api.UnreadyFile{{FileID: fileOf(m), MessageID: m.ID, Lacks: lacks}}
}

func invocationsOf(w *h.World, run api.Run) int {
	return w.Count("event_log WHERE type = 'agent.invocation' AND resource_id = $1", run.ID)
}

func threadUnder(w *h.World, parent api.Message) ids.ID {
	request := api.ThreadCreate{ParentMessageID: parent.ID}
	return h.Decode[api.ThreadCreated](w.Alex.Post(request, "/channels/%s/threads", w.Allgemein.ID)).Thread.ID
}

func quote(w *h.World, quoted api.Message) api.Message {
	request := h.Text("@lotse read this")
	request.ReplyToMessageID = quoted.ID
	return h.Decode[api.Message](w.Alex.Send(quoted.ThreadID, request))
}

func startOf(w *h.World, run api.Run) started {
	return started{Run: run, w: w, model: w.Lotse.As(w.Lotse.StartRun(run.ID))}
}

func TestHold_WaitsForTheStartersFilesInItsContext(t *testing.T) {
	t.Parallel()
	mention := func(w *h.World, threadID ids.ID) api.Run {
		return w.Alex.RunFor(w.Alex.Say(threadID, "@lotse read the file above").ID)
	}
	for name, arrange := range map[string]func(*h.World) (api.Message, api.Run){
		"in the main thread": func(w *h.World) (api.Message, api.Run) {
			return share(w, w.Alex, w.Main, ""), mention(w, w.Main)
		},
		"in a thread": func(w *h.World) (api.Message, api.Run) {
			thread := w.Alex.OpenThread(w.Allgemein).ID
			return share(w, w.Alex, thread, ""), mention(w, thread)
		},
		"on the message that the thread starts from": func(w *h.World) (api.Message, api.Run) {
			m := share(w, w.Alex, w.Main, "")
			return m, mention(w, threadUnder(w, m))
		},
		"on a quoted message": func(w *h.World) (api.Message, api.Run) {
			m := share(w, w.Alex, w.Main, "")
			return m, w.Alex.RunFor(quote(w, m).ID)
		},
		"for a retry": func(w *h.World) (api.Message, api.Run) {
			s := start(w)
			s.post(w.Lotse, "finish", api.RunFinish{State: api.RunEndStateFailed}).OK()
			return share(w, w.Alex, s.ThreadID, "@sam this one"), h.Decode[api.Run](s.post(w.Alex, "retry", nil))
		},
		"for a follow-on run": func(w *h.World) (api.Message, api.Run) {
			s := start(w)
			m, followup := share(w, w.Alex, s.ThreadID, "@sam this one"), w.Alex.Say(s.ThreadID, "read it")
			s.finish("done").OK()
			return m, w.Alex.RunFor(followup.ID)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := h.New(t)
			m, run := arrange(w)
			assert.Equal(t, w.Time.Now().Add(w.Config.File.InvocationHoldMax), run.InvocationHeldUntil)
			assert.Equal(t, lacking(m, api.FileLackCheck), run.AwaitedFiles)
			assert.Zero(t, invocationsOf(w, run))

			makeReady(w, fileOf(m))
			assert.Equal(t, 1, invocationsOf(w, run))
			passStalled(w, w.Config.File.InvocationHoldMax)
			assert.Equal(t, 1, invocationsOf(w, run))
			startOf(w, run)
			assert.Empty(t, slices.Concat(w.Alex.Run(run.ID).AwaitedFiles, w.Alex.Run(run.ID).MissingFiles))
		})
	}
}

func TestHold_OtherFilesHoldNothing(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	parent := share(w, w.Owner, w.Main, "")
	thread := threadUnder(w, parent)
	share(w, w.Alex, w.Main, "after the thread began")
	share(w, w.Alex, w.Alex.OpenThread(w.Allgemein).ID, "in another thread")
	upload(w.Alex, w.Allgemein)
	share(w, w.Owner, thread, "nobody points to this")
	quoted := share(w, w.Owner, thread, "")
	old := share(w, w.Alex, thread, "")
	makeReady(w, fileOf(old))
	w.Exec("UPDATE files SET text_status = 'backlog' WHERE id = $1", fileOf(old))

	run := w.Alex.RunFor(quote(w, quoted).ID)
	assert.Zero(t, run.InvocationHeldUntil)
	startOf(w, run)
	assert.ElementsMatch(t, append(lacking(parent, api.FileLackCheck), lacking(quoted, api.FileLackCheck)...),
		w.Alex.Run(run.ID).MissingFiles, "but it says that it lacked those that it was asked about")
}

func TestHold_AFileThatGetsReadyAsTheRunOpensIsNotMissed(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	m := w.Alex.Say(w.Main, "", uploadWithoutText(w))
	// Both stop at their commit, the check with the lock of the file.
	release := w.Hold("SELECT FROM event_counter FOR UPDATE")
	var both sync.WaitGroup
	both.Go(func() { perform(w, fileOf(m), checkJob) })
	w.AwaitLockWaits(1)
	both.Go(func() { w.Alex.Say(w.Main, "@lotse read the file above") })
	w.AwaitLockWaits(2)
	release()
	both.Wait()
	assert.Equal(t, 1, invocations(w))
}

func TestHold_EndsWhenTheEarlierFileIsDeletedAndOutlastsAMove(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	thread := w.Alex.OpenThread(w.Allgemein).ID
	first, second := share(w, w.Alex, thread, ""), share(w, w.Alex, thread, "")
	run := w.Alex.RunFor(w.Alex.Say(thread, "@lotse compare them").ID)
	w.Move(thread, w.Eskalation)
	makeReady(w, fileOf(first))
	assert.Equal(t, lacking(second, api.FileLackCheck), w.Alex.Run(run.ID).AwaitedFiles)
	assert.Zero(t, invocations(w))

	w.Alex.Delete("/messages/%s", second.ID).OK()
	assert.Equal(t, 1, invocations(w))
	startOf(w, run)
	assert.Empty(t, w.Alex.Run(run.ID).MissingFiles)
}

func TestHold_WaitsForTheTranscriptAndGivesItInTheContext(t *testing.T) {
	t.Parallel()
	w := withTranscription(t)
	m := speak(w, w.Main, "@lotse")
	run := w.Alex.RunFor(m.ID)
	assert.Equal(t, w.Time.Now().Add(w.Config.Voice.TranscriptHoldMax), run.InvocationHeldUntil)
	assert.Equal(t, lacking(m, api.FileLackTranscript), run.AwaitedFiles)
	assert.Empty(t, w.Lotse.Poll())

	w.RunJobs()
	given := h.Decode[api.RunContext](startOf(w, run).model.Get("/runs/%s/context", run.ID))
	assert.Equal(t, transcriptiontest.Heard, given.TriggerMessage.Attachments[0].File.Transcript.Text)
	w.Pass(w.Config.Voice.TranscriptHoldMax)
	assert.Equal(t, 1, invocations(w))
}

func TestHold_EndsEarlierOnceOnlyATranscriptIsLeft(t *testing.T) {
	t.Parallel()
	w := withTranscription(t)
	voice, document := speak(w, w.Main, ""), share(w, w.Alex, w.Main, "@lotse both")
	run, began := w.Alex.RunFor(document.ID), w.Time.Now()
	assert.Equal(t, began.Add(w.Config.File.InvocationHoldMax), run.InvocationHeldUntil)

	passStalled(w, time.Second)
	makeReady(w, fileOf(document))
	assert.Equal(t, began.Add(w.Config.Voice.TranscriptHoldMax), w.Alex.Run(run.ID).InvocationHeldUntil)
	passStalled(w, w.Config.Voice.TranscriptHoldMax-time.Second)
	startOf(w, run)
	assert.Equal(t, lacking(voice, api.FileLackTranscript), w.Alex.Run(run.ID).MissingFiles)
}

func TestRun_RecordsTheFileThatItLackedAndRunsAgain(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	late := share(w, w.Alex, w.Main, "")
	readyBeforeTheStart := share(w, w.Alex, w.Main, "@lotse read these")
	run := w.Alex.RunFor(readyBeforeTheStart.ID)
	passStalled(w, w.Config.File.InvocationHoldMax)
	makeReady(w, fileOf(readyBeforeTheStart))
	head := w.Head()
	s := startOf(w, run)
	s.finish("I could read only one.").OK()
	assert.Equal(t, lacking(late, api.FileLackCheck), w.Sam.Run(run.ID).MissingFiles)
	changes := slices.DeleteFunc(w.Sam.Events(head), func(e api.Event) bool {
		return e.Type != api.EventTypeRunStateChanged
	})
	require.Len(t, changes, 2)
	assert.Equal(t, lacking(late, api.FileLackCheck), h.Payload[api.RunPayload](changes[1]).Run.MissingFiles)

	makeReady(w, fileOf(late))
	again := startOf(w, h.Decode[api.Run](s.post(w.Alex, "retry", nil)))
	again.finish("Now both.").OK()
	s.post(w.Alex, "retry", nil).Refused(http.StatusConflict, "invalid_state_transition", "already_retried")
	again.post(w.Alex, "retry", nil).Refused(http.StatusConflict, "invalid_state_transition", "run_completed")

	w.Alex.Delete("/messages/%s", late.ID).OK()
	w.Alex.Delete("/messages/%s", readyBeforeTheStart.ID).OK()
	assert.NotContains(t, w.Dump(), "report.txt")
}

func TestRun_RecordsAQuarantinedFileWithoutWaitingForIt(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	m := w.Alex.Say(w.Main, "", w.Alex.Upload(w.Allgemein, "locked.zip", clamd.EncryptedZip()).ID)
	run := w.Alex.RunFor(w.Alex.Say(w.Main, "@lotse read the file above").ID)
	perform(w, fileOf(m), checkJob)
	startOf(w, run)
	assert.Equal(t, lacking(m, api.FileLackRelease), w.Alex.Run(run.ID).MissingFiles)
}
