package chat

import (
	"context"
	"time"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
)

// Periods finds channels by how long they keep messages. It checks no permission.
type Periods interface {
	// LimitedChannels returns the channels and direct conversations whose KeptDays is not zero.
	LimitedChannels(ctx context.Context) ([]ids.ID, error)
	// InheritingChannels returns the channels of a space that have no period of their own. For ids.None it returns
	// all direct conversations.
	InheritingChannels(ctx context.Context, spaceID ids.ID) ([]ids.ID, error)
}

// Trimmer is what the removal of messages needs of their threads. It checks no permission.
type Trimmer interface {
	// LockWithDependents locks those of the threads that still exist, and the ones that hang under one of the
	// messages or quote it.
	LockWithDependents(ctx context.Context, threadIDs, messageIDs []ids.ID) (map[ids.ID]*Thread, error)
	// EmptyThreads returns up to limit threads of a channel that are older than that time and have no messages, in
	// the order of their ids. A main thread is never among them.
	EmptyThreads(ctx context.Context, channelID ids.ID, before time.Time, after ids.ID, limit int) ([]ids.ID, error)
	// Unquote empties the titles that were derived from messages which are now tombstones, wherever they were copied.
	Unquote(ctx context.Context, messageIDs []ids.ID) error
	// Trim applies a change to locked threads and announces it. The messages leave in the same unit of work. A thread
	// that stays loses them as its parent and as the source of its title.
	Trim(ctx context.Context, change api.ExpiredPayload, messageIDs []ids.ID) error
}

// PeriodShortened is published when a space or a channel keeps messages for less time than before.
type PeriodShortened struct{}
