package main

import (
	"context"
	"errors"
	"fmt"
)

// measureQueries is apart from fanout, so that counting statements slows no timed figure.
func measureQueries(ctx context.Context, r *rig) error {
	return r.withSite(ctx, 1, nil, func(ctx context.Context, s *site) error {
		if err := execAll(ctx, r.admin, "ALTER DATABASE "+s.name+" SET compute_query_id = on"); err != nil {
			return err
		}
		// The setting binds only new connections, so the server's count and ours does not.
		if err := s.restart(ctx); err != nil {
			return err
		}
		for range r.runs {
			one, err := statementsPerSend(ctx, s, 1)
			if err != nil {
				return err
			}
			many, err := statementsPerSend(ctx, s, r.sockets)
			if err != nil {
				return err
			}
			// A query per socket would add as many statements as there are sockets.
			// The margin is for sends and reads that happen to share a statement.
			r.report.add(figure{
				name:      fmt.Sprintf("statements, %d sockets", r.sockets),
				unit:      "/send",
				value:     many,
				against:   "1 socket",
				reference: one,
				atMost:    1.25,
			})
		}
		return nil
	})
}

func statementsPerSend(ctx context.Context, s *site, sockets int) (perSend float64, err error) {
	err = s.withAudience(ctx, sockets, func(senders []*sender, listeners []*listener) error {
		if err := execAll(ctx, s.admin, `SELECT pg_stat_statements_reset()`); err != nil {
			return err
		}
		receipts, err := broadcast(ctx, senders, listeners, s.rate, s.shortWindow())
		if err != nil {
			return err
		}
		var statements float64
		if err := s.admin.QueryRow(ctx, `SELECT coalesce(sum(calls), 0) FROM pg_stat_statements`).
			Scan(&statements); err != nil {
			return err
		}
		if statements == 0 {
			return errors.New("pg_stat_statements has counted nothing")
		}
		perSend = statements / float64(len(receipts)/sockets)
		return nil
	})
	return perSend, err
}
