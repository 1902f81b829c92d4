package app

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/jackc/pgx/v5"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/actor"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/kernel/groupcommit"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/page"
	"example.com/bothy/services/server/internal/kernel/txn"
	"example.com/bothy/services/server/internal/modules/inbox/adapters/postgres/sqlcgen"
	"example.com/bothy/services/server/internal/platform/core"
	"example.com/bothy/services/server/internal/platform/jobs"
)

// Drafts implements inbox.Drafts and files.Drafts, and serves the API of drafts.
type Drafts struct {
	service
	queue *groupcommit.Queue[draftWrite, api.Draft]
}

// NewDrafts returns the drafts, and makes their changes part of the event log.
func NewDrafts(services core.Services, cfg Config, ports Ports) *Drafts {
	d := &Drafts{service: newService(services, cfg, ports)}
	d.queue = newQueue(d.service, d.store)
	d.Events.AddCompacted(d.events)
	jobs.Every[dropStrayDrafts](d.Jobs, strayDraftsInterval, d.dropStrays)
	return d
}

// Waiting returns how many writes are queued or being committed.
func (d *Drafts) Waiting() int { return d.queue.Waiting() }

// Get returns the caller's draft for a thread, which is empty if there is none.
func (d *Drafts) Get(ctx context.Context, threadID ids.ID) (api.Draft, error) {
	if err := d.Authorizer.Require(ctx, authorize.PersonalUpdate, authorize.Thread(threadID)); err != nil {
		return api.Draft{}, err
	}
	row, err := d.row(ctx, threadID)
	return draftView(row), err
}

func (d *Drafts) row(ctx context.Context, threadID ids.ID) (sqlcgen.Draft, error) {
	row, err := d.queries.Draft(ctx, sqlcgen.DraftParams{PrincipalID: actor.From(ctx).ID, ThreadID: threadID})
	if errors.Is(err, pgx.ErrNoRows) {
		return sqlcgen.Draft{ThreadID: threadID, Deleted: true, UpdatedAt: d.Clock.Now()}, nil
	}
	return row, err
}

// Put saves the caller's draft for a thread.
func (d *Drafts) Put(ctx context.Context, threadID ids.ID, request api.DraftPut) (api.Draft, error) {
	if err := d.Authorizer.Require(ctx, authorize.PersonalUpdate, authorize.Thread(threadID)); err != nil {
		return api.Draft{}, err
	}
	switch limits := d.Config.Message; {
	case int64(len(request.ContentMd)) > limits.MaxContentBytes:
		return api.Draft{}, errs.New(errs.PayloadTooLarge,
			"The text is longer than message.max_content_bytes (%d bytes).", limits.MaxContentBytes).
			Because("text_too_long").WithLimit(limits.MaxContentBytes)
	case len(request.FileIDs) > limits.MaxAttachments:
		return api.Draft{}, errs.Invalid("/file_ids", "limit_reached",
			"At most %d files (message.max_attachments).", limits.MaxAttachments).
			WithLimit(int64(limits.MaxAttachments))
	case len(request.Replaces) > 0 && request.Revision == ids.None:
		return api.Draft{}, errs.Invalid("/revision", "required", "A write that names replaces needs a revision.")
	}
	if err := d.requireKept(ctx, threadID); err != nil {
		return api.Draft{}, err
	}
	write := newDraftWrite(ctx, threadID, request)
	wanted, err := d.queue.Submit(ctx, write)
	if err != nil || !write.conditional {
		return wanted, err
	}
	// The statement travels with the commit and returns nothing, so only the row tells whether its condition held.
	row, err := d.row(ctx, threadID)
	if err != nil {
		return api.Draft{}, err
	}
	accepted := row.Revision == write.Revision || slices.Contains(row.Replaced, write.Revision)
	if !accepted && (!row.Deleted || !write.discards()) {
		return api.Draft{}, errs.New(errs.VersionConflict, "Another device has changed this draft.")
	}
	return draftView(row), nil
}

// Delete discards the caller's draft for a thread.
func (d *Drafts) Delete(ctx context.Context, threadID ids.ID) error {
	if err := d.Authorizer.Require(ctx, authorize.PersonalUpdate, authorize.Thread(threadID)); err != nil {
		return err
	}
	_, err := d.queue.Submit(ctx, newDraftWrite(ctx, threadID, api.DraftPut{}))
	return err
}

// unitDiscards are the drafts that a unit of work discards with one statement.
type unitDiscards []draftWrite

// Discard implements inbox.Drafts.
func (d *Drafts) Discard(ctx context.Context, threadID ids.ID, revisions []ids.ID) {
	write := newDraftWrite(ctx, threadID, api.DraftPut{Replaces: revisions})
	if write.conditional = revisions != nil; write.conditional && len(revisions) == 0 {
		return
	}
	writes := txn.Local[unitDiscards](ctx)
	if len(*writes) == 0 {
		d.Events.AtCommit(ctx, func(ctx context.Context) error { return d.saveSent(ctx, *writes) })
	}
	*writes = append(*writes, write)
}

// List returns a page of the caller's drafts.
func (d *Drafts) List(ctx context.Context, p page.Request) (list api.DraftList, err error) {
	if err := d.Authorizer.Require(ctx, authorize.PersonalList, authorize.Instance()); err != nil {
		return list, err
	}
	drafts, err := d.readableAfter(ctx, p.Cursor, p.Limit+1)
	list.Items, list.NextCursor = page.Cut(p, drafts, func(d api.Draft) (api.Draft, ids.ID) { return d, d.ThreadID })
	return list, err
}

// Readable implements inbox.Drafts.
func (d *Drafts) Readable(ctx context.Context) ([]api.Draft, error) {
	return d.readableAfter(ctx, ids.None, math.MaxInt)
}

// readableAfter returns the first drafts in readable threads after a thread id.
func (d *Drafts) readableAfter(ctx context.Context, after ids.ID, limit int) (drafts []api.Draft, err error) {
	for len(drafts) < limit {
		wanted := limit - len(drafts)
		rows, err := d.queries.Drafts(ctx, sqlcgen.DraftsParams{
			PrincipalID: actor.From(ctx).ID, After: after, Max: int64(wanted),
		})
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			readable, err := d.Authorizer.Allows(ctx, authorize.PersonalUpdate, authorize.Thread(row.ThreadID))
			if err != nil {
				return nil, err
			}
			if after = row.ThreadID; readable {
				drafts = append(drafts, draftView(row))
			}
		}
		if len(rows) < wanted {
			break
		}
	}
	return drafts, nil
}

// InDraft implements files.Drafts.
func (d *Drafts) InDraft(ctx context.Context, principalID ids.ID, fileIDs []ids.ID) ([]ids.ID, error) {
	drafted, err := d.queries.FilesInDrafts(ctx, principalID)
	return slices.DeleteFunc(ids.Set(drafted), func(id ids.ID) bool { return !slices.Contains(fileIDs, id) }), err
}

func draftView(row sqlcgen.Draft) api.Draft {
	return api.Draft{
		ThreadID: row.ThreadID, ContentMd: row.ContentMd, FileIDs: row.FileIDs,
		ReplyToMessageID: row.ReplyToMessageID, Revision: row.Revision, UpdatedAt: row.UpdatedAt,
	}
}
