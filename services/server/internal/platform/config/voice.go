package config

import "time"

// Voice configures voice messages.
type Voice struct {
	MaxDuration       time.Duration `key:"max_duration" default:"15m" min:"1s" doc:"Longest voice message, by the duration that its sender states."`
	MaxBytes          int64         `key:"max_bytes" default:"40MiB" min:"1" max:"1TiB" doc:"Largest recording of a voice message. The default holds 15 minutes at 320 kbit/s."`
	TranscriptHoldMax time.Duration `key:"transcript_hold_max" default:"60s" min:"1ms" doc:"Longest time that a run waits for a transcript."`
	Transcription     Transcription `key:"transcription"`
}

// Transcription configures the service that turns voice messages into text.
type Transcription struct {
	URL            string        `key:"url" format:"url" doc:"An OpenAI-compatible transcription endpoint, such as 'https://speech.example.com/v1/audio/transcriptions'. It gets the audio of every voice message. Empty: there are no transcripts, and no audio leaves the instance."`
	APIKey         string        `key:"api_key" secret:"true" doc:"Sent to the service as a bearer token."`
	Model          string        `key:"model" doc:"The model to ask for. Empty: the service chooses."`
	Language       string        `key:"language" doc:"The language that people speak, as in 'en'. Empty: the service decides."`
	Timeout        time.Duration `key:"timeout" default:"120s" min:"1ms" doc:"Time limit of one call."`
	AttemptsMax    int           `key:"attempts_max" default:"5" min:"1" max:"100" doc:"How often a voice message is sent to a service that is busy or unreachable."`
	RetryDelay     time.Duration `key:"retry_delay" default:"10s" min:"1ms" doc:"Wait before the second attempt. It doubles each time."`
	RetryMaxDelay  time.Duration `key:"retry_max_delay" default:"10m" min:"1ms" doc:"Longest such wait, also if the service asks for more."`
	MaxAnswerBytes int64         `key:"max_answer_bytes" default:"256KiB" min:"1KiB" max:"16MiB" doc:"Largest answer of the service."`
	Workers        int           `key:"workers" default:"2" min:"1" max:"256" doc:"Voice messages that one process has transcribed at a time."`
}
