package eventlog

import (
	"context"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/txn"
)

// Appended is the type of signal which says that the log has grown. A commit sends
// one without an ID, and one with the ID of each agent that it has an event for.
const Appended api.EventType = "log.appended"

// Signal is news that is only worth having now. It is never stored, may be
// lost, and holds only ids: each process loads the rest if it has a use for it.
// Whoever waits for a signal must therefore also look from time to time.
type Signal struct {
	// Type is Appended, or the event that the signal becomes for those who watch the thread.
	Type     api.EventType `json:"type"`
	ThreadID ids.ID        `json:"thread_id,omitzero"`
	// ID is the agent, the run, or the person who types.
	ID ids.ID `json:"id,omitzero"`
}

// Subscribe calls handle with the signals of this process and of all others.
// handle must not block. All subscriptions are made before the first unit runs.
func (l *Log) Subscribe(handle func(Signal)) { l.subscribers = append(l.subscribers, handle) }

// Signal sends a signal, after the commit if there is a unit of work. The
// subscribers in this process get it at once, and those in others by a notification.
func (l *Log) Signal(ctx context.Context, signal Signal) {
	if txn.InUnit(ctx) {
		txn.AfterCommit(ctx, func(ctx context.Context) { l.Signal(ctx, signal) })
		return
	}
	l.deliver(signal)
	l.notifier.add(signal)
}

func (l *Log) deliver(signal Signal) {
	for _, handle := range l.subscribers {
		handle(signal)
	}
}
