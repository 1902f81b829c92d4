package files

import (
	"context"

	"example.com/bothy/services/server/internal/kernel/ids"
)

// Counter tells how much an erasure would delete. It checks no permission.
type Counter interface {
	// CountFilesOf returns how many files a person has on messages.
	CountFilesOf(ctx context.Context, personID ids.ID) (int64, error)
}
