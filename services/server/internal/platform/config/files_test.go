package config_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestFilesConfigChecks(t *testing.T) {
	t.Parallel()
	require.EqualValues(t, 1, load(t, "file: {upload_part_bytes: 1, max_upload_bytes: 10000}").File.UploadPartBytes)
	requireProblem(t, "file.max_upload_bytes must fit into 10000 parts of file.upload_part_bytes",
		"file: {upload_part_bytes: 1, max_upload_bytes: 10001}")
	// A refused value leaves its default behind, which must not cause a second complaint.
	requireProblem(t, "must be a size", "file: {upload_part_bytes: 1, max_upload_bytes: small}")

	s3Keys := []string{
		"file.s3.endpoint: https://s3.example.com\n",
		"file.s3.bucket: bothy\n",
		"file.s3.access_key: a\n",
		"file.s3.secret_key: b\n",
	}
	onS3 := "file.storage.driver: s3\n" + strings.Join(s3Keys, "")
	require.Equal(t, "bothy", load(t, onS3+"file.upload_part_bytes: 5MiB").File.S3.Bucket)
	requireProblem(t, "file.upload_part_bytes must be at least 5MiB", onS3+"file.upload_part_bytes: 5242879")
	for _, line := range s3Keys {
		key, _, _ := strings.Cut(line, ":")
		requireProblem(t, key+" must be set", strings.Replace(onS3, line, "", 1))
	}
	requireProblem(t, "file.s3.addressing cannot be virtual_host with an IP address",
		strings.Replace(onS3, "s3.example.com", "127.0.0.1:9000", 1)+"file.s3.addressing: virtual_host")
	requireProblem(t, "file.s3.presigned_upload must be false", "file.s3.presigned_upload: true")
	requireProblem(t, "file.scan.sweep_interval must be less than file.scan.lease", "file.scan.lease: 2s")
}

func TestEventsOutlastQueuedRuns(t *testing.T) {
	t.Parallel()
	requireProblem(t, "run.queued_max_age must not exceed sync.event_retention", "sync.event_retention: 47h")
}
