package chat

import (
	"context"
	"time"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
)

// Importer adds the places of a history from elsewhere. It checks no permission, and takes names that are valid.
type Importer interface {
	// SpaceNamed returns the space with that name and its channels, or errs.Missing.
	SpaceNamed(ctx context.Context, name string) (api.Space, []Channel, error)
	// ConversationOf returns the direct conversation of those people, or errs.Missing.
	ConversationOf(ctx context.Context, memberIDs []ids.ID) (Channel, error)
	// ThreadsUnder returns the id of the thread under each of the messages that has one, wherever it is now.
	ThreadsUnder(ctx context.Context, parentIDs []ids.ID) (map[ids.ID]ids.ID, error)

	// ImportSpace adds a space, in a unit of work that has raised the directory version.
	ImportSpace(ctx context.Context, name string) (api.Space, error)
	// ImportChannel adds a channel or a direct conversation in such a unit.
	ImportChannel(ctx context.Context, channel ImportedChannel) (Channel, error)
	// ImportThreads adds threads to a channel whose main thread is locked. They count as locked, and have no events.
	ImportThreads(ctx context.Context, channelID ids.ID, threads []ImportedThread) error
	// ImportTags returns the ids of the tags of a forum by these names, and adds those that it lacks. They stay until
	// the unit of work ends, in which it comes before the locks of threads.
	ImportTags(ctx context.Context, channelID ids.ID, names []string) (map[string]ids.ID, error)
	// NextImportedSeq is ThreadLocker.NextSeq for a message that was written at that time.
	NextImportedSeq(ctx context.Context, thread *Thread, writtenAt time.Time) int64
}

// ImportedChannel describes a channel of a space, or with MemberIDs a direct conversation.
type ImportedChannel struct {
	SpaceID                     ids.ID
	Kind                        api.ChannelKind
	Posting                     api.Posting
	Name, Topic                 string
	Private, Archived, AutoJoin bool
	MemberIDs                   []ids.ID
	CreatedBy                   ids.ID
	CreatedAt                   time.Time
}

// ImportedThread describes a thread. Without a Title it derives one from the Quoted message.
type ImportedThread struct {
	ID, Parent, Quoted ids.ID
	Title, QuotedText  string
	Closed             bool
	// TagIDs are a set of what ImportTags has returned.
	TagIDs    []ids.ID
	CreatedBy ids.ID
	CreatedAt time.Time
}
