package exports_test

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/exportzip"
	"example.com/bothy/services/server/internal/modules/files/adapters/transcription/transcriptiontest"
	"example.com/bothy/services/server/internal/modules/files/domain"
	"example.com/bothy/services/server/internal/modules/files/domain/picture/picturetest"
	h "example.com/bothy/services/server/test/harness"
)

func TestAPhotoIsExportedWithoutItsLocation(t *testing.T) {
	w := newWorld(t)
	original := picturetest.JPEG(t, 40, 20, 1)
	require.Contains(t, string(original), picturetest.Location)
	sent := w.Alex.Upload(w.Allgemein, "sent.jpg", original)
	w.Alex.Upload(w.Allgemein, "unsent.jpg", original)
	w.Alex.Say(w.Main, "", sent.ID)
	w.RunJobs()

	entries := w.Alex.Unzip(w.Alex.MakeExport(ofPerson(w.Alex)))

	path := records[exportzip.Message](t, entries, "data/messages")[0].Files[0].Path
	assert.Equal(t, string(w.Alex.Download(sent.ID).OK().Body), entries[path])
	holds(t, text(entries), `src="../`+path+`" -unsent.jpg`, picturetest.Location)
}

func TestAVoiceMessageIsExportedWithItsRecordingAndItsTranscript(t *testing.T) {
	w := newWorld(t, h.Configure(transcriptiontest.NewFake(t).Configure))
	sound, err := os.ReadFile("../voice/testdata/opus.ogg")
	require.NoError(t, err)
	recording := w.Alex.Upload(w.Allgemein, "voice.ogg", sound)
	w.RunJobs()
	w.Alex.Send(w.Main, h.Voice("", recording.ID)).Is(http.StatusCreated)
	w.RunJobs()

	entries := w.Alex.Unzip(w.Alex.MakeExport(ofChannel(w.Allgemein)))

	message := records[exportzip.Message](t, entries, "data/messages")[0]
	path, page := message.Files[0].Path, entries["pages/messages-1.html"]
	assert.Equal(t, string(w.Alex.Download(recording.ID).OK().Body), entries[path])
	assert.Equal(t, transcriptiontest.Heard, message.Attachments[0].File.Transcript.Text)
	assert.Contains(t, page, `<audio controls preload="none" src="../`+path+`">`)
	assert.Contains(t, page, transcriptiontest.Heard)
}

func TestAnExportOnlyNamesAFileThatIsNotServed(t *testing.T) {
	w := newWorld(t)
	files := map[string]api.File{}
	for _, name := range []string{"clean", "pending", "held", "infected", "lost"} {
		files[name] = w.Alex.Upload(w.Allgemein, name+".txt", []byte(name+"-bytes"))
		w.Alex.Say(w.Main, "", files[name].ID)
	}
	w.RunJobs()
	for name, state := range map[string]string{
		"pending":  "upload_state = 'pending', scan_status = 'pending'",
		"held":     "scan_status = 'error', failure_reason = 'encrypted'",
		"infected": "scan_status = 'infected', failure_reason = 'malware_detected'",
	} {
		w.Exec("UPDATE files SET "+state+" WHERE id = $1", files[name].ID)
	}
	require.NoError(t, os.RemoveAll(filepath.Join(w.Config.File.FS.Root, domain.Prefix(files["lost"].ID))))

	holds(t, exported(w.Alex, ofChannel(w.Allgemein)), "clean-bytes pending.txt held.txt infected.txt lost.txt",
		"pending-bytes held-bytes infected-bytes lost-bytes")
	assert.Equal(t, 1, w.Count("exports WHERE attempts = 1"), "a lost file is no reason to start again")
}
