// Package correlation carries the id that ties one request to its log lines,
// its error answer, its events and its audit entries.
package correlation

import (
	"context"

	"github.com/google/uuid"
)

type key struct{}

// With returns a context that carries id.
func With(ctx context.Context, id uuid.UUID) context.Context {
	return context.WithValue(ctx, key{}, id)
}

// From returns the id of the current request, or the zero id outside one.
func From(ctx context.Context) uuid.UUID {
	id, _ := ctx.Value(key{}).(uuid.UUID)
	return id
}
