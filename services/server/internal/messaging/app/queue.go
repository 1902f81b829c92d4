package app

import (
	"fmt"
	"runtime/debug"
	"slices"
	"sync"

	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/kernel/ids"
)

// sharedLane takes the plain sends of all threads.
var sharedLane = ids.None

// queue lets concurrent sends share commits. Each lane commits one group at a
// time, and what arrives meanwhile forms its next group, so nobody waits on a
// timer. The shared lane never waits for a thread; a send that has to, or that
// is slow or may fail, goes to a lane that only its own thread uses.
type queue struct {
	maxWaiting, maxGroup int
	commit               func(group []*send, wait bool) (map[*send]outcome, error)

	mu      sync.Mutex
	waiting int
	// lanes has an entry for exactly those lanes whose goroutine runs.
	lanes map[ids.ID][]*send
}

func newQueue(maxWaiting, maxGroup int, commit func([]*send, bool) (map[*send]outcome, error)) *queue {
	return &queue{maxWaiting: maxWaiting, maxGroup: maxGroup, commit: commit, lanes: map[ids.ID][]*send{}}
}

// submit returns once the send is committed or refused, or its request has ended.
func (q *queue) submit(one *send) outcome {
	one.done = make(chan outcome, 1)
	q.mu.Lock()
	if q.waiting >= q.maxWaiting {
		q.mu.Unlock()
		return outcome{err: errs.New(errs.Unavailable, "Too many messages are waiting (message.send_queue_max). Repeat the request shortly.")}
	}
	q.waiting++
	// Joining a busy lane of its thread also keeps the send behind those that came before it.
	if _, busy := q.lanes[one.threadID]; busy || len(one.request.AttachmentFileIDs) > 0 || len(one.mentioned.agentIDs) > 0 {
		q.enqueue(one.threadID, one)
	} else {
		q.enqueue(sharedLane, one)
	}
	q.mu.Unlock()

	select {
	case result := <-one.done:
		return result
	case <-one.ctx.Done():
		return outcome{err: one.ctx.Err()}
	}
}

// WaitingSends returns how many sends are queued or being committed.
func (s *Service) WaitingSends() int {
	s.queue.mu.Lock()
	defer s.queue.mu.Unlock()
	return s.queue.waiting
}

func (q *queue) enqueue(lane ids.ID, one *send) {
	sends, running := q.lanes[lane]
	q.lanes[lane] = append(sends, one)
	if !running {
		go q.work(lane)
	}
}

func (q *queue) work(lane ids.ID) {
	for group := q.take(lane); len(group) > 0; group = q.take(lane) {
		outcomes, err := q.commitSafely(group, lane != sharedLane)
		q.mu.Lock()
		for _, one := range group {
			result, settled := outcomes[one]
			if err != nil {
				// Nobody knows whose fault it was, until each has been tried by itself.
				result, settled, one.alone = outcome{err: err}, len(group) == 1, true
			}
			if settled {
				q.waiting--
				one.done <- result
			} else {
				q.enqueue(one.threadID, one)
			}
		}
		q.mu.Unlock()
	}
}

// take returns the next group of a lane, or ends the lane.
func (q *queue) take(lane ids.ID) []*send {
	q.mu.Lock()
	defer q.mu.Unlock()
	sends := slices.DeleteFunc(q.lanes[lane], func(one *send) bool { return one.ctx.Err() != nil })
	q.waiting -= len(q.lanes[lane]) - len(sends)
	if len(sends) == 0 {
		delete(q.lanes, lane)
		return nil
	}
	size := 1
	for size < min(len(sends), q.maxGroup) && !sends[0].alone && !sends[size].alone {
		size++
	}
	q.lanes[lane] = sends[size:]
	return sends[:size:size]
}

// commitSafely keeps a panic, which would only fail its request in a handler,
// from ending the process here.
func (q *queue) commitSafely(group []*send, wait bool) (outcomes map[*send]outcome, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	return q.commit(group, wait)
}
