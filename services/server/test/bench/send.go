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

// leastOfBaseline is the share of the baseline's sends a second that the measured program must reach.
const leastOfBaseline = 0.85

// sendLoad is a number of clients that is spread over a number of threads.
type sendLoad struct {
	name             string
	clients, threads int
}

func measureSend(ctx context.Context, r *rig) error {
	loads := []sendLoad{
		{"1 client", 1, 1},
		{fmt.Sprintf("%d clients, %[1]d threads", r.clients), r.clients, r.clients},
		{fmt.Sprintf("%d clients, 1 thread", r.clients), r.clients, 1},
	}
	return r.withSite(ctx, r.clients, nil, func(ctx context.Context, s *site) error {
		return r.withBaseline(ctx, r.clients, func(ctx context.Context, baseline *site) error {
			for _, load := range loads {
				if err := compareSends(ctx, s, baseline, load); err != nil {
					return err
				}
			}
			return nil
		})
	})
}

// withBaseline is withSite for the program in -baseline. Without one, work gets nil.
func (r *rig) withBaseline(ctx context.Context, channels int, work func(context.Context, *site) error) error {
	if r.baseline == "" {
		return work(ctx, nil)
	}
	empty := &site{rig: r, name: "template0", program: r.baseline}
	return r.withCopy(ctx, empty, func(ctx context.Context, s *site) error {
		if err := s.populate(ctx, channels); err != nil {
			return fmt.Errorf("-baseline: %w", err)
		}
		return work(ctx, s)
	})
}

// compareSends lets the floor, the server and the baseline take turns, so that
// a machine that gets slower or faster affects them all.
func compareSends(ctx context.Context, s, baseline *site, load sendLoad) error {
	senders, err := s.warmSenders(ctx, load)
	if err != nil {
		return err
	}
	var baselineSenders []*sender
	if baseline != nil {
		if baselineSenders, err = baseline.warmSenders(ctx, load); err != nil {
			return err
		}
	}
	for range s.runs {
		floor, err := s.floor(ctx, load.clients, s.duration)
		if err != nil {
			return err
		}
		sends, err := s.send(ctx, senders, s.duration)
		if err != nil {
			return err
		}
		compared := figure{name: load.name + ", to the baseline", needs: "-baseline"}
		if baseline != nil {
			earlier, err := baseline.send(ctx, baselineSenders, s.duration)
			if err != nil {
				return err
			}
			compared = figure{
				name: compared.name, unit: "/s", value: sends.perSecond(),
				against: "baseline", reference: earlier.perSecond(), atLeast: leastOfBaseline,
			}
		}
		s.report.add(compared)
		s.report.add(sendFigures(load, sends, floor)...)
	}
	return nil
}

// warmSenders connects the clients of a load, and lets them send for a short time that is not measured.
func (s *site) warmSenders(ctx context.Context, load sendLoad) ([]*sender, error) {
	senders, err := s.senders(ctx, load.clients, load.threads)
	if err != nil {
		return nil, err
	}
	_, err = s.send(ctx, senders, s.shortWindow())
	return senders, err
}

func sendFigures(load sendLoad, sends, floor window) []figure {
	name, p50, p99 := load.name, sends.percentile(50), sends.percentile(99)
	figures := []figure{
		{name: name, unit: "/s", value: sends.perSecond(), against: "floor", reference: floor.perSecond()},
		{name: name + ", p50", unit: "ms", value: p50, against: "floor", reference: floor.percentile(50)},
		{name: name + ", p99", unit: "ms", value: p99, against: "floor", reference: floor.percentile(99)},
	}
	if load.clients > 1 {
		figures = append(figures,
			figure{name: name + ", p99 to p50", unit: "ms", value: p99, against: "p50", reference: p50, atMost: 4})
	}
	return append(figures, figure{name: name + ", index behind by", unit: "ms", value: milliseconds(sends.settling)})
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
