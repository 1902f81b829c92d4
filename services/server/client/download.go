package client

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
)

// Servable reports whether the bytes of the file can be downloaded.
func (f File) Servable() bool {
	return f.UploadState == FileUploadStateComplete &&
		(f.ScanStatus == ScanStatusClean || f.ScanStatus == ScanStatusSkipped)
}

// Download writes the bytes of a servable file to w. After a lost connection
// it goes on where it was.
func (c *Conn) Download(ctx context.Context, fileID ID, w io.Writer) error {
	var written int64
	return c.retrier.repeat(ctx, func() (bool, error) {
		response, err := c.DownloadFile(ctx, fileID, func(_ context.Context, request *http.Request) error {
			if written > 0 {
				request.Header.Set("Range", fmt.Sprintf("bytes=%d-", written))
			}
			return nil
		})
		if err != nil {
			return false, err // it has been retried already
		}
		defer response.Body.Close()
		if written > 0 && response.StatusCode != http.StatusPartialContent {
			return false, errors.New("the download broke off, and a proxy does not let it resume")
		}
		body := &watchedReader{Reader: response.Body}
		n, err := io.Copy(w, body)
		written += n
		return body.broken, err
	})
}

// watchedReader tells a failed read from a failed write, which io.Copy does not.
type watchedReader struct {
	io.Reader
	broken bool
}

func (r *watchedReader) Read(buffer []byte) (int, error) {
	n, err := r.Reader.Read(buffer)
	r.broken = err != nil && !errors.Is(err, io.EOF)
	return n, err
}
