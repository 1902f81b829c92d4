package harness

import (
	"net/url"

	"example.com/bothy/services/server/internal/api"
)

// Upload sends a file for a channel. It waits for its check until RunJobs.
func (c *Client) Upload(channel api.Channel, name string, content []byte) api.File {
	c.Server.T.Helper()
	return Decode[api.File](c.With("Content-Type", "application/octet-stream").Post(content, "/channels/%s/files?name=%s", channel.ID, url.QueryEscape(name)))
}
