package domain

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"

	"github.com/dunglas/httpsfv"
)

// Part is one piece of an upload.
type Part struct {
	// Number counts from 1.
	Number int64
	Size   int64
	SHA256 []byte
	// StoreETag is what S3 answered for the part. The file system has none.
	StoreETag string
}

// ETag is how a client names the confirmed part.
func (p Part) ETag() string {
	if p.StoreETag != "" {
		return `"` + p.StoreETag + `"`
	}
	return `"` + hex.EncodeToString(p.SHA256) + `"`
}

// PlanParts returns how many parts a file that is not empty has, and the length of the last.
func PlanParts(size, partSize int64) (count, last int64) {
	count = (size-1)/partSize + 1
	return count, size - (count-1)*partSize
}

// PartLength returns the length of part n.
func PartLength(n, size, partSize int64) int64 {
	if count, last := PlanParts(size, partSize); n == count {
		return last
	}
	return partSize
}

// MissingRanges writes the numbers up to count that the ascending parts lack,
// as in "4-6,9". It is empty if all are there.
func MissingRanges(parts []Part, count int64) string {
	var ranges []string
	next := int64(1)
	gapUpTo := func(last int64) {
		if last == next {
			ranges = append(ranges, fmt.Sprint(next))
		} else if last > next {
			ranges = append(ranges, fmt.Sprintf("%d-%d", next, last))
		}
	}
	for _, part := range parts {
		gapUpTo(part.Number - 1)
		next = part.Number + 1
	}
	gapUpTo(count)
	return strings.Join(ranges, ",")
}

var errNoDigest = errors.New("no sha-256 member with 32 bytes")

// ParseContentDigest returns the SHA-256 in a Content-Digest header (RFC 9530).
func ParseContentDigest(header string) (digest []byte, err error) {
	// The library reads past the end of some headers that break off, such as "a=@".
	defer func() {
		if recover() != nil {
			digest, err = nil, errNoDigest
		}
	}()
	members, err := httpsfv.UnmarshalDictionary([]string{header})
	if err != nil {
		return nil, err
	}
	member, _ := members.Get("sha-256")
	item, _ := member.(httpsfv.Item)
	digest, _ = item.Value.([]byte)
	if len(digest) != sha256.Size {
		return nil, errNoDigest
	}
	return digest, nil
}
