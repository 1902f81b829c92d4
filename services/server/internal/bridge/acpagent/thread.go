package acpagent

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	acp "github.com/coder/acp-go-sdk"
	"github.com/google/renameio/v2"

	"example.com/bothy/services/server/client"
	"example.com/bothy/services/server/internal/bridge/conversation"
)

const (
	// cancelWait is how long an agent has to end a cancelled prompt before it is killed.
	cancelWait = 5 * time.Second
	// runsDir lies inside the working folder, because many agents read nothing outside it.
	runsDir = ".bothy"
)

// thread is the session of one Bothy thread. One run at a time uses it.
type thread struct {
	bridge   *Bridge
	id       client.ID
	stateDir string
	agent    *process
	session  session
}

// tokenFile is how the MCP server, which lasts for the session, gets the token of each run.
func (t *thread) tokenFile() string { return filepath.Join(t.stateDir, "token") }

func (t *thread) work(ctx context.Context, task *client.Task) (err error) {
	if err := os.MkdirAll(t.stateDir, 0o700); err != nil {
		return err
	}
	if err := renameio.WriteFile(t.tokenFile(), []byte(task.Token), 0o600); err != nil {
		return err
	}
	defer func() { _ = os.Remove(t.tokenFile()) }() // the token dies with the run in any case
	if err := t.connect(ctx, task); err != nil {
		t.hangUp()
		return err
	}

	dir, err := t.runDir(task)
	if err != nil {
		return err
	}
	defer tidy(dir)
	news, marks := unseen(task, t.session.Seen)
	inbox, err := conversation.Fetch(ctx, task.API, news, dir, t.bridge.EarlierFilesBytes)
	if err != nil {
		return err
	}
	blocks, err := prompt(task.Run, news, inbox, dir, t.agent.info.AgentCapabilities.PromptCapabilities)
	if err != nil {
		return err
	}
	result, err := t.prompt(ctx, newTurn(ctx, task, t.session.ID, dir), blocks)
	if err != nil {
		// A new process also picks up a sign-in that has happened meanwhile.
		t.hangUp()
		return err
	}
	// An agent drops a prompt that it has refused, and may drop one that was cancelled early.
	if result.StopReason != acp.StopReasonRefusal && result.StopReason != acp.StopReasonCancelled {
		t.session.Seen = marks
	}
	if err := t.save(); err != nil || ctx.Err() != nil {
		return err
	}
	if result.StopReason != acp.StopReasonEndTurn {
		err = fmt.Errorf("the agent stopped early: %s", result.StopReason)
	}
	return errors.Join(err, conversation.AttachOut(ctx, task, dir))
}

// prompt runs one turn. When ctx ends, the agent is asked to stop, and killed if it does not.
func (t *thread) prompt(ctx context.Context, turn *turn, blocks []acp.ContentBlock) (acp.PromptResponse, error) {
	agent := t.agent
	agent.turn.Store(turn)
	defer agent.turn.Store(nil)
	defer turn.end()
	patience, giveUp := context.WithCancel(context.WithoutCancel(ctx))
	defer giveUp()
	defer context.AfterFunc(ctx, func() {
		time.AfterFunc(cancelWait, giveUp)
		_ = agent.conn.SendNotification(patience, acp.AgentMethodSessionCancel, acp.CancelNotification{SessionId: turn.sessionID})
	})()
	return call[acp.PromptResponse](patience, agent, acp.AgentMethodSessionPrompt, acp.PromptRequest{SessionId: turn.sessionID, Prompt: blocks})
}

func (t *thread) hangUp() {
	if t.agent != nil {
		t.agent.stop()
		t.agent = nil
	}
}

// runDir returns the folder for the files of a run, which git ignores.
func (t *thread) runDir(task *client.Task) (string, error) {
	parent := filepath.Join(t.session.Dir, runsDir)
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return "", err
	}
	return filepath.Join(parent, task.Run.ID.String()), renameio.WriteFile(filepath.Join(parent, ".gitignore"), []byte("*\n"), 0o600)
}

// tidy removes the folder of a run if it is empty. Files stay, since the session may come back to them.
func tidy(dir string) {
	_ = os.Remove(filepath.Join(dir, conversation.OutDir))
	_ = os.Remove(dir)
}
