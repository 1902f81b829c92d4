package main

import "context"

// openLoopSenders is enough for a send to find a free connection unless the server stalls.
const openLoopSenders = 32

func measureFanout(ctx context.Context, r *rig) error {
	return r.withSite(ctx, 1, nil, func(ctx context.Context, s *site) error {
		if err := timeReceipts(ctx, s, "one node"); err != nil {
			return err
		}
		if _, err := s.startNode(ctx, "api"); err != nil {
			return err
		}
		return timeReceipts(ctx, s, "two nodes")
	})
}

func timeReceipts(ctx context.Context, s *site, name string) error {
	for range s.runs {
		// The reference is taken with no socket open.
		lone, err := s.senders(ctx, 1, 1)
		if err != nil {
			return err
		}
		reference, err := s.loneSend(ctx, lone[0])
		if err != nil {
			return err
		}
		var receipts latencies
		err = s.withAudience(ctx, s.sockets, func(senders []*sender, listeners []*listener) (err error) {
			receipts, err = broadcast(ctx, senders, listeners, s.rate, s.duration)
			return err
		})
		if err != nil {
			return err
		}
		s.report.add(
			figure{
				name:      name + ", p50",
				unit:      "ms",
				value:     receipts.percentile(50),
				against:   "lone send",
				reference: reference,
			},
			figure{
				name:      name + ", p99",
				unit:      "ms",
				value:     receipts.percentile(99),
				against:   "lone send",
				reference: reference,
				atMost:    30,
			},
		)
	}
	return nil
}

// withAudience runs work with warm senders and sockets on the first channel, and closes them.
func (s *site) withAudience(ctx context.Context, sockets int, work func([]*sender, []*listener) error) error {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	senders, err := s.senders(ctx, openLoopSenders, 1)
	if err != nil {
		return err
	}
	listeners, err := s.listen(ctx, sockets)
	if err != nil {
		return err
	}
	if _, err := broadcast(ctx, senders, listeners, s.rate, s.shortWindow()); err != nil {
		return err
	}
	if err := s.settle(ctx); err != nil {
		return err
	}
	return work(senders, listeners)
}
