// Package transcriptiontest gives tests a transcription service and something to send to it.
package transcriptiontest

import (
	"encoding/binary"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"

	"example.com/bothy/services/server/internal/platform/config"
)

// Heard is what a Fake answers until it is told otherwise.
const Heard = "Please restock the marmalade by Thursday."

// Call is a request that a Fake has received.
type Call struct {
	Header http.Header
	// Fields are those of the form but for the file.
	Fields              url.Values
	FileName, MediaType string
	Audio               []byte
}

// Fake is a service on 127.0.0.1.
type Fake struct {
	*httptest.Server
	mu     sync.Mutex
	calls  []Call
	answer http.HandlerFunc
}

// NewFake starts a service that ends with the test.
func NewFake(t testing.TB) *Fake {
	f := &Fake{answer: Text(Heard)}
	f.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		file, part, err := r.FormFile("file")
		if !assert.NoError(t, err) {
			return
		}
		audio, err := io.ReadAll(file)
		assert.NoError(t, err)
		f.mu.Lock()
		f.calls = append(f.calls, Call{r.Header, r.PostForm, part.Filename, part.Header.Get("Content-Type"), audio})
		answer := f.answer
		f.mu.Unlock()
		answer(w, r)
	}))
	t.Cleanup(f.Close)
	return f
}

// Configure makes a server use the service.
func (f *Fake) Configure(cfg *config.Config) { cfg.Voice.Transcription.URL = f.URL + "/inference" }

// Answer sets how the following calls are answered.
func (f *Fake) Answer(answer http.HandlerFunc) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.answer = answer
}

// Calls returns all calls so far.
func (f *Fake) Calls() []Call {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Clone(f.calls)
}

// Text returns the answer of a service that has heard text.
func Text(text string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		_ = json.MarshalWrite(w, map[string]string{"text": text}) // The caller may have gone.
	}
}

// WAV returns a tenth of a second of silence.
func WAV() []byte {
	const rate, sampleBytes, dataBytes = 16000, 2, 3200
	var file []byte
	for _, field := range []any{
		[]byte("RIFF"), uint32(36 + dataBytes), []byte("WAVEfmt "), uint32(16),
		uint16(1), uint16(1), // PCM, with one channel
		uint32(rate), uint32(rate * sampleBytes), uint16(sampleBytes), uint16(8 * sampleBytes),
		[]byte("data"), uint32(dataBytes), make([]byte, dataBytes),
	} {
		file, _ = binary.Append(file, binary.LittleEndian, field) // Each has a fixed size.
	}
	return file
}
