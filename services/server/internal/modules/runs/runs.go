// Package runs is the port of the module that decides when an agent is
// invoked, and follows each run to its end.
package runs

import (
	"context"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
)

// Runs is what the gateway needs.
type Runs interface {
	// ActiveIn returns the active runs of those threads with their progress so
	// far. It checks no permission.
	ActiveIn(ctx context.Context, threadIDs ...ids.ID) ([]api.Run, error)
}
