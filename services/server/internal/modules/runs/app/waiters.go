package app

import (
	"sync"

	"example.com/bothy/services/server/internal/kernel/eventlog"
	"example.com/bothy/services/server/internal/kernel/ids"
)

// Waiters are the long polls that are open in this process.
type Waiters struct {
	closed chan struct{}

	mu     sync.Mutex
	agents map[chan struct{}]ids.ID
}

func newWaiters() *Waiters {
	return &Waiters{closed: make(chan struct{}), agents: map[chan struct{}]ids.ID{}}
}

// register returns a channel that receives when there may be work for an agent.
func (w *Waiters) register(agentID ids.ID) (woken <-chan struct{}, unregister func()) {
	c := make(chan struct{}, 1)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.agents[c] = agentID
	return c, func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		delete(w.agents, c)
	}
}

func (w *Waiters) onSignal(signal eventlog.Signal) {
	if signal.Type == eventlog.Appended && signal.ID != ids.None {
		w.wake(func(agentID ids.ID) bool { return agentID == signal.ID })
	}
}

// WakeAll makes every poll read again, and so find out whether its token is still valid.
func (w *Waiters) WakeAll() { w.wake(func(ids.ID) bool { return true }) }

func (w *Waiters) wake(concerns func(agentID ids.ID) bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for c, agentID := range w.agents {
		if concerns(agentID) {
			select {
			case c <- struct{}{}:
			default:
			}
		}
	}
}

// Close makes the open polls and all later ones answer at once, for a shutdown.
func (w *Waiters) Close() { close(w.closed) }
