package chat

import (
	"context"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
)

// Exporter reads places for an export. It checks no permission.
type Exporter interface {
	// Channel returns a channel, or errs.Missing.
	Channel(ctx context.Context, id ids.ID) (Channel, error)
	// SpaceNamed returns the space with that name and its channels, or errs.Missing.
	SpaceNamed(ctx context.Context, name string) (api.Space, []Channel, error)
	// ChannelsFor returns every channel of a space, and the direct conversations of a person.
	ChannelsFor(ctx context.Context, personID ids.ID) ([]ids.ID, error)
	// Labels returns the name of the space of a channel, and its tags.
	Labels(ctx context.Context, channel Channel) (spaceName string, tags []api.Tag, err error)
	// CountMessages returns how many messages the threads of the channels have, deleted ones included.
	CountMessages(ctx context.Context, channelIDs []ids.ID) (int64, error)
	// ThreadsAfter returns up to limit threads of a channel whose ids follow that one, ascending.
	ThreadsAfter(ctx context.Context, channelID, after ids.ID, limit int) ([]Thread, error)
	// ThreadsByID returns those of the threads that exist.
	ThreadsByID(ctx context.Context, threadIDs []ids.ID) (map[ids.ID]api.Thread, error)
	// ThreadsUnder returns the id of the thread under each of the messages that has one, wherever it is now.
	ThreadsUnder(ctx context.Context, parentIDs []ids.ID) (map[ids.ID]ids.ID, error)
	// ChannelsOfThreads returns the channels that the threads are in now.
	ChannelsOfThreads(ctx context.Context, threadIDs []ids.ID) ([]ids.ID, error)
}
