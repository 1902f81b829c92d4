package erasure_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/importer"
	export "example.com/bothy/services/server/internal/modules/importer/adapters/slackexport/slackexporttest"
	h "example.com/bothy/services/server/test/harness"
)

func timeOf(n int) string { return fmt.Sprintf("%d.000100", 1700000000+n) }

// history is an export in which U1 is the person to erase.
func history(messages ...export.Object) export.Files {
	return export.Files{
		"users.json": []export.Object{
			export.User("U1", "leaver", "Leaver Name"), export.User("U2", "stayer", "Stayer"),
		},
		"channels.json":           []export.Object{export.Channel("C1", "history", "U1", "U2")},
		"history/2023-11-14.json": messages,
	}
}

func TestALaterImportBringsNothingBack(t *testing.T) {
	t.Parallel()
	for messages, theirs := range map[string]int{"keep": 2, "delete": 0} {
		t.Run(messages, func(t *testing.T) {
			t.Parallel()
			w := h.New(t)
			bring := func(files export.Files) {
				request := importer.Request{Format: importer.Slack, Path: files.Zip(t), Space: w.Support.Name}
				_, err := w.Importer.Import(t.Context(), request)
				require.NoError(t, err)
			}
			first := export.Message("U1", timeOf(0), "their-first")
			bring(history(first))
			leaverID := h.Scalar[ids.ID](w.Server, "SELECT id FROM principals WHERE handle = 'leaver'")
			erase(w, leaverID, messages)

			later := history(first, export.Message("U1", timeOf(1), "their-second"),
				export.Message("U2", timeOf(2), "A reply for <@U1>").With("thread_ts", timeOf(1)).
					With("reactions", []export.Object{{"name": "eyes", "users": []string{"U1"}, "count": 1}}))
			later["groups.json"] = []export.Object{export.Channel("G1", "private", "U1", "U2")}
			later["private/2023-11-14.json"] = []export.Object{export.Message("U2", timeOf(3), "Hello")}
			bring(later)
			index(w)

			assertGone(w, "leaver")
			assert.Equal(t, theirs, w.Count("messages WHERE content_md LIKE 'their-%'"))
			assert.Equal(t, theirs/2, w.Count("reactions"))
			assert.Equal(t, 1, w.Count("messages WHERE content_md LIKE 'A reply%'"))
			assert.Zero(t, w.Count("grants WHERE subject_id = $1", leaverID)+w.Count("mentions"))
			assert.Zero(t, w.Count("read_states WHERE principal_id = $1", leaverID))
		})
	}
}
