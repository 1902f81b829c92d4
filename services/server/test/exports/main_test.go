package exports_test

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/lifecycle"
	"example.com/bothy/services/server/internal/modules/files/domain"
	"example.com/bothy/services/server/internal/platform/config"
	h "example.com/bothy/services/server/test/harness"
)

func TestMain(m *testing.M) { h.Main(m) }

func settings(change func(*config.Export)) h.Option {
	return h.Configure(func(c *config.Config) { change(&c.Export) })
}

// newWorld has an Alex who manages Allgemein. Its batches are tiny, so that a few messages cross every boundary.
func newWorld(t *testing.T, options ...h.Option) *h.World {
	t.Helper()
	t.Parallel()
	small := settings(func(e *config.Export) { e.BatchMessages, e.BusyPercent = 2, 100 })
	w := h.New(t, append([]h.Option{small}, options...)...)
	w.AlexGrant = w.Grant(w.Alex, w.Allgemein, api.LevelWrite, api.CapabilityManage)
	return w
}

// duringBuilds calls step in each build, once its messages are in the zip.
func duringBuilds(step *func()) h.Option {
	return h.Subscribe(func(context.Context, lifecycle.Export) error {
		if *step != nil {
			(*step)()
		}
		return nil
	})
}

func ofChannel(channel api.Channel) api.ExportCreate { return api.ExportCreate{ChannelID: channel.ID} }

func ofPerson(person *h.Client) api.ExportCreate { return api.ExportCreate{UserID: person.ID} }

// text returns all paths and contents of a zip.
func text(entries map[string]string) string {
	var all strings.Builder
	for _, path := range slices.Sorted(maps.Keys(entries)) {
		all.WriteString(path + "\n" + entries[path] + "\n")
	}
	return all.String()
}

// exported makes an export and returns its text.
func exported(c *h.Client, request api.ExportCreate) string {
	return text(c.Unzip(c.MakeExport(request)))
}

// records decodes a list, such as "data/messages".
func records[T any](t *testing.T, entries map[string]string, list string) (all []T) {
	t.Helper()
	for line := range strings.Lines(entries[list+"-000001.jsonl"]) {
		var record T
		require.NoError(t, json.Unmarshal([]byte(line), &record))
		all = append(all, record)
	}
	return all
}

// holds requires which words are in a text, and which are not.
func holds(t *testing.T, text, present, absent string) {
	t.Helper()
	for word := range strings.FieldsSeq(present) {
		assert.True(t, strings.Contains(text, word), "%s is missing", word)
	}
	for word := range strings.FieldsSeq(absent) {
		assert.False(t, strings.Contains(text, word), "%s is there", word)
	}
}

func zips(w *h.World) []string {
	return slices.DeleteFunc(w.Stored(), func(key string) bool { return !strings.HasPrefix(key, domain.ZipsFolder) })
}

func download(c *h.Client, export api.Export) *h.Response {
	return c.Get("/exports/%s/content", export.ID)
}

// requireWithdrawn also requires that nothing is left of the only export.
func requireWithdrawn(w *h.World, c *h.Client, export api.Export, reason api.ExportReason) {
	w.T.Helper()
	download(c, export).Refused(http.StatusGone, "gone", "export_withdrawn")
	now := c.Export(export.ID)
	require.Equal(w.T, []any{api.ExportStateWithdrawn, reason}, []any{now.State, now.Reason})
	w.RunJobs()
	require.Empty(w.T, zips(w))
	require.Zero(w.T, w.Count("export_sources"))
}
