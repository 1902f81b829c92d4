package mcpserver

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/bothy/services/server/client"
)

type uploadInput struct {
	target
	Path string `json:"path" jsonschema:"A file inside the upload folder."`
}

type uploader struct{ root *os.Root }

func (u uploader) upload(ctx context.Context, api *client.Conn, in uploadInput) (_ []mcp.Content, err error) {
	path := in.Path
	if filepath.IsAbs(path) {
		if path, err = filepath.Rel(u.root.Name(), path); err != nil {
			return nil, err
		}
	}
	// The root refuses whatever leads outside, links included. Without O_NONBLOCK a named pipe would never open.
	file, err := u.root.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, fmt.Errorf("only files inside %q can be uploaded: %w", u.root.Name(), err)
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%q is not a regular file", in.Path)
	}
	channelID, _, err := in.resolve(ctx, api)
	if err != nil {
		return nil, err
	}
	upload := client.Upload{Name: filepath.Base(path), Content: file, Size: info.Size()}
	uploaded, err := api.Upload(ctx, channelID, upload)
	if err != nil {
		return nil, err
	}
	if upload.MayHoldLocation() {
		if warnings := api.LocationWarnings(ctx, uploaded); len(warnings) > 0 {
			return text("Uploaded as file_id %s. %s Pass it to send_message only if its readers may know that place.",
				uploaded.ID, warnings[0]), nil
		}
	}
	return text("Uploaded as file_id %s. Pass it to send_message.", uploaded.ID), nil
}
