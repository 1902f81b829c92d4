package authz

import (
	"context"

	"example.com/bothy/services/server/internal/kernel/ids"
)

// Exporter tells an export who reads a channel. It checks no permission.
type Exporter interface {
	// ReadersOf returns the principals who can read a channel of a space, and whether the group everyone can.
	ReadersOf(ctx context.Context, channelID ids.ID) (readerIDs []ids.ID, everyone bool, err error)
}
