// Package importer is the port of the module that brings the history of another chat server into this one.
package importer

import "context"

// Host is for commands on the server's machine, which need no permission.
type Host interface {
	// Import reads an export and stores what this instance does not have yet. If it fails or is killed, what it has
	// stored is whole, and the same request goes on from there. With an error, the report says how far it has come.
	Import(ctx context.Context, request Request) (Report, error)
}

// Format names the program that wrote an export.
type Format string

// The formats that can be read.
const (
	Slack   Format = "Slack"
	Discord Format = "Discord"
	Bothy   Format = "Bothy"
)

// Request says what to import.
type Request struct {
	Format Format
	// Path is the export: an archive, a folder or a single file.
	Path string
	// Space is the name of the space for new channels. It is created if there is none.
	Space string
	// MapPath is a CSV file that joins people of the export to people here, or "".
	MapPath string
	// DryRun reads everything and stores nothing.
	DryRun bool
	// FetchFiles downloads the files whose bytes are not in the export.
	FetchFiles bool
	// Public makes those channels public of which the export does not say who could read them.
	Public bool
	// Progress, unless nil, is called often, and never twice at once.
	Progress func(Progress)
	// LeftOut, unless nil, gets everything that is left out, and is never called twice at once.
	LeftOut func(Omission)
}

// Progress says how far an import has come.
type Progress struct {
	// Done of Total bytes of the export's messages have been read.
	Done, Total int64
	// Messages and Files have been stored or were here already.
	Messages, Files int64
	// Channel is the name of the one that is being read.
	Channel string
}

// Report says what an import has taken, or in a dry run would take.
type Report struct {
	// Space is the name of the space, and NewSpace says that the import has created it. It is empty if there is
	// no such space and no channel needs one.
	Space    string
	NewSpace bool

	People, Channels, Conversations, Messages, Files Count
	Threads, Reactions, Pins                         int64
	// Namesakes counts those who arrive as new people although someone here has their name. Notes names them.
	Namesakes int64
	// Notes are sentences about what arrived otherwise than one might expect, such as a channel under another name.
	Notes []string
	// LeftOut has one entry for each cause, in the order of the causes.
	LeftOut []Omissions
}

// Count is how many things of one kind are New, and how many were here Already.
type Count struct {
	New, Already int64
}

// Omission is one thing that was left out.
type Omission struct {
	// Cause is a short phrase that is the same for all of its kind, such as "files that are not in the export".
	Cause string
	// Place is the file of the export and the position in it, such as "general/2024-05-01.json, record 3".
	Place string
	// Detail may say more, such as the name of a file. It never holds an address or the text of a message.
	Detail string
}

// Omissions are all that were left out for one cause.
type Omissions struct {
	Cause string
	Count int64
	// First are the first few of them.
	First []Omission
}
