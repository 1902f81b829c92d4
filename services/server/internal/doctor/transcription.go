package doctor

import (
	"context"
	"net/url"

	"example.com/bothy/services/server/internal/kernel/clock"
	"example.com/bothy/services/server/internal/modules/files/adapters/transcription"
	"example.com/bothy/services/server/internal/platform/config"
)

// checkTranscription has the service transcribe silence. That may take as long as voice.transcription.timeout,
// because a service can have to load its model first.
func checkTranscription(ctx context.Context, settings config.Transcription, p part) {
	if settings.URL == "" {
		p.okf("voice.transcription.url is not set, so voice messages get no transcript and are sent nowhere")
		return
	}
	address, _ := url.Parse(settings.URL) // The configuration admits nothing else. Only its host is no secret.
	if err := transcription.New(settings, clock.System{}).Probe(ctx); err != nil {
		p.fail("no transcript from "+address.Host+": "+err.Error(),
			"Check url (with its path), api_key and model under voice.transcription, and read the log of the service. "+
				"whisper.cpp needs --convert and ffmpeg (docs/operations/voice.md).")
		return
	}
	p.okf("the service at %s transcribes a recording of silence", address.Host)
}
