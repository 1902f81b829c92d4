package voice_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/files/adapters/clamd"
	"example.com/bothy/services/server/internal/modules/files/adapters/transcription/transcriptiontest"
	"example.com/bothy/services/server/internal/platform/config"
	h "example.com/bothy/services/server/test/harness"
)

func TestWhatBrowsersAndPhonesRecordIsAVoiceMessage(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	recordings := map[string][]byte{"wav": transcriptiontest.WAV()}
	for _, name := range []string{"opus.webm", "opus.ogg", "aac.m4a", "opus.mp4", "tone.mp3"} {
		recordings[name] = fixture(t, name)
	}
	for name, content := range recordings {
		request := h.Voice("", checked(w, content))
		head := w.Head()
		sent := h.Decode[api.Message](w.Alex.Send(w.Main, request).Is(http.StatusCreated))
		assert.Equal(t, api.MessageKindVoice, sent.Kind, name)
		assert.EqualValues(t, 1500, sent.Attachments[0].File.DurationMs, name)
		assert.Zero(t, sent.Attachments[0].File.Transcript, "%s: there is no service", name)
		assert.Equal(t, sent, w.Sam.Message(sent.ID), name)
		assert.Equal(t, sent, h.Payload[api.MessagePayload](w.Sam.Events(head)[0]).Message, name)
	}
	assert.Zero(t, w.Count("river_job WHERE kind = 'files.transcribe'"))
}

func TestRefusalsOfAVoiceMessage(t *testing.T) {
	t.Parallel()
	w := h.New(t, h.Configure(func(c *config.Config) { c.Voice.MaxDuration = time.Minute }))
	good, second := recording(w), recording(w)
	send := func(fileIDs ...ids.ID) *h.Response { return w.Alex.Send(w.Main, h.Voice("caption", fileIDs...)) }

	send().Invalid("/attachment_file_ids", "not_one_file")
	send(good, second).Invalid("/attachment_file_ids", "not_one_file")
	send(checked(w, []byte("only text"))).Invalid("/attachment_file_ids/0", "not_audio")
	send(checked(w, fixture(t, "video.webm"))).Invalid("/attachment_file_ids/0", "not_audio")
	send(checked(w, clamd.EICAR())).Refused(http.StatusConflict, "file_blocked", "malware_detected")

	long := h.Voice("", good)
	long.DurationMs = 60_001
	w.Alex.Send(w.Main, long).Invalid("/duration_ms", "limit_reached")
	long.DurationMs = -1
	w.Alex.Send(w.Main, long).Refused(http.StatusBadRequest, "validation_failed")
	long.Kind, long.DurationMs = "", 60_000
	w.Alex.Send(w.Main, long).Invalid("/duration_ms", "not_voice")

	// The state and the type of another person's file stay their secret.
	send(w.Owner.Upload(w.Allgemein, "theirs", []byte("text")).ID).
		Refused(http.StatusConflict, "conflict", "file_not_attachable")
	assert.Zero(t, w.Count("messages"))

	long.Kind = api.MessageKindVoice
	w.Alex.Send(w.Main, long).Is(http.StatusCreated)
	unmeasured := h.Voice("", second)
	unmeasured.DurationMs = 0
	w.Alex.Send(w.Main, unmeasured).Is(http.StatusCreated)
}

func TestAVoiceMessageWaitsForItsCheckAndIsSentOnce(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	request := h.Voice("", w.Alex.Upload(w.Allgemein, "voice.ogg", fixture(t, "opus.ogg")).ID)
	early := w.Alex.Send(w.Main, request)
	early.Refused(http.StatusConflict, "file_not_ready")
	assert.NotEmpty(t, early.Header.Get("Retry-After"))

	w.RunJobs()
	sent := h.Decode[api.Message](w.Alex.Send(w.Main, request).Is(http.StatusCreated))
	assert.Equal(t, sent, h.Decode[api.Message](w.Alex.Send(w.Main, request).Is(http.StatusOK)))
	request.Kind, request.DurationMs = api.MessageKindText, 0
	w.Alex.Send(w.Main, request).Refused(http.StatusUnprocessableEntity, "idempotency_key_reuse")
	assert.Equal(t, 1, w.Count("messages"))
}

