// Package files is the port of the module that receives, checks and serves files.
package files

import (
	"context"
	"time"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
)

// Attachments binds uploaded files to messages. It checks no permission,
// because its callers have authorized the message.
type Attachments interface {
	// Attach locks the files and binds them in request order, inside the unit
	// of work that inserted the message. It answers every file that cannot be
	// attached with the same 409, so that it tells nothing about other people's.
	Attach(ctx context.Context, cmd AttachCmd) ([]api.Attachment, error)
	// ForMessages returns the attachments of each message in position order.
	ForMessages(ctx context.Context, messageIDs []ids.ID) (map[ids.ID][]api.Attachment, error)
	// DeleteForMessages deletes the files of messages that the same unit of work deletes.
	DeleteForMessages(ctx context.Context, messageIDs []ids.ID) error
	// UnreadyMessages returns those messages of an author in the threads that have a file whose check,
	// text or transcript is pending, or that was quarantined after that time and still is. It is one query.
	UnreadyMessages(
		ctx context.Context, authorID ids.ID, threadIDs []ids.ID, quarantinedAfter time.Time,
	) ([]ids.ID, error)
	// Unready returns the files of the messages whose check, text or transcript
	// is pending, and the quarantined ones. It is nil if there are none.
	Unready(ctx context.Context, messageIDs []ids.ID) ([]api.UnreadyFile, error)
	// Lock locks the files of the messages until the unit of work ends, so that
	// none gets ready meanwhile. It travels with the next statement.
	Lock(ctx context.Context, messageIDs []ids.ID) error
}

// AttachCmd names a new message and the files that it carries.
type AttachCmd struct {
	MessageID, ThreadID, ChannelID, AuthorID ids.ID
	FileIDs                                  []ids.ID
	// Pointer locates the list in the request body, for the refusal.
	Pointer string
	// Voice makes the one file the recording of a voice message, which must be servable audio. If there is a
	// transcription service, its transcript becomes pending.
	Voice      bool
	DurationMs int64
}

// FileFinalized is published once per file, in the unit of work that makes it
// final and while that unit holds the lock of the file.
type FileFinalized struct {
	FileID ids.ID
}

// FileTextSettled is published when the text or the transcript of a file stops being pending, in the unit of work
// that says so and while that unit holds the lock of the file.
type FileTextSettled struct {
	FileID ids.ID
}

// Texts lets the search index read the extracted texts of files. It checks no permission.
type Texts interface {
	// MessagesOf returns the message of each of those files that is attached.
	MessagesOf(ctx context.Context, fileIDs []ids.ID) (map[ids.ID]ids.ID, error)
	// TextParts returns those parts in their order. That of a file without a text is empty.
	TextParts(ctx context.Context, parts []TextPart) ([]string, error)
}

// TextPart is a stretch of the text of a file, in code points from zero.
type TextPart struct {
	FileID        ids.ID
	Start, Length int
}

// Drafts is what files needs to know from the module that keeps drafts.
type Drafts interface {
	// InDraft returns those of the files that are in a draft of that principal.
	InDraft(ctx context.Context, principalID ids.ID, fileIDs []ids.ID) ([]ids.ID, error)
}

// Host is for commands on the server's machine, which need no permission.
type Host interface {
	// SurveyStore compares the rows with the store, and notes in the rows which files are lost.
	SurveyStore(ctx context.Context) (StoreReport, error)
	// TakeOverStore makes this instance the owner of its store. The previous owner stops deleting from it.
	TakeOverStore(ctx context.Context) error
}

// StoreReport is the result of a survey. For an absent store it has only the State.
type StoreReport struct {
	State api.StoreState
	// Lost are the files of which an object is missing or has the wrong size.
	Lost []ids.ID
	// Strays are the keys of the objects that belong to no file of this instance.
	Strays []string
	// Undeleted counts the files whose bytes the store refuses to delete.
	Undeleted int64
}

// BucketProbe is how a bucket has answered each call that the server makes. After a failed Write no other was made.
type BucketProbe struct {
	Write, Read, UploadInParts, AbortUpload, Delete error
	// KeepsVersions says that Delete has failed because old versions of the objects stay.
	KeepsVersions bool
}
