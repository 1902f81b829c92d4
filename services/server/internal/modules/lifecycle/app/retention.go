package app

import (
	"context"
	"errors"
	"time"

	"github.com/riverqueue/river"

	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/repeat"
	"example.com/bothy/services/server/internal/modules/chat"
	"example.com/bothy/services/server/internal/modules/messaging"
	"example.com/bothy/services/server/internal/platform/config"
	"example.com/bothy/services/server/internal/platform/core"
	"example.com/bothy/services/server/internal/platform/jobs"
)

// RetentionPorts are the modules that Retention uses.
type RetentionPorts struct {
	Channels chat.Directory
	Periods  chat.Periods
	Messages messaging.Eraser
	// Runs are the ended ones, by the time of their end.
	Runs, AuditLog Records
}

// Records are rows of another module that have a period of their own.
type Records interface {
	// RemoveBefore removes up to limit of those from before that time, in one commit, and reports whether there may
	// be more.
	RemoveBefore(ctx context.Context, before time.Time, limit int) (more bool, err error)
}

// Retention removes what is older than its period.
//
// A pass keeps no position. Each step commits by itself and what it removes is not found again, so the pass after a
// kill goes on where that one stopped, and two at once only take turns.
type Retention struct {
	core.Services
	RetentionPorts
	settings config.Retention
}

type retentionPass struct{}

func (retentionPass) Kind() string { return "lifecycle.retention" }

// InsertOpts asks for more attempts than a periodic job gets, because the next round is a day away.
func (retentionPass) InsertOpts() river.InsertOpts {
	return river.InsertOpts{Queue: "retention", MaxAttempts: 10}
}

// passTimeout is when a pass gives way to its next attempt. A killed one is taken up after as long, unless a start
// has queued another.
const passTimeout = time.Hour

// NewRetention returns the service and schedules its pass.
func NewRetention(services core.Services, settings config.Retention, ports RetentionPorts) *Retention {
	s := &Retention{Services: services, RetentionPorts: ports, settings: settings}
	jobs.Handle(s.Jobs, jobs.Options{Timeout: passTimeout}, s.pass)
	jobs.Schedule[retentionPass](s.Jobs, settings.Interval)
	return s
}

// OnPeriodShortened queues a pass, so that what the preview has shown goes now.
func (s *Retention) OnPeriodShortened(ctx context.Context, _ chat.PeriodShortened) error {
	return s.Jobs.Insert(ctx, retentionPass{}, nil)
}

// pass goes on after a channel that fails, so that one fault does not keep all others' old messages.
func (s *Retention) pass(ctx context.Context, _ retentionPass) error {
	if s.settings.Paused {
		s.Logger.WarnContext(ctx, "retention removes nothing, because retention.paused is set")
		return nil
	}
	channelIDs, err := s.Periods.LimitedChannels(ctx)
	if err != nil {
		return err
	}
	pacer := repeat.NewPacer(s.settings.BusyPercent)
	var failures error
	for _, id := range channelIDs {
		failures = errors.Join(failures, s.expireChannel(ctx, id, pacer))
		if ctx.Err() != nil {
			break
		}
	}
	return errors.Join(failures,
		s.expireRecords(ctx, s.Runs, s.settings.RunDays, pacer),
		s.expireRecords(ctx, s.AuditLog, s.settings.AuditDays, pacer))
}

func (s *Retention) expireRecords(ctx context.Context, records Records, days int, pacer *repeat.Pacer) error {
	if days == 0 {
		return nil
	}
	for {
		if more, err := records.RemoveBefore(ctx, s.daysAgo(days), s.settings.Batch); err != nil || !more {
			return err
		}
		if err := pacer.Rest(ctx); err != nil {
			return err
		}
	}
}

// expireChannel reads the period anew for each step, so that a longer one stops the removal at once.
func (s *Retention) expireChannel(ctx context.Context, channelID ids.ID, pacer *repeat.Pacer) error {
	expire := s.Messages.Expiry(channelID)
	for {
		pinned, err := s.Permissions.Pin(ctx)
		if err != nil {
			return err
		}
		channel, err := s.Channels.Channel(pinned, channelID)
		if err != nil || channel.KeptDays == 0 {
			return err
		}
		if more, err := expire(pinned, s.daysAgo(channel.KeptDays), s.settings.Batch); err != nil || !more {
			return err
		}
		if err := pacer.Rest(ctx); err != nil {
			return err
		}
	}
}

func (s *Retention) daysAgo(days int) time.Time {
	return s.Clock.Now().Add(-time.Duration(days) * 24 * time.Hour)
}
