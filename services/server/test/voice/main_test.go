package voice_test

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	h "example.com/bothy/services/server/test/harness"
)

func TestMain(m *testing.M) { h.Main(m) }

// fixture returns a file of testdata. They are tones that ffmpeg has encoded.
func fixture(t testing.TB, name string) []byte {
	content, err := os.ReadFile(filepath.Join("testdata", name))
	require.NoError(t, err)
	return content
}

// checked uploads a file as Alex, and runs its check.
func checked(w *h.World, content []byte) ids.ID {
	file := w.Alex.Upload(w.Allgemein, "recording", content)
	w.RunJobs()
	return file.ID
}

func recording(w *h.World) ids.ID { return checked(w, fixture(w.T, "opus.ogg")) }

// speak sends a voice message as Alex. Its transcription waits for RunJobs.
func speak(w *h.World, caption string) api.Message {
	return h.Decode[api.Message](w.Alex.Send(w.Main, h.Voice(caption, recording(w))).Is(http.StatusCreated))
}
