package main

import (
	"context"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/dustin/go-humanize"
	"golang.org/x/sync/errgroup"

	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/importer/adapters/slackexport/slackexporttest"
)

const (
	// busyPause lets the chatters send some hundred messages a second, which gives a p99 enough samples.
	busyPause = 10 * time.Millisecond
	// windowsAtRest is the length of the sends at rest, in measuring windows.
	windowsAtRest = 5
)

// channelWork makes the server work through a channel with that many messages, and returns once it has finished.
type channelWork func(ctx context.Context, s *site, channelID ids.ID, messages int) error

// measureChannelWork runs work on a small and on a ten times larger channel, while people chat in others.
func measureChannelWork(ctx context.Context, r *rig, work channelWork) error {
	var smaller channelRun
	for _, messages := range []int{r.imported / 10, r.imported} {
		err := r.withSite(ctx, chatters, nil, func(ctx context.Context, s *site) error {
			run, err := s.runOnChannel(ctx, messages, work)
			if err == nil {
				s.report.add(run.figures(messages, smaller)...)
				smaller = run
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// channelRun is the outcome of one channelWork.
type channelRun struct {
	elapsed           time.Duration
	peak              float64
	atRest, meanwhile latencies
}

func (s *site) runOnChannel(ctx context.Context, messages int, work channelWork) (run channelRun, err error) {
	channelID, err := s.fillChannel(ctx, messages)
	if err != nil {
		return run, err
	}
	senders, err := s.senders(ctx, chatters, chatters)
	if err != nil {
		return run, err
	}
	for _, length := range []time.Duration{s.shortWindow(), windowsAtRest * s.duration} { // The first warms up.
		run.atRest, err = chat(ctx, senders, busyPause, func(elapsed time.Duration) bool { return elapsed >= length })
		if err != nil {
			return run, err
		}
	}
	group, running := errgroup.WithContext(ctx)
	var ended atomic.Bool
	group.Go(func() (err error) {
		run.meanwhile, err = chat(running, senders, busyPause, func(time.Duration) bool { return ended.Load() })
		return err
	})
	group.Go(func() error {
		defer ended.Store(true)
		began := time.Now()
		err := work(running, s, channelID, messages)
		run.elapsed = time.Since(began)
		return err
	})
	if err := group.Wait(); err != nil {
		return run, err
	}
	used, err := s.node.memory()
	run.peak = used.peak
	return run, err
}

// fillChannel imports years of messages into one channel.
func (s *site) fillChannel(ctx context.Context, messages int) (channelID ids.ID, err error) {
	export := filepath.Join(s.folder.Path, "history.zip")
	workspace := slackexporttest.Workspace{Seed: 2, Messages: messages, Channels: 1, People: s.people}
	if err := workspace.Write(export); err != nil {
		return channelID, err
	}
	if _, err := s.hostCommand(ctx, "import", "slack", export, "--space", "Imported"); err != nil {
		return channelID, err
	}
	if err := os.Remove(export); err != nil {
		return channelID, err
	}
	// What the import has left for PostgreSQL to do would slow the sends at rest, and so flatter the work.
	if err := execAll(ctx, s.db, "VACUUM ANALYZE", "CHECKPOINT"); err != nil {
		return channelID, err
	}
	err = s.db.QueryRow(ctx, `SELECT channel_id FROM messages GROUP BY 1 ORDER BY count(*) DESC LIMIT 1`).
		Scan(&channelID)
	return channelID, err
}

// figures have targets only for the run that comes after a smaller one.
func (run channelRun) figures(messages int, smaller channelRun) []figure {
	name := humanize.Comma(int64(messages)) + " messages"
	sends := func(what string, p float64) figure {
		return figure{
			name: name + ", sends elsewhere, " + what, unit: "ms", value: run.meanwhile.percentile(p),
			against: "at rest", reference: run.atRest.percentile(p),
		}
	}
	elapsed := figure{name: name + ", time", unit: "s", value: run.elapsed.Seconds()}
	peak := figure{name: name + ", peak memory of the server", unit: "MiB", value: run.peak / mib}
	p99 := sends("p99", 99)
	if smaller.elapsed > 0 {
		elapsed.against, elapsed.reference, elapsed.atMost = "a tenth", smaller.elapsed.Seconds(), 12
		peak.against, peak.reference, peak.atMost = "a tenth", smaller.peak/mib, 1.5
		p99.atMost = 2
	}
	return []figure{elapsed, peak, sends("p50", 50), p99}
}
