// Package messaging is the port of the module that keeps messages with their
// mentions, revisions, reactions and pins.
package messaging

import (
	"context"
	"time"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/chat"
)

// Reader loads messages for other modules. It checks no permission.
type Reader interface {
	// Load returns those of the messages that exist, in the order of their ids.
	Load(ctx context.Context, messageIDs ...ids.ID) ([]api.Message, error)
	// LoadAsCaller is Load with the actor's own reactions, as REST shows it.
	LoadAsCaller(ctx context.Context, messageIDs ...ids.ID) ([]api.Message, error)
	// Hold is Load for whoever copies the text. Until the unit of work ends,
	// none of the messages can be edited, deleted or moved. It leaves out
	// mentions and reactions, and of the author all but the id.
	Hold(ctx context.Context, messageIDs ...ids.ID) ([]api.Message, error)
	// Fitting returns how many of the messages, from the first on, have at most
	// maxBytes of text between them. The first always counts.
	Fitting(ctx context.Context, messageIDs []ids.ID, maxBytes int64) (int, error)
	// Range returns the messages of a thread with from <= thread_seq <= to, ascending.
	Range(ctx context.Context, threadID ids.ID, from, to int64) ([]api.Message, error)
	// IDsBefore returns up to limit ids of undeleted messages below that id, descending.
	IDsBefore(ctx context.Context, before ids.ID, limit int) ([]ids.ID, error)
	// CountUnread fills in the two counts of each state for that reader.
	CountUnread(ctx context.Context, readerID ids.ID, states []api.ReadState) error
	// MentioningThreads returns the threads of the last mentions of a principal.
	MentioningThreads(ctx context.Context, principalID ids.ID, mentions int) ([]ids.ID, error)
}

// Writer posts and changes messages for runs, in a unit of work that holds the
// lock of their thread.
type Writer interface {
	// Reply sends a message as the actor, with all the checks of createMessage.
	// pointer locates request in the body, for refusals.
	Reply(ctx context.Context, threadID ids.ID, request api.MessageCreate, pointer string) (api.Message, error)
	// PostForRun posts an anchor or a card. It checks no permission.
	PostForRun(ctx context.Context, thread *chat.Thread, post RunPost) error
	// SetTriggerState records what became of a message that was meant for an agent.
	SetTriggerState(ctx context.Context, messageID ids.ID, state api.TriggerState, reason string) error
	// SetCard replaces the question or approval on a card, unless that is deleted.
	SetCard(ctx context.Context, input api.RunInput) error
}

// RunPost is a message that the server writes in an agent's name.
type RunPost struct {
	ID, AgentID, RunID ids.ID
	// Input makes it a card with that Text. Without, it is the run's anchor.
	Input *api.RunInput
	Text  string
}

// MessagePosted is published for every new message, system lines included,
// while its thread is locked. Subscribers may write and may veto, and must
// spend no statement on a plain message. It never carries content.
type MessagePosted struct {
	MessageID, ThreadID, ChannelID, SpaceID ids.ID
	ThreadKind                              api.ThreadKind
	ThreadSeq                               int64
	AuthorID                                ids.ID
	AuthorKind                              api.PrincipalKind
	Origin                                  api.Origin
	Kind                                    api.MessageKind
	ClientMsgID, ReplyToID                  ids.ID
	// MentionedIDs are sorted and distinct.
	MentionedIDs []ids.ID
	// NamedAgentIDs are the mentioned agents, and also the disabled ones that
	// the text names, so that the author can be told why nothing happens.
	NamedAgentIDs      []ids.ID
	Silent, ClearDraft bool
	HasAttachments     bool
	// CreatedThread marks the first message of a thread made in the same unit.
	CreatedThread  bool
	ReopenedThread bool
	CreatedAt      time.Time
}

// MessageDeleted is published once a message is a tombstone, while its thread
// is locked. Subscribers remove their copies of its content.
type MessageDeleted struct {
	MessageID, ThreadID ids.ID
}
