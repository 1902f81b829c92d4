package app

import (
	"context"
	"errors"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype/zeronull"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/files/adapters/postgres/sqlcgen"
	"example.com/bothy/services/server/internal/modules/files/domain"
)

// Transcriber turns speech into text.
type Transcriber interface {
	// Transcribe makes one attempt. If that fails, the error is a *domain.TranscriptionError.
	Transcribe(ctx context.Context, recording domain.Recording) (domain.Transcript, error)
}

// TranscribeJob gets the transcript of one voice message.
type TranscribeJob struct {
	FileID ids.ID `json:"file_id"`
}

// Kind implements jobs.Args.
func (TranscribeJob) Kind() string { return "files.transcribe" }

// InsertOpts implements river.JobArgsWithInsertOpts. A file has one unfinished job at most, so the sweep can queue
// every pending transcript without doubling a call or cutting a wait short.
func (TranscribeJob) InsertOpts() river.InsertOpts {
	return river.InsertOpts{Queue: "transcripts", UniqueOpts: river.UniqueOpts{
		ByArgs: true,
		ByState: []rivertype.JobState{
			rivertype.JobStateAvailable, rivertype.JobStatePending, rivertype.JobStateRunning,
			rivertype.JobStateRetryable, rivertype.JobStateScheduled,
		},
	}}
}

// Transcribe makes one attempt at a pending transcript, and snoozes the job if another should follow. The attempt is
// counted in the row before the call, so that the limit also holds for a process that is killed during each.
func (s *Service) Transcribe(ctx context.Context, job TranscribeJob) error {
	attempt, err := s.queries.CountTranscriptAttempt(ctx, job.FileID)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil
	} else if err != nil {
		return err
	}
	settings := s.Config.Voice.Transcription
	heard, err := s.attemptTranscript(ctx, job.FileID, attempt)
	switch {
	case err == nil:
		return s.settleTranscript(ctx, job.FileID, api.TranscriptStatusDone, heard)
	case ctx.Err() != nil:
		return ctx.Err()
	case errs.Is(err, errs.NotFound):
		return nil
	}
	failure, ofService := errors.AsType[*domain.TranscriptionError](err)
	if !ofService {
		failure = &domain.TranscriptionError{Temporary: true} // The store or the database may come back.
	}
	again := failure.Temporary && attempt < int64(settings.AttemptsMax)
	s.Logger.WarnContext(ctx, "a voice message was not transcribed",
		"file_id", job.FileID, "attempt", attempt, "will_retry", again, "error", err)
	if !again {
		return s.settleTranscript(ctx, job.FileID, api.TranscriptStatusFailed, domain.Transcript{})
	}
	delay := domain.RetryDelay(attempt, settings.RetryDelay, settings.RetryMaxDelay)
	return river.JobSnooze(max(delay, min(failure.RetryAfter, settings.RetryMaxDelay)))
}

func (s *Service) attemptTranscript(ctx context.Context, fileID ids.ID, attempt int64) (domain.Transcript, error) {
	switch {
	case s.Transcriber == nil:
		return domain.Transcript{}, &domain.TranscriptionError{Cause: "this process has no voice.transcription.url"}
	case attempt > int64(s.Config.Voice.Transcription.AttemptsMax):
		return domain.Transcript{}, &domain.TranscriptionError{Cause: "its last attempt was interrupted"}
	}
	file, err := s.load(ctx, fileID)
	if err != nil {
		return domain.Transcript{}, err
	}
	if err := s.requireServable(file); err != nil {
		return domain.Transcript{}, err
	}
	content, err := s.openObject(ctx, file, file.ObjectKey)
	if err != nil {
		return domain.Transcript{}, err
	}
	defer content.Close()
	return s.Transcriber.Transcribe(ctx, domain.Recording{
		Content: content, Size: file.SizeBytes, MediaType: file.MimeType,
	})
}

// settleTranscript ends the wait for a transcript. It drops one whose file was deleted during the call.
func (s *Service) settleTranscript(
	ctx context.Context, fileID ids.ID, status api.TranscriptStatus, heard domain.Transcript,
) error {
	return s.DB.Run(ctx, func(ctx context.Context) error {
		file, err := s.lock(ctx, fileID)
		if err != nil || !file.transcriptPending() {
			return ignoreMissing(err)
		}
		settled := file
		settled.TranscriptStatus, settled.TranscriptSource = string(status), "service"
		settled.TranscriptText, settled.TranscriptLanguage = zeronull.Text(heard.Text), zeronull.Text(heard.Language)
		return s.change(ctx, file, settled)
	})
}

// eventPayload returns a file for file.updated. Only a transcript can make that too large. It is then cut so
// short that it fits however JSON escapes it.
func (s *Service) eventPayload(file record) (payload api.FilePayload, truncated bool, err error) {
	payload.File = file.view()
	text, limit := payload.File.Transcript.Text, int(s.Config.Sync.EventPayloadMaxBytes)
	keep := limit / 16
	if len(text) <= keep {
		return payload, false, nil
	}
	encoded, err := json.Marshal(payload)
	if truncated = len(encoded) > limit; truncated {
		payload.File.Transcript.Text = strings.ToValidUTF8(text[:keep], "")
	}
	return payload, truncated, err
}

// SweepTranscriptsJob queues the pending transcripts that have no job, as after a restore.
type SweepTranscriptsJob struct{}

// Kind implements jobs.Args.
func (SweepTranscriptsJob) Kind() string { return "files.sweep_transcripts" }

// SweepTranscripts runs a SweepTranscriptsJob.
func (s *Service) SweepTranscripts(ctx context.Context) error {
	return forEach(func(after ids.ID) ([]ids.ID, error) {
		return s.queries.PendingTranscripts(ctx, sqlcgen.PendingTranscriptsParams{After: after, Max: batch})
	}, func(fileID ids.ID) error {
		return s.DB.Run(ctx, func(ctx context.Context) error {
			return s.Jobs.Insert(ctx, TranscribeJob{FileID: fileID}, nil)
		})
	})
}
