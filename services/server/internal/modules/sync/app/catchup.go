package app

import (
	"context"
	"slices"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/actor"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/kernel/eventlog"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/txn"
)

const (
	// batchEvents is how many events are read from the log at a time.
	batchEvents = 256
	// batchesPerPage bounds the work of a page for a caller who may see little.
	batchesPerPage = 16
)

func errResync() error {
	return errs.New(errs.ResyncRequired,
		"This cursor does not lie in the log that is kept. Load /sync/snapshot and go on from its head_seq.")
}

func checkCursor(head eventlog.Head, after int64, epoch ids.ID) error {
	if after < head.Pruned || after > head.Seq || epoch != ids.None && epoch != head.Epoch {
		return errResync()
	}
	return nil
}

// receives is the one rule for who gets an event, by whichever route.
func (s *Service) receives(ctx context.Context, record *eventlog.Record) (bool, error) {
	if record.Receive == authorize.AgentEventsConsume ||
		record.Audience != ids.None && record.Audience != actor.From(ctx).ID {
		return false, nil
	}
	return s.Authorizer.Allows(ctx, record.Receive, record.Subject())
}

// readOn returns the next events of a range, and fails if some were pruned meanwhile.
func (s *Service) readOn(ctx context.Context, r eventlog.Range) ([]eventlog.Record, error) {
	records, err := s.Events.Read(ctx, r)
	if err == nil && (len(records) == 0 || records[0].Seq != r.After+1) {
		err = errResync()
	}
	return records, err
}

// head returns the end of the log, and makes ctx know every change of rights up
// to there. The steps in also share its round trip.
func (s *Service) head(ctx context.Context, also ...txn.Step) (head eventlog.Head, err error) {
	err = s.DB.Together(ctx, append([]txn.Step{
		func(ctx context.Context) (err error) { head, err = s.Events.Head(ctx); return err },
		func(ctx context.Context) (err error) { _, err = s.Permissions.Pin(ctx); return err },
	}, also...)...)
	return head, err
}

// CatchUp returns the events after a cursor that the caller may read.
func (s *Service) CatchUp(ctx context.Context, p api.ListEventsParams) (result api.EventPage, err error) {
	head, err := s.head(ctx)
	if err != nil {
		return result, err
	}
	if err := s.Authorizer.Require(ctx, authorize.EventsRead, authorize.Instance()); err != nil {
		return result, err
	}
	if err := checkCursor(head, p.After, p.Epoch); err != nil {
		return result, err
	}
	result = api.EventPage{NextCursor: p.After, HeadSeq: head.Seq, SyncEpoch: head.Epoch}
	for batch, size := 0, p.Limit; batch < batchesPerPage && result.NextCursor < head.Seq; batch, size = batch+1, batchEvents {
		records, err := s.readOn(ctx, eventlog.Range{After: result.NextCursor, UpTo: head.Seq, Limit: size})
		if err != nil {
			return result, err
		}
		for i := range records {
			if visible, err := s.receives(ctx, &records[i]); err != nil {
				return result, err
			} else if visible {
				result.Events = append(result.Events, records[i].Event)
			}
			if result.NextCursor = records[i].Seq; len(result.Events) == p.Limit {
				return result, nil
			}
		}
	}
	return result, nil
}

// Snapshot returns the state from which a client starts to follow the log.
func (s *Service) Snapshot(ctx context.Context) (snapshot api.Snapshot, err error) {
	// The head comes first, so that the state is at least as new.
	head, err := s.head(ctx)
	if err != nil {
		return snapshot, err
	}
	if err := s.Authorizer.Require(ctx, authorize.EventsRead, authorize.Instance()); err != nil {
		return snapshot, err
	}
	me, err := s.People.Principal(ctx, actor.From(ctx).ID)
	if err != nil {
		return snapshot, err
	}
	snapshot = api.Snapshot{HeadSeq: head.Seq, SyncEpoch: head.Epoch, Me: me.Principal}
	if snapshot.Spaces, snapshot.Channels, err = s.Channels.Overview(ctx); err != nil {
		return snapshot, err
	}
	if snapshot.People, err = s.partners(ctx, snapshot.Channels); err != nil {
		return snapshot, err
	}
	if personal, err := s.Authorizer.Allows(ctx, authorize.PersonalList, authorize.Instance()); err != nil ||
		!personal {
		return snapshot, err
	}
	if snapshot.Drafts, err = s.readableDrafts(ctx); err != nil {
		return snapshot, err
	}
	threads, err := s.threadsOfInterest(ctx, snapshot.Channels)
	if err != nil {
		return snapshot, err
	}
	snapshot.ReadStates, err = s.readStates(ctx, threads...)
	return snapshot, err
}

// partners returns the other members of the direct conversations among the caller's channels. Even a guest sees them.
func (s *Service) partners(ctx context.Context, channels []api.Channel) ([]api.Principal, error) {
	var memberIDs []ids.ID
	for _, channel := range channels {
		memberIDs = append(memberIDs, channel.MemberIDs...)
	}
	callerID := actor.From(ctx).ID
	members, err := s.People.ByIDs(ctx, slices.DeleteFunc(ids.Set(memberIDs), func(id ids.ID) bool { return id == callerID }))
	if err != nil {
		return nil, err
	}
	people := make([]api.Principal, len(members))
	for i, member := range members {
		people[i] = member.At(s.Clock.Now())
	}
	return people, nil
}
