package lifecycle

import (
	"context"

	"github.com/google/uuid"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
)

// Erase asks each module to delete what it keeps of a person, who is disabled. It is published when the erasure is
// asked for, whenever its job takes it up, and at its end, so a subscriber must bear being repeated. The publisher
// holds the lock of the permission version, so whatever can be large goes into Later.
type Erase struct {
	PersonID ids.ID
	// Messages is true if what the person has shared with others goes as well.
	Messages bool
	// Nameless is what is left of the person. It is set together with Sweeps.
	Nameless api.PrincipalRef
	// Sweeps collects what is given to Later. It is nil if the publisher is not about to run them.
	Sweeps *[]Sweep
}

// AuthorID returns the person if what they have shared goes, and otherwise ids.None, which matches no row.
func (e Erase) AuthorID() ids.ID {
	if e.Messages {
		return e.PersonID
	}
	return ids.None
}

// Later adds work that follows in units of its own, in the order of the calls.
func (e Erase) Later(name string, next Step) {
	if e.Sweeps != nil {
		*e.Sweeps = append(*e.Sweeps, Sweep{Name: name, Next: next})
	}
}

// Sweep is a pass over a table that is too large for one unit of work.
type Sweep struct {
	// Name is stored with the position. After a restart, an erasure begins anew if no sweep has it.
	Name string
	Next Step
}

// Step works on the window that follows a position, in the caller's unit of work. The first position is "".
type Step func(ctx context.Context, position string) (Window, error)

// Window is what one step of a Sweep has done.
type Window struct {
	// End is the position for the next step, or "" if this was the last.
	End string
	// DeletedMessages is shown as progress.
	DeletedMessages int
}

// WindowRows is how many rows a step looks at, and WindowChanges how many of them it changes under a lock at most.
const (
	WindowRows    = 10_000
	WindowChanges = 100
)

// After returns the id that a position stands for. For the first position it is lower than every other.
func After(position string) ids.ID {
	if id, err := uuid.Parse(position); err == nil {
		return id
	}
	return ids.ID{15: 1} // ids.None would reach the database as NULL.
}

// UpTo returns the last id of a window, from a query for the id that lies WindowRows ahead. Without one the window
// takes all that is left and is the last, so that a sweep does not run after new rows for ever.
func UpTo(ahead []ids.ID) ids.ID {
	if len(ahead) == 0 {
		return uuid.Max
	}
	return ahead[0]
}

// WindowOf returns where a step ends that has looked at the rows up to last, and has found some of them with a limit
// of WindowChanges.
func WindowOf(last ids.ID, found []ids.ID) Window {
	if len(found) == WindowChanges {
		last = found[len(found)-1]
	}
	if last == uuid.Max {
		return Window{}
	}
	return Window{End: last.String()}
}
