package groupcommit

import (
	"context"
	"fmt"
	"runtime/debug"
	"slices"
	"sync"

	"go.opentelemetry.io/otel/trace"

	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/txn"
)

// Queue stores the items of concurrent callers in groups. It has goroutines only while items are waiting.
type Queue[T, R any] struct {
	db      *txn.DB
	options Options[T, R]

	mu      sync.Mutex
	waiting int
	// lanes has an entry for exactly those lanes that a goroutine is working on.
	lanes map[ids.ID][]*waiter[T, R]
}

// waiter is a caller of Submit.
type waiter[T, R any] struct {
	ctx     context.Context
	item    T
	ownLane ids.ID
	// alone is set once the item has been in a group that failed.
	alone bool
	done  chan *Call[T, R]
}

// New returns an empty queue.
func New[T, R any](db *txn.DB, options Options[T, R]) *Queue[T, R] {
	return &Queue[T, R]{db: db, options: options, lanes: map[ids.ID][]*waiter[T, R]{}}
}

// Submit returns the result of the item once its group has committed. If ctx
// ends first, the item is dropped, unless its group has already begun.
//
// It panics inside a unit of work. The item would commit even if that unit
// rolled back, and its group could wait forever for that unit's locks or connection.
func (q *Queue[T, R]) Submit(ctx context.Context, item T) (none R, err error) {
	if txn.InUnit(ctx) || txn.IsStep(ctx) {
		panic("groupcommit: Submit is called inside a unit of work or a step of Together")
	}
	w := &waiter[T, R]{ctx: ctx, item: item, done: make(chan *Call[T, R], 1)}
	lane, wasIdle, err := q.admit(w)
	if err != nil {
		return none, err
	}
	// A caller that finds its lane idle stores the first group itself, which spares it two switches of goroutine.
	if wasIdle && q.storeNext(lane) {
		go q.drain(lane)
	}
	select {
	case call := <-w.done:
		return call.Result, call.Err
	case <-ctx.Done():
	}
	if call := q.leave(w); call != nil {
		return call.Result, call.Err
	}
	return none, ctx.Err()
}

// leave frees the place of a caller that gives up, unless its group has begun. It returns its result if there is one.
func (q *Queue[T, R]) leave(w *waiter[T, R]) *Call[T, R] {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(w.done) > 0 {
		return <-w.done
	}
	for _, lane := range []ids.ID{SharedLane, w.ownLane} {
		if i := slices.Index(q.lanes[lane], w); i >= 0 {
			q.lanes[lane] = slices.Delete(q.lanes[lane], i, i+1)
			q.waiting--
		}
	}
	return nil
}

// Waiting returns how many items are queued or being stored.
func (q *Queue[T, R]) Waiting() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.waiting
}

// admit puts a new waiter into its first lane.
func (q *Queue[T, R]) admit(w *waiter[T, R]) (lane ids.ID, wasIdle bool, err error) {
	var required bool
	if q.options.Lane != nil {
		w.ownLane, required = q.options.Lane(w.item)
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	lane = SharedLane
	if _, busy := q.lanes[w.ownLane]; busy || required {
		lane = w.ownLane
	}
	// A lane that is stuck behind a lock must leave room for the others.
	laneFull := lane != SharedLane && len(q.lanes[lane]) >= (q.options.MaxWaiting+1)/2
	if laneFull || q.waiting >= q.options.MaxWaiting {
		return lane, false, q.options.ErrFull
	}
	q.waiting++
	return lane, q.enqueue(lane, w), nil
}

// enqueue needs mu. If the lane was idle, the caller has to start working on it.
func (q *Queue[T, R]) enqueue(lane ids.ID, w *waiter[T, R]) (wasIdle bool) {
	waiters, busy := q.lanes[lane]
	q.lanes[lane] = append(waiters, w)
	return !busy
}

// drain works on a lane until it is empty.
func (q *Queue[T, R]) drain(lane ids.ID) {
	for more := true; more; {
		more = q.storeNext(lane)
	}
}

// storeNext stores the next group of a lane and answers its callers. It reports
// whether more items are waiting there. If not, the lane is idle again.
func (q *Queue[T, R]) storeNext(lane ids.ID) (more bool) {
	group := q.takeGroup(lane)
	calls, err := q.store(lane, group)

	q.mu.Lock()
	defer q.mu.Unlock()
	switch {
	case err == nil:
		for i, w := range group {
			if !calls[i].requeued {
				q.answer(w, calls[i])
			} else if q.enqueue(w.ownLane, w) {
				go q.drain(w.ownLane)
			}
		}
	case len(group) == 1:
		q.answer(group[0], &Call[T, R]{Err: err})
	default:
		// Which item caused the failure shows only when each is stored by itself.
		for _, w := range group {
			w.alone = true
		}
		q.lanes[lane] = slices.Concat(group, q.lanes[lane])
	}
	if more = len(q.lanes[lane]) > 0; !more {
		delete(q.lanes, lane)
	}
	return more
}

// answer needs mu.
func (q *Queue[T, R]) answer(w *waiter[T, R], call *Call[T, R]) {
	q.waiting--
	w.done <- call
}

// takeGroup removes the next group from a lane, and drops the items whose callers have left.
func (q *Queue[T, R]) takeGroup(lane ids.ID) []*waiter[T, R] {
	q.mu.Lock()
	defer q.mu.Unlock()
	waiters := slices.DeleteFunc(q.lanes[lane], func(w *waiter[T, R]) bool { return w.ctx.Err() != nil })
	q.waiting -= len(q.lanes[lane]) - len(waiters)
	size := min(1, len(waiters))
	for size < min(len(waiters), q.options.MaxGroup) && !waiters[0].alone && !waiters[size].alone {
		size++
	}
	q.lanes[lane] = waiters[size:]
	return waiters[:size:size]
}

// store runs the unit of work of one group.
func (q *Queue[T, R]) store(lane ids.ID, group []*waiter[T, R]) (calls []*Call[T, R], err error) {
	if len(group) == 0 {
		return nil, nil
	}
	// Outside a handler nothing else keeps a panic from ending the process.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	// The context is new, so the group has no caller's actor, deadline or unit.
	// Only its statements are traced, as part of the first caller's request.
	ctx := trace.ContextWithSpan(context.Background(), trace.SpanFromContext(group[0].ctx))
	ctx, cancel := context.WithTimeout(ctx, q.options.Timeout)
	defer cancel()
	return txn.Result(ctx, q.db, func(ctx context.Context) ([]*Call[T, R], error) {
		calls := make([]*Call[T, R], len(group))
		for i, w := range group {
			calls[i] = &Call[T, R]{Ctx: txn.Join(ctx, w.ctx), Item: w.item}
		}
		return calls, q.options.Store(ctx, lane, calls)
	})
}
