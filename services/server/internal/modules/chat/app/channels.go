package app

import (
	"cmp"
	"context"
	"slices"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/actor"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/kernel/eventlog"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/input"
	"example.com/bothy/services/server/internal/kernel/page"
	"example.com/bothy/services/server/internal/kernel/txn"
	"example.com/bothy/services/server/internal/modules/chat"
	"example.com/bothy/services/server/internal/modules/chat/adapters/postgres/sqlcgen"
	"example.com/bothy/services/server/internal/platform/core"
)

// channelPage returns one page of channels that the caller can read.
func (s *Service) channelPage(
	ctx context.Context, p page.Request, channels []chat.Channel,
) (list api.ChannelList, err error) {
	channels, list.NextCursor = page.Of(p, channels, func(c chat.Channel) ids.ID { return c.ID })
	list.Items, err = s.channelsWithAccess(ctx, channels)
	return list, err
}

// Channels lists the readable channels of a space.
func (s *Service) Channels(ctx context.Context, spaceID ids.ID, p page.Request) (api.ChannelList, error) {
	if err := s.Authorizer.Require(ctx, authorize.SpaceRead, authorize.Space(spaceID)); err != nil {
		return api.ChannelList{}, err
	}
	channels, err := s.visibleChannels(ctx)
	if err != nil {
		return api.ChannelList{}, err
	}
	return s.channelPage(ctx, p, slices.DeleteFunc(channels, func(c chat.Channel) bool { return c.SpaceID != spaceID }))
}

// GetChannel returns a channel that the caller can read.
func (s *Service) GetChannel(ctx context.Context, id ids.ID) (api.Channel, error) {
	if err := s.Authorizer.Require(ctx, authorize.ChannelRead, authorize.Channel(id)); err != nil {
		return api.Channel{}, err
	}
	channel, err := s.Channel(ctx, id)
	if err != nil {
		return api.Channel{}, err
	}
	return s.channelWithAccess(ctx, channel)
}

// CreateChannel adds a channel to a space.
func (s *Service) CreateChannel(ctx context.Context, spaceID ids.ID, request api.ChannelCreate) (api.Channel, error) {
	create := func(ctx context.Context) (none api.Channel, err error) {
		if request.Kind == api.ChannelKindDm {
			return none, errs.Invalid("/kind", "invalid",
				"Must be text or forum. POST /dms opens a direct conversation.")
		}
		p := sqlcgen.CreateChannelParams{
			ID:            ids.New(),
			SpaceID:       spaceID,
			Kind:          cmp.Or(request.Kind, api.ChannelKindText),
			Private:       request.Private,
			Topic:         request.Topic,
			Posting:       request.Posting,
			AutoJoin:      request.AutoJoin == nil || *request.AutoJoin,
			AllowHandoffs: request.AllowHandoffs,
		}
		if p.Name, err = input.Label("/name", request.Name); err != nil {
			return none, err
		}
		p.NameKey = input.NameKey(p.Name)
		if err := s.checkNameFree(ctx, spaceID, p.ID, p.NameKey); err != nil {
			return none, err
		}
		channel, err := s.insertChannel(ctx, p, actor.From(ctx).ID)
		if err != nil {
			return none, err
		}
		if channel.Private {
			if err := s.rights.KeepAccess(ctx, placeOf(channel)); err != nil {
				return none, err
			}
		}
		if err := s.rights.AnnounceNew(ctx, placeOf(channel)); err != nil {
			return none, err
		}
		if err := txn.Publish(ctx, chat.ChannelCreated{ChannelID: channel.ID}); err != nil {
			return none, err
		}
		if err := s.auditChannel(ctx, "channel.created", chat.Channel{}, channel); err != nil {
			return none, err
		}
		return s.channelWithAccess(ctx, channel)
	}
	return core.Administer(ctx, s.Services, authorize.ChannelCreate, authorize.Space(spaceID), create)
}

func (s *Service) insertChannel(
	ctx context.Context, p sqlcgen.CreateChannelParams, createdBy ids.ID,
) (none chat.Channel, err error) {
	p.CreatedAt, p.Posting = cmp.Or(p.CreatedAt, s.Clock.Now()), cmp.Or(p.Posting, api.PostingWriters)
	if p.Kind != api.ChannelKindForum {
		p.MainThreadID = ids.New()
	}
	if p.HasGuests, err = s.guestReads(ctx, p); err != nil {
		return none, err
	}
	if _, err := s.queries.CreateChannel(ctx, p); err != nil {
		return none, err
	}
	channel, err := s.Channel(ctx, p.ID)
	if err != nil {
		return none, err
	}
	if p.MainThreadID != ids.None {
		// It records no operator: a main thread always follows its channel.
		if err := s.queries.CreateThread(ctx, sqlcgen.CreateThreadParams{
			ID: p.MainThreadID, ChannelID: p.ID, Kind: api.ThreadKindMain, TitleSource: api.TitleSourceDerived,
			TagIDs: []ids.ID{}, CreatedBy: createdBy, CreatedAt: p.CreatedAt,
		}); err != nil {
			return none, err
		}
	}
	return channel, s.announceChannel(ctx, api.EventTypeChannelCreated, channel)
}

