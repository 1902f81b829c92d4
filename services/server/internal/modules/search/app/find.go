package app

import (
	"context"

	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/txn"
	"example.com/bothy/services/server/internal/modules/search/adapters/postgres/sqlcgen"
)

const (
	// A walk reads stretches that grow from the first length to the longest.
	firstStretch, longestStretch = 512, 32768
	// sampleSize is how many documents are walked before words are judged rare.
	sampleSize = 2048
	// Words are rare if fewer than one in this many documents hold them. Near
	// that share both ways cost the same with a few million documents.
	rareBelowOneIn = 400
)

// find returns the ids of the newest documents that match.
//
// The index of words knows no order, so it must visit every document that holds
// them: good for rare words only. Walking from the newest document fills a page
// of common ones at once, however long the history. So find walks first, and
// turns to the index when the walk shows the words to be rare.
func (s *Service) find(ctx context.Context, p sqlcgen.LookUpParams) (found []ids.ID, err error) {
	var onlyChannelID ids.ID
	if len(p.VisibleChannelIDs) == 1 {
		onlyChannelID = p.VisibleChannelIDs[0]
	}
	var walked, holding int64
	for length := int64(firstStretch); ; length = min(4*length, longestStretch) {
		stretch, err := s.queries.Walk(ctx, sqlcgen.WalkParams{
			Patterns:          p.Patterns,
			VisibleChannelIDs: p.VisibleChannelIDs,
			OnlyChannelID:     onlyChannelID,
			AuthorID:          p.AuthorID,
			HasFile:           p.HasFile,
			After:             p.After,
			Before:            p.Before,
			BeforeID:          p.BeforeID,
			Length:            length,
			Fetch:             p.Fetch,
		})
		found, p.Fetch = append(found, stretch.MessageIDs...), p.Fetch-int64(len(stretch.MessageIDs))
		if err != nil || p.Fetch == 0 || stretch.Walked < length {
			return found, err
		}
		p.Before, p.BeforeID = stretch.OldestAt, stretch.OldestID
		if walked, holding = walked+stretch.Walked, holding+stretch.Holding; walked >= sampleSize &&
			holding*rareBelowOneIn < walked {
			break
		}
	}
	older, err := txn.Result(ctx, s.DB, func(ctx context.Context) ([]ids.ID, error) {
		if err := s.queries.ForceIndex(ctx); err != nil {
			return nil, err
		}
		return s.queries.LookUp(ctx, p)
	})
	return append(found, older...), err
}
