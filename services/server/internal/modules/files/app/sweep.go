package app

import (
	"context"
	"errors"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/txn"
	"example.com/bothy/services/server/internal/modules/files/adapters/postgres/sqlcgen"
	"example.com/bothy/services/server/internal/modules/files/domain"
	"example.com/bothy/services/server/internal/platform/config"
)

// SweepJob watches the scanner and queues the checks that are due again.
type SweepJob struct{}

// Kind implements jobs.Args.
func (SweepJob) Kind() string { return "files.sweep" }

// batch is how many files one statement of a job takes.
const batch = 200

const noWorker = "No process is checking files. Run bothy serve with --role=all or --role=worker."

// Sweep queues the checks whose delay is over, whose process has died, or whose
// scanner is back. River would rescue the job of a dead process only after hours.
func (s *Service) Sweep(ctx context.Context) error {
	// Behind a scanner that hangs, sweeps would pile up and occupy every worker.
	if !s.sweeping.TryLock() {
		return nil
	}
	defer s.sweeping.Unlock()
	var state domain.ScannerState
	if s.Scanner != nil {
		state = s.Scanner.State(ctx)
		if err := s.saveScannerState(ctx, state); err != nil {
			return err
		}
	}
	for {
		queued, err := txn.Result(ctx, s.DB, func(ctx context.Context) (int, error) {
			due, err := s.queries.RequeueChecks(ctx, sqlcgen.RequeueChecksParams{
				Now: s.Clock.Now(), NextDue: s.leaseEnd(), ScannerProblem: state.Problem, Max: batch,
			})
			for _, fileID := range ids.Set(due) { // oldest first
				if err := s.Jobs.Insert(ctx, CheckJob{FileID: fileID}, nil); err != nil {
					return 0, err
				}
			}
			return len(due), err
		})
		if err != nil || queued < batch {
			return err
		}
	}
}

func (s *Service) saveScannerState(ctx context.Context, state domain.ScannerState) error {
	switch state.Problem {
	case s.lastProblem:
	case "":
		s.Logger.InfoContext(ctx, "the virus scanner is ready")
	default:
		s.Logger.WarnContext(ctx, "files wait for the virus scanner", "problem", state.Problem, "cause", state.Cause)
	}
	s.lastProblem = state.Problem
	return s.queries.ReportScanner(ctx, sqlcgen.ReportScannerParams{
		Problem: zeronull.Text(state.Problem), Cause: zeronull.Text(strings.ToValidUTF8(state.Cause, "?")),
		SignaturesAt: state.SignaturesAt, ReportedAt: s.Clock.Now(),
	})
}

// ScannerState describes the scanner to an operator. A process without one
// answers with what a worker last reported.
func (s *Service) ScannerState(ctx context.Context) api.Scanner {
	var state domain.ScannerState
	switch {
	case s.settings.Scan.Mode == config.ScanOff:
		return api.Scanner{
			Mode:   config.ScanOff,
			Ready:  true,
			Detail: "file.scan.mode is off: files are served without a malware check.",
		}
	case s.Scanner != nil:
		state = s.Scanner.State(ctx)
	default:
		state = s.reportedScanner(ctx)
	}
	detail := state.Problem
	if state.Cause != "" {
		detail += " (" + strings.ToValidUTF8(state.Cause, "?") + ")"
	}
	return api.Scanner{
		Mode:         s.settings.Scan.Mode,
		Ready:        state.Problem == "",
		Detail:       detail,
		SignaturesAt: state.SignaturesAt,
	}
}

func (s *Service) reportedScanner(ctx context.Context) domain.ScannerState {
	row, err := s.queries.ReportedScanner(ctx, s.Clock.Now().Add(-s.settings.Scan.Lease))
	if errors.Is(err, pgx.ErrNoRows) {
		return domain.ScannerState{Problem: noWorker}
	} else if err != nil {
		return domain.ScannerState{Problem: "The state of the virus scanner cannot be read.", Cause: err.Error()}
	}
	return domain.ScannerState{Problem: string(row.Problem), Cause: string(row.Cause), SignaturesAt: row.SignaturesAt}
}
