// Package lifecycle holds the in-transaction events through which an export, an
// erasure and the deletion of messages reach the tables of every module. The owner
// of a table with content or personal data subscribes, which tools/repocheck enforces.
package lifecycle

import "example.com/bothy/services/server/internal/kernel/ids"

// Delete asks each module to drop what it holds of some messages. It is the one path on which the text of a message
// leaves, whether its author deletes it, its author is erased or its channel's retention ends. The threads of the
// messages are locked. There can be hundreds of messages, so a subscriber works on all of them at once.
type Delete struct {
	Messages []Message
	// RemovesRows is false if the messages have just become tombstones. It is true if their rows are about to leave,
	// and with them those of ThreadIDs. A subscriber must then also drop whatever refers to either.
	RemovesRows bool
	// ThreadIDs are locked threads that have no other messages.
	ThreadIDs []ids.ID
}

// Message is what a Delete tells of one message.
type Message struct {
	ID, ThreadID, ChannelID, AuthorID ids.ID
	// ImportKey is the key by which an import knows the message, or ids.None if no import brought it.
	ImportKey ids.ID
}

// MessageIDs returns the ids of the messages.
func (d Delete) MessageIDs() []ids.ID {
	messageIDs := make([]ids.ID, len(d.Messages))
	for i, m := range d.Messages {
		messageIDs[i] = m.ID
	}
	return messageIDs
}

// InUseError is how a subscriber refuses to let rows leave that work under way still needs. The publisher then turns
// those messages into tombstones, which must end that work, and tries again.
type InUseError struct {
	MessageIDs []ids.ID
}

func (InUseError) Error() string { return "messages are still in use" }
