package core

import (
	"context"

	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/txn"
)

// Administer runs change in a unit of work that has raised the directory
// version, if the actor may do the action. It decides twice: first so that a
// caller without the right never takes that lock, and again under the lock so
// that two people cannot take each other's rights at the same moment.
//
// A change of rights also raises the permission version, by publishing
// authorize.RightsChanged or by calling Raise.
func Administer[T any](
	ctx context.Context, s Services, action authorize.Action, resource authorize.Resource,
	change func(ctx context.Context) (T, error),
) (none T, err error) {
	if err := s.Authorizer.Require(ctx, action, resource); err != nil {
		return none, err
	}
	return txn.Result(ctx, s.DB, func(ctx context.Context) (T, error) {
		if err := s.Permissions.RaiseDirectory(ctx); err != nil {
			return none, err
		}
		if err := s.Authorizer.Require(ctx, action, resource); err != nil {
			return none, err
		}
		return change(ctx)
	})
}

// Apply is Administer for a change without a result.
func Apply(
	ctx context.Context,
	s Services,
	action authorize.Action,
	resource authorize.Resource,
	change func(ctx context.Context) error,
) error {
	_, err := Administer(ctx, s, action, resource, func(ctx context.Context) (struct{}, error) {
		return struct{}{}, change(ctx)
	})
	return err
}
