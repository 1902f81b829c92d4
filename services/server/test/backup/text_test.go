package backup_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	h "example.com/bothy/services/server/test/harness"
)

func TestRestoreKeepsTheTextOfFilesAndFindsIt(t *testing.T) {
	t.Parallel()
	const text = "Sam orders\tquinces \\N\nand pears."
	w := h.New(t)
	file := w.Alex.Upload(w.Allgemein, "order.txt", []byte(text))
	message := w.Alex.Say(w.Main, "", file.ID)
	w.RunJobs()
	archive, target := save(t, w.Server), blank(t)

	host(t, target).Must("restore", archive)
	s := h.NewServer(t, at(target))
	alex := w.Alex.On(s)
	assert.Equal(t, text, h.Decode[api.FileText](alex.Get("/files/%s/text", file.ID)).Text)
	require.NoError(t, s.Index(t.Context()))
	s.RunJobs()
	assert.Contains(t, string(alex.Get("/search?q=quinces").OK().Body), message.ID.String())
}
