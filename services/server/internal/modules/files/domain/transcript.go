package domain

import (
	"io"
	"time"
)

// Recording is the audio of a voice message, on its way to the transcription service.
type Recording struct {
	Content   io.Reader
	Size      int64
	MediaType string
}

// Transcript is what the service has heard. An empty Text means silence.
type Transcript struct {
	Text string
	// Language is empty unless the service names it.
	Language string
}

// TranscriptionError says why a call gave no transcript. It quotes nothing that the service has sent, so it can be logged.
type TranscriptionError struct {
	Cause string
	// Temporary says that another attempt may succeed.
	Temporary bool
	// RetryAfter is how long the service has asked to be left alone.
	RetryAfter time.Duration
}

// Error implements error.
func (e *TranscriptionError) Error() string { return e.Cause }
