// Package execagent makes a plain program an agent: the conversation goes to
// its standard input, and its standard output is the reply.
package execagent

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"example.com/bothy/services/server/client"
	"example.com/bothy/services/server/internal/bridge/child"
	"example.com/bothy/services/server/internal/bridge/conversation"
)

// Agent starts its program once per run.
type Agent struct {
	Program child.Program
	// JSON gives the program the RunContext instead of a transcript.
	JSON bool
	// EarlierFilesBytes bounds the download of files from before the request.
	EarlierFilesBytes int64
}

// Work is the client.AgentFunc.
func (a Agent) Work(ctx context.Context, task *client.Task) error {
	dir, err := os.MkdirTemp("", "bothy-run-")
	if err != nil {
		return err
	}
	defer remove(dir)
	inbox, err := conversation.Fetch(ctx, task.API, task.Context, dir, a.EarlierFilesBytes)
	if err != nil {
		return err
	}
	input, err := a.input(task.Context, inbox)
	if err != nil {
		return err
	}
	env := []string{
		"BOTHY_URL=" + task.API.URL(), "BOTHY_TOKEN=" + task.Token, "BOTHY_RUN_ID=" + task.Run.ID.String(),
		"BOTHY_THREAD_ID=" + task.Run.ThreadID.String(), "BOTHY_CHANNEL_ID=" + task.Run.ChannelID.String(),
	}
	err = a.Program.Run(ctx, dir, env, bytes.NewReader(input), task)
	if ctx.Err() != nil {
		return err
	}
	// Also after a failure, when a log or a screenshot is most wanted.
	return errors.Join(err, conversation.AttachOut(ctx, task, dir))
}

func (a Agent) input(c client.RunContext, inbox conversation.Inbox) ([]byte, error) {
	if !a.JSON {
		return []byte(conversation.Transcript(c, inbox.Places(""))), nil
	}
	paths := map[client.ID]string{}
	for _, file := range inbox.Files {
		paths[file.ID] = file.Path
	}
	encoded, err := json.Marshal(struct {
		client.RunContext
		LocalFiles map[client.ID]string `json:"local_files"`
	}{c, paths})
	return append(encoded, '\n'), err
}

// remove also gets rid of folders that the program made read-only, as Go's module cache does.
func remove(dir string) {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700) //nolint:gosec // a folder needs x
		}
		return nil
	})
	_ = os.RemoveAll(dir)
}
