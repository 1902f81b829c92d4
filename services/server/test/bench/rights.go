package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
)

// changesPerRun is how often each kind of change is timed in one run.
const changesPerRun = 5

// measureRights compares the slowest receipt of a message that is sent right behind an administrative change with that
// of a message at rest. Every person has a socket open.
func measureRights(ctx context.Context, r *rig) error {
	const secondChannel = 1
	return r.withSite(ctx, 2, nil, func(ctx context.Context, s *site) error {
		owner, err := s.node.dial(ctx, s.ownerToken)
		if err != nil {
			return err
		}
		senders, err := s.senders(ctx, 1, 1)
		if err != nil {
			return err
		}
		listeners, err := s.listen(ctx, s.people)
		if err != nil {
			return err
		}
		changes := []struct {
			name string
			do   func(person) error
		}{
			{"a grant", func(p person) error {
				return owner.call(http.MethodPost, "/grants", api.GrantCreate{
					SubjectKind: api.SubjectKindUser, SubjectID: p.ID, Level: api.LevelRead,
					TargetKind: api.TargetKindChannel, TargetID: s.rooms[secondChannel].ID,
				}, nil)
			}},
			{"a rename", func(p person) error {
				rename := api.UserUpdate{DisplayName: p.DisplayName + " Example"}
				return owner.call(http.MethodPatch, "/users/"+p.ID.String(), rename, nil)
			}},
			{"a new direct conversation", func(p person) error {
				return owner.call(http.MethodPost, "/dms", api.DMCreate{UserIDs: []ids.ID{p.ID}}, nil)
			}},
		}
		probe := deliveryProbe{site: s, sender: senders[0], listeners: listeners}
		for range s.runs {
			atRest, err := probe.median(ctx, nil)
			if err != nil {
				return err
			}
			for _, change := range changes {
				after, err := probe.median(ctx, change.do)
				if err != nil {
					return err
				}
				s.report.add(figure{
					name: fmt.Sprintf("%d sockets, after %s", len(listeners), change.name), unit: "ms", value: after,
					against: "at rest", reference: atRest, atMost: 4,
				})
			}
		}
		return nil
	})
}

// deliveryProbe times single messages to all sockets.
type deliveryProbe struct {
	*site
	sender    *sender
	listeners []*listener
	// turns counts the messages, so that each change concerns another person.
	turns int
}

// median returns the median of some worst deliveries in milliseconds. Without a change they are at rest.
func (p *deliveryProbe) median(ctx context.Context, change func(person) error) (float64, error) {
	var worst latencies
	for range changesPerRun {
		if err := p.settle(ctx); err != nil {
			return 0, err
		}
		p.turns++
		took, err := p.worstDelivery(ctx, change)
		if err != nil {
			return 0, err
		}
		worst = append(worst, took)
	}
	return worst.percentile(50), nil
}

// worstDelivery returns the time from a send to its last receipt. The send starts as soon as the change has committed.
// Waiting for the answer to the change would hide the lease, for which the server holds events back.
func (p *deliveryProbe) worstDelivery(ctx context.Context, change func(person) error) (time.Duration, error) {
	var changing errgroup.Group
	if change != nil {
		before, err := p.lastSeq(ctx)
		if err != nil {
			return 0, err
		}
		answered := make(chan struct{})
		changing.Go(func() error {
			defer close(answered)
			return change(p.person(p.turns))
		})
		if err := p.awaitEvent(ctx, before, answered); err != nil {
			return 0, errors.Join(err, changing.Wait())
		}
	}
	began := time.Now()
	sent, err := p.sender.post()
	if err := errors.Join(err, changing.Wait()); err != nil {
		return 0, err
	}
	var worst time.Duration
	for i, l := range p.listeners {
		receipts, err := l.take(ctx, 1)
		if err == nil {
			err = checkReceipts([]scheduled{{clientID: sent.clientID}}, receipts)
		}
		if err != nil {
			return 0, fmt.Errorf("socket %d: %w", i+1, err)
		}
		worst = max(worst, receipts[0].at.Sub(began))
	}
	return worst, nil
}

// awaitEvent returns once the log has an event after a seq, or the request that should write it has been answered.
func (p *deliveryProbe) awaitEvent(ctx context.Context, after int64, answered <-chan struct{}) error {
	for {
		select {
		case <-answered:
			return nil
		default:
		}
		if seq, err := p.lastSeq(ctx); err != nil || seq > after {
			return err
		}
	}
}

func (p *deliveryProbe) lastSeq(ctx context.Context) (seq int64, err error) {
	err = p.db.QueryRow(ctx, `SELECT last_seq FROM event_counter`).Scan(&seq)
	return seq, err
}
