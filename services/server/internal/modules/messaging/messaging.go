// Package messaging is the port of the module that keeps messages with their
// mentions, revisions, reactions and pins.
package messaging

import (
	"context"
	"time"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
)

// Reader loads messages for other modules. It checks no permission.
type Reader interface {
	// Load returns those of the messages that exist, in the order of their ids.
	Load(ctx context.Context, messageIDs ...ids.ID) ([]api.Message, error)
	// LoadAsCaller is Load with the actor's own reactions, as REST shows it.
	LoadAsCaller(ctx context.Context, messageIDs ...ids.ID) ([]api.Message, error)
	// Lock is Load for whoever copies the text. Until the unit of work ends,
	// none of the messages can be edited, deleted or moved. It leaves out
	// mentions and reactions, and of the author all but the id.
	Lock(ctx context.Context, messageIDs ...ids.ID) ([]api.Message, error)
	// Fitting returns how many of the messages, from the first on, have at most
	// maxBytes of text between them. The first always counts.
	Fitting(ctx context.Context, messageIDs []ids.ID, maxBytes int64) (int, error)
	// Range returns the messages of a thread with from <= thread_seq <= to, ascending.
	Range(ctx context.Context, threadID ids.ID, from, to int64) ([]api.Message, error)
	// FirstIDs returns for each of the threads its first message that is neither deleted nor a system line.
	FirstIDs(ctx context.Context, threadIDs []ids.ID) (map[ids.ID]ids.ID, error)
	// IDsBefore returns up to limit ids of undeleted messages below that id, descending.
	IDsBefore(ctx context.Context, before ids.ID, limit int) ([]ids.ID, error)
	// MentioningThreads returns the threads of the last mentions of a principal.
	MentioningThreads(ctx context.Context, principalID ids.ID, mentions int) ([]ids.ID, error)
	// Mentioned returns whom the actor would mention with those handles in a channel.
	Mentioned(ctx context.Context, channelID ids.ID, handles []string) (Mentioned, error)
}

// Mentioned is what the handles in a text resolve to. It leaves out those whom the author may not know of.
type Mentioned struct {
	// PrincipalIDs leaves out who is disabled, and AgentIDs does not.
	PrincipalIDs, AgentIDs []ids.ID
}

// Writer posts and changes messages, inside the unit of work of the caller.
// All methods but Post need the message's thread to be locked already.
type Writer interface {
	// Post locks the thread and adds a message to it. Unless it is ForRun, the
	// actor is the author, and Post makes all the checks of createMessage. After
	// an error the unit must roll back.
	Post(ctx context.Context, post Post) (Posted, error)
	// PostTrigger adds the trigger of an automatic run to a locked thread. It checks no permission.
	PostTrigger(ctx context.Context, trigger Trigger) (api.Message, error)
	// EndQuiet lets a quiet message count as unread from now on, unless it is deleted.
	EndQuiet(ctx context.Context, messageID ids.ID) error
	// SetTriggerState records what became of a message that was meant for an agent.
	SetTriggerState(ctx context.Context, messageID ids.ID, state api.TriggerState, reason string) error
	// SetCard replaces the question or approval on a card, unless that is deleted.
	SetCard(ctx context.Context, input api.RunInput) error
}

// Post describes a message to add.
type Post struct {
	// Either ThreadID is the thread, or the message is the first of a NewThread.
	ThreadID  ids.ID
	NewThread *NewThread
	// Request is the message. Pointer locates it in the body of the HTTP request, for refusals.
	Request api.MessageCreate
	Pointer string
	// EndsRun marks an agent's reply. A channel that keeps its main thread for
	// managers accepts it, because the run began there before that rule was made.
	EndsRun bool
	// ForRun takes the place of Request. No permission is checked.
	ForRun *RunPost
}

// NewThread describes the thread that a Post opens. The caller checks the action thread.create.
type NewThread struct {
	ChannelID ids.ID
	// Request gives the parent, the title and the tags. Its first message is not read.
	Request api.ThreadCreate
}

// Posted is the result of a Post.
type Posted struct {
	Message api.Message
	// Repeat says that the author had sent this message before, so nothing was stored.
	Repeat bool
	// NamedAgentIDs are those of MessagePosted. A repeat has none.
	NamedAgentIDs []ids.ID
}

// RunPost is a message that the server writes in an agent's name.
type RunPost struct {
	ID, AgentID, RunID ids.ID
	// Input makes it a card with that Text. Without, it is the run's anchor.
	Input *api.RunInput
	Text  string
	// Quiet makes the anchor unread for nobody.
	Quiet bool
}

// Trigger is the message that an automation posts on its sponsor's behalf. It is quiet, and mentions nobody.
type Trigger struct {
	ThreadID, SponsorID ids.ID
	Automation          api.AutomationRef
	Instructions        string
}

// MessagePosted is published for every new message, system lines included,
// while its thread is locked. Subscribers may write and may veto, and must
// spend no round trip on a plain message. It never carries content.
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
	NamedAgentIDs []ids.ID
	// SkipAgents says that the author means the message for no agent, whatever it names.
	SkipAgents     bool
	Silent         bool
	HasAttachments bool
	// EndsRun marks the reply with which an agent finishes a run.
	EndsRun bool
	// CreatedThread marks the first message of a thread made in the same unit.
	CreatedThread  bool
	ReopenedThread bool
	CreatedAt      time.Time
}
