package app

import (
	"context"

	"example.com/bothy/services/server/internal/authz/adapters/postgres/sqlcgen"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/txn"
)

// Version implements authorize.Version.
type Version struct{ queries *sqlcgen.Queries }

// NewVersion returns the permission version in db.
func NewVersion(db *txn.DB) Version { return Version{sqlcgen.New(db)} }

// Pin implements authorize.Version.
func (v Version) Pin(ctx context.Context) (context.Context, error) {
	if authorize.Raised(ctx) {
		// Its own version may yet roll back, and it uses no cache anyway.
		return ctx, nil
	}
	version, err := v.queries.Version(ctx)
	if err != nil {
		return ctx, err
	}
	return authorize.WithVersion(ctx, version), nil
}

// Raise implements authorize.Version.
func (v Version) Raise(ctx context.Context) error {
	if authorize.Raised(ctx) {
		return nil
	}
	authorize.MarkRaised(ctx)
	return v.queries.RaiseVersion(ctx)
}
