// Package inbox is the port of the module that keeps what is each person's
// own: their drafts, how far they have read, what they follow, their inbox and
// their choices about channels.
package inbox

import (
	"context"
	"time"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
)

// Drafts are the unsent texts of the actor.
type Drafts interface {
	// Readable returns the drafts in threads that the actor can read, by thread.
	Readable(ctx context.Context) ([]api.Draft, error)
	// Discard removes the draft for a thread, if there is one, when the unit of
	// work commits. Unless revisions is nil, the draft must have one of them. It
	// checks no permission and costs no round trip.
	Discard(ctx context.Context, threadID ids.ID, revisions []ids.ID)
	// WrittenSince returns those of the threads in which anybody has a draft that was saved at or after that time.
	// It checks no permission.
	WrittenSince(ctx context.Context, threadIDs []ids.ID, since time.Time) ([]ids.ID, error)
}

// ReadStates say how far the actor has read. The methods check no permission.
type ReadStates interface {
	// Of returns the read state of each of the threads.
	Of(ctx context.Context, threads ...api.Thread) ([]api.ReadState, error)
	// LastRead returns up to limit of the threads that the actor has read last.
	LastRead(ctx context.Context, limit int) ([]ids.ID, error)
}

// UnreadCounter is what inbox needs from the module that keeps messages.
type UnreadCounter interface {
	// CountUnread fills in the two counts of each state, for the reader at the same index.
	CountUnread(ctx context.Context, readerIDs []ids.ID, states []api.ReadState) error
}

// Items tell what is new for the actor.
type Items interface {
	// UnreadThreads returns the threads of up to limit of the newest unread items, those of muted channels too.
	// It adds up to limit threads with messages too new to have their items, which the actor may be unable to read.
	UnreadThreads(ctx context.Context, limit int) ([]ids.ID, error)
}

// Preferences are the actor's choices about channels.
type Preferences interface {
	// Readable returns those about channels that the actor can read, by channel.
	Readable(ctx context.Context) ([]api.ChannelPreferences, error)
}

// Messages is what the inbox needs from the module that keeps messages. The methods check no permission.
type Messages interface {
	// Outlines returns those of the messages that exist, the deleted ones too, without their content.
	// Of the author they have only the id.
	Outlines(ctx context.Context, messageIDs []ids.ID) ([]api.Message, error)
	// IDsAfter returns up to limit ids of messages above that id, ascending.
	IDsAfter(ctx context.Context, after ids.ID, limit int) ([]ids.ID, error)
	// IDsBelow returns the ids of the last undeleted messages of a thread below that thread_seq, up to limit.
	IDsBelow(ctx context.Context, threadID ids.ID, threadSeq int64, limit int) ([]ids.ID, error)
	// LoadAsCaller returns those of the messages that exist, as REST shows them to the actor.
	LoadAsCaller(ctx context.Context, messageIDs ...ids.ID) ([]api.Message, error)
}

// Runs is what the inbox needs from the module that keeps runs. The runs come without their text and steps.
type Runs interface {
	Cards
	// ByIDs returns those of the runs that exist. It checks no permission.
	ByIDs(ctx context.Context, runIDs []ids.ID) ([]api.Run, error)
	// OfMessages returns the runs whose anchor or reply is among the messages. It checks no permission.
	OfMessages(ctx context.Context, messageIDs []ids.ID) ([]api.Run, error)
	// OpenCards returns the questions and approvals in those channels that the actor can answer, the oldest first.
	OpenCards(ctx context.Context, channelIDs []ids.ID) ([]Card, error)
}

// Card is a question or an approval that a run waits on.
type Card struct {
	Run     api.Run
	Message api.Message
}

// RunsRemoved is published in the unit of work in which runs leave.
type RunsRemoved struct {
	// Items name each run with its starter.
	Items []ItemKey
}
