package lifecycle

import (
	"context"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/repeat"
)

// Export asks each module for what it keeps of one person or of one channel. Whoever sends it has checked that the
// requester may export that. It arrives outside any unit of work, so a subscriber with many rows reads them in short
// pages, and rests between them.
type Export struct {
	// Exactly one of PersonID and ChannelID is set.
	PersonID, ChannelID ids.ID
	// Add takes one record, which encodes as JSON, for the list of that name, such as "drafts".
	Add func(list string, record any) error
	// AddFile takes a file that belongs to no message.
	AddFile func(file api.File) error
	// Requester is nil for a command on the host, which may have everything and keeps no copy.
	Requester Requester
	// Pacer is nil for work that need not rest.
	Pacer *repeat.Pacer
}

// Requester is the person for whom an export is made and kept.
type Requester interface {
	// ID returns who that is.
	ID() ids.ID
	// Allows decides for them.
	Allows(ctx context.Context, action authorize.Action, resource authorize.Resource) (bool, error)
	// Hold notes what the export copies from.
	Hold(ctx context.Context, sources ...Source) error
}

// Source is something that an export copies from.
type Source struct {
	Kind SourceKind
	ID   ids.ID
}

// SourceKind says what withdraws an export that has copied from a source.
type SourceKind string

// The kinds of source.
const (
	// FromChannel withdraws it once the requester cannot read the channel.
	FromChannel SourceKind = "channel"
	// FromManagedChannel does so once they do not manage it.
	FromManagedChannel SourceKind = "managed_channel"
	// FromThread does so once they cannot read the thread, or once one of its messages is deleted that is older than
	// the export. In the export of a person, only that person's messages count.
	FromThread SourceKind = "thread"
	// FromMessage does so once the message is deleted.
	FromMessage SourceKind = "message"
	// FromFile does so once the file is no longer served.
	FromFile SourceKind = "file"
	// FromRun does so once the run has expired.
	FromRun SourceKind = "run"
)

// RunsExpired is published in the unit of work in which runs leave while their messages stay.
type RunsExpired struct {
	RunIDs []ids.ID
}

// Private reports whether the export is of a person and may have what nobody else sees of them, such as drafts.
func (e Export) Private() bool {
	return e.PersonID != ids.None && (e.Requester == nil || e.Requester.ID() == e.PersonID)
}

// Overseen reports whether the export is for one who is in charge of its subject, and not for the person whom it is of.
func (e Export) Overseen() bool { return e.Requester == nil || e.Requester.ID() != e.PersonID }

// Allows reports whether the requester may do an action.
func (e Export) Allows(ctx context.Context, action authorize.Action, resource authorize.Resource) (bool, error) {
	if e.Requester == nil {
		return true, nil
	}
	return e.Requester.Allows(ctx, action, resource)
}

// Reads reports whether the requester may read a channel.
func (e Export) Reads(ctx context.Context, channelID ids.ID) (bool, error) {
	return e.Allows(ctx, authorize.ChannelRead, authorize.Channel(channelID))
}

// Hold notes what the export copies from. Text must be read after this call: a deletion then has either committed
// before the read, or withdraws the export. Sources without an id are left out.
func (e Export) Hold(ctx context.Context, sources ...Source) error {
	if e.Requester == nil {
		return nil
	}
	return e.Requester.Hold(ctx, sources...)
}

// Rest comes between two pages.
func (e Export) Rest(ctx context.Context) error {
	if e.Pacer == nil {
		return ctx.Err()
	}
	return e.Pacer.Rest(ctx)
}
