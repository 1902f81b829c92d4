package voice_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/modules/files"
	"example.com/bothy/services/server/internal/modules/files/adapters/transcription/transcriptiontest"
	"example.com/bothy/services/server/internal/platform/config"
	"example.com/bothy/services/server/internal/wire"
	h "example.com/bothy/services/server/test/harness"
)

const sweep = "files.sweep_transcripts"

var (
	pending = api.Transcript{Status: api.TranscriptStatusPending}
	failed  = api.Transcript{Status: api.TranscriptStatusFailed}
	done    = api.Transcript{Status: api.TranscriptStatusDone, Text: transcriptiontest.Heard}
)

func withService(t *testing.T, options ...h.Option) (*h.World, *transcriptiontest.Fake) {
	service := transcriptiontest.NewFake(t)
	return h.New(t, append(options, h.Configure(service.Configure))...), service
}

func settings(change func(*config.Transcription)) h.Option {
	return h.Configure(func(c *config.Config) { change(&c.Voice.Transcription) })
}

func transcriptOf(w *h.World, m api.Message) api.Transcript {
	return w.Sam.Message(m.ID).Attachments[0].File.Transcript
}

func answer(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func TestAVoiceMessageIsTranscribedOnce(t *testing.T) {
	t.Parallel()
	var settled atomic.Int32
	w, service := withService(t, h.Subscribe(func(context.Context, files.FileTextSettled) error {
		settled.Add(1)
		return nil
	}))
	request := h.Voice("", recording(w))
	settled.Store(0)
	sent := h.Decode[api.Message](w.Alex.Send(w.Main, request).Is(http.StatusCreated))
	assert.Equal(t, pending, sent.Attachments[0].File.Transcript)
	w.Alex.Send(w.Main, request).Is(http.StatusOK)
	w.RunPeriodic(sweep)
	assert.Equal(t, 1, w.Count("river_job WHERE kind = 'files.transcribe'"))

	head := w.Head()
	w.RunJobs()
	assert.Equal(t, done, transcriptOf(w, sent))
	events := w.Sam.Events(head)
	require.Equal(t, []string{"file.updated"}, h.Types(events))
	assert.Equal(t, done, h.Payload[api.FilePayload](events[0]).File.Transcript)
	assert.Empty(t, w.Robin.Events(head))
	assert.EqualValues(t, 1, settled.Load())

	w.Alex.Send(w.Main, request).Is(http.StatusOK)
	w.Alex.Say(w.Main, "audio on a text stays here", recording(w))
	w.RunPeriodic(sweep)
	w.RunJobs()
	calls := service.Calls()
	require.Len(t, calls, 1)
	assert.Equal(t, url.Values{"response_format": {"json"}}, calls[0].Fields)
	assert.Empty(t, calls[0].Header.Get("Authorization"))
}

func TestTheRequestToTheService(t *testing.T) {
	t.Parallel()
	w, service := withService(t, settings(func(s *config.Transcription) {
		s.APIKey, s.Model, s.Language = "the-key", "whisper-1", "de"
	}))
	for i, c := range []struct {
		audio           []byte
		name, mediaType string
	}{
		{fixture(t, "opus.webm"), "voice.webm", "audio/webm"},
		{fixture(t, "opus.ogg"), "voice.ogg", "audio/ogg"},
		{fixture(t, "aac.m4a"), "voice.m4a", "audio/mp4"},
		{fixture(t, "tone.mp3"), "voice.mp3", "audio/mpeg"},
		{transcriptiontest.WAV(), "voice.wav", "audio/wav"},
	} {
		fileID := checked(w, c.audio)
		w.Alex.Send(w.Main, h.Voice("", fileID)).OK()
		w.RunJobs()
		require.Len(t, service.Calls(), i+1)
		call := service.Calls()[i]
		assert.Equal(t, []string{c.name, c.mediaType}, []string{call.FileName, call.MediaType})
		assert.Equal(t, w.Alex.Download(fileID).OK().Body, call.Audio)
		assert.Equal(t,
			url.Values{"model": {"whisper-1"}, "language": {"de"}, "response_format": {"json"}}, call.Fields)
		assert.Equal(t, "Bearer the-key", call.Header.Get("Authorization"))
		assert.NotEmpty(t, call.Header.Get("Content-Length"))
	}
}

func TestAnswersThatEndTheTranscription(t *testing.T) {
	t.Parallel()
	w, service := withService(t, settings(func(s *config.Transcription) { s.MaxAnswerBytes = 1024 }))
	heard := func(text, language string) api.Transcript {
		return api.Transcript{Status: api.TranscriptStatusDone, Text: text, Language: language}
	}
	for name, c := range map[string]struct {
		answer http.HandlerFunc
		want   api.Transcript
	}{
		"whisper.cpp":   {answer(200, `{"text":" Hello.\n And more.\n"}`), heard("Hello.\n And more.", "")},
		"more members":  {answer(200, `{"text":"Grüße","language":"de","usage":{"seconds":2}}`), heard("Grüße", "de")},
		"silence":       {answer(200, `{"text":"","language":null}`), heard("", "")},
		"NUL":           {answer(200, `{"text":"a\u0000b","language":"\u0000"}`), heard("ab", "")},
		"invalid UTF-8": {answer(200, "{\"text\":\"a\xffb\\ud83d\"}"), heard("a\uFFFDb\uFFFD", "")},
		"no language":   {answer(200, `{"text":"a","language":"`+strings.Repeat("x", 65)+`"}`), heard("a", "")},
		"error in 200":  {answer(200, `{"error":"failed to read audio data"}`), failed},
		"not JSON":      {answer(200, `<html>Welcome</html>`), failed},
		"too large":     {transcriptiontest.Text(strings.Repeat("a", 1024)), failed},
		"400":           {answer(400, `Invalid request`), failed},
		"401":           {answer(401, `{"text":"no key"}`), failed},
		"413":           {answer(413, ``), failed},
		"redirect":      {http.RedirectHandler(service.URL+"/elsewhere", http.StatusFound).ServeHTTP, failed},
	} {
		service.Answer(c.answer)
		before := len(service.Calls())
		sent := speak(w, "")
		w.RunJobs()
		assert.Equal(t, c.want, transcriptOf(w, sent), name)
		assert.Len(t, service.Calls(), before+1, name)
		w.Sam.Download(sent.Attachments[0].File.ID).OK()
	}
}

func TestALongTranscriptIsCutInItsEvent(t *testing.T) {
	t.Parallel()
	w, service := withService(t)
	var text strings.Builder
	for i := 0; int64(text.Len()) < w.Config.Voice.Transcription.MaxAnswerBytes-32; i++ {
		fmt.Fprintf(&text, "a%x-b%x ", i, i)
	}
	service.Answer(transcriptiontest.Text(text.String()))
	sent := speak(w, "")
	head := w.Head()
	w.RunJobs()
	event := w.Sam.Events(head)[0]
	assert.True(t, event.Truncated)
	assert.LessOrEqual(t, int64(len(event.Payload)), w.Config.Sync.EventPayloadMaxBytes)
	assert.Regexp(t, "^a0-b0 a1-b1", h.Payload[api.FilePayload](event).File.Transcript.Text)
	assert.Equal(t, strings.TrimSpace(text.String()), transcriptOf(w, sent).Text)
}

func TestTemporaryFailuresAreTriedAgain(t *testing.T) {
	t.Parallel()
	w, service := withService(t)
	for name, failure := range map[string]http.HandlerFunc{
		"408": answer(408, ""), "429": answer(429, ""), "500": answer(500, ""), "503": answer(503, ""),
		"no answer": func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"half an answer": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", "100")
			_, _ = io.WriteString(w, `{"text":`)
		},
	} {
		service.Answer(failure)
		sent := speak(w, "")
		w.RunJobs()
		assert.Equal(t, pending, transcriptOf(w, sent), name)
		service.Answer(transcriptiontest.Text(transcriptiontest.Heard))
		w.Pass(w.Config.Voice.Transcription.RetryDelay)
		assert.Equal(t, done, transcriptOf(w, sent), name)
	}
}

