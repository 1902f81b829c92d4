package authz

import (
	"context"

	"example.com/bothy/services/server/internal/kernel/ids"
)

// Exporter tells an export who reads a channel. It checks no permission.
type Exporter interface {
	// ReadersOf returns who can read a channel of a space.
	ReadersOf(ctx context.Context, channelID ids.ID) (ChannelReaders, error)
}

// ChannelReaders says who can read a channel.
type ChannelReaders struct {
	// ReaderIDs are all of them, and OnlyReaderIDs those who cannot write.
	ReaderIDs, OnlyReaderIDs []ids.ID
	// Everyone says that the group everyone can read it.
	Everyone bool
}
