// Package exportzip is the format of an export of a channel or of a person, and writes it as a zip of JSON, HTML and
// files. It knows no database. The format is described in docs/api/export-format.md.
package exportzip

import (
	"time"

	"example.com/bothy/services/server/internal/api"
)

const (
	// Format is what every manifest calls its export.
	Format = "bothy-export"
	// Version rises only when a reader of the last one would misread an export. New members do not raise it.
	Version = 1
	// ManifestPath is where the manifest lies in the zip.
	ManifestPath = "manifest.json"
)

// The lists that the writer fills by itself.
const (
	// People has an api.PrincipalRef for each author, and for those of the others in the lists whom the requester sees.
	People = "people"
	// Channels has each Channel.
	Channels = "channels"
	// Threads has each Thread, main threads included.
	Threads = "threads"
	// Messages has each Message of a main thread.
	Messages = "messages"
	// Replies has each Message of the other threads, in the order of Threads.
	Replies = "replies"
	// Files has each File that belongs to no message.
	Files = "files"
)

// Manifest says what an export is of, and where its lists are.
type Manifest struct {
	Format    string    `json:"format"`
	Version   int       `json:"version"`
	CreatedAt time.Time `json:"created_at"`
	Instance  Instance  `json:"instance"`
	// Exactly one of ChannelID and PersonID is set.
	ChannelID api.ID `json:"channel_id,omitzero"`
	PersonID  api.ID `json:"person_id,omitzero"`
	// Data has the parts of the lists that this package names, and Lists those of the lists that modules add.
	Data  map[string][]Part `json:"data"`
	Lists map[string][]Part `json:"lists"`
}

// Instance is the server that an export comes from.
type Instance struct {
	ID   api.ID `json:"id"`
	Name string `json:"name"`
}

// Part is a file with one JSON value on each line.
type Part struct {
	Path    string `json:"path"`
	Records int64  `json:"records"`
	Sha256  string `json:"sha256"`
}

// Channel is a channel or a direct conversation.
type Channel struct {
	api.Channel
	SpaceName string    `json:"space_name,omitzero"`
	Tags      []api.Tag `json:"tags,omitempty"`
	// ReaderIDs are the principals who may read it, and OnlyReaderIDs those of them who may not write. ReadByEveryone says
	// that the group everyone may read it, and an import makes any other channel private. A person's export has none.
	ReaderIDs      []api.ID `json:"reader_ids,omitempty"`
	OnlyReaderIDs  []api.ID `json:"only_reader_ids,omitempty"`
	ReadByEveryone bool     `json:"read_by_everyone,omitzero"`
}

// Thread is a main thread, a thread or a forum post.
type Thread struct {
	api.Thread
	// Parent is the message of ParentMessageID, or nil if the export does not hold it.
	Parent *api.Message `json:"-"`
	// ParentHeld says that it does. A thread that was moved has its parent in another channel. The writer sets it.
	ParentHeld bool `json:"parent_held,omitzero"`
}

// Message is one message, or what is left of a deleted one.
type Message struct {
	api.Message
	// Revisions are its earlier texts, from the oldest.
	Revisions []api.Revision `json:"revisions,omitempty"`
	// Reacted says who is behind Reactions, from the oldest.
	Reacted []Reaction `json:"reacted,omitempty"`
	// Files has an entry for each of Attachments, in their order. The writer sets it.
	Files []File `json:"files,omitempty"`
	// Quoted is the message of ReplyToMessageID, and Thread the thread that hangs under this message. Each is nil if the
	// export does not hold it. Only the HTML uses them.
	Quoted *api.Message `json:"-"`
	Thread *api.Thread  `json:"-"`
}

// Reaction is one principal's emoji on a message.
type Reaction struct {
	Emoji       string `json:"emoji"`
	PrincipalID api.ID `json:"principal_id"`
}

// File says where the bytes of a file are. Exactly one of Path and Withheld is set.
type File struct {
	ID       api.ID   `json:"id"`
	Name     string   `json:"name"`
	Path     string   `json:"path,omitzero"`
	Withheld Withheld `json:"withheld,omitzero"`
}

// Withheld is why an export only names a file.
type Withheld string

// Error implements error.
func (w Withheld) Error() string { return "the file is withheld: " + string(w) }

// Why a file is withheld.
const (
	Unchecked   Withheld = "unchecked"
	Quarantined Withheld = "quarantined"
	Failed      Withheld = "failed"
	Lost        Withheld = "lost"
)
