package program

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/stretchr/testify/require"
)

// patience only keeps a broken program from hanging the test.
const patience = 2 * time.Minute

// Server is a process of bothy that stays up. It is stopped when the test ends.
type Server struct {
	// URL stays the same over restarts.
	URL string

	program *Program
	args    []string
	output  output
	process *exec.Cmd
	ended   chan struct{}
}

// Serve starts `bothy serve` with these flags and returns once it answers.
func (p *Program) Serve(flags ...string) *Server {
	p.T.Helper()
	return p.Start(append([]string{"serve"}, flags...)...)
}

// Start is Serve for any command that says where it listens.
func (p *Program) Start(args ...string) *Server {
	p.T.Helper()
	s := &Server{program: p, args: args}
	p.T.Cleanup(func() {
		if s.process != nil {
			s.Stop()
		}
		if p.T.Failed() {
			p.T.Logf("bothy %s:\n%s", strings.Join(args, " "), s.Output())
		}
	})
	s.Start()
	s.program = p.With("BOTHY_HTTP__LISTEN=" + strings.TrimPrefix(s.URL, "http://"))
	return s
}

// Start starts the process again after Kill or Stop, and returns once it answers.
func (s *Server) Start() {
	t := s.program.T
	t.Helper()
	earlier := len(s.Output())
	process, ended := s.program.command(context.Background(), s.args), make(chan struct{})
	process.Stdout, process.Stderr = &s.output, &s.output
	require.NoError(t, process.Start())
	s.process, s.ended = process, ended
	go func() {
		_ = process.Wait() // Stop returns the exit code.
		close(ended)
	}()
	s.URL = s.await(earlier, `listening on (http://\S+)\s`)[1]
}

// Await waits until the output matches a regular expression, and returns the match and its groups.
func (s *Server) Await(pattern string) []string {
	s.program.T.Helper()
	return s.await(0, pattern)
}

func (s *Server) await(from int, pattern string) []string {
	t := s.program.T
	t.Helper()
	wanted, deadline := regexp.MustCompile(pattern), time.After(patience)
	for ended := false; ; {
		if match := wanted.FindStringSubmatch(s.Output()[from:]); match != nil {
			return match
		}
		require.False(t, ended, "bothy ended without printing %s", pattern)
		select {
		case <-s.ended:
			ended = true
		case <-deadline:
			t.Fatalf("bothy did not print %s", pattern)
		case <-time.After(10 * time.Millisecond):
		}
	}
}

// Kill ends the process with SIGKILL and returns once it is gone.
func (s *Server) Kill() { s.end(syscall.SIGKILL) }

// Stop ends the process with SIGTERM and returns its exit code.
func (s *Server) Stop() int { return s.end(syscall.SIGTERM) }

func (s *Server) end(signal os.Signal) int {
	_ = s.process.Process.Signal(signal) // It may have ended already.
	select {
	case <-s.ended:
	case <-time.After(patience):
		_ = s.process.Process.Signal(syscall.SIGQUIT) // Go prints where it hangs, and ends.
		<-s.ended
		s.program.T.Errorf("bothy %s did not stop", strings.Join(s.args, " "))
	}
	return s.process.ProcessState.ExitCode()
}

// PID is the id of the latest process.
func (s *Server) PID() int { return s.process.Process.Pid }

// Output is all that it has printed and logged, over all restarts.
func (s *Server) Output() string { return s.output.String() }

type output struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.buffer.Write(p)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.buffer.String()
}
