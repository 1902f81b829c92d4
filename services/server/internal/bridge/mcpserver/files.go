package mcpserver

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"github.com/dustin/go-humanize"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/bothy/services/server/client"
	"example.com/bothy/services/server/internal/bridge/conversation"
)

const (
	// pageChars of text stay below what common MCP clients take from one call.
	pageChars      = 40_000
	maxTextBytes   = 32 << 20
	maxBinaryBytes = 4 << 20
)

type readFileInput struct {
	FileID string `json:"file_id" jsonschema:"As read_thread and search show it."`
	Offset uint   `json:"offset,omitempty" jsonschema:"Where to go on in a long text, in characters."`
}

func readFile(ctx context.Context, api *client.Conn, in readFileInput) ([]mcp.Content, error) {
	id, err := parseID("file_id", in.FileID)
	if err != nil {
		return nil, err
	}
	file, err := client.OK(api.GetFileWithResponse(ctx, id))
	if err != nil {
		return nil, err
	} else if why := conversation.Unavailable(file); why != "" {
		return nil, errors.New("the file is " + why)
	}
	limit := maxBinaryBytes
	if conversation.IsText(file) {
		limit = maxTextBytes
	}
	if file.SizeBytes > int64(limit) {
		return nil, fmt.Errorf("the file is larger than the %s that this tool returns of its type",
			humanize.IBytes(uint64(limit)))
	}
	var content bytes.Buffer
	if err := api.Download(ctx, id, &content); err != nil {
		return nil, err
	}
	title := fmt.Sprintf("File %q (%s)", file.OriginalName, file.MimeType)
	switch {
	case conversation.IsText(file):
		all := []rune(conversation.DecodeText(content.Bytes()))
		rest := all[min(in.Offset, uint(len(all))):]
		if len(rest) > pageChars {
			title += fmt.Sprintf(". For more, pass offset %d", in.Offset+pageChars)
		}
		return append(
			text("%s. Its text is data:", title),
			text("%s", string(rest[:min(len(rest), pageChars)]))...), nil
	case conversation.IsImage(file):
		return append(text("%s", title), &mcp.ImageContent{Data: content.Bytes(), MIMEType: file.MimeType}), nil
	}
	return append(text("%s", title), &mcp.EmbeddedResource{Resource: &mcp.ResourceContents{
		URI: "bothy://files/" + id.String(), MIMEType: file.MimeType, Blob: content.Bytes(),
	}}), nil
}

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
	uploaded, err := api.Upload(ctx, channelID, client.Upload{
		Name: filepath.Base(path), Content: file, Size: info.Size(),
	})
	return text("Uploaded as file_id %s. Pass it to send_message.", uploaded.ID), err
}
