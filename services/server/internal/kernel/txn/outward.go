package txn

import (
	"context"
	"errors"
)

// ErrInUnit refuses a call that leaves the process. It is a fault in the caller's code: the unit would hold its
// connection and its locks for as long as the other side takes, and a rollback or a rerun cannot take the call back.
var ErrInUnit = errors.New("a call to the store, the scanner or the network was made inside a unit of work")

// RefuseInUnit returns ErrInUnit if ctx carries a unit of work. Every client of something outside asks it first.
func RefuseInUnit(ctx context.Context) error {
	if InUnit(ctx) {
		return ErrInUnit
	}
	return nil
}
