package app

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/actor"
	"example.com/bothy/services/server/internal/kernel/auditlog"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/lifecycle"
	"example.com/bothy/services/server/internal/kernel/txn"
	"example.com/bothy/services/server/internal/modules/files"
	"example.com/bothy/services/server/internal/modules/identity"
	"example.com/bothy/services/server/internal/modules/lifecycle/adapters/postgres/sqlcgen"
	"example.com/bothy/services/server/internal/modules/messaging"
	"example.com/bothy/services/server/internal/platform/core"
	"example.com/bothy/services/server/internal/platform/jobs"
)

// ErasurePorts are the modules that erasures use. All others take part as subscribers of lifecycle.Erase.
type ErasurePorts struct {
	People     identity.Directory
	Principals identity.Principals
	Messages   messaging.Counter
	Files      files.Counter
}

// Erasures erases people.
type Erasures struct {
	core.Services
	ErasurePorts
	queries *sqlcgen.Queries
}

// NewErasures returns the service and registers its job.
func NewErasures(services core.Services, ports ErasurePorts) *Erasures {
	s := &Erasures{Services: services, ErasurePorts: ports, queries: sqlcgen.New(services.DB)}
	jobs.Handle(s.Jobs, jobs.Options{Timeout: erasureRound}, s.workOff)
	jobs.Schedule[erasureJob](s.Jobs, erasureInterval)
	return s
}

// Erase takes the name of a disabled person at once, and leaves what is large to a job. A repeat changes nothing.
func (s *Erasures) Erase(ctx context.Context, personID ids.ID, request api.ErasureCreate) (api.Erasure, error) {
	withMessages := request.Messages == api.ErasureMessagesDelete
	begin := func(ctx context.Context) (none api.Erasure, err error) {
		if err := s.requireDisabled(ctx, personID); err != nil {
			return none, err
		}
		switch earlier, err := s.queries.LockErasure(ctx, personID); {
		case errors.Is(err, pgx.ErrNoRows):
		case err != nil || earlier.WithMessages == withMessages:
			return erasureView(earlier), err
		case earlier.WithMessages:
			return none, errs.New(errs.InvalidStateTransition,
				"This person has been erased with their messages, which cannot be undone.").Because("erased")
		}
		row, err := s.queries.BeginErasure(ctx, sqlcgen.BeginErasureParams{
			PersonID: personID, WithMessages: withMessages, RequestedBy: actor.From(ctx).ID, RequestedAt: s.Clock.Now(),
		})
		if err != nil {
			return none, err
		}
		if err := txn.Publish(ctx, lifecycle.Erase{PersonID: personID, Messages: withMessages}); err != nil {
			return none, err
		}
		if err := s.audit(ctx, "user.erased", row, map[string]string{}); err != nil {
			return none, err
		}
		return erasureView(row), s.Jobs.Insert(ctx, erasureJob{}, nil)
	}
	return core.Administer(ctx, s.Services, authorize.UserManage, authorize.Principal(personID), begin)
}

// requireDisabled also keeps owners from erasing themselves or the last owner, who can never be disabled.
func (s *Erasures) requireDisabled(ctx context.Context, personID ids.ID) error {
	person, err := s.person(ctx, personID)
	switch {
	case err != nil || person.Disabled:
		return err
	case !person.DisabledAt(s.Clock.Now()):
		return errs.New(errs.InvalidStateTransition, "Only a disabled person can be erased. Disable them first.").
			Because("not_disabled")
	}
	// The account has just ended. Storing that revokes its tokens and ends its runs.
	_, err = s.Principals.Update(ctx, api.PrincipalKindUser, personID, identity.Change{})
	return err
}

func (s *Erasures) person(ctx context.Context, id ids.ID) (identity.Member, error) {
	person, err := s.People.Principal(ctx, id)
	if err == nil && person.Kind != api.PrincipalKindUser {
		err = errs.New(errs.Conflict, "Only a person can be erased. An agent or an app can be disabled and renamed.").
			Because("not_a_person")
	}
	return person, err
}

// Erasure tells how far the erasure of a person is.
func (s *Erasures) Erasure(ctx context.Context, personID ids.ID) (api.Erasure, error) {
	if err := s.Authorizer.Require(ctx, authorize.UserManage, authorize.Principal(personID)); err != nil {
		return api.Erasure{}, err
	}
	row, err := s.queries.Erasure(ctx, personID)
	return erasureView(row), errs.OrMissing(err)
}

// Preview counts what would go with the messages of a person.
func (s *Erasures) Preview(ctx context.Context, personID ids.ID) (preview api.ErasurePreview, err error) {
	if err := s.Authorizer.Require(ctx, authorize.UserManage, authorize.Principal(personID)); err != nil {
		return preview, err
	}
	if _, err := s.person(ctx, personID); err != nil {
		return preview, err
	}
	if preview.Messages, preview.Reactions, err = s.Messages.CountWrittenBy(ctx, personID); err != nil {
		return preview, err
	}
	preview.Files, err = s.Files.CountFilesOf(ctx, personID)
	return preview, err
}

func (s *Erasures) audit(ctx context.Context, action string, row sqlcgen.Erasure, details map[string]string) error {
	details["messages"] = string(erasureView(row).Messages)
	return s.Audit.Record(ctx, auditlog.Entry{
		Action: action, TargetKind: "principal", TargetID: row.PersonID, Details: details,
	})
}

func erasureView(row sqlcgen.Erasure) api.Erasure {
	view := api.Erasure{
		UserID: row.PersonID, Messages: api.ErasureMessagesKeep, RequestedBy: row.RequestedBy,
		RequestedAt: row.RequestedAt, FinishedAt: row.FinishedAt, StepsDone: row.SweepsDone, Steps: row.Sweeps,
		DeletedMessages: row.DeletedMessages,
	}
	if row.WithMessages {
		view.Messages = api.ErasureMessagesDelete
	}
	return view
}
