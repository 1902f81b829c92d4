package chat

import (
	"context"

	"example.com/bothy/services/server/internal/kernel/ids"
)

// OwnConversations opens the direct conversation that a person has with themselves. It checks no permission.
type OwnConversations interface {
	// OwnMainThread returns the main thread of that conversation, and creates it if there is none. It may
	// raise the directory version, so it comes before any other lock of a unit of work.
	OwnMainThread(ctx context.Context, personID ids.ID) (ids.ID, error)
	// OwnChannel returns the id of that conversation, or ids.None if there is none.
	OwnChannel(ctx context.Context, personID ids.ID) (ids.ID, error)
}