func TestAVoiceMessageIsItsAuthorsLikeAText(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	w.Grant(w.Sam, w.Allgemein, api.LevelWrite)
	sent := speak(w, "")
	states := h.Decode[api.Snapshot](w.Sam.Get("/sync/snapshot")).ReadStates
	require.Len(t, states, 1)
	assert.Equal(t, 1, states[0].UnreadCount)

	quote := h.Text("I heard it")
	quote.ReplyToMessageID = sent.ID
	w.Sam.Send(w.Main, quote).Is(http.StatusCreated)
	w.Owner.Put(nil, "/messages/%s/pin", sent.ID).OK()
	thread := h.Decode[api.ThreadCreated](
		w.Sam.Post(api.ThreadCreate{ParentMessageID: sent.ID}, "/channels/%s/threads", w.Allgemein.ID)).Thread

	edit := api.MessageEdit{ContentMd: "About the order"}
	w.Sam.Patch(edit, "/messages/%s", sent.ID).Is(http.StatusForbidden)
	edited := h.Decode[api.Message](w.Alex.Patch(edit, "/messages/%s", sent.ID))
	assert.Equal(t, api.MessageKindVoice, edited.Kind)
	assert.Equal(t, sent.Attachments, edited.Attachments)
	assert.Equal(t, edit.ContentMd, h.Decode[api.Thread](w.Sam.Get("/threads/%s", thread.ID)).Title)

	w.Sam.Delete("/messages/%s", sent.ID).Is(http.StatusForbidden)
	w.Alex.Delete("/messages/%s", sent.ID).OK()
	w.Alex.Download(sent.Attachments[0].File.ID).Missing()
}

func TestAThreadOpensWithAVoiceMessage(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	open := func(fileID ids.ID) *h.Response {
		return w.Alex.Post(api.ThreadCreate{
			ParentMessageID: w.Alex.Say(w.Main, "The parent").ID, FirstMessage: new(h.Voice("", fileID)),
		}, "/channels/%s/threads", w.Allgemein.ID)
	}
	open(checked(w, []byte("text"))).Invalid("/first_message/attachment_file_ids/0", "not_audio")
	created := h.Decode[api.ThreadCreated](open(recording(w)))
	assert.Equal(t, api.MessageKindVoice, created.FirstMessage.Kind)
	assert.Equal(t, "The parent", created.Thread.Title)
}

func TestPeopleAndAgentsSpeakToEachOther(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	run := w.Alex.RunFor(speak(w, "@lotse").ID)
	model := w.Lotse.As(w.Lotse.StartRun(run.ID))
	trigger := h.Decode[api.RunContext](model.Get("/runs/%s/context", run.ID)).TriggerMessage
	assert.Equal(t, api.MessageKindVoice, trigger.Kind)
	assert.Equal(t, fixture(t, "opus.ogg"), model.Download(trigger.Attachments[0].File.ID).OK().Body)

	reply := api.RunReply(h.Voice("", model.Upload(w.Allgemein, "reply.mp3", fixture(t, "tone.mp3")).ID))
	finish := api.RunFinish{State: api.RunEndStateCompleted, Reply: &reply}
	model.Post(finish, "/runs/%s/finish", run.ID).Refused(http.StatusConflict, "file_not_ready")
	require.Equal(t, api.RunStateRunning, w.Alex.Run(run.ID).State, "the agent can try again")
	w.RunJobs()
	finished := h.Decode[api.Run](model.Post(finish, "/runs/%s/finish", run.ID))
	assert.Equal(t, api.MessageKindVoice, w.Alex.Message(finished.ReplyMessageID).Kind)

	// In its thread the agent needs no mention, and so no caption.
	next := h.Decode[api.Message](w.Alex.Send(run.ThreadID, h.Voice("", recording(w))))
	assert.Equal(t, w.Lotse.ID, w.Alex.RunFor(next.ID).AgentID)
	followup := h.Decode[api.Message](w.Alex.Send(run.ThreadID, h.Voice("", recording(w))))
	assert.Equal(t, api.TriggerStateReceived, followup.TriggerState)
}

func TestARecordingHasALimitInBytesWhateverItsSenderStates(t *testing.T) {
	t.Parallel()
	fits := transcriptiontest.WAV()
	w := h.New(t, h.Configure(func(c *config.Config) { c.Voice.MaxBytes = int64(len(fits)) }))
	large := checked(w, append(transcriptiontest.WAV(), 0, 0))

	w.Alex.Send(w.Main, h.Voice("", large)).Invalid("/attachment_file_ids/0", "limit_reached")
	w.Alex.Say(w.Main, "as an attachment", large)
	w.Alex.Send(w.Main, h.Voice("", checked(w, fits))).Is(http.StatusCreated)
}
