// Package runs is the port of the module that decides when an agent is
// invoked, and follows each run to its end.
package runs

import (
	"context"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
)

// ProgressReader gives the gateway the progress of active runs. Its methods check no permission.
type ProgressReader interface {
	// LatestProgress returns the active run of each of those threads that has one. It reads no content.
	LatestProgress(ctx context.Context, threadIDs []ids.ID) ([]ProgressHead, error)
	// ProgressAfter returns what a watcher at that cursor lacks of a run, or nil if the run has ended.
	// A cursor that holds nothing of this run gets the whole state.
	ProgressAfter(ctx context.Context, runID ids.ID, cursor ProgressCursor) (*ProgressUpdate, error)
}

// ProgressHead says how far the progress of an active run has come.
type ProgressHead struct {
	RunID, ThreadID ids.ID
	Seq             int64
}

// ProgressCursor says what a watcher holds of a run. Equal cursors get equal updates, and the zero value holds nothing.
type ProgressCursor struct {
	RunID        ids.ID
	Seq          int64
	DroppedSteps int64
	StatusLine   string
}

// Behind reports whether a watcher at c lacks something of the run with that head.
func (c ProgressCursor) Behind(head ProgressHead) bool {
	return c.RunID != head.RunID || c.Seq < head.Seq
}

// ProgressUpdate is the content of a run.updated or a run.progress event.
type ProgressUpdate struct {
	Type     api.EventType
	Resource api.EventResource
	Payload  any
	// Cursor is where it takes the watcher.
	Cursor ProgressCursor
}
