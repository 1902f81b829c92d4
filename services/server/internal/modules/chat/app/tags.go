package app

import (
	"context"
	"maps"
	"slices"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/kernel/eventlog"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/input"
	"example.com/bothy/services/server/internal/kernel/page"
	"example.com/bothy/services/server/internal/kernel/txn"
	"example.com/bothy/services/server/internal/modules/chat"
	"example.com/bothy/services/server/internal/modules/chat/adapters/postgres/sqlcgen"
)

func tagView(t sqlcgen.ForumTag) api.Tag {
	return api.Tag{ID: t.ID, ChannelID: t.ChannelID, Name: t.Name}
}

// Tags lists the tags of a forum.
func (s *Service) Tags(ctx context.Context, channelID ids.ID, p page.Request) (list api.TagList, err error) {
	if err := s.Authorizer.Require(ctx, authorize.ChannelRead, authorize.Channel(channelID)); err != nil {
		return list, err
	}
	rows, err := s.queries.Tags(ctx, sqlcgen.TagsParams{ChannelID: channelID, Cursor: p.Cursor, Fetch: p.Fetch()})
	list.Items, list.NextCursor = page.Cut(p, rows, func(row sqlcgen.ForumTag) (api.Tag, ids.ID) {
		return tagView(row), row.ID
	})
	return list, err
}

// CreateTag adds a tag to a forum.
func (s *Service) CreateTag(ctx context.Context, channelID ids.ID, typedName string) (api.Tag, error) {
	create := func(ctx context.Context) (sqlcgen.ForumTag, error) {
		name, err := input.Label("/name", typedName)
		if err != nil {
			return sqlcgen.ForumTag{}, err
		}
		return s.queries.CreateTag(ctx, sqlcgen.CreateTagParams{
			ID: ids.New(), ChannelID: channelID, Name: name, NameKey: input.NameKey(name),
		})
	}
	return s.changeTag(ctx, channelID, api.EventTypeChannelTagCreated, create)
}

// RenameTag gives a tag another name.
func (s *Service) RenameTag(ctx context.Context, channelID, id ids.ID, typedName string) (api.Tag, error) {
	rename := func(ctx context.Context) (sqlcgen.ForumTag, error) {
		name, err := input.Label("/name", typedName)
		if err != nil {
			return sqlcgen.ForumTag{}, err
		}
		return s.queries.RenameTag(ctx, sqlcgen.RenameTagParams{
			ID: id, ChannelID: channelID, Name: name, NameKey: input.NameKey(name),
		})
	}
	return s.changeTag(ctx, channelID, api.EventTypeChannelTagUpdated, rename)
}

// DeleteTag removes a tag, also from its posts.
func (s *Service) DeleteTag(ctx context.Context, channelID, id ids.ID) error {
	remove := func(ctx context.Context) (sqlcgen.ForumTag, error) {
		// Deleting first waits for those who are just setting the tag, so their posts are found.
		tag, err := s.queries.DeleteTag(ctx, sqlcgen.DeleteTagParams{ID: id, ChannelID: channelID})
		if err != nil {
			return tag, err
		}
		tagged, err := s.queries.TaggedThreads(ctx, id)
		if err != nil {
			return tag, err
		}
		threads, err := s.Lock(ctx, tagged...)
		if err != nil {
			return tag, err
		}
		for thread := range maps.Values(threads) {
			thread.TagIDs = slices.DeleteFunc(thread.TagIDs, func(other ids.ID) bool { return other == id })
			if err := s.save(ctx, api.EventTypeThreadUpdated, thread); err != nil {
				return tag, err
			}
		}
		tag.Name = ""
		return tag, s.Keys.Redact(ctx, id)
	}
	_, err := s.changeTag(ctx, channelID, api.EventTypeChannelTagDeleted, remove)
	return err
}

func (s *Service) changeTag(
	ctx context.Context,
	channelID ids.ID,
	eventType api.EventType,
	store func(context.Context) (sqlcgen.ForumTag, error),
) (none api.Tag, err error) {
	if err := s.Authorizer.Require(ctx, authorize.TagManage, authorize.Channel(channelID)); err != nil {
		return none, err
	}
	channel, err := s.Channel(ctx, channelID)
	if err != nil {
		return none, err
	} else if channel.Kind != api.ChannelKindForum {
		return none, errs.Invalid("#path/channel_id", "not_a_forum", "Only forums have tags.")
	}
	return txn.Result(ctx, s.DB, func(ctx context.Context) (api.Tag, error) {
		row, err := store(ctx)
		if txn.Violates(err, "forum_tags_channel_id_name_key_key") {
			return none, errNameTaken("tag in this forum")
		} else if err != nil {
			return none, errs.OrMissing(err)
		}
		return tagView(row), s.announceTag(ctx, eventType, row)
	})
}

func (s *Service) announceTag(ctx context.Context, eventType api.EventType, row sqlcgen.ForumTag) error {
	channel, err := s.Channel(ctx, row.ChannelID)
	if err != nil {
		return err
	}
	payload := api.TagPayload{Tag: tagView(row)}
	if eventType != api.EventTypeChannelTagCreated { // The name that it had before leaves the stored events.
		if err := s.Events.Redact(ctx, eventlog.Redaction{Kind: "tag", ID: row.ID, Payload: payload}); err != nil {
			return err
		}
	}
	return s.Events.Append(ctx, eventlog.Event{
		Type: eventType, Scope: channel.Scope(ids.None), Resource: api.EventResource{Kind: "tag", ID: row.ID},
		Receive: authorize.ChannelRead, Payload: payload,
	})
}

// lockTags checks the tags of a post and keeps them from being deleted meanwhile.
func (s *Service) lockTags(ctx context.Context, channel chat.Channel, given []ids.ID) ([]ids.ID, error) {
	tagIDs := ids.Set(given)
	if len(tagIDs) == 0 {
		return tagIDs, nil
	}
	if channel.Kind != api.ChannelKindForum {
		return nil, errs.Invalid("/tag_ids", "not_a_forum", "Only forum posts have tags.")
	}
	found, err := s.queries.LockTags(ctx, sqlcgen.LockTagsParams{ChannelID: channel.ID, IDs: tagIDs})
	if err == nil && len(found) != len(tagIDs) {
		err = errs.Invalid("/tag_ids", "not_found", "One of these is not a tag of this forum.")
	}
	return tagIDs, err
}
