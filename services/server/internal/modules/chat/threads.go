package chat

import (
	"context"
	"errors"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/kernel/ids"
)

// ThreadReader reads threads without locking them. Only the methods with
// "readable" in their names check the actor's rights.
type ThreadReader interface {
	// Thread returns a thread, or errs.Missing. A unit of work that has locked it sees its own changes.
	Thread(ctx context.Context, id ids.ID) (Thread, error)
	// ThreadsByID returns those of the threads that exist.
	ThreadsByID(ctx context.Context, threadIDs []ids.ID) (map[ids.ID]api.Thread, error)
	// Ends returns where each of the threads ends.
	Ends(ctx context.Context, threadIDs []ids.ID) (map[ids.ID]ThreadEnd, error)
	// Newest returns the ids of up to perChannel of the newest threads of each channel.
	Newest(ctx context.Context, channelIDs []ids.ID, perChannel int) ([]ids.ID, error)
	// GivenTitles returns the titles of those of the threads whose title a person has written.
	GivenTitles(ctx context.Context, threadIDs []ids.ID) (map[ids.ID]string, error)
	// ThreadUnder returns the thread that hangs under a message, wherever it is now, or ids.None.
	ThreadUnder(ctx context.Context, messageID ids.ID) (ids.ID, error)
	// QuotingThreads returns the threads whose derived title quotes a message.
	QuotingThreads(ctx context.Context, messageID ids.ID) ([]ids.ID, error)

	// ReadableThreads returns those of the threads that the actor can read.
	ReadableThreads(ctx context.Context, threadIDs []ids.ID) ([]api.Thread, error)
	// ReadableThreadsUnder returns the threads under those messages that the actor can read.
	ReadableThreadsUnder(ctx context.Context, parentIDs []ids.ID) ([]api.Thread, error)
	// HideUnreadableTitle returns a thread as the answer to a write. An app that may
	// write but not read gets no derived title, because that quotes a message.
	HideUnreadableTitle(ctx context.Context, thread api.Thread) (api.Thread, error)
}

// ThreadLocker locks threads until the unit of work ends, and changes locked
// ones. Only AuthorizeAndLock checks the actor's rights.
//
// A unit has one *Thread for each thread that it has locked. So all callers in
// the unit see each other's changes, and locking it again costs no statement.
type ThreadLocker interface {
	// Lock waits for the locks, and takes the newest thread first, so that the
	// caller may afterwards lock the main thread that one hangs under. An unknown
	// id gives errs.Missing. If a thread has moved to another channel since ctx
	// was pinned to a permission version, the pin is refreshed.
	Lock(ctx context.Context, threadIDs ...ids.ID) (map[ids.ID]*Thread, error)
	// AuthorizeAndLock requires an action on a resource in a thread, locks that thread
	// and the others, and requires the action again in case the thread has moved.
	AuthorizeAndLock(
		ctx context.Context, action authorize.Action, resource authorize.Resource, others ...ids.ID,
	) (*Thread, error)
	// TryLock leaves out the threads that another unit has locked, instead of
	// waiting for them. The caller must look for moved threads itself.
	TryLock(ctx context.Context, threadIDs ...ids.ID) (map[ids.ID]*Thread, error)
	// LockCached costs no round trip. It returns the threads as this process last
	// committed them, or ErrNotCached, and defers the lock. If a thread has changed
	// or another unit has locked it, the next statement or the commit fails. So it
	// is only for the first lock of a txn.Optimistic attempt. The caller must look
	// for moved threads itself.
	LockCached(ctx context.Context, threadIDs ...ids.ID) (map[ids.ID]*Thread, error)

	// Create validates and adds a thread, which counts as locked.
	Create(ctx context.Context, request NewThread) (*Thread, error)
	// NextSeq takes the next place in a locked thread. It costs no round trip.
	NextSeq(ctx context.Context, thread *Thread) int64
	// Reopen opens a locked thread that is closed.
	Reopen(ctx context.Context, thread *Thread) error
	// SetLastAgent records the agent that now runs in a locked thread.
	SetLastAgent(ctx context.Context, thread *Thread, agentID ids.ID) error
	// QuoteIfUntitled derives the title of a locked thread from a new message in it, if the thread was opened with
	// neither a title nor a message to quote. Any other thread costs no statement.
	QuoteIfUntitled(ctx context.Context, thread *Thread, message *api.Message) error
	// Requote locks the threads whose titles quote a message, and derives the titles again.
	Requote(ctx context.Context, message api.Message) error
}

// ErrNotCached says that ThreadLocker.LockCached has locked nothing, and the threads have to be read.
var ErrNotCached = errors.New("the thread is not cached")

// Thread is a thread with what only the server needs.
type Thread struct {
	api.Thread
	// TitleMessageID is the message that a derived title was taken from.
	TitleMessageID ids.ID
	// LastAgentID is the agent that last ran here.
	LastAgentID ids.ID
}

// ThreadEnd is what a read state tells of its thread.
type ThreadEnd struct {
	// LastSeq is the thread_seq of the newest message.
	LastSeq int64
	// ImportedSeq is how far everybody has read, because all messages up to there are imported.
	ImportedSeq int64
	Closed      bool
}

// LastAgentListens reports whether a message that mentions nobody is meant for the agent that last ran in the thread.
func (t *Thread) LastAgentListens(channel Channel) bool {
	return t.LastAgentID != ids.None && t.Kind != api.ThreadKindMain && !channel.ThreadRequireMention
}

// OperatorListens reports whether such a message is otherwise meant for the operator of the thread or its channel.
func (t *Thread) OperatorListens(channel Channel) bool {
	return !channel.RequireMention && (t.OperatorAgentID != ids.None || channel.Operator != ids.None)
}

// NewThread describes a thread to create.
type NewThread struct {
	ChannelID ids.ID
	Title     string
	TagIDs    []ids.ID
	// Parent is the message that the thread hangs under, in ParentThreadID.
	Parent, ParentThreadID ids.ID
	// Quoted is the message to derive a title from, and QuotedText its text.
	Quoted     ids.ID
	QuotedText string
	// AgentID is set for the thread of a run, whose Parent is being posted in the same unit of work.
	AgentID ids.ID
}

// ErrParent refuses a parent message that is unknown, deleted or elsewhere, all alike.
func ErrParent() error {
	return errs.Invalid("/parent_message_id", "not_in_main_thread",
		"Must be an undeleted message in the main thread of this channel.")
}

// ThreadMoved is published while the moved thread is locked. Subscribers move
// their copies of its channel.
type ThreadMoved struct {
	ThreadID, ToChannelID ids.ID
	// ToMainThreadID is the main thread of that channel, which is locked too. A forum has none.
	ToMainThreadID ids.ID
}
