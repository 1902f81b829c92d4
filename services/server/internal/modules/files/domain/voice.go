package domain

// voiceExtensions has the types that a voice message may have. Transcription services tell the format by the
// extension, and these are the ones that OpenAI lists. The detector would say .oga and .mp4.
var voiceExtensions = map[string]string{
	"audio/webm":  ".webm",
	"audio/ogg":   ".ogg",
	"audio/mp4":   ".m4a",
	"audio/mpeg":  ".mp3",
	"audio/wav":   ".wav",
	"audio/x-m4a": ".m4a",
}

// VoiceExtension returns the extension of a recording of that type, or "" if a voice message cannot have the type.
func VoiceExtension(mediaType string) string { return voiceExtensions[mediaType] }
