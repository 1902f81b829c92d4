package main

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"
	"golang.org/x/sync/errgroup"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/platform/config"
)

// partBytes is fixed, because the digests of the parts are computed before the clock starts.
var partBytes = config.Default().File.UploadPartBytes

func partSetting() string { return fmt.Sprintf("BOTHY_FILE__UPLOAD_PART_BYTES=%d", partBytes) }

// sample is a file of random bytes with its digests.
type sample struct {
	path        string
	size        int64
	sha256      string
	partDigests []string
}

// writeSample replaces the previous sample with one that no scanner has seen.
func (r *rig) writeSample(size int64) (f sample, err error) {
	f = sample{path: filepath.Join(r.folder.Path, "sample"), size: size}
	file, err := os.Create(f.path)
	if err != nil {
		return f, err
	}
	defer func() { err = errors.Join(err, file.Sync(), file.Close()) }()
	// Random first bytes could pass for an image or an archive, which costs more.
	content := io.MultiReader(bytes.NewReader(make([]byte, 512)), rand.Reader)
	whole := sha256.New()
	for offset := int64(0); offset < size; offset += partBytes {
		part := sha256.New()
		if _, err := io.CopyN(io.MultiWriter(file, whole, part), content, min(partBytes, size-offset)); err != nil {
			return f, err
		}
		f.partDigests = append(f.partDigests, base64.StdEncoding.EncodeToString(part.Sum(nil)))
	}
	f.sha256 = hex.EncodeToString(whole.Sum(nil))
	return f, nil
}

// transfer is an upload with all its parts confirmed.
type transfer struct {
	fileID ids.ID
	parts  []api.UploadPartResult
}

// sendParts announces f and sends its parts, one at a time on each of conns.
func (f sample) sendParts(ctx context.Context, conns []*conn, channel ids.ID) (transfer, error) {
	var session api.UploadSession
	announcement := api.UploadCreate{Name: "sample.bin", SizeBytes: f.size, Sha256: f.sha256}
	if err := conns[0].call(
		http.MethodPost,
		"/channels/"+channel.String()+"/uploads",
		announcement,
		&session,
	); err != nil {
		return transfer{}, err
	}
	t := transfer{fileID: session.FileID, parts: make([]api.UploadPartResult, len(f.partDigests))}
	group, ctx := errgroup.WithContext(ctx)
	for first, c := range conns {
		group.Go(func() error {
			for i := first; i < len(t.parts) && ctx.Err() == nil; i += len(conns) {
				if err := f.sendPart(c, t, i); err != nil {
					return fmt.Errorf("send part %d: %w", i+1, err)
				}
			}
			return ctx.Err()
		})
	}
	return t, group.Wait()
}

func (f sample) sendPart(c *conn, t transfer, i int) error {
	file, err := os.Open(f.path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	offset, err := file.Seek(int64(i)*partBytes, io.SeekStart)
	if err != nil {
		return err
	}
	length := min(partBytes, f.size-offset)
	head := c.head(http.MethodPut, fmt.Sprintf("/uploads/%s/parts/%d", t.fileID, i+1), length,
		"Content-Type: application/octet-stream", "Content-Digest: sha-256=:"+f.partDigests[i]+":")
	if _, err := c.Write(head); err != nil {
		return err
	}
	// From a file to a bare socket the kernel copies by itself.
	if _, err := io.CopyN(c.Conn, file, length); err != nil {
		return err
	}
	answer, err := c.receive()
	if err != nil {
		return err
	}
	return json.Unmarshal(answer, &t.parts[i])
}

func (t transfer) complete(c *conn) error {
	return c.call(http.MethodPost, "/uploads/"+t.fileID.String()+"/complete", api.UploadComplete{Parts: t.parts}, nil)
}

// checkDownload fails unless the server serves exactly the bytes of f.
func (f sample) checkDownload(c *conn, fileID ids.ID) error {
	if _, err := c.Write(c.get("/files/" + fileID.String() + "/content")); err != nil {
		return err
	}
	served := sha256.New()
	if err := c.receiveInto(served); err != nil {
		return fmt.Errorf("download file %s: %w", fileID, err)
	}
	if hex.EncodeToString(served.Sum(nil)) != f.sha256 {
		return fmt.Errorf("file %s is served with other bytes than were uploaded", fileID)
	}
	return nil
}
