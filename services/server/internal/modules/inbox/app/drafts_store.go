package app

import (
	"context"
	"strings"
	"time"

	"github.com/google/uuid"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/groupcommit"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/inbox/adapters/postgres/sqlcgen"
)

// store writes a group in one round trip. Of several writes to one draft, only the last counts.
func (d *Drafts) store(ctx context.Context, calls []*groupcommit.Call[draftWrite, api.Draft]) error {
	now, last := d.Clock.Now(), map[key]draftWrite{}
	for _, call := range calls {
		w := call.Item
		last[w.key] = w
		call.Result = api.Draft{
			ThreadID: w.threadID, ContentMd: w.ContentMd, FileIDs: append([]ids.ID{}, w.FileIDs...), UpdatedAt: now,
		}
	}
	var saves, discards []draftWrite
	for _, w := range last {
		if w.discard {
			discards = append(discards, w)
		} else {
			saves = append(saves, w)
		}
	}
	d.Events.AtCommit(ctx, func(ctx context.Context) error {
		if err := d.save(ctx, saves, now); err != nil {
			return err
		}
		return d.discard(ctx, discards, now)
	})
	return nil
}

func (d *Drafts) save(ctx context.Context, writes []draftWrite, now time.Time) error {
	if len(writes) == 0 {
		return nil
	}
	p := sqlcgen.SaveDraftsParams{UpdatedAt: now}
	for _, w := range writes {
		p.PrincipalIDs = append(p.PrincipalIDs, w.principalID)
		p.ThreadIDs = append(p.ThreadIDs, w.threadID)
		p.EventIDs = append(p.EventIDs, ids.New())
		p.CorrelationIDs = append(p.CorrelationIDs, w.correlationID)
		p.Contents = append(p.Contents, w.ContentMd)
		p.FileLists = append(p.FileLists, strings.Join(uuid.UUIDs(w.FileIDs).Strings(), ","))
	}
	return d.deferred.SaveDrafts(ctx, p)
}

func (d *Drafts) discard(ctx context.Context, writes []draftWrite, now time.Time) error {
	if len(writes) == 0 {
		return nil
	}
	p := sqlcgen.DiscardDraftsParams{UpdatedAt: now}
	for _, w := range writes {
		p.PrincipalIDs = append(p.PrincipalIDs, w.principalID)
		p.ThreadIDs = append(p.ThreadIDs, w.threadID)
		p.EventIDs = append(p.EventIDs, ids.New())
		p.CorrelationIDs = append(p.CorrelationIDs, w.correlationID)
	}
	return d.deferred.DiscardDrafts(ctx, p)
}
