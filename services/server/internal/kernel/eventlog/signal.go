package eventlog

import (
	"context"

	"github.com/go-json-experiment/json"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
)

// SignalChannel is the PostgreSQL channel that carries signals to every node.
const SignalChannel = "event_signal"

// Signal is news that is only worth having now. It is never stored, may be
// lost, and holds only ids: each node loads the rest for those who watch.
type Signal struct {
	Type     api.EventType `json:"type"`
	ThreadID ids.ID        `json:"thread_id"`
	// ID is the run, or the person who types.
	ID ids.ID `json:"id"`
}

// Signal sends a signal, at the commit if there is a unit of work.
func (l *Log) Signal(ctx context.Context, signal Signal) error {
	payload, err := json.Marshal(signal)
	if err != nil {
		return err
	}
	return l.queries.Signal(ctx, string(payload))
}
