package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"
)

// afterRefusal is far below the server's Retry-After, so that the pressure stays on.
const afterRefusal = 100 * time.Millisecond

func measureBurst(ctx context.Context, r *rig) error {
	return r.withSite(ctx, r.clients, nil, func(ctx context.Context, s *site) error {
		for range r.runs {
			// The peak of memory counts from the start of the process.
			if err := s.restart(ctx); err != nil {
				return err
			}
			if err := compareAroundBurst(ctx, s); err != nil {
				return err
			}
		}
		return nil
	})
}

func compareAroundBurst(ctx context.Context, s *site) error {
	usual, err := s.senders(ctx, s.clients, s.clients)
	if err != nil {
		return err
	}
	if _, err := s.send(ctx, usual, s.shortWindow()); err != nil {
		return err
	}
	before, err := s.send(ctx, usual, s.duration)
	if err != nil {
		return err
	}
	served, refused, err := burst(ctx, s)
	if err != nil {
		return err
	}
	during, err := s.node.memory()
	if err != nil {
		return err
	}
	// No pause: whatever the burst has left behind counts against the recovery.
	after, err := s.send(ctx, usual, s.duration)
	if err != nil {
		return err
	}
	settled, err := s.send(ctx, usual, s.duration)
	if err != nil {
		return err
	}
	earlier := fmt.Sprintf("%d clients before", s.clients)
	s.report.add(
		figure{
			name:      fmt.Sprintf("%d clients, served", s.burstClients),
			unit:      "/s",
			value:     served.perSecond(),
			against:   earlier,
			reference: before.perSecond(),
		},
		figure{
			name:      "served, p99",
			unit:      "ms",
			value:     served.percentile(99),
			against:   earlier,
			reference: before.percentile(99),
		},
		figure{name: "refused with 503", unit: "sends", value: float64(len(refused))},
		figure{name: "peak memory", unit: "MiB", value: during.peak / mib, atMost: 256},
		figure{
			name:      fmt.Sprintf("%d clients afterwards", s.clients),
			unit:      "/s",
			value:     after.perSecond(),
			against:   earlier,
			reference: before.perSecond(),
			atLeast:   0.9,
		},
		figure{name: "index behind by", unit: "ms", value: milliseconds(after.settling)},
		figure{
			name:      "once it has caught up",
			unit:      "/s",
			value:     settled.perSecond(),
			against:   earlier,
			reference: before.perSecond(),
			atLeast:   0.9,
		},
	)
	if len(refused) > 0 {
		s.report.add(figure{name: "refused, p99", unit: "ms", value: refused.percentile(99), atMost: 1000})
	}
	return nil
}

// burst starts all clients at one moment. Any answer but a success or a 503 is an error.
func burst(ctx context.Context, s *site) (served window, refused latencies, err error) {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	senders, err := s.senders(ctx, s.burstClients, s.clients)
	if err != nil {
		return served, nil, err
	}
	successes, refusals := make([]latencies, len(senders)), make([]latencies, len(senders))
	all, err := closedLoop(ctx, len(senders), s.duration, func(client int) error {
		began := time.Now()
		_, err := senders[client].post()
		if answer, ok := errors.AsType[*refusal](err); ok && answer.status == http.StatusServiceUnavailable {
			refusals[client] = append(refusals[client], time.Since(began))
			return pause(ctx, afterRefusal)
		}
		successes[client] = append(successes[client], time.Since(began))
		return err
	})
	return window{latencies: slices.Concat(successes...), elapsed: all.elapsed}, slices.Concat(refusals...), err
}
