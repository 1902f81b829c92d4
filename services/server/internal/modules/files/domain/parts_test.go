package domain_test

import (
	"crypto/sha256"
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/modules/files/domain"
)

func TestPlanParts(t *testing.T) {
	t.Parallel()
	for size, want := range map[int64][2]int64{1: {1, 1}, 7: {1, 7}, 8: {1, 8}, 9: {2, 1}, 24: {3, 8}, math.MaxInt64: {1 << 60, 7}} {
		count, last := domain.PlanParts(size, 8)
		require.Equal(t, want, [2]int64{count, last}, size)
	}
}

func TestPartLength(t *testing.T) {
	t.Parallel()
	for size, want := range map[int64][]int64{7: {7}, 8: {8}, 9: {8, 1}, 24: {8, 8, 8}} {
		for i, length := range want {
			require.Equal(t, length, domain.PartLength(int64(i+1), size, 8), "part %d of %d bytes", i+1, size)
		}
	}
}

func TestFSPartETag(t *testing.T) {
	t.Parallel()
	digest := sha256.Sum256([]byte("abc"))
	part := domain.Part{SHA256: digest[:]}
	require.Equal(t, `"ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"`, part.ETag())
	part.StoreETag = "from-s3"
	require.Equal(t, `"from-s3"`, part.ETag())
}

func TestMissingRanges(t *testing.T) {
	t.Parallel()
	for want, numbers := range map[string][]int64{
		"": {1, 2, 3, 4, 5, 6, 7, 8, 9}, "1-9": nil, "4-6,9": {1, 2, 3, 7, 8}, "1,3,5-6": {2, 4, 7, 8, 9},
	} {
		var parts []domain.Part
		for _, n := range numbers {
			parts = append(parts, domain.Part{Number: n})
		}
		require.Equal(t, want, domain.MissingRanges(parts, 9))
	}
}

const abcDigest = "ungWv48Bz+pBQUDeXa4iI7ADYaOWF3qctBD/YfIAFa0="

var digestHeaders = map[string]bool{
	"sha-256=:" + abcDigest + ":":                     true,
	"sha-512=:AAAA:, sha-256=:" + abcDigest + ":;a=1": true,
	"":                               false,
	"sha-512=:" + abcDigest + ":":    false,
	"sha-256=:AAAA:":                 false,
	"sha-256=:not base64:":           false,
	"sha-256=" + abcDigest:           false,
	`sha-256="` + abcDigest + `"`:    false,
	"sha-256=(:" + abcDigest + ":)":  false,
	"sha-256":                        false,
	"sha-256=:" + abcDigest + ":, ,": false,
	"a=@":                            false,
	"a=%":                            false,
	`a=%"%`:                          false,
}

func TestParseContentDigest(t *testing.T) {
	t.Parallel()
	want := sha256.Sum256([]byte("abc"))
	for header, valid := range digestHeaders {
		digest, err := domain.ParseContentDigest(header)
		require.Equal(t, valid, err == nil, header)
		if valid {
			require.Equal(t, want[:], digest)
		}
	}
}

func FuzzParseContentDigest(f *testing.F) {
	for header := range digestHeaders {
		f.Add(header)
	}
	f.Fuzz(func(t *testing.T, header string) {
		if digest, err := domain.ParseContentDigest(header); err == nil {
			require.Len(t, digest, sha256.Size)
			require.Contains(t, header, "sha-256=:")
		}
	})
}
