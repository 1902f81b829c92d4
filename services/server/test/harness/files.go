package harness

import (
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/files/adapters/s3/s3test"
	"example.com/bothy/services/server/internal/modules/files/domain"
	"example.com/bothy/services/server/internal/platform/config"
)

const octetStream = "application/octet-stream"

// TryUpload sends a file for a channel in one request.
func (c *Client) TryUpload(channel api.Channel, name string, content []byte) *Response {
	return c.With("Content-Type", octetStream).Post(content, "/channels/%s/files?name=%s",
		channel.ID, url.QueryEscape(name))
}

// Upload is TryUpload that must succeed. The file waits for its check until RunJobs.
func (c *Client) Upload(channel api.Channel, name string, content []byte) api.File {
	c.Server.T.Helper()
	return Decode[api.File](c.TryUpload(channel, name, content))
}

// UploadInParts is Upload through a session.
func (c *Client) UploadInParts(channel api.Channel, name string, content []byte) api.File {
	c.Server.T.Helper()
	session := c.Announce(channel, name, content)
	c.PutParts(session, content)
	return Decode[api.File](c.Complete(session.FileID))
}

// Announcement returns the request that opens an upload of content.
func Announcement(name string, content []byte) api.UploadCreate {
	return api.UploadCreate{
		Name:      name,
		SizeBytes: int64(len(content)),
		Sha256:    fmt.Sprintf("%x", sha256.Sum256(content)),
	}
}

// Announce opens an upload.
func (c *Client) Announce(channel api.Channel, name string, content []byte) api.UploadSession {
	c.Server.T.Helper()
	return Decode[api.UploadSession](c.Post(Announcement(name, content), "/channels/%s/uploads", channel.ID))
}

// WithDigest returns the client with the headers for sending that part.
func (c *Client) WithDigest(part []byte) *Client {
	digest := sha256.Sum256(part)
	return c.With("Content-Type", octetStream).
		With("Content-Digest", "sha-256=:"+base64.StdEncoding.EncodeToString(digest[:])+":")
}

// PutPart sends one part.
func (c *Client) PutPart(fileID ids.ID, number int, part []byte) *Response {
	return c.WithDigest(part).Put(part, "/uploads/%s/parts/%d", fileID, number)
}

// PutParts sends all of content and requires success.
func (c *Client) PutParts(session api.UploadSession, content []byte) {
	c.Server.T.Helper()
	for i, part := range slices.Collect(slices.Chunk(content, int(session.PartSizeBytes))) {
		c.PutPart(session.FileID, i+1, part).OK()
	}
}

// Complete asks to complete an upload.
func (c *Client) Complete(fileID ids.ID, parts ...api.UploadPartResult) *Response {
	return c.Post(api.UploadComplete{Parts: parts}, "/uploads/%s/complete", fileID)
}

// File returns a file as it is now.
func (c *Client) File(id ids.ID) api.File { return Decode[api.File](c.Get("/files/%s", id)) }

// Download asks for the bytes of a file.
func (c *Client) Download(id ids.ID) *Response { return c.Get("/files/%s/content", id) }

// SweepFiles moves the clock and runs the checks that are then due, also those that waited for the scanner.
func (s *Server) SweepFiles(after time.Duration) {
	s.T.Helper()
	s.Time.Advance(after)
	s.RunPeriodic("files.sweep")
	s.RunJobs()
}

// CleanFiles moves the clock and runs the cleanup and the purge.
func (s *Server) CleanFiles(after time.Duration) {
	s.T.Helper()
	s.Time.Advance(after)
	s.RunPeriodic("files.cleanup_pending")
	s.RunPeriodic("files.purge_objects")
	s.RunJobs()
}

// Stored returns the key of everything in the file store but its mark. Parts show only on the file system.
func (s *Server) Stored() (keys []string) {
	s.T.Helper()
	if s.Config.File.Storage.Driver == config.DriverS3 {
		return s3test.Keys(s.T, s.Config.File.S3)
	}
	root := s.Config.File.FS.Root
	err := filepath.WalkDir(root, func(at string, entry os.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !strings.Contains(entry.Name(), domain.MarkKey) {
			keys = append(keys, strings.TrimPrefix(at, root+"/"))
		}
		return err
	})
	if !errors.Is(err, os.ErrNotExist) {
		require.NoError(s.T, err)
	}
	return keys
}
