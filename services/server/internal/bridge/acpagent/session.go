package acpagent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	acp "github.com/coder/acp-go-sdk"
	"github.com/google/renameio/v2"

	"example.com/bothy/services/server/client"
)

// startWait is long enough for npx to download an agent first.
const startWait = 3 * time.Minute

// session is what survives a restart.
type session struct {
	ID  acp.SessionId `json:"id"`
	Dir string        `json:"dir"`
	// Seen has the marks of the messages that the session knows.
	Seen map[string]bool `json:"seen"`
}

func (t *thread) sessionFile() string { return filepath.Join(t.stateDir, "session.json") }

// connect makes sure that a process has the thread's session open.
func (t *thread) connect(ctx context.Context, task *client.Task) error {
	if _, err := os.Stat(t.session.Dir); err == nil && t.agent != nil && t.agent.alive() {
		return nil
	}
	t.hangUp()
	task.SetStatus("Starting the agent")
	defer task.SetStatus("")
	dir, err := t.bridge.workDir(ctx, t)
	if err != nil {
		return err
	}
	if t.agent, err = startProcess(t.bridge.Program, dir); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, startWait)
	defer cancel()
	if err = t.open(ctx, task, dir); errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return fmt.Errorf("the program opened no session within %s; does it speak ACP, or need a flag for that?", startWait)
	}
	return err
}

func (t *thread) open(ctx context.Context, task *client.Task, dir string) (err error) {
	agent := t.agent
	if agent.info, err = call[acp.InitializeResponse](ctx, agent, acp.AgentMethodInitialize, acp.InitializeRequest{
		ProtocolVersion: acp.ProtocolVersionNumber, ClientInfo: &acp.Implementation{Name: "bothy", Version: t.bridge.Version},
	}); err != nil {
		return err
	} else if agent.info.ProtocolVersion != acp.ProtocolVersionNumber {
		return fmt.Errorf("the agent speaks version %d of ACP, and this bridge version %d", agent.info.ProtocolVersion, acp.ProtocolVersionNumber)
	}
	servers := []acp.McpServer{}
	if t.bridge.Bothy != "" {
		servers = append(servers, acp.McpServer{Stdio: &acp.McpServerStdio{
			Name: "bothy", Command: t.bridge.Bothy, Env: []acp.EnvVariable{},
			Args: []string{"mcp", "--url", task.API.URL(), "--token-file", t.tokenFile(), "--upload-dir", dir},
		}})
	}
	// A session that is unreadable, or that the agent has lost, is replaced by a new one with the whole context.
	t.session = session{}
	if saved, err := os.ReadFile(t.sessionFile()); err == nil && json.Unmarshal(saved, &t.session) == nil && t.session.Dir == dir && t.reopen(ctx, servers) {
		return nil
	}
	if ctx.Err() == nil && !agent.alive() {
		_ = os.Remove(t.sessionFile()) // loading it has crashed the agent, and would again
	}
	created, err := call[acp.NewSessionResponse](ctx, agent, acp.AgentMethodSessionNew, acp.NewSessionRequest{Cwd: dir, McpServers: servers})
	t.session = session{ID: created.SessionId, Dir: dir}
	return err
}

func (t *thread) reopen(ctx context.Context, servers []acp.McpServer) bool {
	var err error
	switch can := t.agent.info.AgentCapabilities; {
	case can.SessionCapabilities.Resume != nil:
		_, err = call[struct{}](ctx, t.agent, acp.AgentMethodSessionResume, acp.ResumeSessionRequest{SessionId: t.session.ID, Cwd: t.session.Dir, McpServers: servers})
	case can.LoadSession:
		_, err = call[struct{}](ctx, t.agent, acp.AgentMethodSessionLoad, acp.LoadSessionRequest{SessionId: t.session.ID, Cwd: t.session.Dir, McpServers: servers})
	default:
		return false
	}
	return err == nil
}

func (t *thread) save() error {
	encoded, err := json.Marshal(t.session)
	if err != nil {
		return err
	}
	return renameio.WriteFile(t.sessionFile(), encoded, 0o600)
}
