// Package supervise keeps a helper program, such as PostgreSQL or clamd,
// running for exactly as long as this process wants it, and prepares the
// account and the folders that such a program needs.
package supervise

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"
)

const (
	readyPoll       = 20 * time.Millisecond
	preparePoll     = time.Second
	firstRestart    = 100 * time.Millisecond
	slowestRestart  = 30 * time.Second
	healthyLifetime = time.Minute
)

var (
	// ErrStarting means that the program runs but is not ready yet.
	ErrStarting = errors.New("still starting")
	// ErrStopped means that Stop was called.
	ErrStopped = errors.New("stopped")
)

// Options says what to supervise.
type Options struct {
	// Name identifies the program in the log.
	Name string
	// Prepare returns the command before every launch. After an error it is
	// asked again each second, so a missing precondition may appear later.
	Prepare func() (Command, error)
	// Ready is polled after a launch until it returns nil.
	Ready func(context.Context) error
	// Logger receives restarts and the program's output. Nil means the default.
	Logger *slog.Logger
}

// Supervisor restarts one program whenever it ends, until Stop.
type Supervisor struct {
	options Options
	logger  *slog.Logger
	cancel  context.CancelFunc
	done    chan struct{}

	mu      sync.Mutex
	state   error
	changed chan struct{}
}

// Start returns without waiting for the program. It calls Prepare once before
// that, so that Err names a missing precondition from the first moment.
func Start(options Options) *Supervisor {
	ctx, cancel := context.WithCancel(context.Background())
	s := &Supervisor{
		options: options,
		logger:  cmp.Or(options.Logger, slog.Default()).With("program", options.Name),
		cancel:  cancel,
		done:    make(chan struct{}),
		changed: make(chan struct{}),
	}
	command, err := options.Prepare()
	s.set(cmp.Or(err, ErrStarting))
	go s.keepRunning(ctx, command, err)
	return s
}

// Err is nil while the program is ready. Otherwise it is ErrStarting,
// ErrStopped, the error of Prepare, or an *ExitError.
func (s *Supervisor) Err() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.state
}

// Wait blocks while the program is starting, and then returns Err.
func (s *Supervisor) Wait(ctx context.Context) error {
	for {
		s.mu.Lock()
		state, changed := s.state, s.changed
		s.mu.Unlock()
		if !errors.Is(state, ErrStarting) {
			return state
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// Stop ends the program and returns once it is gone. It may be called again.
func (s *Supervisor) Stop() {
	s.cancel()
	<-s.done
}

func (s *Supervisor) set(state error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.state = state
	close(s.changed)
	s.changed = make(chan struct{})
}

func (s *Supervisor) keepRunning(ctx context.Context, command Command, prepareErr error) {
	defer close(s.done)
	defer s.set(ErrStopped)
	delays := backoff.NewExponentialBackOff()
	delays.InitialInterval, delays.MaxInterval = firstRestart, slowestRestart

	// A program that never gets ready keeps its failure as the state during
	// the retries, or the cause would be visible only between two of them.
	failsToStart, everReady := false, false
	for {
		delay := preparePoll
		if prepareErr != nil {
			s.set(prepareErr)
			failsToStart = false
		} else {
			if !failsToStart {
				s.set(ErrStarting)
			}
			launched := time.Now()
			wasReady, err := s.runOnce(ctx, command)
			if ctx.Err() != nil {
				return
			}
			if time.Since(launched) > healthyLifetime {
				delays.Reset()
			}
			delay = delays.NextBackOff()
			// The first failure to start is the caller's to report.
			if everReady = everReady || wasReady; everReady || failsToStart {
				s.logger.Warn("helper program ended, restarting it", "error", err, "delay", delay)
			}
			failsToStart = !wasReady
			s.set(err)
		}
		select {
		case <-time.After(delay):
		case <-ctx.Done():
			return
		}
		command, prepareErr = s.options.Prepare()
	}
}

func (s *Supervisor) runOnce(ctx context.Context, command Command) (wasReady bool, err error) {
	alive, ended := context.WithCancel(ctx)
	var polling sync.WaitGroup
	polling.Go(func() {
		for s.options.Ready(alive) != nil {
			select {
			case <-time.After(readyPoll):
			case <-alive.Done():
				return
			}
		}
		wasReady = true
		s.set(nil)
	})
	lastLines, err := command.run(ctx, s.logger)
	ended()
	polling.Wait()
	return wasReady, &ExitError{Name: s.options.Name, Err: err, LastLines: lastLines}
}
