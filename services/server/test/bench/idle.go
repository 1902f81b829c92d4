package main

import (
	"context"
	"fmt"
)

func measureIdle(ctx context.Context, r *rig) error {
	return r.withSite(ctx, 1, nil, func(ctx context.Context, s *site) error {
		for range r.runs {
			// A process that has held sockets keeps their memory for a while.
			if err := s.restart(ctx); err != nil {
				return err
			}
			if err := weighSockets(ctx, s); err != nil {
				return err
			}
		}
		return nil
	})
}

func weighSockets(ctx context.Context, s *site) error {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	without, err := restingMemory(ctx, s)
	if err != nil {
		return err
	}
	listeners, err := s.listen(ctx, s.idleSockets)
	if err != nil {
		return err
	}
	with, err := restingMemory(ctx, s)
	if err != nil {
		return err
	}
	s.report.add(
		figure{name: "idle server", unit: "MiB", value: without / mib, atMost: 48},
		figure{
			name:   fmt.Sprintf("each of %d idle sockets", s.idleSockets),
			unit:   "KiB",
			value:  (with - without) / float64(s.idleSockets) / kib,
			atMost: 48,
		},
	)

	// One message shows that every socket that was weighed was alive.
	senders, err := s.senders(ctx, 1, 1)
	if err != nil {
		return err
	}
	_, err = broadcast(ctx, senders, listeners, 1, 0)
	return err
}

func restingMemory(ctx context.Context, s *site) (float64, error) {
	if err := pause(ctx, s.duration); err != nil {
		return 0, err
	}
	m, err := s.node.memory()
	return m.resident, err
}
