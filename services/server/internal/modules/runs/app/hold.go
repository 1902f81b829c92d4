package app

import (
	"context"
	"time"

	"github.com/riverqueue/river"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/files"
)

// invoke writes the one invocation of a run.
func (s *Service) invoke(ctx context.Context, r *run) error {
	channel, err := s.Channels.Channel(ctx, r.ChannelID)
	if err != nil {
		return err
	}
	return s.appendForAgent(ctx, r, api.EventTypeAgentInvocation, api.AgentInvocationPayload{
		RunID: r.ID, ThreadID: r.ThreadID, ChannelID: r.ChannelID, MessageID: r.TriggeringMessageID,
		TriggeredBy: r.TriggeredBy, SettingsVersion: channel.Version,
	})
}

// OnFileFinalized reviews the holds on a file, in the unit of work that ends its check.
func (s *Service) OnFileFinalized(ctx context.Context, event files.FileFinalized) error {
	return s.reviewHoldsOn(ctx, event.FileID)
}

// OnFileTextSettled reviews the holds on a file, in the unit of work that stores its text or its transcript.
func (s *Service) OnFileTextSettled(ctx context.Context, event files.FileTextSettled) error {
	return s.reviewHoldsOn(ctx, event.FileID)
}

// reviewHoldsOn reviews the runs that await a file, which the caller has locked.
func (s *Service) reviewHoldsOn(ctx context.Context, fileID ids.ID) error {
	awaiting, err := s.queries.RunsAwaiting(ctx, fileID)
	if err != nil {
		return err
	}
	return s.reviewHolds(ctx, awaiting)
}

func (s *Service) reviewHolds(ctx context.Context, awaiting []ids.ID) error {
	for _, id := range awaiting {
		r, err := s.lockRow(ctx, id)
		if err != nil {
			return err
		}
		if err := s.reviewHold(ctx, r); err != nil {
			return err
		}
	}
	return nil
}

// reviewHold reads again what a locked run awaits, and invokes its agent if that is nothing or the time is up.
func (s *Service) reviewHold(ctx context.Context, r *run) (err error) {
	if !r.active() {
		return nil
	}
	if r.AwaitedFiles, err = s.Attachments.Unready(ctx, messagesOf(r.AwaitedFiles)); err != nil {
		return err
	}
	if len(r.heldFollowups()) > 0 {
		if err := s.Jobs.Insert(ctx, followupRelease{RunID: r.ID}, nil); err != nil {
			return err
		}
	}
	if !r.held() {
		return s.announce(ctx, r)
	}
	ofFollowups, ofInvocation := r.splitAwaited()
	until := s.limits.Until(r.QueuedAt, ofInvocation)
	if until.Before(r.InvocationHeldUntil) && s.Clock.Now().Before(until) {
		r.InvocationHeldUntil = until
		if err := s.scheduleHoldTimeout(ctx, r); err != nil {
			return err
		}
	}
	if now := s.Clock.Now(); now.Before(until) && now.Before(r.InvocationHeldUntil) {
		return s.announce(ctx, r)
	}
	if !until.IsZero() {
		s.Logger.InfoContext(ctx, "invoking an agent before its files are ready", "run_id", r.ID)
	}
	r.InvocationHeldUntil = time.Time{}
	r.AwaitedFiles, r.MissingFiles = ofFollowups, withFiles(r.MissingFiles, ofInvocation)
	if err := s.announce(ctx, r); err != nil {
		return err
	}
	return s.invoke(ctx, r)
}

const (
	// holdQueue is a queue of their own for the ends of holds, so that no slow job can keep an agent waiting.
	holdQueue = "holds"
	// holdWorkers keeps one run that is locked from delaying the others.
	holdWorkers = 4
)

type holdTimeout struct {
	RunID ids.ID `json:"run_id"`
}

func (holdTimeout) Kind() string { return "runs.invocation_hold_timeout" }

func (holdTimeout) InsertOpts() river.InsertOpts { return river.InsertOpts{Queue: holdQueue} }

func (s *Service) scheduleHoldTimeout(ctx context.Context, r *run) error {
	return s.Jobs.Insert(ctx, holdTimeout{RunID: r.ID}, &river.InsertOpts{ScheduledAt: r.InvocationHeldUntil})
}

func (s *Service) holdTimedOut(ctx context.Context, job holdTimeout) error {
	return s.DB.Run(ctx, func(ctx context.Context) error {
		r, err := s.lockRow(ctx, job.RunID)
		if err != nil || !r.held() {
			return unlessGone(err)
		}
		if early := r.InvocationHeldUntil.Sub(s.Clock.Now()); early > 0 {
			return river.JobSnooze(early) // this node's clock is behind
		}
		return s.reviewHold(ctx, r)
	})
}
