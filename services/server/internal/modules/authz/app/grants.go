package app

import (
	"context"
	"fmt"
	"time"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/actor"
	"example.com/bothy/services/server/internal/kernel/auditlog"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/input"
	"example.com/bothy/services/server/internal/kernel/page"
	"example.com/bothy/services/server/internal/kernel/txn"
	"example.com/bothy/services/server/internal/modules/authz/adapters/postgres/sqlcgen"
	"example.com/bothy/services/server/internal/modules/authz/domain"
	"example.com/bothy/services/server/internal/modules/identity"
	"example.com/bothy/services/server/internal/platform/core"
	"example.com/bothy/services/server/internal/platform/jobs"
)

// Service manages grants and implements authz.Rights.
type Service struct {
	core.Services
	*Decider
}

type announceExpiries struct{}

func (announceExpiries) Kind() string { return "authz.announce_expiries" }

// New returns the service and registers its job.
func New(services core.Services, decider *Decider) *Service {
	s := &Service{Services: services, Decider: decider}
	jobs.Every[announceExpiries](s.Jobs, 15*time.Second, s.announceExpiries)
	return s
}

func view(g sqlcgen.Grant) api.Grant {
	return api.Grant{
		ID: g.ID, SubjectKind: g.SubjectKind, SubjectID: g.SubjectID, TargetKind: g.TargetKind, TargetID: g.TargetID,
		Level: g.Level, Capabilities: g.Capabilities, Reason: g.Reason,
		CreatedBy: g.CreatedBy, CreatedAt: g.CreatedAt, ExpiresAt: g.ExpiresAt, RevokedAt: g.RevokedAt,
	}
}

func target(kind api.TargetKind, id ids.ID) authorize.Resource {
	switch {
	case id == ids.None:
		return authorize.Instance()
	case kind == api.TargetKindSpace:
		return authorize.Space(id)
	default:
		return authorize.Channel(id)
	}
}

// List returns the grants in force.
func (s *Service) List(ctx context.Context, filter api.ListGrantsParams) (list api.GrantList, err error) {
	if filter.TargetID != ids.None && filter.TargetKind != api.TargetKindSpace &&
		filter.TargetKind != api.TargetKindChannel {
		return list, errs.Invalid("#query/target_kind", "required",
			"With target_id, set target_kind to space or channel.")
	}
	if err := s.Require(ctx, authorize.GrantManage, target(filter.TargetKind, filter.TargetID)); err != nil {
		return list, err
	}
	if filter.TargetID == ids.None && filter.TargetKind != api.TargetKindInstance {
		// Such a list would name private channels, which manage on the instance does not reach.
		if err := s.Require(ctx, authorize.AuditRead, authorize.Instance()); err != nil {
			return list, err
		}
	}
	p := page.Request{Cursor: filter.Cursor, Limit: filter.Limit}
	rows, err := s.queries.Grants(ctx, sqlcgen.GrantsParams{
		Now:        s.Clock.Now(),
		TargetKind: string(filter.TargetKind),
		TargetID:   filter.TargetID,
		SubjectID:  filter.SubjectID,
		Cursor:     p.Cursor,
		Fetch:      p.Fetch(),
	})
	list.Items, list.NextCursor = page.Cut(p, rows, func(row sqlcgen.Grant) (api.Grant, ids.ID) {
		return view(row), row.ID
	})
	return list, err
}

// Create adds a grant. Its answer says whether other rights make it redundant.
func (s *Service) Create(ctx context.Context, request api.GrantCreate) (none api.Grant, err error) {
	resource, err := targetOf(request)
	if err != nil {
		return none, err
	}
	return core.Administer(
		ctx,
		s.Services,
		authorize.GrantManage,
		resource,
		func(ctx context.Context) (api.Grant, error) {
			rights, expiry, err := s.checkRequest(ctx, request, resource)
			if err != nil {
				return none, err
			}
			held, err := s.heldAnyway(ctx, request, resource, expiry)
			if err != nil {
				return none, err
			}
			grant, err := s.insert(ctx, rights, sqlcgen.CreateGrantParams{
				SubjectKind: request.SubjectKind, SubjectID: request.SubjectID,
				TargetKind: request.TargetKind, TargetID: request.TargetID, Reason: request.Reason, ExpiresAt: expiry,
			})
			grant.Redundant = held.Redundant
			return grant, err
		},
	)
}

func targetOf(request api.GrantCreate) (none authorize.Resource, _ error) {
	if (request.TargetKind == api.TargetKindInstance) != (request.TargetID == ids.None) {
		return none, errs.Invalid("/target_id", "invalid",
			"Give target_id for a space or a channel, and leave it out for the instance.")
	}
	return target(request.TargetKind, request.TargetID), nil
}

// checkRequest refuses a grant that the caller cannot make on a resource that they manage.
func (s *Service) checkRequest(
	ctx context.Context, request api.GrantCreate, on authorize.Resource,
) (rights domain.Rights, expiry time.Time, err error) {
	rights = domain.RightsOf(request.Level, request.Capabilities)
	if err := domain.CheckGrant(request.SubjectKind, rights); err != nil {
		return 0, expiry, err
	}
	if expiry, err = input.Expiry("/expires_at", request.ExpiresAt, s.Clock.Now()); err != nil {
		return 0, expiry, err
	}
	if err := s.checkMayGrant(ctx, request.SubjectKind, rights, on, expiry); err != nil {
		return 0, expiry, err
	}
	return rights, expiry, s.checkSubject(ctx, request.SubjectKind, request.SubjectID)
}