func TestAServiceThatHangsOrIsAwayIsGivenUp(t *testing.T) {
	t.Parallel()
	w, service := withService(t, settings(func(s *config.Transcription) {
		s.Timeout, s.AttemptsMax = 300*time.Millisecond, 2
	}))
	service.Answer(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	sent := speak(w, "")
	w.RunJobs()
	assert.Equal(t, pending, transcriptOf(w, sent))
	assert.Contains(t, w.Log(), "voice.transcription.timeout")
	service.Close()
	w.Pass(time.Minute)
	assert.Equal(t, failed, transcriptOf(w, sent))
}

func TestAttemptsAreSpacedAndLimited(t *testing.T) {
	t.Parallel()
	w, service := withService(t)
	busy := func(retryAfter string) {
		service.Answer(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", retryAfter)
			w.WriteHeader(http.StatusTooManyRequests)
		})
	}
	nextCallAfter := func(wait time.Duration) {
		t.Helper()
		calls := len(service.Calls())
		w.RunPeriodic(sweep)
		w.Pass(wait - time.Second)
		require.Len(t, service.Calls(), calls)
		w.Pass(time.Second)
		require.Len(t, service.Calls(), calls+1)
	}
	limits := w.Config.Voice.Transcription
	busy("90")
	sent := speak(w, "")
	w.RunJobs()
	busy("soon")
	nextCallAfter(90 * time.Second)
	busy(w.Time.Now().Add(2*limits.RetryDelay + 5*time.Minute).UTC().Format(http.TimeFormat))
	nextCallAfter(2 * limits.RetryDelay)
	busy("99999999")
	nextCallAfter(5 * time.Minute)
	assert.Equal(t, pending, transcriptOf(w, sent))
	nextCallAfter(limits.RetryMaxDelay)
	assert.Equal(t, failed, transcriptOf(w, sent))
	assert.Zero(t, w.Count("river_job WHERE kind = 'files.transcribe'"))
}

