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
	// lanes has an entry for exactly those lanes that are being worked on.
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
		return outcome{err: errs.New(errs.Unavailable,
			"Too many messages are waiting (message.send_queue_max). Repeat the request shortly.")}
	}
	q.waiting++
	// Joining a busy lane of its thread also keeps the send behind those that came before it.
	_, busy := q.lanes[one.threadID]
	first := false
	if busy || len(one.request.AttachmentFileIDs) > 0 || len(one.mentioned.agentIDs) > 0 {
		q.enqueueInThread(one)
	} else {
		first = q.join(sharedLane, one)
	}
	q.mu.Unlock()

	// A send that finds the shared lane idle commits itself, which spares it two switches of goroutine.
	if first && q.round(sharedLane) {
		go q.work(sharedLane)
	}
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

// join adds a send to a lane, and reports whether the caller has to start that lane.
func (q *queue) join(lane ids.ID, one *send) (first bool) {
	sends, running := q.lanes[lane]
	q.lanes[lane] = append(sends, one)
	return !running
}

func (q *queue) enqueueInThread(one *send) {
	if q.join(one.threadID, one) {
		go q.work(one.threadID)
	}
}

func (q *queue) work(lane ids.ID) {
	for more := true; more; {
		more = q.round(lane)
	}
}

// round commits the next group of a lane. It ends the lane unless more sends are waiting.
func (q *queue) round(lane ids.ID) (more bool) {
	var outcomes map[*send]outcome
	var err error
	group := q.take(lane)
	if len(group) > 0 {
		outcomes, err = q.commitSafely(group, lane != sharedLane)
	}
	q.mu.Lock()
	defer q.mu.Unlock()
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
			one.requeued = true
			q.enqueueInThread(one)
		}
	}
	if more = len(q.lanes[lane]) > 0; !more {
		delete(q.lanes, lane)
	}
	return more
}

// take returns the next group of a lane, without the sends whose requests have ended.
func (q *queue) take(lane ids.ID) []*send {
	q.mu.Lock()
	defer q.mu.Unlock()
	sends := slices.DeleteFunc(q.lanes[lane], func(one *send) bool { return one.ctx.Err() != nil })
	q.waiting -= len(q.lanes[lane]) - len(sends)
	size := min(1, len(sends))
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
