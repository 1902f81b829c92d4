// Package groupcommit lets concurrent requests share a commit, and with it the
// wait for the disk.
//
// A caller submits an item to a Queue and waits for its own result. Items wait
// in lanes. A lane stores one group at a time, in one unit of work, and the
// items that arrive meanwhile form its next group, so nobody waits for a timer.
// If the unit of a group fails, each of its items is stored again by itself, in
// the same order, and only those that fail then get an error. The commit of the
// failed group may have taken effect, so storing an item twice must be harmless.
//
// Most items take the shared lane. An item that may be slow, such as one that
// has to wait for a lock, can take a lane of its own key, where it delays only
// items with the same key. Lanes run concurrently.
package groupcommit

import (
	"context"
	"time"

	"example.com/bothy/services/server/internal/kernel/ids"
)

// SharedLane is the lane of all items that need none of their own.
var SharedLane = ids.None

// Options describe a Queue of items of type T with results of type R.
type Options[T, R any] struct {
	// MaxWaiting bounds the items that are queued or being stored, in all lanes together.
	// A lane other than the shared one admits only half as many.
	MaxWaiting int
	// ErrFull is what Submit returns beyond MaxWaiting.
	ErrFull error
	// MaxGroup bounds the items of one unit of work.
	MaxGroup int
	// Timeout bounds the unit of work of one group.
	Timeout time.Duration
	// Lane returns the item's own lane, and whether it has to start there. If
	// not, it starts there only while that lane is busy, so that it stays behind
	// the items that came before it. Without Lane, there is only the shared lane.
	Lane func(item T) (own ids.ID, required bool)
	// Store writes one group, inside a unit of work whose context has the values
	// of no caller. It sets the Result or the Err of each call, or requeues it.
	// An error rolls back the whole group. Like any unit it may run again, and
	// then gets new calls for the same items, so it must not modify the items.
	Store func(ctx context.Context, lane ids.ID, calls []*Call[T, R]) error
}

// Call is one submitted item, as Store sees it.
type Call[T, R any] struct {
	// Ctx is the group's unit of work with the values of the caller, such as the
	// actor. The caller cannot cancel it.
	Ctx  context.Context
	Item T
	// Result and Err are returned by Submit once the group has committed. Err
	// rolls nothing back, so Store must write nothing for a call that it refuses.
	Result R
	Err    error

	requeued bool
}

// Requeue leaves the item to a later group, in its own lane. Store must write nothing for it.
func (c *Call[T, R]) Requeue() { c.requeued = true }
