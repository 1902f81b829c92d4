package extract

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"example.com/bothy/services/server/internal/platform/supervise"
)

const (
	// niceness leaves a child a tenth of a busy core. With less, a busy server would make sound files time out.
	niceness = 10
	// memoryInterval is so short that a child can pass its limit only by some tens of megabytes.
	memoryInterval = 10 * time.Millisecond
)

// program is one start of a child.
type program struct {
	path string
	// args start with the name that the child sees as its own.
	args []string
	// env is all that the child gets, because the server's own environment holds secrets.
	env []string
	// stderr may receive a person's text. Nil discards it.
	stderr io.Writer
	// mayNeverEnd applies the limit on CPU time without text. The other parsers need none, because the size of a file
	// bounds their work, and a sound workbook can have a million empty rows.
	mayNeverEnd bool
}

// run feeds file to the program and collects its output. It returns the exit status, which is 0 for a child that
// was stopped because the text is full. A child that crashed or met a limit gives a failure.
func (e *Extractor) run(ctx context.Context, p program, file *os.File, text *collector) (status int, err error) {
	group, endGroup, err := supervise.StartGuard(ctx, syscall.SIGKILL)
	if err != nil {
		return 0, err
	}
	endGroup = sync.OnceFunc(endGroup)
	defer endGroup()
	limited, stop := context.WithCancelCause(ctx)
	defer stop(nil)

	cmd := exec.CommandContext(limited, p.path) //nolint:gosec // It is this program or pdftotext.
	cmd.Args, cmd.Env, cmd.Dir = p.args, append([]string{"LC_ALL=C"}, p.env...), "/"
	cmd.Stdin, cmd.Stderr = file, p.stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: group}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return 0, err
	}
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	// Naming the group reaches every thread. The call fails only if the server's priority is lower still.
	_ = syscall.Setpriority(syscall.PRIO_PGRP, group, niceness)
	confine(cmd.Process.Pid)
	go func() {
		stop(e.watch(limited, cmd.Process.Pid, p.mayNeverEnd, text))
		// If pdftotext is a script, its own children would keep the pipes open.
		endGroup()
	}()

	if _, err := io.Copy(text, stdout); err != nil {
		stop(err)
	}
	err = cmd.Wait()
	switch {
	case text.full || err == nil:
		return 0, nil
	case ctx.Err() != nil:
		return 0, ctx.Err()
	case limited.Err() != nil:
		return 0, context.Cause(limited)
	}
	return exitStatus(err)
}

// watch returns the limit that the process has passed, or nil when ctx ends.
func (e *Extractor) watch(ctx context.Context, pid int, mayNeverEnd bool, text *collector) error {
	child := process.Process{Pid: int32(pid)} //nolint:gosec // A process id has 32 bits.
	timeout := time.After(e.settings.Timeout)
	var usedAtLastText float64
	for tick := time.Tick(memoryInterval); ; {
		select {
		case <-ctx.Done():
			return nil
		case <-timeout:
			return errTimeout
		case <-tick:
			// An error means that the child has just ended.
			memory, err := child.MemoryInfoWithContext(ctx)
			if err == nil && memory.RSS > uint64(e.settings.MemoryBytes) { //nolint:gosec // The limit is positive.
				return errOutOfMemory
			}
			if !mayNeverEnd {
				continue
			}
			times, err := child.TimesWithContext(ctx)
			if err != nil {
				continue
			}
			if used := times.User + times.System; text.grown.Swap(false) {
				usedAtLastText = used
			} else if used-usedAtLastText > e.settings.StallCPUTime.Seconds() {
				return errTimeout
			}
		}
	}
}

// exitStatus interprets the error of a child that the server has not stopped.
func exitStatus(err error) (int, error) {
	exit, ok := errors.AsType[*exec.ExitError](err)
	if !ok {
		return 0, err
	}
	if exit.Exited() {
		return exit.ExitCode(), nil
	}
	switch exit.Sys().(syscall.WaitStatus).Signal() {
	case syscall.SIGKILL:
		// That is how the kernel ends a process when the machine or the container has no memory left.
		return 0, errOutOfMemory
	case syscall.SIGSEGV, syscall.SIGBUS, syscall.SIGABRT, syscall.SIGFPE, syscall.SIGILL, syscall.SIGTRAP:
		return 0, errDamaged
	}
	return 0, fmt.Errorf("the parser was stopped from outside: %w", err)
}
