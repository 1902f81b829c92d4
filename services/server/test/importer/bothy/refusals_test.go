package bothy_test

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	h "example.com/bothy/services/server/test/harness"
)

// rezipped returns a zip with a text replaced in the entries that begin so. If old is "", they are left out.
func rezipped(t *testing.T, original []byte, prefix, old, replacement string) []byte {
	t.Helper()
	reader, err := zip.NewReader(bytes.NewReader(original), int64(len(original)))
	require.NoError(t, err)
	var out bytes.Buffer
	writer := zip.NewWriter(&out)
	for _, file := range reader.File {
		content, err := fs.ReadFile(reader, file.Name)
		require.NoError(t, err)
		if strings.HasPrefix(file.Name, prefix) {
			if old == "" {
				continue
			}
			content = bytes.ReplaceAll(content, []byte(old), []byte(replacement))
		}
		entry, err := writer.Create("wrapped/" + file.Name)
		require.NoError(t, err)
		_, err = entry.Write(content)
		require.NoError(t, err)
	}
	require.NoError(t, writer.Close())
	return out.Bytes()
}

func TestAnExportThatCannotBeTakenSaysWhyAndStoresNothing(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	talk(w)
	whole, host := exported(w, api.ExportCreate{ChannelID: w.Allgemein.ID}), hostOf(t, w)
	messages := w.Count("messages")
	for why, content := range map[string][]byte{
		"is the export of a person":     exported(w, api.ExportCreate{UserID: w.Alex.ID}),
		"cut off or damaged":            whole[:len(whole)/2],
		"has version 2 of the format":   rezipped(t, whole, "manifest", `"version": 1`, `"version": 2`),
		"that of another program":       rezipped(t, whole, "manifest", "bothy-export", "other"),
		"manifest.json cannot be read":  rezipped(t, whole, "manifest", "{", "["),
		"is no export of Bothy":         rezipped(t, whole, "manifest", "", ""),
		"is missing":                    rezipped(t, whole, "data/replies", "", ""),
		"is not what manifest.json say": rezipped(t, whole, "data/replies", "A reply", "A forgery"),
	} {
		result := host.Run("import", "bothy", save(t, "export.zip", content), "--space", "Moved")
		assert.Equal(t, 1, result.Code, why)
		assert.Contains(t, result.Stderr, why)
	}
	changed := save(t, "export.zip", rezipped(t, whole, "files/", "ran", "RAN"))
	assert.Contains(t, host.Must("import", "bothy", changed, "--space", "Moved", "--dry-run"), "nothing was stored")
	assert.Equal(t, messages, w.Count("messages"))
	assert.Equal(t, 1, w.Count("spaces"))

	assert.Contains(t, host.Must("import", "bothy", changed, "--space", "Moved"), "files that cannot be read")
	assert.Regexp(t, `Files +1 +1\n`, host.Must("import", "bothy", save(t, "export.zip", whole), "--space", "Moved"))
}

func TestADirectConversationMovesButIsNotDoubledWhereItComesFrom(t *testing.T) {
	t.Parallel()
	from, to := h.New(t), h.New(t)
	conversation := from.Owner.OpenDM(from.Alex)
	from.Alex.Say(conversation.MainThreadID, "Between us")
	path := save(t, "export.zip", exported(from, api.ExportCreate{ChannelID: conversation.ID}))

	assert.Contains(t, hostOf(t, from).Must("import", "bothy", path, "--space", "Moved"), "exported from here")
	assert.Len(t, from.Alex.History(conversation.MainThreadID), 1)
	hostOf(t, to).Must("import", "bothy", path, "--space", "Moved",
		"--map", save(t, "people.csv", []byte("owner,owner\nalex,alex\n")))
	assert.Equal(
		t,
		messagesOf(from.Alex, conversation.MainThreadID),
		messagesOf(to.Alex, to.Owner.OpenDM(to.Alex).MainThreadID),
	)
}
