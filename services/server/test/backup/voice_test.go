package backup_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/modules/files/adapters/transcription/transcriptiontest"
	h "example.com/bothy/services/server/test/harness"
)

func TestRestoreKeepsTranscriptsAndMakesThoseThatWerePending(t *testing.T) {
	t.Parallel()
	service := transcriptiontest.NewFake(t)
	w := h.New(t, h.Configure(service.Configure))
	speak := func() api.File {
		file := w.Alex.Upload(w.Allgemein, "voice.wav", transcriptiontest.WAV())
		w.RunJobs()
		w.Alex.Send(w.Main, h.Voice("", file.ID)).OK()
		return w.Alex.File(file.ID)
	}
	first, second := speak(), speak()
	require.Equal(t, api.TranscriptStatusPending, second.Transcript.Status)
	archive, target := save(t, w.Server), blank(t)

	host(t, target).Must("restore", archive)
	s := h.NewServer(t, at(target), h.Configure(service.Configure))
	service.Answer(transcriptiontest.Text("After the restore."))
	s.RunPeriodic("files.sweep_transcripts")
	s.RunJobs()
	alex := w.Alex.On(s)
	assert.Equal(t, transcriptiontest.Heard, alex.File(first.ID).Transcript.Text)
	assert.Equal(t, first.DurationMs, alex.File(first.ID).DurationMs)
	assert.Equal(t, "After the restore.", alex.File(second.ID).Transcript.Text)
}

func TestDoctorHasSilenceTranscribed(t *testing.T) {
	t.Parallel()
	unset := host(t, blank(t))
	assert.Regexp(t, `ok +voice +voice.transcription.url is not set`, unset.Run("doctor").Stdout)

	service := transcriptiontest.NewFake(t)
	set := unset.With("BOTHY_VOICE__TRANSCRIPTION__URL=" + service.URL + "/inference?key=secret")
	assert.Regexp(t, `ok +voice +the service at 127.0.0.1:\d+ transcribes`, set.Run("doctor").Stdout)
	require.Len(t, service.Calls(), 1)
	assert.Equal(t, "voice.webm", service.Calls()[0].FileName)

	service.Answer(http.NotFound)
	assert.Regexp(t, `FAIL +voice .*status 404\n +fix .*--convert`, set.Run("doctor").Stdout)
	service.Close()
	findings := set.Run("doctor").Stdout
	assert.Regexp(t, `FAIL +voice .*connection refused`, findings)
	assert.NotContains(t, findings, "key=secret")
}
