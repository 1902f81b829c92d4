package app

import (
	"cmp"
	"context"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/actor"
	"example.com/bothy/services/server/internal/kernel/auditlog"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/txn"
	"example.com/bothy/services/server/internal/modules/authz"
	"example.com/bothy/services/server/internal/modules/chat"
	"example.com/bothy/services/server/internal/modules/files"
	"example.com/bothy/services/server/internal/modules/identity"
	"example.com/bothy/services/server/internal/modules/lifecycle/adapters/postgres/sqlcgen"
	"example.com/bothy/services/server/internal/modules/messaging"
	"example.com/bothy/services/server/internal/platform/config"
	"example.com/bothy/services/server/internal/platform/core"
)

// ExportPorts are the modules that Exports uses.
type ExportPorts struct {
	People   identity.Directory
	Instance func(context.Context) (api.Instance, error)
	Places   chat.Exporter
	Readers  authz.Exporter
	Messages messaging.Exporter
	Files    files.Exports
}

// Exports makes copies of a channel or of a person's data, and keeps each for the one who has asked for it.
type Exports struct {
	core.Services
	ExportPorts
	settings config.Export
	queries  *sqlcgen.Queries
}

// NewExports returns the service and registers its jobs.
func NewExports(services core.Services, settings config.Export, ports ExportPorts) *Exports {
	s := &Exports{Services: services, ExportPorts: ports, settings: settings, queries: sqlcgen.New(services.DB)}
	s.registerJobs()
	return s
}

// Create queues an export, or returns the one of the same subject that is under way.
func (s *Exports) Create(ctx context.Context, request api.ExportCreate) (api.Export, error) {
	return txn.Result(ctx, s.DB, func(ctx context.Context) (api.Export, error) {
		if err := s.requireSubject(ctx, request); err != nil {
			return api.Export{}, err
		}
		requesterID, subjectID := actor.From(ctx).ID, cmp.Or(request.ChannelID, request.UserID)
		if err := s.queries.LockRequester(ctx, requesterID); err != nil {
			return api.Export{}, err
		}
		own, err := s.queries.ExportsOf(ctx, sqlcgen.ExportsOfParams{RequesterID: requesterID, Now: s.Clock.Now()})
		if err != nil {
			return api.Export{}, err
		}
		var others int64
		for _, row := range own {
			if subjectOf(row) == subjectID && underWay(row) {
				return exportView(row), nil
			} else if subjectOf(row) != subjectID && (underWay(row) || row.State == api.ExportStateReady) {
				others++
			}
		}
		if limit := int64(s.settings.MaxPerPerson); others >= limit {
			return api.Export{}, errs.New(errs.Conflict,
				"A person has at most %d exports at once (export.max_per_person). Delete one first.", limit).
				Because("too_many_exports").WithLimit(limit)
		}
		row, err := s.queries.QueueExport(ctx, sqlcgen.QueueExportParams{
			ID: ids.New(), RequesterID: requesterID, ChannelID: request.ChannelID, PersonID: request.UserID,
			Now: s.Clock.Now(),
		})
		if err != nil {
			return api.Export{}, err
		}
		// The purge is for the zip that this one may replace.
		if err := cmp.Or(s.queuePurge(ctx), s.Jobs.Insert(ctx, buildExport{ExportID: row.ID}, nil)); err != nil {
			return api.Export{}, err
		}
		return exportView(row), s.audit(ctx, "export.requested", row)
	})
}

// requireSubject judges the subject before the caller's kind, so that a hidden one always looks like none.
func (s *Exports) requireSubject(ctx context.Context, request api.ExportCreate) error {
	if (request.ChannelID == ids.None) == (request.UserID == ids.None) {
		return errs.Invalid("/channel_id", "invalid", "Give either channel_id or user_id.")
	}
	action, resource := rightToExport(request.ChannelID, request.UserID)
	if err := s.Authorizer.Require(ctx, action, resource); err != nil {
		return err
	}
	if request.UserID != ids.None {
		if person, err := s.People.Principal(ctx, request.UserID); err != nil {
			return err
		} else if person.Kind != api.PrincipalKindUser {
			return errs.Missing()
		}
	}
	return s.Authorizer.Require(ctx, authorize.ExportUse, authorize.Instance())
}

func rightToExport(channelID, personID ids.ID) (authorize.Action, authorize.Resource) {
	if channelID != ids.None {
		return authorize.ChannelExport, authorize.Channel(channelID)
	}
	return authorize.UserExport, authorize.Principal(personID)
}

// List returns the caller's exports, of which there is one for each subject at most.
func (s *Exports) List(ctx context.Context) (api.ExportList, error) {
	if err := s.Authorizer.Require(ctx, authorize.ExportUse, authorize.Instance()); err != nil {
		return api.ExportList{}, err
	}
	rows, err := s.queries.ExportsOf(ctx, sqlcgen.ExportsOfParams{RequesterID: actor.From(ctx).ID, Now: s.Clock.Now()})
	list := api.ExportList{Items: make([]api.Export, len(rows))}
	for i, row := range rows {
		list.Items[i] = exportView(row)
	}
	return list, err
}

// Get returns an export of the caller.
func (s *Exports) Get(ctx context.Context, id ids.ID) (api.Export, error) {
	row, err := s.own(ctx, id)
	return exportView(row), err
}

// Delete removes an export of the caller. A build that is under way stops at its next report.
func (s *Exports) Delete(ctx context.Context, id ids.ID) error {
	return s.DB.Run(ctx, func(ctx context.Context) error {
		if _, err := s.own(ctx, id); err != nil {
			return err
		}
		if err := s.queries.DeleteExport(ctx, id); err != nil {
			return err
		}
		return s.queuePurge(ctx)
	})
}

// own returns an export of the caller. Not even an owner sees that of somebody else.
func (s *Exports) own(ctx context.Context, id ids.ID) (sqlcgen.Export, error) {
	if err := s.Authorizer.Require(ctx, authorize.ExportUse, authorize.Instance()); err != nil {
		return sqlcgen.Export{}, err
	}
	row, err := s.queries.Export(ctx, sqlcgen.ExportParams{ID: id, RequesterID: actor.From(ctx).ID, Now: s.Clock.Now()})
	return row, errs.OrMissing(err)
}

func (s *Exports) audit(ctx context.Context, action string, row sqlcgen.Export) error {
	entry := auditlog.Entry{Action: action, TargetKind: "channel", TargetID: subjectOf(row)}
	if row.PersonID != ids.None {
		entry.TargetKind = "user"
	}
	return s.Audit.Record(ctx, entry)
}

func subjectOf(row sqlcgen.Export) ids.ID { return cmp.Or(row.ChannelID, row.PersonID) }

func underWay(row sqlcgen.Export) bool {
	return row.State == api.ExportStateQueued || row.State == api.ExportStateRunning
}

func exportView(row sqlcgen.Export) api.Export {
	view := api.Export{
		ID: row.ID, ChannelID: row.ChannelID, UserID: row.PersonID, State: row.State, Percent: int(row.Percent),
		MessageCount: row.MessageCount, FileCount: row.FileCount, CreatedAt: row.CreatedAt, ExpiresAt: row.ExpiresAt,
	}
	if row.State == api.ExportStateReady {
		view.SizeBytes = row.SizeBytes
	} else if !underWay(row) {
		view.Reason = row.Reason
	}
	return view
}
