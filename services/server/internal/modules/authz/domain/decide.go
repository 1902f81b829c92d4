package domain

import (
	"slices"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/modules/authz"
)

// Question is an action on a resource that the caller can see.
type Question struct {
	Action   authorize.Action
	Resource authorize.Resource
	Caller   api.Principal
	Scopes   []api.Scope
	// InRun is set for an invocation token.
	InRun bool
	// ReadBeyondAudience is set if people who cannot read the thread of that run can read Place.
	ReadBeyondAudience bool
	Place              authz.Place
	Rights             Rights
	// TargetKind is the kind of the principal that Resource names, if it does.
	TargetKind api.PrincipalKind
}

// Decide returns the 403 that answers q, or nil if it is allowed.
func Decide(q Question) *errs.Error {
	r, known := rules[q.Action]
	switch {
	case !known:
		return forbidden("level_insufficient", "Nobody may do this.")
	case q.InRun && !r.inRun:
		return forbidden("level_insufficient", "An invocation token cannot do this.")
	}
	if refusal := q.checkWho(r.who); refusal != nil {
		return refusal
	}
	if q.Caller.Kind == api.PrincipalKindApp && r.scope != "" && !slices.Contains(q.Scopes, r.scope) {
		return errs.New(errs.ScopeMissing, "This token lacks the scope %s.", r.scope).Because("scope_missing")
	}
	switch {
	case r.writes && q.Place.Archived:
		return errs.New(errs.ChannelReadOnly, "This channel is archived.").Because("channel_archived")
	case r.writes && q.Place.ReadOnly:
		return errs.New(errs.ChannelReadOnly, "This channel is read-only.")
	}
	if refusal := q.checkRights(r); refusal != nil {
		return refusal
	}
	if q.Resource.TopLevel && q.Place.OnlyManagersPost && !q.Rights.Has(Manage) {
		return forbidden("managers_only", "Only those who manage this channel post here. Reply in a thread instead.")
	}
	if r.writes && q.ReadBeyondAudience {
		return forbidden("audience_wider",
			"A run cannot write here, because people read here who cannot read its thread.")
	}
	return nil
}

func (q Question) checkWho(limit who) *errs.Error {
	person, self := q.Caller.Kind == api.PrincipalKindUser, q.Resource.OwnerID == q.Caller.ID
	switch {
	case limit == people && !person, limit == peopleAndApps && q.Caller.Kind == api.PrincipalKindAgent:
		return forbidden("level_insufficient", "An %s cannot do this.", q.Caller.Kind)
	case limit == agents && q.Caller.Kind != api.PrincipalKindAgent:
		return forbidden("level_insufficient", "This needs the token of an agent.")
	case limit == agentOfRun && q.Resource.AgentID != q.Caller.ID:
		return forbidden("level_insufficient", "Only the agent of this run can do this.")
	case limit == tokenIssuer && q.TargetKind == api.PrincipalKindUser && !self:
		return forbidden("level_insufficient", "People make their own tokens; nobody else can.")
	case limit == owners && !q.Caller.Owner,
		(limit == selfOrOwner || limit == tokenIssuer) && !q.Caller.Owner && (!person || !self):
		return forbidden("owner_only", "Only an owner can do this.")
	default:
		return nil
	}
}

func (q Question) checkRights(r rule) *errs.Error {
	needs := r.needs
	if q.Resource.HasAttachments {
		needs |= Upload
	}
	if q.Action == authorize.MessagePin && len(q.Place.MemberIDs) > 0 {
		needs = Write // a direct conversation has no manager
	}
	if q.Action == authorize.ChannelExport && len(q.Place.MemberIDs) > 0 {
		needs = Read // only its members see it at all
	}
	level, _ := needs.Names()
	_, missing := (needs &^ q.Rights).Names()
	switch {
	case r.orManage && q.Rights.Has(Manage):
		return nil
	case !q.Rights.Has(needs & Trigger):
		return forbidden("level_insufficient", "This needs the level %s.", level)
	case len(missing) > 0:
		return forbidden("capability_missing", "This needs the capability %s.", missing[0])
	case r.own && q.Resource.OwnerID != q.Caller.ID && r.orManage:
		return forbidden("capability_missing", "This is someone else's, so it needs the capability manage.")
	case r.own && q.Resource.OwnerID != q.Caller.ID:
		return forbidden("level_insufficient", "Only the author can do this.")
	default:
		return nil
	}
}

func forbidden(reason, format string, args ...any) *errs.Error {
	return errs.New(errs.Forbidden, format, args...).Because(reason)
}

// CheckGrant refuses a grant that could never be held as it is written.
func CheckGrant(subject api.SubjectKind, rights Rights) error {
	switch {
	case rights.Has(Upload) && !rights.Has(Write):
		return errs.Invalid("/capabilities", "level_insufficient",
			"The capability upload needs the level write or trigger.")
	case rights.Has(ApproveActions) && !rights.Has(Trigger):
		return errs.Invalid("/capabilities", "level_insufficient",
			"The capability approve_actions needs the level trigger.")
	case (subject == api.SubjectKindAgent || subject == api.SubjectKindApp) && !BotCeiling.Has(rights):
		pointer := "/capabilities"
		if rights.Has(Trigger) {
			pointer = "/level"
		}
		return errs.Invalid(pointer, "out_of_range", "Agents and apps hold at most write and upload.")
	default:
		return nil
	}
}
