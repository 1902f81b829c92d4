package app

import (
	"cmp"
	"context"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/txn"
	"example.com/bothy/services/server/internal/modules/authz"
	"example.com/bothy/services/server/internal/modules/chat"
	"example.com/bothy/services/server/internal/modules/chat/adapters/postgres/sqlcgen"
)

// Directory implements authz.Structure and the lookups of chat.Directory. It
// needs no authorizer, because the authorizer is built on it.
type Directory struct {
	queries        *sqlcgen.Queries
	directDays     int
	spaces         *authorize.Cache[ids.ID, sqlcgen.Space]
	allSpaces      *authorize.Shared[[]sqlcgen.Space]
	channels       *authorize.Cache[ids.ID, chat.Channel]
	threadChannels *authorize.Cache[ids.ID, ids.ID]
	inSpaces       *authorize.Shared[listing]
	dms            *authorize.Cache[ids.ID, listing]
}

// listing holds channels, oldest first, in both forms that callers ask for.
type listing struct {
	channels []chat.Channel
	places   []authz.Place
}

func (l *listing) add(c chat.Channel) {
	l.channels, l.places = append(l.channels, c), append(l.places, placeOf(c))
}

// NewDirectory returns the directory in db. Its direct conversations keep messages for directDays, or with zero for good.
func NewDirectory(db *txn.DB, directDays int) *Directory {
	d := &Directory{queries: sqlcgen.New(db), directDays: directDays}
	d.spaces = authorize.NewCache(func(ctx context.Context, id ids.ID) (sqlcgen.Space, error) {
		space, err := d.queries.Space(ctx, id)
		return space, errs.OrMissing(err)
	})
	d.allSpaces = authorize.NewShared(d.queries.Spaces)
	d.channels = authorize.NewCache(func(ctx context.Context, id ids.ID) (chat.Channel, error) {
		row, err := d.queries.Channel(ctx, id)
		if err != nil || row.SpaceID == ids.None {
			return d.channelView(row, sqlcgen.Space{}), errs.OrMissing(err)
		}
		space, err := d.spaces.Get(ctx, row.SpaceID)
		return d.channelView(row, space), err
	})
	d.threadChannels = authorize.NewCache(func(ctx context.Context, id ids.ID) (ids.ID, error) {
		thread, err := d.queries.Thread(ctx, id)
		return thread.ChannelID, errs.OrMissing(err)
	})
	d.inSpaces = authorize.NewShared(func(ctx context.Context) (l listing, err error) {
		rows, err := d.queries.SpaceChannels(ctx)
		for _, row := range rows {
			l.add(d.channelView(row.Channel, row.Space))
		}
		return l, err
	})
	d.dms = authorize.NewCache(func(ctx context.Context, principalID ids.ID) (l listing, err error) {
		rows, err := d.queries.DMsOf(ctx, principalID)
		for _, row := range rows {
			l.add(d.channelView(row, sqlcgen.Space{}))
		}
		return l, err
	})
	return d
}

// Channel implements chat.Directory.
func (d *Directory) Channel(ctx context.Context, id ids.ID) (chat.Channel, error) {
	return d.channels.Get(ctx, id)
}

// ChannelOf implements chat.Directory.
func (d *Directory) ChannelOf(ctx context.Context, threadID ids.ID) (chat.Channel, error) {
	id, err := d.threadChannels.Get(ctx, threadID)
	if err != nil {
		return chat.Channel{}, err
	}
	return d.Channel(ctx, id)
}

// SpacePlace implements authz.Structure.
func (d *Directory) SpacePlace(ctx context.Context, id ids.ID) (authz.Place, error) {
	_, err := d.spaces.Get(ctx, id)
	return authz.Place{SpaceID: id}, err
}

// ChannelPlace implements authz.Structure.
func (d *Directory) ChannelPlace(ctx context.Context, id ids.ID) (authz.Place, error) {
	channel, err := d.Channel(ctx, id)
	return placeOf(channel), err
}

// ThreadPlace implements authz.Structure.
func (d *Directory) ThreadPlace(ctx context.Context, id ids.ID) (authz.Place, error) {
	channel, err := d.ChannelOf(ctx, id)
	return placeOf(channel), err
}

// ChannelPlaces implements authz.Structure.
func (d *Directory) ChannelPlaces(ctx context.Context) ([]authz.Place, error) {
	inSpaces, err := d.inSpaces.Get(ctx)
	return inSpaces.places, err
}

// DMPlaces implements authz.Structure.
func (d *Directory) DMPlaces(ctx context.Context, principalID ids.ID) ([]authz.Place, error) {
	dms, err := d.dms.Get(ctx, principalID)
	return dms.places, err
}

func placeOf(c chat.Channel) authz.Place {
	return authz.Place{
		SpaceID: c.SpaceID, ChannelID: c.ID, Private: c.Private, ReadOnly: c.ReadOnly, Archived: c.Archived,
		Operator: c.Operator, MemberIDs: c.MemberIDs, OnlyManagersPost: c.Posting == api.PostingManagers,
	}
}

// channelView adds to a channel what it inherits from its space, which is zero for a direct conversation.
func (d *Directory) channelView(c sqlcgen.Channel, space sqlcgen.Space) chat.Channel {
	operator := c.OperatorAgentID
	if operator == ids.None && !c.Private {
		operator = space.DefaultOperatorAgentID
	}
	if c.Kind == api.ChannelKindDm && d.directDays > 0 {
		c.RetentionDays = &d.directDays
	}
	keptDays := *cmp.Or(c.RetentionDays, &space.RetentionDays)
	return chat.Channel{Operator: operator, KeptDays: keptDays, Channel: api.Channel{
		ID: c.ID, SpaceID: c.SpaceID, Name: c.Name, Kind: c.Kind, MemberIDs: c.MemberIDs, HasGuests: c.HasGuests,
		Private: c.Private, ReadOnly: c.ReadOnly, Archived: c.Archived, Topic: c.Topic, Prompt: c.Prompt,
		Posting: c.Posting, MainThreadID: c.MainThreadID, OperatorAgentID: c.OperatorAgentID,
		RequireMention: c.RequireMention, ThreadRequireMention: c.ThreadRequireMention, AutoThread: c.AutoThread,
		AllowHandoffs: c.AllowHandoffs, AutoJoin: new(c.AutoJoin), RetentionDays: c.RetentionDays,
		Version: c.Version, CreatedAt: c.CreatedAt,
	}}
}