func TestNoTranscriptStaysPending(t *testing.T) {
	t.Parallel()
	t.Run("its job is lost", func(t *testing.T) {
		w, _ := withService(t)
		sent := speak(w, "")
		w.Exec("UPDATE river_job SET state = 'discarded', finalized_at = now()")
		w.RunPeriodic(sweep)
		w.RunJobs()
		assert.Equal(t, done, transcriptOf(w, sent))
	})
	t.Run("every attempt was killed", func(t *testing.T) {
		w, service := withService(t)
		sent := speak(w, "")
		w.Exec("UPDATE files SET transcript_attempts = $1", w.Config.Voice.Transcription.AttemptsMax)
		w.RunJobs()
		assert.Equal(t, failed, transcriptOf(w, sent))
		assert.Empty(t, service.Calls())
	})
	t.Run("the worker has no service", func(t *testing.T) {
		w, service := withService(t)
		sent := speak(w, "")
		worker := h.NewServer(
			t,
			h.Configure(func(c *config.Config) { c.Database, c.File = w.Config.Database, w.Config.File }),
		)
		worker.RunJobs()
		assert.Equal(t, failed, transcriptOf(w, sent))
		assert.Empty(t, service.Calls())
	})
	t.Run("the store has lost the recording", func(t *testing.T) {
		w, service := withService(t, settings(func(s *config.Transcription) { s.AttemptsMax = 1 }))
		sent := speak(w, "")
		w.Exec("UPDATE files SET object_key = object_key || '-gone'")
		w.RunJobs()
		assert.Equal(t, failed, transcriptOf(w, sent))
		assert.Empty(t, service.Calls())
	})
}

func TestNoSecretIsLoggedOrTraced(t *testing.T) {
	t.Parallel()
	var spans tracetest.SpanRecorder
	w, service := withService(t,
		settings(func(s *config.Transcription) { s.APIKey, s.AttemptsMax = "marmalade-key", 1 }),
		h.Tune(func(o *wire.Options) {
			o.Telemetry.TracerProvider = sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(&spans))
		}))
	for _, failure := range []http.HandlerFunc{
		answer(401, `{"error":{"message":"Incorrect key marmalade-key"}}`),
		answer(500, "marmalade"),
		answer(200, `{"error":"marmalade"}`),
		answer(200, `{"text":{"marmalade":marmalade`),
		func(w http.ResponseWriter, _ *http.Request) {
			if conn, _, err := http.NewResponseController(w).Hijack(); assert.NoError(t, err) {
				_, _ = io.WriteString(conn, "marmalade\r\n\r\n")
				conn.Close()
			}
		},
	} {
		service.Answer(failure)
		sent := speak(w, "")
		w.RunJobs()
		assert.Equal(t, failed, transcriptOf(w, sent))
	}
	assert.Contains(t, w.Log(), "status 401")
	assert.NotContains(t, w.Dump(), "marmalade")

	service.Answer(transcriptiontest.Text(transcriptiontest.Heard))
	speak(w, "")
	w.RunJobs()
	assert.NotContains(t, w.Log(), "marmalade")
	require.NotEmpty(t, spans.Ended())
	assert.NotContains(t, fmt.Sprint(tracetest.SpanStubsFromReadOnlySpans(spans.Ended())), "marmalade")
}

