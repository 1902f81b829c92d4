package supervise

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// stopTimeout leaves PostgreSQL time for its last checkpoint before it is killed.
const stopTimeout = time.Minute

// Command is one launch of a program, which must stay in the foreground.
type Command struct {
	Path    string
	Args    []string
	Dir     string
	Stdin   string
	Account Account
	// StopSignal ends the program, both on request and when this process dies.
	StopSignal syscall.Signal
}

// ExitError reports a program that ended, or could not be launched.
type ExitError struct {
	Name string
	// Err is nil if the program ended with status 0.
	Err       error
	LastLines []string
}

// Error gives the exit status and the program's last output in one line.
func (e *ExitError) Error() string {
	text := e.Name + " ended"
	if e.Err != nil {
		text = fmt.Sprintf("%s failed (%v)", e.Name, e.Err)
	}
	if len(e.LastLines) > 0 {
		text += ": " + strings.Join(e.LastLines, " | ")
	}
	return text
}

// Unwrap returns Err.
func (e *ExitError) Unwrap() error { return e.Err }

// Run runs the command once, to its end. A failure is an *ExitError.
func (c Command) Run(ctx context.Context, logger *slog.Logger) error {
	name := filepath.Base(c.Path)
	if lastLines, err := c.run(ctx, logger.With("program", name)); err != nil {
		return &ExitError{Name: name, Err: err, LastLines: lastLines}
	}
	return nil
}

func (c Command) run(ctx context.Context, logger *slog.Logger) (lastLines []string, err error) {
	group, endGroup, err := StartGuard(ctx, c.StopSignal)
	if err != nil {
		return nil, err
	}
	defer endGroup()

	out := &output{logger: logger}
	cmd := exec.CommandContext(ctx, c.Path, c.Args...) //nolint:gosec // Running the caller's program is the job.
	cmd.Dir = c.Dir
	// Our own environment holds secrets, and PG* variables would redirect PostgreSQL.
	cmd.Env = []string{"LC_ALL=C", "PATH=" + os.Getenv("PATH")}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(c.Stdin), out, out
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: group, Credential: c.Account.credential}
	cmd.Cancel = func() error { return cmd.Process.Signal(c.StopSignal) }
	cmd.WaitDelay = stopTimeout
	err = cmd.Run()
	return out.finish(), err
}

// StartGuard opens a process group for the child. Its leader is a shell that
// waits for a pipe from us to close, which also happens when we are killed,
// and then signals the group. Pdeathsig would not do: macOS lacks it, and
// Linux clears it when a child enters an AppArmor profile, as clamd does.
//
// The separate group also keeps Ctrl-C from reaching the database before the
// server has finished its requests. Calling end signals the group too.
func StartGuard(ctx context.Context, signal syscall.Signal) (group int, end func(), err error) {
	script := fmt.Sprintf("read _; kill -%d 0", signal)
	//nolint:gosec // Only a number varies.
	guard := exec.CommandContext(context.WithoutCancel(ctx), "/bin/sh", "-c", script)
	guard.Env = []string{}
	guard.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	lifeline, err := guard.StdinPipe()
	if err != nil {
		return 0, nil, err
	}
	if err := guard.Start(); err != nil {
		return 0, nil, err
	}
	return guard.Process.Pid, func() {
		_ = lifeline.Close()
		_ = guard.Wait() // It ends by its own signal.
	}, nil
}
