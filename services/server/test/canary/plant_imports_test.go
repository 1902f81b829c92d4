package canary_test

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/importer"
	slack "example.com/bothy/services/server/internal/modules/importer/adapters/slackexport/slackexporttest"
	h "example.com/bothy/services/server/test/harness"
)

func (g *garden) plantImports() {
	write := func(name, content string) string {
		path := filepath.Join(g.T.TempDir(), name)
		require.NoError(g.T, os.WriteFile(path, []byte(content), 0o600))
		return path
	}
	bring := func(request importer.Request) {
		request.Space, request.MapPath = g.Support.Name, write("map.csv", "alex.old,alex\n")
		_, err := g.Importer.Import(g.T.Context(), request)
		require.NoError(g.T, err)
	}
	word := func(what string) string { return wordOf("import from Slack, " + what) }

	const ts = "1700000000.000100"
	stranger := slack.User("U2", word("a person's handle"), word("a person's name"))
	stranger["profile"] = slack.Object{
		"real_name": word("a person's name"),
		"email":     word("a person's address") + "@example.com",
	}
	bring(importer.Request{Format: importer.Slack, Path: slack.Files{
		"users.json": []slack.Object{slack.User("U1", "alex.old", "Alex"), stranger},
		"channels.json": []slack.Object{
			slack.Channel("C1", "history", "U1", "U2").With("topic", slack.Object{"value": word("a topic")}),
		},
		"history/2023-11-14.json": []slack.Object{
			slack.Message("U1", ts, word("a message")).With("files", []slack.Object{
				{"id": "F1", "mode": "hosted", "name": word("a file's name") + ".txt"},
				{"id": "F2", "mode": "hosted", "name": word("a missing file's name")},
			}),
			slack.Message("U2", "1700000001.000100", word("a reply")).With("thread_ts", ts),
		},
		"__uploads/F1/bytes": word("a file's bytes"),
	}.Zip(g.T)})
	g.people = append(g.people, h.Scalar[ids.ID](g.Server, "SELECT id FROM principals WHERE imported"))
	g.removedBy(g.Owner, "PATCH", h.Object{"topic": ""}, "/channels/%s",
		h.Scalar[ids.ID](g.Server, "SELECT id FROM channels WHERE name = 'history'"))

	bring(importer.Request{Format: importer.Discord, Public: true, Path: write("general.json", fmt.Sprintf(
		`{"guild": {"id": "9"}, "channel": {"id": "1191168914227200000", "type": "GuildTextChat", "name": "general"},
		"messages": [{"id": "1191168914227200001", "timestamp": "2024-01-01T00:00:00+00:00", "content": %q,
		"author": {"id": "1", "name": "alex.old"}}]}`, wordOf("import from Discord, a message")))})
}

// plantExports copies the words into zips in the store.
func (g *garden) plantExports() {
	for _, export := range []struct {
		by      *h.Client
		request api.ExportCreate
		way     string
	}{
		{g.Alex, api.ExportCreate{UserID: g.Alex.ID}, "createSavedText content_md"},
		{g.Owner, api.ExportCreate{ChannelID: g.Allgemein.ID}, "finishRun reply.content_md"},
	} {
		require.NotContains(g.T, takeDump(g.Server).find(wordOf(export.way)), store)
		once(export.by).MakeExport(export.request)
		require.Contains(g.T, takeDump(g.Server).find(wordOf(export.way)), store)
	}
}
