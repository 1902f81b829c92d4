// Package chat is the port of the module that keeps spaces, channels, direct
// conversations and threads.
package chat

import (
	"context"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
)

// Directory answers where things are. It checks no permission. Its answers
// are cached by the directory version, and callers must not modify them.
type Directory interface {
	// Channel returns a channel, or errs.Missing.
	Channel(ctx context.Context, id ids.ID) (Channel, error)
	// ChannelOf returns the channel that a thread is in now, or errs.Missing.
	ChannelOf(ctx context.Context, threadID ids.ID) (Channel, error)
	// Overview returns the spaces and the channels that the actor can see.
	Overview(ctx context.Context) ([]api.Space, []api.Channel, error)
}

// Channel is a channel with what it inherits.
type Channel struct {
	api.Channel
	// Operator is the channel's own operator agent, else that of its space.
	Operator ids.ID
	// KeptDays is the channel's own period of retention, else that of its space. Zero means for good.
	KeptDays int
}

// DirectAgent returns the agent of a direct conversation with one, and else ids.None. Every message there is for it.
func (c Channel) DirectAgent() ids.ID {
	if c.Kind != api.ChannelKindDm {
		return ids.None
	}
	return c.Operator
}

// Scope places an event in the channel and, unless threadID is zero, in a thread.
func (c Channel) Scope(threadID ids.ID) api.EventScope {
	return api.EventScope{SpaceID: c.SpaceID, ChannelID: c.ID, ThreadID: threadID}
}

// ChannelCreated is published when the actor has added a channel to a space.
type ChannelCreated struct {
	ChannelID ids.ID
}
