package app

import (
	"context"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/eventlog"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/input"
	"example.com/bothy/services/server/internal/kernel/txn"
	"example.com/bothy/services/server/internal/modules/runs/adapters/postgres/sqlcgen"
	"example.com/bothy/services/server/internal/modules/runs/domain"
)

// Progress records what an agent reports. It neither reads nor answers with the text and the steps so far,
// so its cost does not grow with them.
func (s *Service) Progress(ctx context.Context, id ids.ID, report api.RunProgress) (api.Run, error) {
	return txn.Result(ctx, s.DB, func(ctx context.Context) (none api.Run, err error) {
		r, err := s.lockForReport(ctx, id, report)
		if err != nil {
			return none, err
		}
		if err := s.Authorizer.Require(ctx, authorize.RunReport, r.resource()); err != nil {
			return none, err
		}
		if err := s.requireStarted(ctx, r); err != nil {
			return none, err
		}
		if err := s.absorb(ctx, r, report.AbsorbedMessageIDs); err != nil {
			return none, err
		}
		if err := s.addProgress(ctx, r, report); err != nil {
			return none, err
		}
		if r.State == api.RunStateRunning {
			r.Deadline = s.Clock.Now().Add(s.Config.Run.OrphanTimeout)
		}
		if err := s.saveWithSetup(ctx, r, report.Setup); err != nil {
			return none, err
		}
		return s.withInput(ctx, r, withStatus(r.Run))
	})
}

// saveWithSetup saves r after a report. A new setup goes through the log, because it also matters to those who do not
// watch the thread.
func (s *Service) saveWithSetup(ctx context.Context, r *run, setup *api.RunSetup) error {
	if setup == nil || *setup == r.Setup {
		return s.save(ctx, r)
	}
	r.Setup = *setup
	return s.announce(ctx, r)
}

// lockForReport locks the threads of a run only for a report that absorbs follow-ups, which changes their
// messages. Other reports are frequent and must not delay a send.
func (s *Service) lockForReport(ctx context.Context, id ids.ID, report api.RunProgress) (*run, error) {
	if len(report.AbsorbedMessageIDs) == 0 {
		return s.lockRow(ctx, id)
	}
	unlocked, err := s.get(ctx, id)
	if err != nil {
		return nil, err
	}
	if err := s.Authorizer.Require(ctx, authorize.RunReport, unlocked.resource()); err != nil {
		return nil, err
	}
	return s.lockAll(ctx, unlocked)
}

// addProgress stores what is new in a report under the next progress_seq. The caller saves r.
func (s *Service) addProgress(ctx context.Context, r *run, report api.RunProgress) error {
	length := domain.TextLength{Kept: r.TextKeptBytes, Reported: r.TextReportedBytes}
	piece, length, err := length.Append(report.TextDelta, report.TextOffset, s.Config.Message.MaxContentBytes)
	if err != nil {
		return err
	}
	r.TextKeptBytes, r.TextReportedBytes = length.Kept, length.Reported
	statusBefore := r.StatusLine
	input.Patch(&r.StatusLine, report.StatusLine)
	if piece == "" && len(report.Steps) == 0 && r.StatusLine == statusBefore {
		return nil
	}
	s.signalProgress(ctx, r)
	if piece != "" {
		text := sqlcgen.AppendTextParams{RunID: r.ID, ProgressSeq: r.ProgressSeq, Piece: piece}
		if err := s.deferred.AppendText(ctx, text); err != nil {
			return err
		}
	}
	return s.saveSteps(ctx, r, report.Steps)
}

func (s *Service) saveSteps(ctx context.Context, r *run, reported []api.RunStep) error {
	if len(reported) == 0 {
		return nil
	}
	storedIDs, err := s.queries.StepIDs(ctx, r.ID)
	if err != nil {
		return err
	}
	placed, dropped := domain.PlaceSteps(storedIDs, reported, s.Config.Run.MaxSteps)
	for i, step := range placed {
		if err := s.deferred.SaveStep(ctx, sqlcgen.SaveStepParams{
			RunID: r.ID, Position: r.DroppedSteps + int64(i), ProgressSeq: r.ProgressSeq, StepID: step.ID, Step: step,
		}); err != nil {
			return err
		}
	}
	if dropped == 0 {
		return nil
	}
	r.DroppedSteps += int64(dropped)
	return s.deferred.DropSteps(ctx, sqlcgen.DropStepsParams{RunID: r.ID, Before: r.DroppedSteps})
}

// signalProgress counts a change that the log does not carry, and signals it after the commit. The caller saves r.
func (s *Service) signalProgress(ctx context.Context, r *run) {
	r.Version++
	r.ProgressSeq++
	s.Events.Signal(ctx, eventlog.Signal{Type: api.EventTypeRunProgress, ThreadID: r.ThreadID, ID: r.ID})
}
