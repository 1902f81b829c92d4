package backup_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/bothy/services/server/internal/api"
	h "example.com/bothy/services/server/test/harness"
)

func TestABackupHoldsNoExport(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	w.Alex.Say(w.Main, "hello")
	w.Alex.MakeExport(api.ExportCreate{UserID: w.Alex.ID})

	twin := restored(t, save(t, w.Server), blank(t))

	assert.Zero(t, twin.Count("exports")+twin.Count("export_sources"))
	assert.Empty(t, twin.Stored())
}