func TestDeletingAVoiceMessageErasesItsTranscript(t *testing.T) {
	t.Parallel()
	w, _ := withService(t)
	sent := speak(w, "@lotse")
	w.RunJobs()
	run := w.Alex.RunFor(sent.ID)
	model := w.Lotse.As(w.Lotse.StartRun(run.ID))
	given := h.Decode[api.RunContext](model.Get("/runs/%s/context", run.ID))
	assert.Equal(t, done, given.TriggerMessage.Attachments[0].File.Transcript)
	w.Alex.With("Idempotency-Key", "the-edit").Patch(api.MessageEdit{ContentMd: "edited"}, "/messages/%s", sent.ID).OK()
	w.Owner.Put(nil, "/messages/%s/pin", sent.ID).OK()
	require.NoError(t, w.Index(t.Context()))
	require.Contains(t, w.Dump(), "marmalad")

	w.Alex.Delete("/messages/%s", sent.ID).OK()
	assert.NotContains(t, w.Dump(), "marmalad")
}

func TestADeleteThatRacesTheTranscriptionLeavesNothing(t *testing.T) {
	t.Parallel()
	requireNothingLeft := func(w *h.World) {
		w.RunPeriodic(sweep)
		w.RunJobs()
		require.NoError(w.T, w.Index(w.T.Context()))
		require.NotContains(w.T, w.Dump(), "marmalad")
		require.Zero(w.T, w.Count("river_job WHERE kind = 'files.transcribe'"))
	}
	t.Run("before the job", func(t *testing.T) {
		w, service := withService(t)
		w.Alex.Delete("/messages/%s", speak(w, "").ID).OK()
		requireNothingLeft(w)
		assert.Empty(t, service.Calls())
	})
	t.Run("during the call", func(t *testing.T) {
		w, service := withService(t)
		sent := speak(w, "")
		service.Answer(func(to http.ResponseWriter, r *http.Request) {
			w.Alex.Delete("/messages/%s", sent.ID).OK()
			transcriptiontest.Text(transcriptiontest.Heard)(to, r)
		})
		requireNothingLeft(w)
		assert.Len(t, service.Calls(), 1)
	})
	// Both wait for the lock of the file, and get it in the order in which they asked.
	for name, deleteFirst := range map[string]bool{"the delete commits first": true, "the job commits first": false} {
		t.Run(name, func(t *testing.T) {
			w, service := withService(t)
			sent := speak(w, "")
			called, proceed := make(chan struct{}), make(chan struct{})
			service.Answer(func(to http.ResponseWriter, r *http.Request) {
				close(called)
				<-proceed
				transcriptiontest.Text(transcriptiontest.Heard)(to, r)
			})
			var both sync.WaitGroup
			both.Go(w.RunJobs)
			<-called
			release := w.Hold("SELECT FROM files FOR UPDATE")
			first := func() { close(proceed) }
			second := func() { both.Go(func() { w.Alex.Delete("/messages/%s", sent.ID).OK() }) }
			if deleteFirst {
				first, second = second, first
			}
			first()
			w.AwaitLockWaits(1)
			second()
			w.AwaitLockWaits(2)
			head := w.Head()
			release()
			both.Wait()
			assert.Equal(t, !deleteFirst, w.Logged(head)[0].Type == api.EventTypeFileUpdated)
			requireNothingLeft(w)
		})
	}
}

func TestTheSnapshotTellsTheSettings(t *testing.T) {
	t.Parallel()
	assert.Equal(t, api.VoiceSettings{MaxDurationMs: 900_000},
		h.Decode[api.Snapshot](h.New(t).Sam.Get("/sync/snapshot")).Voice)
	w, _ := withService(t)
	assert.True(t, h.Decode[api.Snapshot](w.Sam.Get("/sync/snapshot")).Voice.Transcription)
}

func TestDeletingASpokenAnswerErasesItsTranscript(t *testing.T) {
	t.Parallel()
	w, _ := withService(t)
	run := w.Alex.RunFor(w.Alex.Say(w.Main, "@lotse").ID)
	w.Lotse.StartRun(run.ID)
	question := api.RunInputRequest{Kind: api.RunInputKindQuestion, Prompt: "What is missing?"}
	w.Lotse.Post(question, "/runs/%s/await-input", run.ID).OK()
	spoken := h.Decode[api.Message](w.Alex.Send(run.ThreadID, h.Voice("", recording(w))))
	w.RunJobs()
	assert.Equal(t, done, w.Lotse.Run(run.ID).Input.Answer.Attachments[0].File.Transcript)
	w.Alex.With("Idempotency-Key", "the-stop").Post(nil, "/runs/%s/cancel", run.ID).OK()

	w.Alex.Delete("/messages/%s", spoken.ID).OK()
	assert.NotContains(t, w.Dump(), "marmalad")
}
