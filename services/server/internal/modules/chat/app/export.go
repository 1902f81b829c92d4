package app

import (
	"context"
	"math"
	"slices"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/lifecycle"
	"example.com/bothy/services/server/internal/modules/chat"
	"example.com/bothy/services/server/internal/modules/chat/adapters/postgres/sqlcgen"
)

// OnExport adds the direct conversations of a person, also those in which they have written nothing. Channels and
// threads reach an export through chat.Exporter, because they are written in one order with their messages.
func (s *Service) OnExport(ctx context.Context, e lifecycle.Export) error {
	if !e.Private() {
		return nil
	}
	places, err := s.DMPlaces(ctx, e.PersonID)
	if err != nil {
		return err
	}
	for _, place := range places {
		readable, err := e.Reads(ctx, place.ChannelID)
		if err == nil && readable {
			err = e.Add("direct_conversations", exportedConversation{place.ChannelID, place.MemberIDs})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

type exportedConversation struct {
	ChannelID ids.ID   `json:"channel_id"`
	MemberIDs []ids.ID `json:"member_ids"`
}

// ChannelsFor implements chat.Exporter.
func (s *Service) ChannelsFor(ctx context.Context, personID ids.ID) (channelIDs []ids.ID, err error) {
	inSpaces, err := s.ChannelPlaces(ctx)
	if err != nil {
		return nil, err
	}
	direct, err := s.DMPlaces(ctx, personID)
	for _, place := range slices.Concat(inSpaces, direct) {
		channelIDs = append(channelIDs, place.ChannelID)
	}
	return channelIDs, err
}

// Labels implements chat.Exporter.
func (s *Service) Labels(ctx context.Context, channel chat.Channel) (spaceName string, tags []api.Tag, err error) {
	if channel.SpaceID == ids.None {
		return "", nil, nil
	}
	space, err := s.queries.Space(ctx, channel.SpaceID)
	if err != nil {
		return "", nil, err
	}
	rows, err := s.queries.Tags(ctx, sqlcgen.TagsParams{ChannelID: channel.ID, Fetch: math.MaxInt64})
	for _, row := range rows {
		tags = append(tags, tagView(row))
	}
	return space.Name, tags, err
}

// CountMessages implements chat.Exporter.
func (s *Service) CountMessages(ctx context.Context, channelIDs []ids.ID) (int64, error) {
	return s.replanned.CountMessagesOfChannels(ctx, channelIDs)
}

// ThreadsAfter implements chat.Exporter.
func (s *Service) ThreadsAfter(ctx context.Context, channelID, after ids.ID, limit int) ([]chat.Thread, error) {
	rows, err := s.queries.ExportThreads(ctx, sqlcgen.ExportThreadsParams{
		ChannelID: channelID, After: after, Fetch: int64(limit),
	})
	threads := make([]chat.Thread, len(rows))
	for i, row := range rows {
		threads[i] = threadView(row)
	}
	return threads, err
}

// ChannelsOfThreads implements chat.Exporter.
func (s *Service) ChannelsOfThreads(ctx context.Context, threadIDs []ids.ID) ([]ids.ID, error) {
	return s.queries.ChannelsOfThreads(ctx, threadIDs)
}
