// Package agents is the port of the module that keeps what is particular to
// agents: their switches and their presence.
package agents

import (
	"context"

	"example.com/bothy/services/server/internal/kernel/ids"
)

// Agents answers for other modules. It checks no permission.
type Agents interface {
	// MaySendFiles reports whether the owners let an agent attach files.
	MaySendFiles(ctx context.Context, agentID ids.ID) (bool, error)
	// Seen shows an agent as online for run.online_for.
	Seen(ctx context.Context, agentID ids.ID) error
}
