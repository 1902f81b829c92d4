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
	// OwnChannels returns the direct conversations that no other person can read: that one, and with withAgents those
	// between the person and an agent.
	OwnChannels(ctx context.Context, personID ids.ID, withAgents bool) ([]ids.ID, error)
}
