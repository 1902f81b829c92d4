package app

import (
	"context"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/auditlog"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/txn"
)

// File returns a file that the actor can read, in any state.
func (s *Service) File(ctx context.Context, fileID ids.ID) (api.File, error) {
	file, err := s.readable(ctx, fileID)
	return file.view(), err
}

func (s *Service) readable(ctx context.Context, fileID ids.ID) (record, error) {
	file, err := s.load(ctx, fileID)
	if err != nil {
		return record{}, err
	}
	if err := s.Authorizer.Require(ctx, authorize.FileRead, file.resource()); err != nil {
		return record{}, err
	}
	return file, nil
}

// DeleteFile deletes a file of the actor that is not in use.
func (s *Service) DeleteFile(ctx context.Context, fileID ids.ID) error {
	return s.DB.Run(ctx, func(ctx context.Context) error {
		file, err := s.lock(ctx, fileID)
		if err != nil {
			return err
		}
		if err := s.Authorizer.Require(ctx, authorize.FileDelete, file.resource()); err != nil {
			return err
		}
		if file.attached() {
			return errs.New(errs.InvalidStateTransition, "This file is on a message. Delete the message instead.")
		}
		if file.isAvatar() {
			return errs.New(errs.InvalidStateTransition,
				"This file is a person's picture. They remove it with DELETE /me/avatar.")
		}
		return s.remove(ctx, file)
	})
}

// Release lets an owner serve a file that could not be checked.
func (s *Service) Release(ctx context.Context, fileID ids.ID) (api.File, error) {
	return txn.Result(ctx, s.DB, func(ctx context.Context) (api.File, error) {
		file, err := s.lock(ctx, fileID)
		if err != nil {
			return api.File{}, err
		}
		if err := s.Authorizer.Require(ctx, authorize.FileRelease, file.resource()); err != nil {
			return api.File{}, err
		}
		if !file.state().Quarantined() || file.Purpose != api.FilePurposeAttachment {
			return api.File{}, errs.New(errs.InvalidStateTransition,
				"Only an attachment with scan_status error can be released.")
		}
		err = s.Audit.Record(ctx, auditlog.Entry{
			Action:     string(authorize.FileRelease),
			TargetKind: resourceKind,
			TargetID:   fileID,
			Details: map[string]string{
				"failure_reason": string(file.FailureReason),
				"uploaded_by":    file.UploadedBy.String(),
			},
		})
		if err != nil {
			return api.File{}, err
		}
		released := file
		released.ScanStatus, released.FailureReason = api.ScanStatusSkipped, ""
		return released.view(), s.change(ctx, file, released)
	})
}
