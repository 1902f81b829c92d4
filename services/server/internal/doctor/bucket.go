package doctor

import (
	"context"
	"errors"

	"example.com/bothy/services/server/internal/platform/config"
	"example.com/bothy/services/server/internal/wire"
)

const (
	fixBucket = "Check file.s3.endpoint and file.s3.addressing, that the bucket exists, " +
		"and that the key may get, put, list and delete in it."
	fixVersions = "Allow the key s3:ListBucketVersions and s3:DeleteObjectVersion, and use a bucket without object lock."
)

// checkBucket reports whether the bucket can be read.
func checkBucket(ctx context.Context, settings config.File, p part) (readable bool) {
	probe, err := wire.ProbeBucket(ctx, settings, answerTimeout)
	if err := errors.Join(err, probe.Write); err != nil {
		p.fail(err.Error(), fixBucket)
		return false
	}
	for _, err := range []error{probe.Read, probe.UploadInParts} {
		if err != nil {
			p.fail(err.Error(), fixBucket)
		}
	}
	if probe.UploadInParts == nil && probe.AbortUpload != nil {
		p.warn(probe.AbortUpload.Error(), "Allow the key s3:AbortMultipartUpload. Files are deleted without it, "+
			"but empty multipart uploads can stay.")
	}
	if probe.KeepsVersions {
		p.fail(probe.Delete.Error(), fixVersions)
	} else if probe.Delete != nil {
		p.fail(probe.Delete.Error(), fixBucket)
	}
	if errors.Join(probe.Read, probe.UploadInParts, probe.AbortUpload, probe.Delete) == nil {
		p.okf("wrote, read, listed and deleted objects in the bucket %s, also in parts", settings.S3.Bucket)
	}
	return probe.Read == nil
}
