package app

import (
	"context"
	"time"

	"github.com/riverqueue/river"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/files"
	"example.com/bothy/services/server/internal/modules/runs/domain"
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

// OnFileFinalized releases a run whose last pending attachment this was, in
// the transaction that makes the file final.
func (s *Service) OnFileFinalized(ctx context.Context, event files.FileFinalized) error {
	messageID, err := s.Attachments.MessageOf(ctx, event.FileID)
	if err != nil || messageID == ids.None {
		return err
	}
	held, err := s.queries.RunsHeldFor(ctx, messageID)
	if err != nil {
		return err
	}
	for _, id := range held {
		r, err := s.lockRow(ctx, id)
		if err != nil {
			return err
		}
		if err := s.releaseHold(ctx, r, domain.ReleaseFinal); err != nil {
			return err
		}
	}
	return nil
}

// releaseHold invokes the agent of a locked run if its hold is over. Every cause of a release takes
// the run's lock and the first one clears the hold, so there is exactly one invocation. The files are
// read under that lock, so that of two which become final together, the second sees the first.
func (s *Service) releaseHold(ctx context.Context, r *run, cause domain.ReleaseCause) error {
	pending, err := s.Attachments.Pending(ctx, r.messagesToAnswer())
	if err != nil || !domain.ReleaseVerdict(r.State, r.InvocationHeldUntil, cause, pending) {
		return err
	}
	if cause == domain.ReleaseTimeout {
		s.Logger.InfoContext(ctx, "invoking an agent before its files were checked", "run_id", r.ID)
	}
	r.InvocationHeldUntil = time.Time{}
	s.signalProgress(ctx, r)
	if err := s.save(ctx, r); err != nil {
		return err
	}
	return s.invoke(ctx, r)
}

// holdWorkers keeps one run that is locked from delaying the timeouts of others.
const holdWorkers = 4

type holdTimeout struct {
	RunID ids.ID `json:"run_id"`
}

func (holdTimeout) Kind() string { return "runs.invocation_hold_timeout" }

// InsertOpts gives the timeout a queue of its own, so that no slow job can keep an agent waiting.
func (holdTimeout) InsertOpts() river.InsertOpts { return river.InsertOpts{Queue: "holds"} }

func (s *Service) holdTimedOut(ctx context.Context, job holdTimeout) error {
	return s.DB.Run(ctx, func(ctx context.Context) error {
		r, err := s.lockRow(ctx, job.RunID)
		if err != nil {
			return err
		}
		if early := r.InvocationHeldUntil.Sub(s.Clock.Now()); r.State == api.RunStateQueued && early > 0 {
			return river.JobSnooze(early) // this node's clock is behind
		}
		return s.releaseHold(ctx, r, domain.ReleaseTimeout)
	})
}
