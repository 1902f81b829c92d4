// Package domain holds the rules of runs that need no database.
package domain

import (
	"time"

	"example.com/bothy/services/server/internal/api"
)

// HoldUntil returns the latest time at which an invocation is released, or
// zero if it is not held. It is fixed once, so a later change of the limit
// moves no held run.
func HoldUntil(now time.Time, pending bool, holdMax time.Duration) time.Time {
	if !pending {
		return time.Time{}
	}
	return now.Add(holdMax)
}

// ReleaseCause is why a held invocation might be released.
type ReleaseCause int

// The causes.
const (
	// ReleaseFinal means that one attachment has become final.
	ReleaseFinal ReleaseCause = iota
	// ReleaseTimeout means that the hold has run out.
	ReleaseTimeout
)

// ReleaseVerdict reports whether to write the invocation now. A run that ended
// while it was held is never invoked.
func ReleaseVerdict(state api.RunState, heldUntil time.Time, cause ReleaseCause, pending bool) bool {
	return state == api.RunStateQueued && !heldUntil.IsZero() && (cause == ReleaseTimeout || !pending)
}
