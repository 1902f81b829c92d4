package clients_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/bothy/services/server/test/harness"
)

// avi is the start of a video in a format from which the server removes nothing.
const avi = "RIFF\x20\x00\x00\x00AVI LIST\x14\x00\x00\x00hdrlavih\x08\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00"

func TestSendWarnsOfALocationOrRefusesIt(t *testing.T) {
	s := newStage(t)
	ci, dir := s.CI(), t.TempDir()
	video, notes := writeFile(t, dir, "trip.dat", avi), writeFile(t, dir, "notes.txt", "a")
	send := []string{"send", "--to", "Allgemein", "--file", notes}
	assert.Len(t, s.sent(ci.Run(append(send, "--refuse-location", "Notes")...)).Attachments, 1)

	for _, scanner := range []func(){func() {}, s.Clamd.Stop} {
		scanner()
		warned := ci.Run(append(send, "--file", video, "The trip")...)
		assert.Len(t, s.sent(warned).Attachments, 2)
		assert.Equal(t, "bothy: \"trip.dat\" may reveal a location, which Bothy cannot remove.\n", warned.Stderr)

		refused := ci.Run("send", "--to", "Allgemein", "--file", video, "--refuse-location", "The trip")
		assert.Equal(t, 1, refused.Code)
		assert.Contains(t, refused.Stderr, `nothing was sent, because "trip.dat" may reveal a location`)
	}

	unchecked := ci.Run(append(send, "--refuse-location", "--retry-for", "100ms", "Notes")...)
	assert.Equal(t, 1, unchecked.Code)
	assert.Contains(t, unchecked.Stderr, `the check of "notes.txt" did not end`)
	assert.Len(t, s.Alex.History(s.Main), 3)
}

func TestMCPTellsOfALocationInAnUpload(t *testing.T) {
	s := newStage(t)
	dir := t.TempDir()
	m := s.MCP(s.Alex, "auto", "--upload-dir", dir)
	upload := func(name, content string) string {
		return m.Text("upload_file", harness.Object{"channel": "Allgemein", "path": writeFile(t, dir, name, content)})
	}

	assert.Contains(t, upload("trip.avi", avi), `"trip.avi" may reveal a location`)
	assert.NotContains(t, upload("notes.txt", "a"), "location")
	s.Clamd.Stop()
	assert.Contains(t, upload("later.avi", avi), `"later.avi" may reveal a location`)
}
