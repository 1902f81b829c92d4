package messaging

import (
	"context"

	"example.com/bothy/services/server/internal/kernel/ids"
)

// Counter tells how much an erasure would delete. It checks no permission.
type Counter interface {
	// CountWrittenBy returns how many messages and reactions of a person there are. It reads both tables whole, because
	// an index by author would cost every send.
	CountWrittenBy(ctx context.Context, personID ids.ID) (messages, reactions int64, err error)
}
