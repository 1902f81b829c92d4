package client

import (
	"cmp"
	"sync"
	"time"
)

// stopwatch calls a function once it has run for a given time, not counting its pauses.
type stopwatch struct {
	mu    sync.Mutex
	timer *time.Timer
	left  time.Duration
	since time.Time
	// pauses counts those in force, which may overlap.
	pauses int
}

// startStopwatch with a limit of zero never calls expire.
func startStopwatch(limit time.Duration, expire func()) *stopwatch {
	limit = cmp.Or(limit, Forever)
	return &stopwatch{timer: time.AfterFunc(limit, expire), left: limit, since: time.Now()}
}

func (s *stopwatch) pause() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.pauses++; s.pauses == 1 {
		s.timer.Stop()
		s.left -= time.Since(s.since)
	}
}

func (s *stopwatch) resume() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.pauses--; s.pauses == 0 {
		s.since = time.Now()
		s.timer.Reset(s.left)
	}
}
