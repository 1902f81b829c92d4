package app

import (
	"context"
	"time"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/runs"
)

// Reasons of an outcome.
const (
	budgetExhausted = "budget_exhausted"
	tooLate         = "too_late"
	internalError   = "internal_error"
)

// fire starts the run of a locked and settled schedule for one time, and notes the outcome.
func (s *Schedules) fire(ctx context.Context, sch *schedule, at time.Time, otherPeople ...ids.ID) error {
	if sch.AwaitedRunID != ids.None {
		sch.LastOutcome = &api.ScheduleOutcome{At: at, Result: api.ScheduleResultSkipped, Reason: runs.RunActive}
		return nil
	}
	started, err := s.Starter.Start(ctx, runs.Start{
		Automation: refOf(sch.automation), AgentID: sch.AgentID, SponsorID: sch.SponsorID, OtherPeople: otherPeople,
		Instructions: sch.Instructions, ChannelID: sch.ChannelID,
	})
	if err != nil {
		return err
	}
	sch.AwaitedRunID = started.RunID
	sch.LastOutcome = &api.ScheduleOutcome{
		At: at, Reason: started.Refusal, RunID: started.RunID, MessageID: started.MessageID,
	}
	switch started.Refusal {
	case "":
		sch.LastOutcome.Result = api.ScheduleResultStarted
	case runs.ChannelArchived, budgetExhausted:
		// Nothing is wrong with the schedule, and it can go on once that has passed.
		sch.LastOutcome.Result = api.ScheduleResultSkipped
	default:
		sch.LastOutcome.Result = api.ScheduleResultRefused
		return s.countFailure(ctx, sch)
	}
	return nil
}

// settle takes note of the end of the run that a locked schedule waits for. If that run has handed off, the end is
// that of its chain.
func (s *Schedules) settle(ctx context.Context, sch *schedule) error {
	if sch.AwaitedRunID == ids.None {
		return nil
	}
	states, err := s.Starter.ChainStates(ctx, []ids.ID{sch.AwaitedRunID})
	if err != nil {
		return err
	}
	firstID := sch.AwaitedRunID
	run, exists := states[firstID]
	// Retention has stopped and removed the run since the last tick.
	if !exists {
		run = api.Run{ID: firstID, State: api.RunStateCancelled, StateReason: messagesDeleted}
	}
	result := resultOf(run)
	if result == api.ScheduleResultStarted {
		return nil
	}
	sch.AwaitedRunID = ids.None
	// A later time that was skipped stays the last outcome, unless it would hide a failure.
	if sch.LastOutcome.RunID != firstID && result == api.ScheduleResultFailed {
		sch.LastOutcome = &api.ScheduleOutcome{At: run.QueuedAt, RunID: run.ID, MessageID: run.TriggeringMessageID}
	}
	if sch.LastOutcome.RunID == firstID || sch.LastOutcome.RunID == run.ID {
		sch.LastOutcome.Result, sch.LastOutcome.Reason = result, run.StateReason
	}
	if result == api.ScheduleResultFailed {
		return s.countFailure(ctx, sch)
	}
	if result == api.ScheduleResultCompleted {
		sch.Failures = 0
	}
	return nil
}

// resultOf returns how a run has ended, or ScheduleResultStarted while it is active.
func resultOf(run api.Run) api.ScheduleResult {
	switch run.State {
	case api.RunStateCompleted, api.RunStateFailed, api.RunStateCancelled:
		return api.ScheduleResult(run.State)
	default:
		return api.ScheduleResultStarted
	}
}

// countFailure pauses a schedule that has failed schedule.max_failures times in a row.
func (s *Schedules) countFailure(ctx context.Context, sch *schedule) error {
	if sch.Failures++; int(sch.Failures) < s.limits.MaxFailures || isPaused(sch.automation) {
		return nil
	}
	return s.pause(ctx, api.PausedReasonRepeatedFailures, &sch.automation)
}
