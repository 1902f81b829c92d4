package client

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"io"
	"net/http"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	defaultParallelParts = 4
	// tidyTimeout bounds what is still done after the caller's context has ended.
	tidyTimeout = 5 * time.Second
)

// Upload describes a file to upload.
type Upload struct {
	Name string
	// Content has Size bytes and is read several times, so it must not change.
	Content io.ReaderAt
	Size    int64
	// Key, if set, lets a later call, also from another process, resume this
	// upload or find its file. It works for the server's sync.idempotency_key_ttl.
	Key string
	// Parallel is how many parts travel at once. The default is 4.
	Parallel int
	// Progress, if set, is told how many bytes have been sent. The number
	// falls when a part starts over. Calls do not overlap.
	Progress func(sent int64)
}

// BytesUpload describes a file that is in memory.
func BytesUpload(name string, content []byte) Upload {
	return Upload{Name: name, Content: bytes.NewReader(content), Size: int64(len(content))}
}

// Upload sends a file for a channel in parts. A part that is lost with a
// connection or a server is sent again, and confirmed parts are not. The file
// can be attached at once; its check goes on in the background.
func (c *Conn) Upload(ctx context.Context, channelID ID, upload Upload) (File, error) {
	sum, err := digest(upload.Content, 0, upload.Size)
	if err != nil {
		return File{}, err
	}
	key := NewKey()
	if upload.Key != "" {
		hashed := sha256.Sum256([]byte(upload.Key)) // any text can be a Key
		key = new("upload-" + hex.EncodeToString(hashed[:]))
	}
	session, err := Created(c.CreateUploadWithResponse(ctx, channelID, &CreateUploadParams{IdempotencyKey: key},
		UploadCreate{Name: Clean(upload.Name), SizeBytes: upload.Size, Sha256: hex.EncodeToString(sum)}))
	if err != nil {
		return File{}, err
	}
	file, err := c.transfer(ctx, session, upload)
	if err != nil && upload.Key == "" {
		// Nobody can resume it, and it counts as an open upload until it expires.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), tidyTimeout)
		defer cancel()
		_, _ = c.WithRetry(Retry{}).AbortUploadWithResponse(ctx, session.FileID)
	}
	return file, err
}

func (c *Conn) transfer(ctx context.Context, session UploadSession, upload Upload) (File, error) {
	confirmed := map[int]bool{}
	if upload.Key != "" {
		state, err := OK(c.GetUploadWithResponse(ctx, session.FileID))
		if err != nil {
			return File{}, err
		} else if state.UploadState == UploadProgressComplete {
			return c.complete(ctx, session.FileID)
		}
		for _, part := range state.CompletedParts {
			confirmed[part.PartNumber] = true
		}
	}
	progress := &meter{parts: map[int]int64{}, report: upload.Progress}
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(cmp.Or(upload.Parallel, defaultParallelParts))
	for _, announced := range session.Parts {
		offset := int64(announced.PartNumber-1) * session.PartSizeBytes
		p := part{
			number:   announced.PartNumber,
			content:  upload.Content,
			offset:   offset,
			size:     min(session.PartSizeBytes, upload.Size-offset),
			progress: progress,
		}
		if confirmed[p.number] {
			progress.set(p.number, p.size)
		} else if groupCtx.Err() == nil {
			group.Go(func() error { return c.sendPart(groupCtx, session.FileID, p) })
		}
	}
	if err := group.Wait(); err != nil {
		return File{}, err
	}
	return c.complete(ctx, session.FileID)
}

// complete may be repeated, and then answers the file, also to an app that may not read files.
func (c *Conn) complete(ctx context.Context, fileID ID) (File, error) {
	return OK(c.CompleteUploadWithResponse(ctx, fileID, nil, UploadComplete{Parts: []UploadPartResult{}}, Repeatable))
}

// part reads one part of an upload and counts what it has read.
type part struct {
	number             int
	content            io.ReaderAt
	offset, size, read int64
	progress           *meter
}

func (p *part) Read(buffer []byte) (int, error) {
	n, err := io.NewSectionReader(p.content, p.offset+p.read, p.size-p.read).Read(buffer)
	p.read += int64(n)
	p.progress.set(p.number, p.read)
	return n, err
}

func (c *Conn) sendPart(ctx context.Context, fileID ID, p part) error {
	sum, err := digest(p.content, p.offset, p.size)
	if err != nil {
		return err
	}
	params := &UploadPartParams{ContentDigest: new("sha-256=:" + base64.StdEncoding.EncodeToString(sum) + ":")}
	_, err = OK(c.UploadPartWithBodyWithResponse(ctx, fileID, p.number, params, "application/octet-stream", nil,
		func(_ context.Context, request *http.Request) error {
			request.ContentLength = p.size
			request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(new(p)), nil }
			return nil
		}))
	return err
}

func digest(content io.ReaderAt, offset, size int64) ([]byte, error) {
	hash := sha256.New()
	if n, err := io.Copy(hash, io.NewSectionReader(content, offset, size)); err != nil {
		return nil, err
	} else if n != size {
		return nil, fmt.Errorf("the file became shorter while it was read: %w", io.ErrUnexpectedEOF)
	}
	return hash.Sum(nil), nil
}

// meter adds up the progress of all parts.
type meter struct {
	mu     sync.Mutex
	parts  map[int]int64
	total  int64
	report func(int64)
}

func (m *meter) set(number int, sent int64) {
	if m.report == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.total += sent - m.parts[number]
	m.parts[number] = sent
	m.report(m.total)
}
