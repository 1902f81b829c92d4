package messaging

import (
	"context"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/exportzip"
	"example.com/bothy/services/server/internal/kernel/ids"
)

// Exporter reads messages for an export. It checks no permission.
type Exporter interface {
	// Scan returns the messages in the stretches, in their order. With an authorID it returns only that author's, and
	// reads the others only in an index.
	Scan(ctx context.Context, stretches []Stretch, authorID ids.ID) ([]Scanned, error)
	// Load returns those of the messages that exist.
	Load(ctx context.Context, messageIDs ...ids.ID) ([]api.Message, error)
	// LoadWithHistory is Load with the earlier texts, and with who has reacted.
	LoadWithHistory(ctx context.Context, messageIDs []ids.ID) (map[ids.ID]*exportzip.Message, error)
}

// Stretch is the messages of a thread with From <= thread_seq <= To.
type Stretch struct {
	ThreadID ids.ID
	From, To int64
}

// Scanned is a message that Exporter.Scan has found.
type Scanned struct {
	ID, ThreadID ids.ID
}
