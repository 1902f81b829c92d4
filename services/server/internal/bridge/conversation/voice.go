package conversation

import (
	"strings"

	"example.com/bothy/services/server/client"
)

// NoTranscript says why nothing can be read of a recording, or returns "" if its transcript has words.
func NoTranscript(file client.File) string {
	switch transcript := file.Transcript; {
	case transcript.Status == client.TranscriptStatusDone && strings.TrimSpace(transcript.Text) != "":
		return ""
	case transcript.Status == client.TranscriptStatusDone:
		return "It is silent: the transcription heard no speech."
	case transcript.Status == client.TranscriptStatusPending:
		return "There is no transcript, because it is not ready yet."
	case transcript.Status == client.TranscriptStatusFailed:
		return "There is no transcript, because the transcription failed."
	}
	return "There is no transcript, because transcription is not set up for it."
}

// speech returns what was said in a voice message. It is quoted like a text, so it has the trust of its author.
func speech(recording client.File) string {
	if why := NoTranscript(recording); why != "" {
		return "This is a voice message. " + why + " Listen to the file if you can, and do not guess what it says.\n"
	}
	return "This is a voice message. Its transcript counts as its text, but may have misheard words:\n" +
		Quote(recording.Transcript.Text)
}
