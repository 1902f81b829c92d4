package backup_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/bothy/services/server/internal/modules/files/adapters/s3/s3test"
	h "example.com/bothy/services/server/test/harness"
)

func TestDoctorTriesEveryCallToS3(t *testing.T) {
	t.Parallel()
	for name, forbidden := range map[string]struct{ method, query, finding string }{
		"begin":           {http.MethodPost, "uploads", `FAIL +store +begin a multipart upload`},
		"part":            {http.MethodPut, "uploadId", `FAIL +store +upload a part`},
		"complete":        {http.MethodPost, "uploadId", `FAIL +store +complete a multipart upload`},
		"abort":           {http.MethodDelete, "uploadId", `warn +store +abort .*\n +fix .*AbortMultipartUpload`},
		"list":            {http.MethodGet, "list-type", `FAIL +store +.*list`},
		"list versions":   {http.MethodGet, "versions", `FAIL +store .*old versions.*\n +fix .*ListBucketVersions`},
		"delete versions": {http.MethodDelete, "versionId", `FAIL +store .*old versions.*\n +fix .*DeleteObjectVersion`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			bucket := s3test.NewFake(t)
			s3test.KeepVersions(t, bucket.Settings)
			bucket.Refuse(http.StatusForbidden, func(r *http.Request) bool {
				return r.Method == forbidden.method && r.URL.Query().Has(forbidden.query)
			})
			target := blank(t)
			onS3(bucket.Settings)(&target)
			assert.Regexp(t, forbidden.finding, host(t, target).Run("doctor").Stdout)
		})
	}
}

func TestDoctorLeavesNothingInAVersionedBucket(t *testing.T) {
	t.Parallel()
	for name, bucket := range s3test.Buckets(t) {
		s3test.KeepVersions(t, bucket)
		s := h.NewServer(t, h.Configure(onS3(bucket)))
		findings := host(t, s.Config).Run("doctor").Stdout
		assert.Regexp(t, `ok +store`, findings, name)
		assert.NotRegexp(t, `(FAIL|warn) +store`, findings, name)
		assert.Empty(t, s3test.Versions(t, bucket, ""), name)
		assert.Zero(t, s3test.OpenUploads(t, bucket), name)
	}
}
