package s3

import (
	"context"
	"fmt"
	"os"
	"path"
	"slices"

	"github.com/minio/minio-go/v7"

	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/files/domain"
)

// DeleteExcept implements app.Store. The original is the first object of a file that is ever deleted.
func (s *Store) DeleteExcept(ctx context.Context, fileID ids.ID, keep []string) error {
	return s.deleteUnder(ctx, domain.OriginalKey(fileID), keep)
}

// deleteUnder deletes all but keep from the folder of the key first, which is the first there that is ever deleted.
//
// The plain delete comes first, because it works on every service and with every key that Bothy has ever asked
// for. In a bucket with versioning it only hides an object behind a delete marker, so the versions follow.
func (s *Store) deleteUnder(ctx context.Context, first string, keep []string) error {
	objects, err := s.list(ctx, minio.ListObjectsOptions{Prefix: path.Dir(first) + "/"})
	if err != nil {
		return fmt.Errorf("list objects: %w", translate(err))
	}
	for _, object := range without(objects, keep) {
		if err := s.remove(ctx, object.Key, ""); err != nil {
			return fmt.Errorf("delete an object: %w", translate(err))
		}
	}
	return s.deleteVersions(ctx, first, keep)
}

func (s *Store) deleteVersions(ctx context.Context, first string, keep []string) error {
	versions, err := s.list(ctx, minio.ListObjectsOptions{Prefix: path.Dir(first) + "/", WithVersions: true})
	if refused(ctx, err) {
		return s.reportUnlistedVersions(ctx, first, keep, err)
	} else if err != nil {
		return fmt.Errorf("list versions: %w", translate(err))
	}
	versions = without(versions, keep)
	// The markers go last, or an object would come back if one of its versions is refused.
	for _, markers := range []bool{false, true} {
		for _, version := range versions {
			if version.IsDeleteMarker != markers {
				continue
			}
			if err := s.remove(ctx, version.Key, version.VersionID); refused(ctx, err) {
				return versionsKept("deleting", err)
			} else if err != nil {
				return fmt.Errorf("delete a version: %w", translate(err))
			}
		}
	}
	return nil
}

// reportUnlistedVersions decides whether it matters that versions cannot be listed. Some services have none, and
// a key to a bucket without versioning needs no right to them.
func (s *Store) reportUnlistedVersions(ctx context.Context, first string, keep []string, cause error) error {
	if slices.Contains(keep, first) {
		return nil
	}
	var versioned bool
	err := s.retry(ctx, func() error {
		// S3 says so in its 404 if a delete marker hides the object. This needs no right but that to read.
		info, err := s.core.StatObject(ctx, s.settings.Bucket, first, minio.StatObjectOptions{})
		if versioned = info.IsDeleteMarker; versioned || transient(err) {
			return err
		}
		versioning, err := s.core.GetBucketVersioning(ctx, s.settings.Bucket)
		versioned = versioning.Enabled()
		return err
	})
	switch {
	case versioned:
		return versionsKept("listing", cause)
	case refused(ctx, err):
		return nil
	}
	return translate(err)
}

// refused reports whether the service has said no, and would do so again. Services differ in the status with
// which they refuse a locked version or a call that they do not have.
func refused(ctx context.Context, err error) bool {
	return err != nil && ctx.Err() == nil && !transient(err)
}

func versionsKept(action string, cause error) error {
	return fmt.Errorf("%w, and %s them: %w: %w", domain.ErrVersionsKept, action, os.ErrPermission, cause)
}

func without(objects []minio.ObjectInfo, keys []string) []minio.ObjectInfo {
	return slices.DeleteFunc(objects, func(object minio.ObjectInfo) bool { return slices.Contains(keys, object.Key) })
}

func (s *Store) remove(ctx context.Context, key, versionID string) error {
	return s.retry(ctx, func() error {
		return s.core.RemoveObject(ctx, s.settings.Bucket, key, minio.RemoveObjectOptions{VersionID: versionID})
	})
}
