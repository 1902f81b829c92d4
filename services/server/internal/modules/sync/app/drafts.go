package app

import (
	"context"
	"slices"

	"github.com/go-json-experiment/json"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/actor"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/kernel/eventlog"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/page"
	"example.com/bothy/services/server/internal/kernel/txn"
	"example.com/bothy/services/server/internal/modules/messaging"
	"example.com/bothy/services/server/internal/modules/sync/adapters/postgres/sqlcgen"
)

// DraftFiles implements files.Drafts. It stands apart from Service because
// files is built before the modules that Service needs.
type DraftFiles struct{ queries *sqlcgen.Queries }

// NewDraftFiles returns the drafts in db.
func NewDraftFiles(db *txn.DB) DraftFiles { return DraftFiles{sqlcgen.New(db)} }

// InDraft implements files.Drafts.
func (d DraftFiles) InDraft(ctx context.Context, principalID ids.ID, fileIDs []ids.ID) ([]ids.ID, error) {
	drafted, err := d.queries.FilesInDrafts(ctx, principalID)
	return slices.DeleteFunc(ids.Set(drafted), func(id ids.ID) bool { return !slices.Contains(fileIDs, id) }), err
}

// PutDraft saves the caller's draft for a thread.
func (s *Service) PutDraft(ctx context.Context, threadID ids.ID, request api.DraftPut) (none api.Draft, err error) {
	if err := s.Authorizer.Require(ctx, authorize.PersonalUpdate, authorize.Thread(threadID)); err != nil {
		return none, err
	}
	switch limits := s.Config.Message; {
	case int64(len(request.ContentMd)) > limits.MaxContentBytes:
		return none, errs.New(errs.PayloadTooLarge,
			"The text is longer than message.max_content_bytes (%d bytes).", limits.MaxContentBytes)
	case len(request.FileIDs) > limits.MaxAttachments:
		return none, errs.Invalid("/file_ids", "limit_reached",
			"At most %d files (message.max_attachments).", limits.MaxAttachments)
	}
	draft := api.Draft{
		ThreadID:  threadID,
		ContentMd: request.ContentMd,
		FileIDs:   append([]ids.ID{}, request.FileIDs...),
		UpdatedAt: s.Clock.Now(),
	}
	return draft, s.DB.Run(ctx, func(ctx context.Context) error {
		id, err := s.queries.PutDraft(ctx, sqlcgen.PutDraftParams{
			ID:          ids.New(),
			PrincipalID: actor.From(ctx).ID,
			ThreadID:    threadID,
			ContentMd:   draft.ContentMd,
			FileIDs:     draft.FileIDs,
			UpdatedAt:   draft.UpdatedAt,
		})
		if err != nil {
			return err
		}
		return s.announceDraft(ctx, api.EventTypeDraftUpdated, id, draft)
	})
}

// DeleteDraft discards the caller's draft for a thread.
func (s *Service) DeleteDraft(ctx context.Context, threadID ids.ID) error {
	if err := s.Authorizer.Require(ctx, authorize.PersonalUpdate, authorize.Thread(threadID)); err != nil {
		return err
	}
	return s.DB.Run(ctx, func(ctx context.Context) error { return s.deleteDraft(ctx, threadID) })
}

// OnMessagePosted discards the draft that a message was written from.
func (s *Service) OnMessagePosted(ctx context.Context, event messaging.MessagePosted) error {
	if !event.ClearDraft {
		return nil
	}
	return s.deleteDraft(ctx, event.ThreadID)
}

func (s *Service) deleteDraft(ctx context.Context, threadID ids.ID) error {
	deleted, err := s.queries.DeleteDraft(ctx, sqlcgen.DeleteDraftParams{
		PrincipalID: actor.From(ctx).ID, ThreadID: threadID,
	})
	if err != nil || len(deleted) == 0 {
		return err
	}
	return s.announceDraft(
		ctx,
		api.EventTypeDraftDeleted,
		deleted[0],
		api.Draft{ThreadID: threadID, UpdatedAt: s.Clock.Now()},
	)
}

// announceDraft leaves only the newest text of a draft in the log. Otherwise
// what someone typed would outlive the message that they sent and deleted.
func (s *Service) announceDraft(ctx context.Context, eventType api.EventType, id ids.ID, draft api.Draft) error {
	blank := api.DraftPayload{Draft: api.Draft{ThreadID: draft.ThreadID, UpdatedAt: draft.UpdatedAt}}
	if err := s.Events.Redact(ctx, eventlog.Redaction{Kind: "draft", ID: id, Payload: blank}); err != nil {
		return err
	}
	event := eventlog.Event{
		Type:     eventType,
		Resource: api.EventResource{Kind: "draft", ID: id},
		Payload:  api.DraftPayload{Draft: draft},
	}
	encoded, err := json.Marshal(event.Payload)
	if err != nil {
		return err
	}
	if int64(len(encoded)) > s.Config.Sync.EventPayloadMaxBytes {
		event.Payload, event.Truncated = blank, true
	}
	return s.tellSelf(ctx, draft.ThreadID, event)
}

// tellSelf appends an event for the actor's other devices.
func (s *Service) tellSelf(ctx context.Context, threadID ids.ID, event eventlog.Event) error {
	channel, err := s.Channels.ChannelOf(ctx, threadID)
	if err != nil {
		return err
	}
	event.Scope, event.Receive, event.Audience = channel.Scope(threadID), authorize.PersonalUpdate, actor.From(ctx).ID
	return s.Events.Append(ctx, event)
}

// Drafts lists the caller's drafts.
func (s *Service) Drafts(ctx context.Context, p page.Request) (list api.DraftList, err error) {
	if err := s.Authorizer.Require(ctx, authorize.PersonalList, authorize.Instance()); err != nil {
		return list, err
	}
	drafts, err := s.readableDrafts(ctx)
	list.Items, list.NextCursor = page.Of(p, drafts, func(d api.Draft) ids.ID { return d.ThreadID })
	return list, err
}

func (s *Service) readableDrafts(ctx context.Context) (drafts []api.Draft, err error) {
	rows, err := s.queries.Drafts(ctx, actor.From(ctx).ID)
	if err != nil {
		return nil, err
	}
	for _, row := range rows {
		if readable, err := s.Authorizer.Allows(
			ctx,
			authorize.PersonalUpdate,
			authorize.Thread(row.ThreadID),
		); err != nil {
			return nil, err
		} else if readable {
			drafts = append(drafts, api.Draft{
				ThreadID: row.ThreadID, ContentMd: row.ContentMd, FileIDs: row.FileIDs, UpdatedAt: row.UpdatedAt,
			})
		}
	}
	return drafts, nil
}
