// Package child runs an agent's program: without a shell, in a process group
// of its own, and without the bridge's token.
package child

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"example.com/bothy/services/server/client"
)

const (
	// grace is how long a program has between SIGTERM and SIGKILL, and how long
	// what it left running may keep its output open.
	grace = 3 * time.Second
	// postedBytes of standard error fit into what a run says about its end.
	postedBytes = 700
	// tailBytes are kept, because much of them may be terminal codes, which are not posted.
	tailBytes = 64 << 10
)

// Program is a command line and the environment that it inherits.
type Program struct {
	// Stderr, if set, gets a copy of the program's standard error.
	Stderr io.Writer
	// PostStderr puts the end of standard error into the error of a failed program, which all readers of the thread
	// see. It is off by default, because programs print keys and other people's data there.
	PostStderr bool

	path string
	args []string
	env  []string
}

// Find looks the program up now, because it will run in another folder. It will
// inherit no BOTHY_ variable, and no variable that contains the token.
func Find(command []string, token string) (Program, error) {
	path, err := exec.LookPath(command[0])
	if err != nil {
		return Program{}, err
	}
	if path, err = filepath.Abs(path); err != nil {
		return Program{}, err
	}
	if slices.ContainsFunc(command, func(arg string) bool { return strings.Contains(arg, token) }) {
		return Program{}, errors.New("the arguments contain the agent's token, which its program must not get")
	}
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "BOTHY_") || strings.Contains(entry, token)
	})
	return Program{path: path, args: command[1:], env: env}, hideFromChildren()
}

// With returns the program with more arguments.
func (p Program) With(args ...string) Program {
	p.args = slices.Concat(p.args, args)
	return p
}

// Run runs the program in dir, with env added, until it exits or ctx ends.
// Then it ends the whole process group. The error is a sentence for people.
func (p Program) Run(ctx context.Context, dir string, env []string, stdin io.Reader, stdout io.Writer) error {
	var stderr tail
	command := exec.CommandContext(ctx, p.path, p.args...) //nolint:gosec // running the user's program is the job
	command.Dir, command.Env = dir, slices.Concat(p.env, []string{"PWD=" + dir}, env)
	command.Stdin, command.Stdout, command.Stderr = stdin, stdout, &stderr
	if p.Stderr != nil {
		command.Stderr = io.MultiWriter(&stderr, p.Stderr)
	}
	command.SysProcAttr, command.WaitDelay = attributes(), grace
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGTERM) }

	// Linux signals the child when the thread that started it ends.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	name := filepath.Base(p.path)
	if err := command.Start(); err != nil {
		return fmt.Errorf("cannot start %s: %w", name, err)
	}
	err := command.Wait()
	_ = syscall.Kill(-command.Process.Pid, syscall.SIGKILL) // fails if the group is empty

	exit, failed := errors.AsType[*exec.ExitError](err)
	switch {
	case errors.Is(err, exec.ErrWaitDelay):
		return nil
	case !failed:
		return err
	}
	how := fmt.Sprintf("%s exited with status %d", name, exit.ExitCode())
	if status := exit.Sys().(syscall.WaitStatus); status.Signaled() {
		how = fmt.Sprintf("%s was ended by signal %d (%s)", name, status.Signal(), status.Signal())
	}
	return p.describe(how, string(stderr))
}

// Failure returns the error for a failure that the program has reported in another way than by exiting. The
// diagnostics that came with it are treated like its standard error.
func (p Program) Failure(summary string, diagnostics string) error {
	if p.Stderr != nil && diagnostics != "" {
		fmt.Fprintf(p.Stderr, "%s: %s\n", summary, diagnostics)
	}
	return p.describe(summary, diagnostics)
}

func (p Program) describe(summary, stderr string) error {
	last := strings.TrimSpace(client.Plain(stderr))
	if !p.PostStderr || last == "" {
		return errors.New(summary)
	}
	if len(last) > postedBytes {
		last = "…" + strings.ToValidUTF8(last[len(last)-postedBytes:], "")
	}
	return errors.New(summary + ": " + last)
}

// tail keeps the end of what is written to it.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	*t = append(*t, p...)
	*t = (*t)[max(len(*t)-tailBytes, 0):]
	return len(p), nil
}
