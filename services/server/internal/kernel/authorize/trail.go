package authorize

import (
	"context"
	"slices"
	"sync"
)

// Check is one decision that a request passed.
type Check struct {
	Action   Action   `json:"action"`
	Resource Resource `json:"resource"`
}

// Trail collects the checks that one request passed. It lets the server
// refuse to answer for a handler that forgot its check, and lets a replay
// repeat the checks of the original.
type Trail struct {
	mu     sync.Mutex
	checks []Check
}

type trailKey struct{}

// WithTrail starts an empty trail.
func WithTrail(ctx context.Context) context.Context {
	return context.WithValue(ctx, trailKey{}, &Trail{})
}

// Passed adds a check to the trail of ctx, if it has one. Only the Authorizer calls it.
func Passed(ctx context.Context, check Check) {
	if t, ok := ctx.Value(trailKey{}).(*Trail); ok {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.checks = append(t.checks, check)
	}
}

// Checks returns what the request has passed so far.
func Checks(ctx context.Context) []Check {
	t, ok := ctx.Value(trailKey{}).(*Trail)
	if !ok {
		return nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.checks)
}
