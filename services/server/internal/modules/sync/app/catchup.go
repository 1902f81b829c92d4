package app

import (
	"context"
	"math"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/actor"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/eventlog"
)

// readsPerRequest bounds the work of one request for a caller who may see little.
const readsPerRequest = 16

// CatchUp returns the events after a cursor that the caller may read.
func (s *Service) CatchUp(ctx context.Context, p api.ListEventsParams) (result api.EventPage, err error) {
	if err := s.Authorizer.Require(ctx, authorize.EventsRead, authorize.Instance()); err != nil {
		return result, err
	}
	readerID := actor.From(ctx).ID
	result.NextCursor, result.SyncEpoch = p.After, p.Epoch
	r := eventlog.Range{UpTo: math.MaxInt64, Limit: p.Limit, Reader: readerID}
	for range readsPerRequest {
		r.After = result.NextCursor
		page, err := s.readPage(ctx, r)
		if err != nil {
			return result, err
		}
		if err := checkCursor(page.Head, r.After, result.SyncEpoch); err != nil {
			return result, err
		}
		result.HeadSeq, result.SyncEpoch = page.End, page.Head.Epoch
		for i := range page.Records {
			record := &page.Records[i]
			if visible, err := s.receives(ctx, readerID, record); err != nil {
				return result, err
			} else if visible {
				result.Events = append(result.Events, eventFor(readerID, record))
			}
			if len(result.Events) == p.Limit {
				result.NextCursor = record.Seq
				return result, nil
			}
		}
		if result.NextCursor = page.Reached; page.Reached == page.End {
			break
		}
		r.UpTo, r.Limit = page.End, pageEvents
	}
	return result, nil
}
