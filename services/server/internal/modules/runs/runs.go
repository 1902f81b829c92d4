// Package runs is the port of the module that decides when an agent is
// invoked, and follows each run to its end.
package runs

import (
	"context"
	"time"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
)

// Runs is what the delivery of events needs.
type Runs interface {
	// Assignments returns the active runs of the calling agent, in one statement.
	Assignments(ctx context.Context) ([]Assignment, error)
	// Deliver hands the calling agent up to limit events of its active runs with
	// after < seq <= upTo, and the invocations that are due to be offered again.
	// The runs must have been read after upTo.
	Deliver(ctx context.Context, active []Assignment, after, upTo int64, limit int) (Delivery, error)
	// ActiveIn returns the active runs of those threads with their progress so
	// far. It checks no permission.
	ActiveIn(ctx context.Context, threadIDs ...ids.ID) ([]api.Run, error)
}

// AgentTold is published when a unit of work appends an event for an agent's poll.
type AgentTold struct {
	AgentID ids.ID
}

// Assignment is what Deliver needs of an active run.
type Assignment struct {
	ID                        ids.ID
	State                     api.RunState
	DeliveredAt               time.Time
	ThreadID, TriggerThreadID ids.ID
}

// Delivery is the answer to one look for work.
type Delivery struct {
	Events []api.Event
	// Cursor is the seq up to which everything has been looked at.
	Cursor int64
	// RetryAt is when an invocation next becomes due again, or zero.
	RetryAt time.Time
}