// checkMayGrant keeps a manager from handing out, or taking away, more than they have.
func (s *Service) checkMayGrant(
	ctx context.Context,
	kind api.SubjectKind,
	rights domain.Rights,
	on authorize.Resource,
	until time.Time,
) error {
	if kind == api.SubjectKindAgent || kind == api.SubjectKindApp {
		return s.Require(ctx, authorize.AgentManage, authorize.Instance())
	}
	granter, err := s.subjects.Get(ctx, actor.From(ctx).ID)
	if err != nil {
		return err
	}
	place, err := s.placeOf(ctx, on)
	if err == nil && !granter.HoldsUntil(rights, place, until) {
		err = errs.New(errs.Forbidden,
			"You can grant and revoke only what you hold here yourself, and grant it no longer than you hold it.").
			Because("level_insufficient")
	}
	return err
}

// checkSubject refuses a subject that does not exist and, in the same words, one that the granter cannot see.
func (s *Service) checkSubject(ctx context.Context, kind api.SubjectKind, id ids.ID) error {
	known, err := s.knowsSubject(ctx, kind, id)
	if !known && (err == nil || errs.Is(err, errs.NotFound)) {
		return errs.Invalid("/subject_id", "not_found", "There is no %s with this id.", kind)
	}
	return err
}

func (s *Service) knowsSubject(ctx context.Context, kind api.SubjectKind, id ids.ID) (bool, error) {
	if kind == api.SubjectKindGroup {
		granter, err := s.directory.Principal(ctx, actor.From(ctx).ID)
		if err != nil || !granter.SeesGroup(id) {
			return false, err
		}
		return s.directory.GroupExists(ctx, id)
	}
	member, err := s.directory.Principal(ctx, id)
	if err != nil || string(member.Kind) != string(kind) {
		return false, err
	}
	return s.Allows(ctx, authorize.UserRead, authorize.Principal(id))
}

func (s *Service) insert(
	ctx context.Context,
	rights domain.Rights,
	grant sqlcgen.CreateGrantParams,
) (api.Grant, error) {
	grant.ID, grant.CreatedBy, grant.CreatedAt = ids.New(), actor.From(ctx).ID, s.Clock.Now()
	grant.Level, grant.Capabilities = rights.Names()
	row, err := s.queries.CreateGrant(ctx, grant)
	if err != nil {
		return api.Grant{}, err
	}
	return view(row), s.record(ctx, "grant.created", row)
}

// Revoke ends a grant.
func (s *Service) Revoke(ctx context.Context, id ids.ID) (none api.Grant, err error) {
	grant, err := s.queries.Grant(ctx, id)
	if err != nil {
		return none, errs.OrMissing(err)
	}
	resource := target(grant.TargetKind, grant.TargetID)
	if err := authorize.Conceal(s.Allows(ctx, authorize.GrantManage, resource)); err != nil {
		return none, err
	}
	return core.Administer(
		ctx,
		s.Services,
		authorize.GrantManage,
		resource,
		func(ctx context.Context) (api.Grant, error) {
			now := s.Clock.Now()
			if err := s.checkMayGrant(
				ctx,
				grant.SubjectKind,
				domain.RightsOf(grant.Level, grant.Capabilities),
				resource,
				now,
			); err != nil {
				return none, err
			}
			if err := s.revoke(ctx, sqlcgen.RevokeGrantsParams{ID: id, Now: now}); err != nil {
				return none, err
			}
			revoked, err := s.queries.Grant(ctx, id)
			return view(revoked), err
		},
	)
}

// OnGroupDeleted revokes the grants of the group.
func (s *Service) OnGroupDeleted(ctx context.Context, event identity.GroupDeleted) error {
	return s.revoke(ctx, sqlcgen.RevokeGrantsParams{SubjectID: event.GroupID, Now: s.Clock.Now()})
}

func (s *Service) revoke(ctx context.Context, which sqlcgen.RevokeGrantsParams) error {
	revoked, err := s.queries.RevokeGrants(ctx, which)
	if err != nil {
		return err
	}
	return s.record(ctx, "grant.revoked", revoked...)
}

// announceExpiries only tells clients and ends runs. The grants stopped
// counting at their time, without it.
func (s *Service) announceExpiries(ctx context.Context) error {
	if due, err := s.queries.AnyUnannouncedExpiry(ctx, s.Clock.Now()); err != nil || !due {
		return err
	}
	return s.DB.Run(ctx, func(ctx context.Context) error {
		if err := s.Permissions.Raise(ctx); err != nil {
			return err
		}
		expired, err := s.queries.MarkExpiriesAnnounced(ctx, s.Clock.Now())
		if err != nil {
			return err
		}
		return s.record(ctx, "grant.expired", expired...)
	})
}

// record audits a change of grants and announces it to those whom they reach.
func (s *Service) record(ctx context.Context, action string, grants ...sqlcgen.Grant) error {
	var reached []ids.ID
	for _, g := range grants {
		details := map[string]string{
			"subject_kind": string(g.SubjectKind),
			"subject_id":   g.SubjectID.String(),
			"target_kind":  string(g.TargetKind),
			"level":        string(g.Level),
			"capabilities": fmt.Sprint(g.Capabilities),
		}
		if g.TargetID != ids.None {
			details["target_id"] = g.TargetID.String()
		}
		if err := s.Audit.Record(
			ctx,
			auditlog.Entry{Action: action, TargetKind: "grant", TargetID: g.ID, Details: details},
		); err != nil {
			return err
		}
		principalIDs, err := s.directory.Expand(ctx, g.SubjectID)
		if err != nil {
			return err
		}
		reached = append(reached, principalIDs...)
	}
	return txn.Publish(ctx, authorize.RightsChanged{PrincipalIDs: ids.Set(reached)})
}
