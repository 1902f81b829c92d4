package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"github.com/dustin/go-humanize"
	"golang.org/x/sync/errgroup"

	"example.com/bothy/services/server/internal/modules/importer/adapters/slackexport/slackexporttest"
)

const (
	// chatters send during an import, each chatPause after their last answer.
	chatters  = 4
	chatPause = 100 * time.Millisecond
	// memoryInterval is how often the peak of the command is read, which is gone once it has ended.
	memoryInterval = 20 * time.Millisecond
)

// importRun is the outcome of one command.
type importRun struct {
	elapsed time.Duration
	peak    float64
	chat    latencies
}

func measureImport(ctx context.Context, r *rig) error {
	var smaller time.Duration
	for _, messages := range []int{r.imported / 10, r.imported} {
		export := filepath.Join(r.folder.Path, "export.zip")
		workspace := slackexporttest.Workspace{Seed: 1, Messages: messages, Channels: r.channels, People: r.people}
		if err := workspace.Write(export); err != nil {
			return err
		}
		err := r.withSite(ctx, r.clients, nil, func(ctx context.Context, s *site) (err error) {
			smaller, err = compareImport(ctx, s, export, messages, smaller)
			return err
		})
		if err != nil {
			return err
		}
		if err := os.Remove(export); err != nil { //nolint:gosec // Within our throwaway folder.
			return err
		}
	}
	return nil
}

// compareImport returns how long the import takes. The targets are for the one that comes after a smaller one.
func compareImport(
	ctx context.Context,
	s *site,
	export string,
	count int,
	smaller time.Duration,
) (time.Duration, error) {
	senders, err := s.warmSenders(ctx, sendLoad{clients: s.clients, threads: s.clients})
	if err != nil {
		return 0, err
	}
	sends, err := s.send(ctx, senders, s.duration)
	if err != nil {
		return 0, err
	}
	senders = senders[:min(chatters, len(senders))]
	atRest, err := chat(ctx, senders, chatPause, func(elapsed time.Duration) bool { return elapsed >= s.duration })
	if err != nil {
		return 0, err
	}
	first, people, err := s.importExport(ctx, export, count, senders)
	if err != nil {
		return 0, err
	}
	name, seconds := humanize.Comma(int64(count))+" messages", first.elapsed.Seconds()
	rate := figure{
		name:      name,
		unit:      "/s",
		value:     float64(count) / seconds,
		against:   "sends",
		reference: sends.perSecond(),
	}
	peak := figure{name: name + ", peak memory", unit: "MiB", value: first.peak / mib, atMost: 256}
	if smaller == 0 {
		s.report.add(rate, peak)
		return first.elapsed, nil
	}
	again, peopleAfter, err := s.importExport(ctx, export, count, senders)
	if err != nil {
		return 0, err
	}
	if peopleAfter != people {
		return 0, fmt.Errorf("a second import has made %d people of %d", peopleAfter, people)
	}
	rate.atLeast = 3
	meanwhile := func(what string, p float64) figure {
		return figure{
			name: "sends meanwhile, " + what, unit: "ms", value: first.chat.percentile(p),
			against: "at rest", reference: atRest.percentile(p),
		}
	}
	s.report.add(
		rate,
		peak,
		figure{
			name:      name + ", time",
			unit:      "s",
			value:     seconds,
			against:   "a tenth",
			reference: smaller.Seconds(),
			atMost:    12,
		},
		meanwhile("p50", 50),
		meanwhile("p99", 99),
		meanwhile("the slowest", 100),
		figure{name: name + ", again", unit: "s", value: again.elapsed.Seconds(), against: "first", reference: seconds},
	)
	return first.elapsed, nil
}

// chat lets the senders write with a rest after each answer, and returns how long their answers took.
func chat(
	ctx context.Context,
	senders []*sender,
	rest time.Duration,
	done func(time.Duration) bool,
) (latencies, error) {
	taken := make([]latencies, len(senders))
	_, err := closedLoopUntil(ctx, len(senders), done, func(client int) error {
		began := time.Now()
		if _, err := senders[client].post(); err != nil {
			return err
		}
		taken[client] = append(taken[client], time.Since(began))
		return pause(ctx, rest)
	})
	return slices.Concat(taken...), err
}

const storedImport = `
SELECT count(*), count(*) FILTER (WHERE EXISTS (SELECT FROM search_documents d WHERE d.message_id = m.id)),
    (SELECT count(*) FROM principals)
FROM messages m WHERE m.origin = 'import' AND m.kind = 'text'`

// importExport runs the command while the senders chat, checks what is stored, and also returns how many people there are.
func (s *site) importExport(
	ctx context.Context, export string, want int, senders []*sender,
) (run importRun, people int, err error) {
	group, running := errgroup.WithContext(ctx)
	var ended atomic.Bool
	group.Go(func() (err error) {
		run.chat, err = chat(running, senders, chatPause, func(time.Duration) bool { return ended.Load() })
		return err
	})
	group.Go(func() (err error) {
		defer ended.Store(true)
		began := time.Now()
		if run.peak, err = s.peakOf(running, "import", "slack", export, "--space", "Imported"); err == nil {
			run.elapsed = time.Since(began)
		}
		return err
	})
	if err := group.Wait(); err != nil {
		return run, 0, err
	}
	// The search index is not waited for, since the command itself must have filled it.
	var stored, indexed int
	if err := s.db.QueryRow(ctx, storedImport).Scan(&stored, &indexed, &people); err != nil {
		return run, 0, err
	}
	if stored != want || indexed != want {
		err = fmt.Errorf("of %d imported messages, %d are stored and %d are in the search index", want, stored, indexed)
	}
	return run, people, err
}

// peakOf runs a command, and returns its most resident memory. What the kernel reports at the end would include that
// of this process, which the command was a copy of at first.
func (s *site) peakOf(ctx context.Context, args ...string) (peak float64, err error) {
	var output bytes.Buffer
	command := s.command(ctx, args...)
	command.Stdout, command.Stderr, command.SysProcAttr = &output, &output, endWithParent()
	if err := command.Start(); err != nil {
		return 0, err
	}
	ended := make(chan error)
	go func() { ended <- command.Wait() }()
	for {
		if now, err := memoryOf(command.Process.Pid); err == nil {
			peak = now.peak
		}
		select {
		case <-time.After(memoryInterval):
		case err := <-ended:
			if err != nil {
				err = fmt.Errorf("bothy %s: %w\n%s", args[0], err, &output)
			}
			return peak, err
		}
	}
}
