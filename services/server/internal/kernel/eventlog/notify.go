package eventlog

import (
	"context"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	"example.com/bothy/services/server/internal/kernel/eventlog/sqlcgen"
	"example.com/bothy/services/server/internal/kernel/ids"
)

// Channel is the PostgreSQL channel that carries signals between processes.
const Channel = "event_signal"

// notifyTimeout keeps a database that hangs from holding a connection, and with it a shutdown.
const notifyTimeout = 5 * time.Second

// notification is the payload on Channel.
type notification struct {
	Sender ids.ID `json:"sender"`
	Signal
}

// notifier passes signals on to the other processes. A notification wakes every
// listener of the database, so it is debounced: a signal after a quiet time goes
// out at once, and all that follow within the window go out together at its end.
type notifier struct {
	queries *sqlcgen.Queries
	sender  ids.ID
	window  time.Duration
	// sending is held during the statement, so that Flush waits for one that is under way.
	sending sync.Mutex

	mu      sync.Mutex
	pending map[Signal]struct{}
	// windowOpen is set while a call of sendAndWait is due.
	windowOpen bool
}

func (n *notifier) add(signal Signal) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.pending[signal] = struct{}{}
	if !n.windowOpen {
		n.windowOpen = true
		go n.sendAndWait()
	}
}

// sendAndWait sends what is pending and runs again after the window, until nothing was.
func (n *notifier) sendAndWait() {
	n.mu.Lock()
	again := len(n.pending) > 0
	n.windowOpen = again
	n.mu.Unlock()
	if again {
		n.send()
		time.AfterFunc(n.window, n.sendAndWait)
	}
}

func (n *notifier) send() {
	n.sending.Lock()
	defer n.sending.Unlock()
	n.mu.Lock()
	signals := n.pending
	n.pending = map[Signal]struct{}{}
	n.mu.Unlock()

	var payloads []string
	for signal := range signals {
		payload, _ := json.Marshal(notification{n.sender, signal}) // Ids and constants always encode.
		payloads = append(payloads, string(payload))
	}
	if len(payloads) > 0 {
		ctx, cancel := context.WithTimeout(context.Background(), notifyTimeout)
		defer cancel()
		_ = n.queries.Notify(ctx, payloads) // Listeners also poll, so a failure only delays them.
	}
}

// Flush sends the signals that wait for the end of the window, for a process that is about to end.
func (l *Log) Flush() { l.notifier.send() }

// Notified hands a notification on Channel to the subscribers, unless this process has sent it.
func (l *Log) Notified(payload string) {
	var n notification
	if json.Unmarshal([]byte(payload), &n) == nil && n.Sender != l.notifier.sender {
		l.deliver(n.Signal)
	}
}
