package main

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
)

const (
	floorTable  = `CREATE TABLE floor (id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, body text NOT NULL)`
	floorInsert = `INSERT INTO floor (body) VALUES ($1)`
)

func measureSend(ctx context.Context, r *rig) error {
	return r.withSite(ctx, r.clients, nil, func(ctx context.Context, s *site) error {
		if err := compareSends(ctx, s, "1 client", 1, 1); err != nil {
			return err
		}
		if err := compareSends(
			ctx,
			s,
			fmt.Sprintf("%d clients, %[1]d threads", r.clients),
			r.clients,
			r.clients,
		); err != nil {
			return err
		}
		return compareSends(ctx, s, fmt.Sprintf("%d clients, 1 thread", r.clients), r.clients, 1)
	})
}

// compareSends alternates between the floor and the server, so that a machine
// that gets slower or faster affects both.
func compareSends(ctx context.Context, s *site, name string, clients, threads int) error {
	senders, err := s.senders(ctx, clients, threads)
	if err != nil {
		return err
	}
	if _, err := s.send(ctx, senders, s.shortWindow()); err != nil {
		return err
	}
	for range s.runs {
		floor, err := s.floor(ctx, clients, s.duration)
		if err != nil {
			return err
		}
		sends, err := s.send(ctx, senders, s.duration)
		if err != nil {
			return err
		}
		p50, p99 := sends.percentile(50), sends.percentile(99)
		s.report.add(
			figure{
				name:      name,
				unit:      "/s",
				value:     sends.perSecond(),
				against:   "floor",
				reference: floor.perSecond(),
				atLeast:   0.3,
			},
			figure{name: name + ", p50", unit: "ms", value: p50, against: "floor", reference: floor.percentile(50)},
			figure{name: name + ", p99", unit: "ms", value: p99, against: "floor", reference: floor.percentile(99)},
		)
		if clients > 1 {
			s.report.add(
				figure{name: name + ", p99 to p50", unit: "ms", value: p99, against: "p50", reference: p50, atMost: 4},
			)
		}
		s.report.add(figure{name: name + ", index behind by", unit: "ms", value: milliseconds(sends.settling)})
	}
	return nil
}

// floor is the least that storing a message can cost on this machine: each
// client commits one row at a time, on the PostgreSQL that the server uses.
func (r *rig) floor(ctx context.Context, clients int, d time.Duration) (window, error) {
	conns := make([]*pgx.Conn, clients)
	// pgx watches a context that can end, at a cost that would lower the floor.
	unwatched, text := context.WithoutCancel(ctx), texts()[0]
	insert := func(client int) error {
		_, err := conns[client].Exec(unwatched, floorInsert, text)
		return err
	}
	for i := range conns {
		conn, err := pgx.Connect(ctx, r.database.URL())
		if err != nil {
			return window{}, err
		}
		defer func() { _ = conn.Close(ctx) }()
		conns[i] = conn
		// The first one prepares the statement.
		if err := insert(i); err != nil {
			return window{}, err
		}
	}
	w, err := closedLoop(ctx, clients, d, insert)
	if err != nil {
		return w, err
	}
	// Otherwise autovacuum would work on these rows in the server's window.
	return w, execAll(ctx, r.admin, `TRUNCATE floor`)
}
