// Package actor carries the authenticated caller in the context.
package actor

import (
	"context"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
)

// Actor is who a request acts as. Jobs and host commands have the zero Actor,
// which holds no right.
type Actor struct {
	api.PrincipalRef
	// Credential is the token or login of the request.
	Credential Credential
	// Scopes are those of the token. They limit only apps.
	Scopes []api.Scope
	// RunID is set for an invocation token, which reaches no other run.
	RunID ids.ID
	// RunPeople are the people whose words have reached that run. The token holds
	// only the rights that the agent and every one of them have.
	RunPeople []ids.ID
	// RunThreadID is the thread of that run. Its readers are the run's audience,
	// which limits the token further.
	RunThreadID ids.ID
}

// Reaches reports whether the actor may touch what belongs to that run, or to
// no run if runID is zero. Only an invocation token is limited, to its own.
func (a Actor) Reaches(runID ids.ID) bool { return a.RunID == ids.None || a.RunID == runID }

type key struct{}

// With returns a context that acts as a.
func With(ctx context.Context, a Actor) context.Context {
	return context.WithValue(ctx, key{}, a)
}

// From returns the actor of ctx.
func From(ctx context.Context) Actor {
	a, _ := ctx.Value(key{}).(Actor)
	return a
}
