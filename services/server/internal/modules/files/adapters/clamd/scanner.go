package clamd

import (
	"context"
	"io"
	"strings"
	"sync"
	"time"

	"example.com/bothy/services/server/internal/kernel/clock"
	"example.com/bothy/services/server/internal/modules/files/domain"
	"example.com/bothy/services/server/internal/platform/config"
)

// Scanner implements app.Scanner.
type Scanner struct {
	address  string
	settings config.Scan
	clock    clock.Clock
	// daemon is nil for an outside clamd.
	daemon *Daemon

	mu sync.Mutex
	// The probes were passed by the clamd that gave this version, and count until then.
	trustedVersion string
	trustedUntil   time.Time
}

// Outside returns the scanner at file.scan.clamd_address.
func Outside(settings config.Scan, now clock.Clock) *Scanner {
	return &Scanner{address: settings.ClamdAddress, settings: settings, clock: now}
}

// Private returns the scanner that uses daemon.
func Private(daemon *Daemon, settings config.Scan, now clock.Clock) *Scanner {
	return &Scanner{address: daemon.Address(), settings: settings, clock: now, daemon: daemon}
}

// Scan implements app.Scanner. After a failure the probes have to be passed again.
func (s *Scanner) Scan(ctx context.Context, feed func(io.Writer) error) (domain.Verdict, error) {
	verdict, err := scan(ctx, s.address, s.settings.Timeout, feed)
	if err == nil && !verdict.Finding.Decisive() {
		s.trust("", time.Time{})
	}
	return verdict, err
}

// State implements app.Scanner. While the scanner is trusted it costs one short round trip.
func (s *Scanner) State(ctx context.Context) domain.ScannerState {
	if s.daemon != nil {
		if state := s.daemon.State(); state.Problem != "" {
			return state
		}
	}
	ctx, cancel := context.WithTimeout(ctx, s.settings.ProbeTimeout)
	defer cancel()
	running, err := version(ctx, s.address, s.settings.ProbeTimeout)
	if err != nil {
		// It may come back with other settings.
		s.trust("", time.Time{})
		return s.unreachable(err.Error())
	}
	var state domain.ScannerState
	if !s.trusted(running) {
		if state = s.probe(ctx); state.Problem == "" {
			s.trust(running, s.clock.Now().Add(s.settings.ProbeInterval))
		}
	}
	state.SignaturesAt = signaturesAt(running)
	return state
}

func (s *Scanner) trust(version string, until time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.trustedVersion, s.trustedUntil = version, until
}

func (s *Scanner) trusted(version string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return version == s.trustedVersion && s.clock.Now().Before(s.trustedUntil)
}

func (s *Scanner) unreachable(cause string) domain.ScannerState {
	if s.daemon != nil {
		return domain.ScannerState{Problem: "The virus scanner does not answer.", Cause: cause}
	}
	return domain.ScannerState{Problem: "The virus scanner at file.scan.clamd_address does not answer.", Cause: cause}
}

// probe sends files that must not pass. With its default settings clamd calls
// clean whatever it could not look into.
func (s *Scanner) probe(ctx context.Context) domain.ScannerState {
	var remedies []string
	for _, p := range probes() {
		// The signatures of the private clamd are the operator's choice, and need not know the test file.
		if s.daemon != nil && p.expected == domain.Infected {
			continue
		}
		verdict, _ := scan(ctx, s.address, s.settings.ProbeTimeout, func(w io.Writer) error {
			_, err := w.Write(p.content)
			return err
		})
		switch verdict.Finding {
		case p.expected:
		case domain.NoAnswer:
			return s.unreachable(verdict.Detail)
		case domain.Failed:
			return domain.ScannerState{
				Problem: "The virus scanner fails on the test files. Its log has the cause.",
				Cause:   verdict.Detail,
			}
		default:
			remedies = append(remedies, p.remedy)
		}
	}
	if len(remedies) == 0 {
		return domain.ScannerState{}
	}
	return domain.ScannerState{Problem: "The virus scanner is not trusted. " + strings.Join(remedies, " ")}
}