func (s *Service) checkNameFree(ctx context.Context, spaceID, id ids.ID, key string) error {
	visible, err := s.Authorizer.VisibleChannels(ctx)
	if err != nil {
		return err
	}
	taken, err := s.queries.ChannelNameTaken(ctx, sqlcgen.ChannelNameTakenParams{
		SpaceID: spaceID, ID: id, NameKey: key, VisibleChannelIDs: visible,
	})
	if taken {
		return errNameTaken("channel in this space")
	}
	return err
}

// UpdateChannel changes a channel.
func (s *Service) UpdateChannel(
	ctx context.Context, id ids.ID, ifMatch string, request api.ChannelUpdate,
) (api.Channel, error) {
	update := func(ctx context.Context) (none api.Channel, err error) {
		before, err := s.Channel(ctx, id)
		if err != nil {
			return none, err
		}
		if err := input.IfMatch(ifMatch, before.Version); err != nil {
			return none, err
		}
		if err := s.patchChannel(ctx, before.Channel, request); err != nil {
			return none, err
		}
		after, err := s.Channel(ctx, id)
		if err != nil {
			return none, err
		}
		if err := s.announceChannel(ctx, api.EventTypeChannelUpdated, after); err != nil {
			return none, err
		}
		if replaced(before.Topic, after.Topic) || replaced(before.Prompt, after.Prompt) {
			redaction := eventlog.Redaction{
				Kind:    "channel",
				ID:      id,
				Payload: api.ChannelPayload{Channel: after.Channel},
			}
			if err := s.Events.Redact(ctx, redaction); err != nil {
				return none, err
			}
		}
		if err := announcePeriod(ctx, before.KeptDays, after.KeptDays); err != nil {
			return none, err
		}
		if after.Private && !before.Private {
			if err := s.rights.KeepAccess(ctx, placeOf(after)); err != nil {
				return none, err
			}
		}
		if err := s.rights.Announce(ctx, placeOf(before), placeOf(after)); err != nil {
			return none, err
		}
		// If a guest has gained or lost the channel, has_guests and the version have changed again.
		if after, err = s.Channel(ctx, id); err != nil {
			return none, err
		}
		if err := s.auditChannel(ctx, "channel.updated", before, after); err != nil {
			return none, err
		}
		return s.channelWithAccess(ctx, after)
	}
	return core.Administer(ctx, s.Services, authorize.ChannelUpdate, authorize.Channel(id), update)
}

// replaced tells whether a change takes back a text, which stored events must then lose too.
func replaced(before, after string) bool { return before != "" && before != after }

func (s *Service) patchChannel(ctx context.Context, c api.Channel, request api.ChannelUpdate) error {
	keyBefore := input.NameKey(c.Name)
	if err := input.PatchLabel("/name", &c.Name, request.Name); err != nil {
		return err
	}
	key := input.NameKey(c.Name)
	if key != keyBefore {
		if err := s.checkNameFree(ctx, c.SpaceID, c.ID, key); err != nil {
			return err
		}
	}
	if err := s.patchOperator(ctx, "/operator_agent_id", &c.OperatorAgentID,
		request.OperatorAgentID, request.ClearOperator); err != nil {
		return err
	}
	if request.RetentionDays != nil && request.ClearRetention {
		return errs.Invalid("/retention_days", "invalid", "Either set the period or clear it, not both.")
	} else if request.RetentionDays != nil || request.ClearRetention {
		c.RetentionDays = request.RetentionDays
	}
	input.Patch(&c.Topic, request.Topic)
	input.Patch(&c.Prompt, request.Prompt)
	input.Patch(&c.Private, request.Private)
	input.Patch(&c.ReadOnly, request.ReadOnly)
	input.Patch(&c.Archived, request.Archived)
	input.Patch(&c.RequireMention, request.RequireMention)
	input.Patch(&c.ThreadRequireMention, request.ThreadRequireMention)
	input.Patch(&c.AutoThread, request.AutoThread)
	input.Patch(&c.AllowHandoffs, request.AllowHandoffs)
	_, err := s.queries.UpdateChannel(ctx, sqlcgen.UpdateChannelParams{
		ID: c.ID, Name: c.Name, NameKey: key, Private: c.Private, ReadOnly: c.ReadOnly, Archived: c.Archived,
		Topic: c.Topic, Prompt: c.Prompt, OperatorAgentID: c.OperatorAgentID,
		Posting: cmp.Or(request.Posting, c.Posting), AutoJoin: *cmp.Or(request.AutoJoin, c.AutoJoin),
		RequireMention: c.RequireMention, ThreadRequireMention: c.ThreadRequireMention, AutoThread: c.AutoThread,
		AllowHandoffs: c.AllowHandoffs, RetentionDays: c.RetentionDays,
	})
	return err
}

func (s *Service) announceChannel(ctx context.Context, eventType api.EventType, c chat.Channel) error {
	return s.Events.Append(ctx, eventlog.Event{
		Type:     eventType,
		Scope:    c.Scope(ids.None),
		Resource: api.EventResource{Kind: "channel", ID: c.ID, Version: c.Version},
		Receive:  authorize.ChannelRead,
		Payload:  api.ChannelPayload{Channel: c.Channel},
	})
}
