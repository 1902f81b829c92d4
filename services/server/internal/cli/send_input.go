package cli

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"example.com/bothy/services/server/client"
)

// standardInput is its name among files and as the text.
const standardInput = "-"

// sendInput is all that `bothy send` has been given, opened and checked.
type sendInput struct {
	files []client.Upload
	text  string
	// asFile is the text byte for byte, for when it cannot be a message. notText says that it surely cannot.
	asFile  client.Upload
	notText bool

	open []*os.File
}

func (in *sendInput) read(ctx context.Context, c *sendCommand, stdin io.Reader) (err error) {
	text := strings.Join(c.Text, " ")
	attachesStdin := slices.Contains(c.Files, standardInput)
	for _, path := range c.Files {
		var upload client.Upload
		if path == standardInput {
			upload, err = in.spool(ctx, c.Name, stdin, c.MaxInput)
		} else {
			upload, err = in.file(ctx, path, c.MaxInput)
		}
		if err != nil {
			return err
		} else if upload.Size > 0 {
			in.files = append(in.files, upload)
		} else if path != standardInput { // a job that had nothing to say still sends its text
			return usagef("%q is empty, and an empty file cannot be attached", path)
		}
	}
	in.asFile = client.BytesUpload(c.Name, []byte(text))
	if text == standardInput || len(c.Text) == 0 && !attachesStdin && !isTerminal(stdin) {
		if in.asFile, err = in.spool(ctx, c.Name, stdin, c.MaxInput); err != nil {
			return err
		}
	}
	if in.notText = in.asFile.Size > client.MaxInlineBytes; in.notText {
		return nil
	}
	content, err := io.ReadAll(io.NewSectionReader(in.asFile.Content, 0, in.asFile.Size))
	if err != nil {
		return err
	}
	in.text = string(bytes.TrimPrefix(content, []byte("\uFEFF")))
	if in.notText = client.Clean(in.text) != in.text; !in.notText {
		in.text = client.Plain(in.text)
	}
	if strings.TrimSpace(in.text) == "" && len(in.files) == 0 {
		return usagef("there is nothing to send; give a text, pipe one in, or attach a file with --file")
	}
	return nil
}

func (in *sendInput) file(ctx context.Context, path string, limit byteSize) (none client.Upload, _ error) {
	file, err := os.Open(path) //nolint:gosec // the user has named it
	if err != nil {
		return none, usageError{err}
	}
	in.open = append(in.open, file)
	info, err := file.Stat()
	switch {
	case err != nil:
		return none, err
	case info.IsDir():
		return none, usagef("%q is a folder; pack it into an archive", path)
	case !info.Mode().IsRegular() || info.Size() == 0: // files in /proc claim to be empty
		return in.spool(ctx, filepath.Base(path), file, limit)
	}
	return client.Upload{Name: filepath.Base(path), Content: file, Size: info.Size()}, nil
}

// spool copies a stream to a file without a name, because an upload needs its size and hash first.
func (in *sendInput) spool(
	ctx context.Context,
	name string,
	stream io.Reader,
	limit byteSize,
) (none client.Upload, _ error) {
	file, err := os.CreateTemp("", "bothy-send-")
	if err != nil {
		return none, err
	}
	in.open = append(in.open, file)
	if err := os.Remove(file.Name()); err != nil {
		return none, err
	}
	var size int64
	copied := make(chan error, 1)
	go func() { // a read of standard input cannot be interrupted
		n, err := io.Copy(file, io.LimitReader(stream, int64(limit)+1))
		size = n
		copied <- err
	}()
	select {
	case <-ctx.Done():
		return none, context.Cause(ctx)
	case err = <-copied:
	}
	if size > int64(limit) {
		return none, usagef("the input is longer than --max-input (%s)", humanize.IBytes(uint64(max(limit, 0))))
	}
	return client.Upload{Name: name, Content: file, Size: size}, err
}

func (in *sendInput) close() (err error) {
	for _, file := range in.open {
		err = errors.Join(err, file.Close())
	}
	return err
}
