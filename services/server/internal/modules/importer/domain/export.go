// Package domain holds the model into which every kind of export is read, and the rules that need no database.
//
// Each object has a key, which names it within its Export for good: a later export of the same workspace gives it the
// same key. Names and texts may be anything. The writer cleans, cuts and splits them to fit.
package domain

import (
	"io"
	"iter"
	"time"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
)

// Export is an opened export. Its memory may grow with its people, channels and files, but not with its messages.
type Export interface {
	// Workspace sets the keys of this export apart from those of others, such as "slack/T0123".
	Workspace() string
	// People returns those whom the export lists, always in the same order.
	People() []*Person
	// Channels returns the channels and direct conversations, always in the same order.
	Channels() []*Channel
	// Messages yields the messages of one of the channels: those of each thread and those outside threads from the
	// oldest, and a parent before its replies. A message may come twice, and the first then counts. What cannot be read
	// goes to reading.LeaveOut. An error means that the import must stop. Several channels may be read in turns.
	Messages(channel *Channel, reading Reading) iter.Seq2[*Message, error]
	// Size is the sum of what Messages passes to Reading.Advance for all channels.
	Size() int64
	// OpenFile returns the bytes of a file that has a Path. It may be called at any time, and by several at once.
	OpenFile(file *File) (io.ReadCloser, error)
	io.Closer
}

// LeaveOut reports something that is not imported. The arguments are the members of importer.Omission.
type LeaveOut func(cause, place, detail string)

// Reading is what an Export gets for reading a channel.
type Reading struct {
	// Handle returns the handle here of one of Export.People, by their key, or "" for any other key.
	Handle func(personKey string) string
	// Remention returns Markdown of Bothy in which each mention has the handle that rename gives for its own, which is
	// in lower case. One for which that is "" is escaped.
	Remention func(text string, rename func(handle string) string) string
	LeaveOut  LeaveOut
	// Advance reports that so many more bytes have been read.
	Advance func(bytes int64)
}

// Person is an author, a member, or someone who has reacted. One who is not among Export.People is created
// when a message first names them.
type Person struct {
	Key string
	// SourceID, Name, DisplayName and Email are what a map file may call them. Name is the wish for their handle.
	SourceID, Name, DisplayName, Email string
	// Bot makes an app instead of a person.
	Bot, Guest, Deactivated bool
	// PrincipalID is set in an export of Bothy. A principal here that has this id is the same one.
	PrincipalID ids.ID
}

// ChannelKind says how a channel holds its messages.
type ChannelKind int

// The kinds of channels.
const (
	Text ChannelKind = iota
	// Forum has only threads, which hang under no message.
	Forum
	// Direct is a conversation of its members, and has no name.
	Direct
)

// Channel is a channel or a direct conversation.
type Channel struct {
	Key  string
	Kind ChannelKind
	// Name also tells a direct conversation apart in a report.
	Name, Topic string
	// Private means that only Members may read it, of whom there may be none.
	Private bool
	// ReadersUnknown means that it is Private only because the export does not say who else could read it.
	ReadersUnknown bool
	Archived       bool
	// General marks the channel that everybody is in.
	General bool
	// ManagersPost makes it a channel for announcements.
	ManagersPost bool
	// Tags are those that a forum offers.
	Tags    []string
	Members []*Person
	// OnlyReads has the keys of those members who may not write.
	OnlyReads map[string]bool
	// Creator and CreatedAt may be zero.
	Creator   *Person
	CreatedAt time.Time
	// Place is where the export lists it.
	Place string
}

// Message is one message. Its key is unique within its channel.
type Message struct {
	Key    string
	Author *Person
	// EditedAt is zero for a message that was never edited.
	Time, EditedAt time.Time
	// Text is Markdown. It mentions people as "@" and their Reading.Handle, and whatever else looks like a mention is
	// escaped.
	Text string
	// Mentioned has the keys of those people.
	Mentioned []string
	// Thread is "" outside threads. Otherwise it is the key of the parent, which the export may lack, or in a forum any
	// key of the post. ThreadTitle may be "".
	Thread, ThreadTitle string
	// In is set if the export describes the thread. Thread is then "" for one that hangs under no message.
	In *Thread
	// SystemCode is set for a line that a Bothy has written, which has no content.
	SystemCode string
	// Revisions are the earlier texts, from the oldest.
	Revisions []api.Revision
	// Quoted is the key of an earlier message of the same thread that this one answers, or "".
	Quoted string
	Pinned bool
	// Deleted marks what is left of a deleted parent. It has no content, and may have no Author.
	Deleted bool
	// StandIn marks what a reader has made up for a parent that the export lacks. It has the Key of that parent.
	StandIn   bool
	Reactions []Reaction
	Files     []*File
	// Place is the file of the export and the position in it.
	Place string
}

// Thread is what an export says of a thread besides its title. It counts when the thread first arrives.
type Thread struct {
	Key       string
	Closed    bool
	Tags      []string
	Creator   *Person
	CreatedAt time.Time
}

// Reaction is one person's emoji on a message.
type Reaction struct {
	// Emoji is the emoji itself. Any other text, such as ":party-parrot:", is left out and reported by the writer.
	Emoji  string
	Person *Person
}

// File is an attachment.
type File struct {
	// Key is unique within its message.
	Key, Name string
	// Size and MediaType are what the export says, and may be zero.
	Size      int64
	MediaType string
	// Path is set if the export has the bytes, and Sha256 if it also says what they must be.
	Path, Sha256 string
	// URL is where they can be downloaded, or "". It may hold a secret, and must never be stored or shown.
	URL string
	// Gone says why the source had no bytes either, as a cause for LeaveOut, or is "".
	Gone string
}
