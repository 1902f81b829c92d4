package app

import (
	"context"
	"time"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/auditlog"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/kernel/eventlog"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/page"
	"example.com/bothy/services/server/internal/kernel/txn"
	"example.com/bothy/services/server/internal/modules/files/adapters/postgres/sqlcgen"
)

// releasable reports whether the file is in quarantine and an owner can take it out. A person's picture is not.
func (r record) releasable() bool {
	return r.state().Quarantined() && r.Purpose == api.FilePurposeAttachment
}

// awaitsRelease reports whether the file has a request that no owner has answered.
func (r record) awaitsRelease() bool {
	return r.releasable() && !r.ReleaseRequestedAt.IsZero() && r.ReleaseDeclinedAt.IsZero()
}

// wayOut returns the sentence that says how a file in quarantine can get out of it, if it can.
func (r record) wayOut() string {
	switch {
	case !r.releasable():
		return ""
	case r.awaitsRelease():
		return "Its uploader has asked the owners to release it."
	case !r.ReleaseDeclinedAt.IsZero():
		return "An owner has declined to release it."
	}
	return "Its uploader can ask the owners to release it."
}

func errNotReleasable() error {
	return errs.New(errs.InvalidStateTransition, "Only an attachment with scan_status error can be released.")
}

// RequestRelease lets the uploader of a file in quarantine show it to the owners, who may be unable to read its
// conversation. Asking again changes nothing.
func (s *Service) RequestRelease(ctx context.Context, fileID ids.ID) (api.File, error) {
	return txn.Result(ctx, s.DB, func(ctx context.Context) (api.File, error) {
		file, err := s.lock(ctx, fileID)
		if err != nil {
			return api.File{}, err
		}
		if err := s.Authorizer.Require(ctx, authorize.FileRequestRelease, file.resource()); err != nil {
			return api.File{}, err
		}
		switch {
		case !file.releasable():
			return api.File{}, errNotReleasable()
		case file.awaitsRelease():
			return file.view(), nil
		case !file.ReleaseDeclinedAt.IsZero():
			return api.File{}, errs.New(errs.InvalidStateTransition, "%s", file.wayOut()).Because("release_declined")
		}
		requested := file
		requested.ReleaseRequestedAt = s.Clock.Now().Truncate(time.Microsecond)
		return requested.view(), s.changeRelease(ctx, string(authorize.FileRequestRelease), file, requested)
	})
}

// ReleaseRequests returns one page of the requests that no owner has answered, by the age of their files.
func (s *Service) ReleaseRequests(ctx context.Context, wanted page.Request) (list api.ReleaseRequestList, err error) {
	if err := s.Authorizer.Require(ctx, authorize.FileRelease, authorize.Instance()); err != nil {
		return list, err
	}
	rows, err := s.queries.ReleaseRequests(
		ctx,
		sqlcgen.ReleaseRequestsParams{After: wanted.Cursor, Max: wanted.Fetch()},
	)
	list.Items, list.NextCursor = page.Cut(
		wanted,
		rows,
		func(row sqlcgen.ReleaseRequestsRow) (api.ReleaseRequest, ids.ID) {
			return api.ReleaseRequest{
				FileID: row.ID, OriginalName: row.OriginalName, SizeBytes: row.SizeBytes, MimeType: row.MimeType,
				FailureReason: api.FailureReason(row.FailureReason), UploadedBy: row.UploadedBy,
				RequestedAt: row.ReleaseRequestedAt,
			}, row.ID
		},
	)
	return list, err
}

// Release lets an owner serve a file that could not be checked.
func (s *Service) Release(ctx context.Context, fileID ids.ID) (api.File, error) {
	return txn.Result(ctx, s.DB, func(ctx context.Context) (api.File, error) {
		file, err := s.lockForOwner(ctx, fileID)
		if err != nil {
			return api.File{}, err
		}
		released := file
		released.ScanStatus, released.FailureReason, released.ReleaseDeclinedAt = api.ScanStatusSkipped, "", time.Time{}
		if err := s.changeRelease(ctx, string(authorize.FileRelease), file, released); err != nil {
			return api.File{}, err
		}
		if readable, err := s.Authorizer.Allows(ctx, authorize.FileRead, file.resource()); err != nil || readable {
			return released.view(), err
		}
		// The rest would tell of its conversation or its bytes.
		return api.File{
			ID: fileID, OriginalName: file.OriginalName, SizeBytes: file.SizeBytes, MimeType: file.MimeType,
			UploadedBy: file.UploadedBy, Purpose: file.Purpose, CreatedAt: file.CreatedAt,
			UploadState: released.UploadState, ScanStatus: released.ScanStatus,
		}, nil
	})
}

// DeclineRelease answers a request with no. The file stays in quarantine. Declining again changes nothing.
func (s *Service) DeclineRelease(ctx context.Context, fileID ids.ID) error {
	return s.DB.Run(ctx, func(ctx context.Context) error {
		file, err := s.lockForOwner(ctx, fileID)
		switch {
		case err != nil:
			return err
		case file.ReleaseRequestedAt.IsZero():
			return errs.New(errs.InvalidStateTransition, "Nobody has asked for the release of this file.")
		case !file.awaitsRelease():
			return nil
		}
		declined := file
		declined.ReleaseDeclinedAt = s.Clock.Now().Truncate(time.Microsecond)
		return s.changeRelease(ctx, "file.decline_release", file, declined)
	})
}

// lockForOwner returns a file in quarantine on which the actor may decide: one that they can read, or whose
// uploader has asked. To anybody but an owner, a request reveals nothing.
func (s *Service) lockForOwner(ctx context.Context, fileID ids.ID) (record, error) {
	file, err := s.lock(ctx, fileID)
	if err != nil {
		return record{}, err
	}
	isOwner, err := s.Authorizer.Allows(ctx, authorize.FileRelease, authorize.Instance())
	if err != nil {
		return record{}, err
	}
	resource := file.resource()
	if isOwner && !file.ReleaseRequestedAt.IsZero() {
		resource = authorize.Instance()
	}
	if err := s.Authorizer.Require(ctx, authorize.FileRelease, resource); err != nil {
		return record{}, err
	}
	if !file.releasable() {
		return record{}, errNotReleasable()
	}
	return file, nil
}

// changeRelease is change for a request and for its answer, which are audited.
func (s *Service) changeRelease(ctx context.Context, action string, before, after record) error {
	err := s.Audit.Record(ctx, auditlog.Entry{
		Action: action, TargetKind: resourceKind, TargetID: before.ID,
		Details: map[string]string{
			"failure_reason": string(before.FailureReason),
			"uploaded_by":    before.UploadedBy.String(),
		},
	})
	if err != nil {
		return err
	}
	if err := s.announceRequest(ctx, before, after); err != nil {
		return err
	}
	return s.change(ctx, before, after)
}

// announceRequest tells the owners if a request has come or gone. An event without a channel is about a principal,
// which here is the uploader.
func (s *Service) announceRequest(ctx context.Context, before, after record) error {
	if before.awaitsRelease() == after.awaitsRelease() {
		return nil
	}
	return s.Events.Append(ctx, eventlog.Event{
		Type:     api.EventTypeReleaseRequestsChanged,
		Resource: api.EventResource{Kind: "release_requests", ID: before.UploadedBy},
		Receive:  authorize.FileRelease, Payload: api.ReleaseRequestPayload{FileID: before.ID},
	})
}
