package app

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/actor"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/txn"
	"example.com/bothy/services/server/internal/modules/identity"
	"example.com/bothy/services/server/internal/modules/identity/adapters/postgres/sqlcgen"
)

// Directory implements identity.Directory. It needs no authorizer, because the
// authorizer is built on it.
type Directory struct {
	queries    *sqlcgen.Queries
	byID       *authorize.Cache[ids.ID, identity.Member]
	byHandle   *authorize.Cache[handleKey, []identity.Member]
	all        *authorize.Shared[[]identity.Member]
	searchable map[api.PrincipalKind]*authorize.Shared[searchable]
}

// NewDirectory returns the directory in db.
func NewDirectory(db *txn.DB) *Directory {
	d := &Directory{queries: sqlcgen.New(db)}
	d.byID = authorize.NewCache(func(ctx context.Context, id ids.ID) (identity.Member, error) {
		found, err := members(d.queries.MemberByID(ctx, id))
		if err != nil {
			return identity.Member{}, err
		} else if len(found) == 0 {
			return identity.Member{}, errs.Missing()
		}
		return found[0], nil
	})
	d.byHandle = authorize.NewCache(func(ctx context.Context, key handleKey) ([]identity.Member, error) {
		return members(d.queries.MembersByHandles(ctx, []string{key.handle}))
	})
	d.all = authorize.NewShared(func(ctx context.Context) ([]identity.Member, error) {
		return members(d.queries.AllMembers(ctx))
	})
	d.searchable = map[api.PrincipalKind]*authorize.Shared[searchable]{}
	for _, kind := range []api.PrincipalKind{api.PrincipalKindUser, api.PrincipalKindAgent, api.PrincipalKindApp} {
		d.searchable[kind] = authorize.NewShared(func(ctx context.Context) (searchable, error) {
			return d.loadSearchable(ctx, kind)
		})
	}
	return d
}

// Principal implements identity.Directory.
func (d *Directory) Principal(ctx context.Context, id ids.ID) (identity.Member, error) {
	return d.byID.Get(ctx, id)
}

// ByIDs implements identity.Directory.
func (d *Directory) ByIDs(ctx context.Context, principalIDs []ids.ID) ([]identity.Member, error) {
	if len(principalIDs) == 0 {
		return nil, nil
	}
	return members(d.queries.MembersByIDs(ctx, principalIDs))
}

// ByHandles implements identity.Directory. It caches the usual case of one handle.
func (d *Directory) ByHandles(ctx context.Context, handles []string) ([]identity.Member, error) {
	const longestHandle = 64
	if len(handles) == 1 && len(handles[0]) <= longestHandle {
		// As a part of a long text, the handle would keep all of it in memory.
		return d.byHandle.Get(ctx, handleKey{actor.From(ctx).ID, strings.Clone(handles[0])})
	}
	return members(d.queries.MembersByHandles(ctx, handles))
}

// handleKey names who asks, so that a quick answer does not reveal whom others mention.
type handleKey struct {
	askerID ids.ID
	handle  string
}

// All implements identity.Directory.
func (d *Directory) All(ctx context.Context) ([]identity.Member, error) {
	return d.all.Get(ctx)
}

// Guests implements identity.Directory. It is not cached, because only changes of rights need it.
func (d *Directory) Guests(ctx context.Context) ([]identity.Member, error) {
	return members(d.queries.GuestMembers(ctx))
}

// Expand implements identity.Directory.
func (d *Directory) Expand(ctx context.Context, subjectID ids.ID) ([]ids.ID, error) {
	return d.queries.Expand(ctx, subjectID)
}

// OwnersAndReached implements identity.Directory. It is not cached, because only changes of rights need it.
func (d *Directory) OwnersAndReached(ctx context.Context, subjectIDs []ids.ID) ([]identity.Member, error) {
	rows, err := d.queries.OwnersAndReached(ctx, sqlcgen.OwnersAndReachedParams{
		SubjectIDs: subjectIDs, Everyone: slices.Contains(subjectIDs, identity.Everyone),
	})
	list := make([]identity.Member, len(rows))
	for i, row := range rows {
		list[i] = member(sqlcgen.Principal{
			ID: row.ID, Kind: row.Kind, IsOwner: row.IsOwner, IsGuest: row.IsGuest, ExpiresAt: row.ExpiresAt,
		}, row.GroupIDs)
	}
	return list, err
}

// GroupExists implements identity.Directory.
func (d *Directory) GroupExists(ctx context.Context, id ids.ID) (bool, error) {
	_, err := d.queries.Group(ctx, id)
	if errors.Is(err, pgx.ErrNoRows) {
		return false, nil
	}
	return err == nil, err
}

type memberRow = struct {
	Principal sqlcgen.Principal
	GroupIDs  []ids.ID
}

func members[Row ~memberRow](rows []Row, err error) ([]identity.Member, error) {
	list := make([]identity.Member, len(rows))
	for i := range rows {
		row := memberRow(rows[i])
		list[i] = member(row.Principal, row.GroupIDs)
	}
	return list, err
}

func member(p sqlcgen.Principal, groupIDs []ids.ID) identity.Member {
	if p.Kind == api.PrincipalKindUser && !p.IsGuest {
		groupIDs = append(groupIDs, identity.Everyone)
	}
	return identity.Member{Principal: view(p), GroupIDs: groupIDs, OfHook: p.OfHook}
}

func view(p sqlcgen.Principal) api.Principal {
	return api.Principal{
		ID: p.ID, Kind: p.Kind, Handle: p.Handle, DisplayName: p.DisplayName, AvatarFileID: p.AvatarFileID,
		Owner: p.IsOwner, Guest: p.IsGuest, Disabled: p.Disabled, ExpiresAt: p.ExpiresAt,
		Erased: p.Erased, TimeZone: p.TimeZone, Version: p.Version, CreatedAt: p.CreatedAt,
	}
}
