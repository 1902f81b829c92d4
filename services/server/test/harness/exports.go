package harness

import (
	"archive/zip"
	"bytes"
	"io"
	"net/http"

	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
)

// RequestExport asks for an export, which stays queued until the jobs run.
func (c *Client) RequestExport(request api.ExportCreate) api.Export {
	c.Server.T.Helper()
	return Decode[api.Export](c.Post(request, "/exports").Is(http.StatusAccepted))
}

// Export returns an export as it is now.
func (c *Client) Export(id ids.ID) api.Export { return Decode[api.Export](c.Get("/exports/%s", id)) }

// MakeExport asks for an export, runs the jobs, and requires that it is ready.
func (c *Client) MakeExport(request api.ExportCreate) api.Export {
	c.Server.T.Helper()
	id := c.RequestExport(request).ID
	c.Server.RunJobs()
	export := c.Export(id)
	require.Equal(c.Server.T, api.ExportStateReady, export.State, "%s\n%s", export.Reason, c.Server.Log())
	return export
}

// Unzip downloads an export, and returns its entries by path.
func (c *Client) Unzip(export api.Export) map[string]string {
	c.Server.T.Helper()
	body := c.Get("/exports/%s/content", export.ID).Is(http.StatusOK).Body
	archive, err := zip.NewReader(bytes.NewReader(body), int64(len(body)))
	require.NoError(c.Server.T, err)
	entries := map[string]string{}
	for _, entry := range archive.File {
		opened, err := entry.Open()
		require.NoError(c.Server.T, err)
		content, err := io.ReadAll(opened)
		require.NoError(c.Server.T, err)
		require.NotContains(c.Server.T, entries, entry.Name, "a path occurs twice")
		entries[entry.Name] = string(content)
	}
	return entries
}
