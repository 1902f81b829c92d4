// Package acpagent makes a program that speaks the Agent Client Protocol an
// agent. Each thread has one session, in a process of its own.
package acpagent

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/gofrs/flock"

	"example.com/bothy/services/server/client"
	"example.com/bothy/services/server/internal/bridge/child"
)

// Options describes a bridge.
type Options struct {
	Program child.Program
	// StateDir keeps the sessions and folders of threads over a restart.
	StateDir string
	// Dir is the working folder of all threads. If empty, each gets an empty one.
	Dir string
	// Git, if set, gives each thread a worktree of the repository in Dir instead.
	Git *child.Program
	// Bothy is the path of this binary, which the agent starts as its MCP server. If empty, none is offered.
	Bothy string
	// KeepIdle is how many processes wait for the next run in their thread.
	KeepIdle int
	// EarlierFilesBytes bounds the download of files from before the request.
	EarlierFilesBytes int64
	Version           string
}

// Bridge serves the runs of one agent.
type Bridge struct {
	Options
	lock *flock.Flock
	// gitMu keeps two threads from changing the repository at once.
	gitMu sync.Mutex

	mu sync.Mutex
	// busy holds, for each thread with a run, a channel that is closed when that is over.
	busy map[client.ID]chan struct{}
	// idle has the most recently used last.
	idle []*thread
}

// Open checks the folders and takes the state folder for itself.
func Open(ctx context.Context, options Options) (*Bridge, error) {
	if options.Git != nil {
		if err := options.Git.With("rev-parse", "--verify", "HEAD").Run(ctx, options.Dir, nil, nil, nil); err != nil {
			return nil, fmt.Errorf("--worktree needs a git repository with a commit in %s: %w", options.Dir, err)
		}
	}
	if err := os.MkdirAll(options.StateDir, 0o700); err != nil {
		return nil, err
	}
	b := &Bridge{Options: options, lock: flock.New(filepath.Join(options.StateDir, "lock")), busy: map[client.ID]chan struct{}{}}
	if locked, err := b.lock.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, fmt.Errorf("another bridge uses %s; stop it, or name another folder with --state", options.StateDir)
	}
	return b, nil
}

// Close ends the waiting processes. Call it when no run is left.
func (b *Bridge) Close() error {
	var stopping sync.WaitGroup
	for _, t := range b.idle {
		stopping.Go(t.hangUp)
	}
	stopping.Wait()
	return b.lock.Close()
}

// Work is the client.AgentFunc.
func (b *Bridge) Work(ctx context.Context, task *client.Task) error {
	t, err := b.take(ctx, task.Run.ThreadID)
	if err != nil {
		return err
	}
	defer b.release(t)
	return t.work(ctx, task)
}

// take waits for the thread to be free. The server can start its next run
// while one that it has ended is still being stopped here.
func (b *Bridge) take(ctx context.Context, id client.ID) (*thread, error) {
	b.mu.Lock()
	for b.busy[id] != nil {
		over := b.busy[id]
		b.mu.Unlock()
		select {
		case <-over:
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
		b.mu.Lock()
	}
	defer b.mu.Unlock()
	b.busy[id] = make(chan struct{})
	t := &thread{bridge: b, id: id, stateDir: filepath.Join(b.StateDir, id.String())}
	if i := slices.IndexFunc(b.idle, func(t *thread) bool { return t.id == id }); i >= 0 {
		t = b.idle[i]
		b.idle = slices.Delete(b.idle, i, i+1)
	}
	return t, nil
}

func (b *Bridge) release(t *thread) {
	b.mu.Lock()
	close(b.busy[t.id])
	delete(b.busy, t.id)
	if t.agent != nil {
		b.idle = append(b.idle, t)
	}
	var oldest *thread
	if len(b.idle) > b.KeepIdle {
		oldest, b.idle = b.idle[0], b.idle[1:]
		b.busy[oldest.id] = make(chan struct{}) // so that its session is not loaded while it is still open
	}
	b.mu.Unlock()
	if oldest != nil {
		oldest.hangUp()
		b.release(oldest)
	}
}

// workDir returns the working folder of a thread, and makes it if need be.
func (b *Bridge) workDir(ctx context.Context, t *thread) (string, error) {
	switch {
	case b.Git != nil:
		return b.worktree(ctx, filepath.Join(t.stateDir, "worktree"), "bothy/"+t.id.String())
	case b.Dir != "":
		return b.Dir, nil
	}
	dir := filepath.Join(t.stateDir, "work")
	return dir, os.MkdirAll(dir, 0o700)
}

func (b *Bridge) worktree(ctx context.Context, dir, branch string) (string, error) {
	if _, err := os.Stat(dir); !errors.Is(err, os.ErrNotExist) {
		return dir, err
	}
	b.gitMu.Lock()
	defer b.gitMu.Unlock()
	git := func(args ...string) error { return b.Git.With(args...).Run(ctx, b.Dir, nil, nil, nil) }
	if git("show-ref", "--verify", "--quiet", "refs/heads/"+branch) == nil {
		// Someone has deleted the folder. The thread goes on from its commits.
		return dir, git("worktree", "add", "--force", dir, branch)
	}
	return dir, git("worktree", "add", "-b", branch, dir, "HEAD")
}
