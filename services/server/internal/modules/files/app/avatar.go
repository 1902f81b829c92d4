package app

import (
	"context"
	"slices"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/actor"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/txn"
	"example.com/bothy/services/server/internal/modules/files/adapters/postgres/sqlcgen"
	"example.com/bothy/services/server/internal/modules/files/domain/mediatype"
	"example.com/bothy/services/server/internal/modules/files/domain/picture"
)

const avatarName = "avatar"

// SetAvatar takes a picture of the actor. It is set once it has passed its check.
func (s *Service) SetAvatar(ctx context.Context, body Body) (api.File, error) {
	if err := s.Authorizer.Require(ctx, authorize.SelfUpdate, authorize.Instance()); err != nil {
		return api.File{}, err
	}
	if err := s.checkSize(body.Length); err != nil {
		return api.File{}, err
	}
	if err := s.checkLimits(ctx, max(body.Length, 1)); err != nil {
		return api.File{}, err
	}
	received, release, err := s.receive(ctx, body)
	if err != nil {
		return api.File{}, err
	}
	defer release()
	// The head tells a picture, and bounds what is read of anything else.
	if !picture.Supported(mediatype.Detect(received, min(received.size, mediatype.HeadBytes))) {
		return api.File{}, errs.New(errs.UnsupportedMediaType, "The picture must be a JPEG, PNG, GIF or WebP image.").
			Because(string(api.FailureReasonFileTypeDenied))
	}
	fileID, err := s.storeWhole(ctx, declaredFile{purpose: api.FilePurposeAvatar, name: avatarName}, received)
	if err != nil {
		return api.File{}, err
	}
	file, err := txn.Result(ctx, s.DB, func(ctx context.Context) (api.File, error) {
		if err := s.removeAvatars(ctx, fileID); err != nil {
			return api.File{}, err
		}
		return s.completeWhole(ctx, fileID)
	})
	if err != nil {
		s.removeUnfinished(ctx, fileID)
	}
	return file, err
}

// DeleteAvatar removes the picture of the actor, and any that is on its way.
func (s *Service) DeleteAvatar(ctx context.Context) error {
	if err := s.Authorizer.Require(ctx, authorize.SelfUpdate, authorize.Instance()); err != nil {
		return err
	}
	return s.DB.Run(ctx, func(ctx context.Context) error {
		replaced, err := s.Principals.SetAvatar(ctx, actor.From(ctx).ID, ids.None)
		if err != nil {
			return err
		}
		return s.removeAvatars(ctx, ids.New(), replaced)
	})
}

// removeAvatars deletes the actor's older pictures that are not set, so that
// a slow check cannot undo a later choice, and the files in also.
func (s *Service) removeAvatars(ctx context.Context, olderThan ids.ID, also ...ids.ID) error {
	unset, err := s.queries.UnsetAvatars(ctx, sqlcgen.UnsetAvatarsParams{
		UploadedBy: actor.From(ctx).ID, OlderThan: olderThan,
	})
	if err != nil {
		return err
	}
	locked, err := s.lockAll(ctx, append(unset, also...)...)
	if err != nil {
		return err
	}
	// One may have been set while this waited for its lock.
	return s.remove(ctx, slices.DeleteFunc(locked, func(r record) bool {
		return r.isAvatar() && !slices.Contains(also, r.ID)
	})...)
}
