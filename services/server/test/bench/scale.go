package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/jackc/pgx/v5"
)

const (
	growth = 10
	// readers is how many people make the measured requests.
	readers = 16
)

// measureScale keeps a copy of the database before it grows, so that both
// sizes can be measured in turns, seconds apart.
func measureScale(ctx context.Context, r *rig) error {
	return r.withSite(ctx, r.channels, nil, func(ctx context.Context, large *site) error {
		if err := large.stopNodes(); err != nil {
			return err
		}
		h, err := newHistory(ctx, large)
		if err != nil {
			return err
		}
		if err := h.growTo(ctx, r.messages/growth); err != nil {
			return err
		}
		smallShape := h.shape()
		// PostgreSQL copies only a database that nobody is connected to.
		if err := large.db.Close(ctx); err != nil {
			return err
		}
		return r.withCopy(ctx, large, func(ctx context.Context, small *site) error {
			db, err := pgx.Connect(ctx, large.url)
			if err != nil {
				return err
			}
			large.db = db
			if err := h.growTo(ctx, r.messages); err != nil {
				return err
			}
			if err := errors.Join(small.restart(ctx), large.restart(ctx)); err != nil {
				return err
			}
			return compareSizes(ctx, sized{small, smallShape}, sized{large, h.shape()})
		})
	})
}

// sized is a site with what was seeded into it.
type sized struct {
	*site
	shape
}

// operation is a kind of request whose time must not grow with the data.
type operation struct {
	name   string
	atMost float64
	// p50 repeats it for one window, and answers in milliseconds.
	p50 func(context.Context, sized) (float64, error)
}

func operations() []operation {
	// One source for all windows: asking for the same pages again would only measure a cache.
	random := seeded()
	const page, hits = 50, 20
	return []operation{
		{"history page", 1.5, reading(`"thread_seq":`, func(s sized) (string, int) {
			t := s.threads[random.IntN(len(s.rooms))]
			last := min(t.lastSeq, page) + random.Int64N(max(t.lastSeq-page, 0)+1)
			return fmt.Sprintf("%s?before_seq=%d&limit=%d", messagesPath(t.id), last+1, page), int(min(last, page))
		})},
		{"catch-up page", 1.5, reading(`"message.created"`, func(s sized) (string, int) {
			return fmt.Sprintf("/events?after=%d&limit=%d",
				s.eventsBefore+random.Int64N(int64(s.seeded-page)), page), page
		})},
		{"snapshot", 1.5, reading(`"unread_count":`, func(s sized) (string, int) {
			return "/sync/snapshot", len(s.rooms)
		})},
		{"search, rare word", 3, reading(`"snippet":`, func(sized) (string, int) {
			return "/search?q=" + rareWord, rareHits
		})},
		{"search, common word", 3, reading(`"snippet":`, func(sized) (string, int) {
			return fmt.Sprintf("/search?q=%s&limit=%d", commonWord, hits), hits
		})},
		// Last, because it changes what the others read.
		{"send", 1.5, sending},
	}
}

func compareSizes(ctx context.Context, small, large sized) error {
	against := humanize.Comma(int64(small.seeded)) + " messages"
	for _, op := range operations() {
		for run := range 1 + small.runs {
			reference, err := op.p50(ctx, small)
			if err != nil {
				return fmt.Errorf("%s: %w", op.name, err)
			}
			value, err := op.p50(ctx, large)
			if err != nil {
				return fmt.Errorf("%s: %w", op.name, err)
			}
			if run > 0 { // The first is the warm-up.
				small.report.add(
					figure{
						name:      op.name + ", p50",
						unit:      "ms",
						value:     value,
						against:   against,
						reference: reference,
						atMost:    op.atMost,
					},
				)
			}
		}
	}
	return nil
}

// reading asks for the paths that next gives, one at a time. An answer must hold
// marker as often as next says, since an empty one would be quick at any size.
func reading(marker string, next func(sized) (path string, atLeast int)) func(context.Context, sized) (float64, error) {
	return func(ctx context.Context, s sized) (float64, error) {
		ctx, hangUp := context.WithCancel(ctx)
		defer hangUp()
		people, err := s.senders(ctx, readers, 1)
		if err != nil {
			return 0, err
		}
		var taken latencies
		_, err = closedLoop(ctx, 1, s.shortWindow(), func(int) error {
			c := people[len(taken)%readers].conn
			path, atLeast := next(s)
			request := c.get(path)
			began := time.Now()
			answer, err := c.exchange(request)
			taken = append(taken, time.Since(began))
			if found := bytes.Count(answer, []byte(marker)); err == nil && found < atLeast {
				return fmt.Errorf("%s answered %d items where %d are stored", path, found, atLeast)
			}
			return err
		})
		return taken.percentile(50), err
	}
}

// sending posts one message at a time, to each channel in turn.
func sending(ctx context.Context, s sized) (float64, error) {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	senders, err := s.senders(ctx, len(s.rooms), len(s.rooms))
	if err != nil {
		return 0, err
	}
	// A person's first request fills the caches of their rights, which is not what grows.
	for _, each := range senders {
		if _, err := each.post(); err != nil {
			return 0, err
		}
	}
	sent := 0
	w, err := closedLoop(ctx, 1, s.shortWindow(), func(int) error {
		sent++
		_, err := senders[sent%len(senders)].post()
		return err
	})
	if err != nil {
		return 0, err
	}
	return w.percentile(50), s.settle(ctx)
}
