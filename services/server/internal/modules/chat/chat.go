// Package chat is the port of the module that keeps spaces, channels, direct
// conversations and threads.
package chat

import (
	"context"
	"errors"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/kernel/ids"
)

// Directory answers where things are. It checks no permission. Its answers
// are cached by the directory version, and callers must not modify them.
type Directory interface {
	// Channel returns a channel, or errs.Missing.
	Channel(ctx context.Context, id ids.ID) (Channel, error)
	// ChannelOf returns the channel that a thread is in now, or errs.Missing.
	ChannelOf(ctx context.Context, threadID ids.ID) (Channel, error)
	// Overview returns the spaces and the channels that the actor can see.
	Overview(ctx context.Context) ([]api.Space, []api.Channel, error)
}

// Channel is a channel with what it inherits.
type Channel struct {
	api.Channel
	// Operator is the channel's own operator agent, else that of its space.
	Operator ids.ID
}

// Scope places an event in the channel and, unless threadID is zero, in a thread.
func (c Channel) Scope(threadID ids.ID) api.EventScope {
	return api.EventScope{SpaceID: c.SpaceID, ChannelID: c.ID, ThreadID: threadID}
}

// Threads reads and changes threads for other modules. Unless a method says
// otherwise, it checks no permission.
type Threads interface {
	// Thread returns a thread without locking it, or errs.Missing.
	Thread(ctx context.Context, id ids.ID) (Thread, error)
	// Visible returns those of the threads that the actor can read.
	Visible(ctx context.Context, threadIDs []ids.ID) ([]api.Thread, error)
	// Under returns the threads that the actor can read under those messages.
	Under(ctx context.Context, parentIDs []ids.ID) ([]api.Thread, error)
	// ForWriter returns a thread as the answer to a write. An app that may write
	// but not read gets no derived title, because that quotes a message.
	ForWriter(ctx context.Context, thread api.Thread) (api.Thread, error)
	// Newest returns the ids of up to perChannel of the newest threads of each channel.
	Newest(ctx context.Context, channelIDs []ids.ID, perChannel int) ([]ids.ID, error)

	// Lock locks threads until the unit of work ends, the newest first: whoever
	// holds a thread may then still take the one that it hangs under. A thread has
	// one *Thread per unit, so all who locked it see each other's changes, and
	// locking it again costs no statement. An unknown id gives errs.Missing.
	// If a thread has moved since ctx was pinned, the pin is refreshed.
	Lock(ctx context.Context, threadIDs ...ids.ID) (map[ids.ID]*Thread, error)
	// LockFor requires an action on a resource in a thread, locks that thread and
	// those in also, and requires the action again in case the thread has moved.
	LockFor(ctx context.Context, action authorize.Action, resource authorize.Resource, also ...ids.ID) (*Thread, error)
	// TryLock is Lock for several requests at once. It leaves out the threads
	// that another unit holds, and the caller must look for moved ones itself.
	TryLock(ctx context.Context, threadIDs ...ids.ID) (map[ids.ID]*Thread, error)
	// Presume is TryLock without a round trip, as the first lock of a unit. It
	// returns the threads as this process last committed them, or ErrNotRemembered.
	// If one has changed or is held by another unit, the next statement or the commit fails.
	Presume(ctx context.Context, threadIDs ...ids.ID) (map[ids.ID]*Thread, error)
	// Create validates and adds a thread, which counts as locked.
	Create(ctx context.Context, request NewThread) (*Thread, error)
	// NextSeq takes the next place in a locked thread. It costs no statement.
	NextSeq(ctx context.Context, thread *Thread) int64
	// Reopen opens a locked thread that is closed.
	Reopen(ctx context.Context, thread *Thread) error
	// SetLastAgent records the agent that now runs in a locked thread.
	SetLastAgent(ctx context.Context, thread *Thread, agentID ids.ID) error
	// QuotingThreads returns the threads whose derived title quotes a message.
	QuotingThreads(ctx context.Context, messageID ids.ID) ([]ids.ID, error)
	// Requote derives those titles again from the message as it is now. For
	// a deleted one it also removes the old titles from wherever they were copied.
	Requote(ctx context.Context, message api.Message) error
}

// ErrNotRemembered is the answer of Threads.Presume when the threads have to be read.
var ErrNotRemembered = errors.New("the thread is not remembered")

// Thread is a thread with what only the server needs.
type Thread struct {
	api.Thread
	// TitleMessageID is the message that a derived title was taken from.
	TitleMessageID ids.ID
	// LastAgentID is the agent that last ran here.
	LastAgentID ids.ID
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
	// AgentID is set for the thread of a run, whose Parent is being posted in the same unit
	// of work. That unit must also post the first message in it.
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
}
