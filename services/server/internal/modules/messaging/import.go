package messaging

import (
	"context"
	"time"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
)

// Importer stores messages that were written elsewhere. It checks no permission.
type Importer interface {
	// Imported returns those of the messages with these keys that are stored, the deleted ones too, by key.
	Imported(ctx context.Context, keys []ids.ID) (map[ids.ID]Location, error)
	// Import adds the messages in order, to threads of the channel that the caller's unit of work has locked. They are
	// quiet and start no run, and all of them share one event.
	Import(ctx context.Context, channelID ids.ID, messages []Imported) error
	// Emoji returns the spelling in which a reaction is stored, or "" if the text is no emoji.
	Emoji(text string) string
	// Remention gives each mention in a text the handle that rename returns for its own, or escapes it if that is "".
	Remention(text string, rename func(handle string) string) string
}

// Location says where a message is.
type Location struct {
	ID, ThreadID ids.ID
}

// Imported is a message from elsewhere, within the limits of a message.
type Imported struct {
	Location
	// Key becomes the client_msg_id. It is no UUIDv7, so no client can send a message that has it.
	Key, AuthorID, ReplyToID ids.ID
	Text                     string
	// SystemCode makes it a system line.
	SystemCode string
	// Revisions are its earlier texts from the oldest, which get new ids.
	Revisions  []api.Revision
	MentionIDs []ids.ID
	// Reactions are distinct, and in the order in which they are shown.
	Reactions           []ImportedReaction
	Pinned, Deleted     bool
	CreatedAt, EditedAt time.Time
}

// ImportedReaction is one principal's emoji, as Importer.Emoji spells it.
type ImportedReaction struct {
	Emoji       string
	PrincipalID ids.ID
}

// MessagesImported is published instead of MessagePosted, while the threads of the messages are locked. Of their
// authors the messages have only the id.
type MessagesImported struct {
	Messages []api.Message
}
