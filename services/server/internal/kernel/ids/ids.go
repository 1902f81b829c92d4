// Package ids makes and compares the UUIDv7 ids that every resource has.
package ids

import (
	"bytes"
	"slices"

	"github.com/google/uuid"
)

// ID identifies a resource. The zero ID means "none": it is left out of JSON
// and stored as NULL.
type ID = uuid.UUID

// None is the zero ID.
var None ID

// New returns an id that sorts after every id this process made before.
func New() ID { return uuid.Must(uuid.NewV7()) }

// IsV7 reports whether id is a UUIDv7. The time inside is not judged, because
// the clocks of clients are often wrong.
func IsV7(id ID) bool { return id.Version() == 7 && id.Variant() == uuid.RFC4122 }

// Compare orders ids as PostgreSQL does.
func Compare(a, b ID) int { return bytes.Compare(a[:], b[:]) }

// Set returns the distinct ids of list in ascending order.
func Set(list []ID) []ID {
	set := append([]ID{}, list...)
	slices.SortFunc(set, Compare)
	return slices.Compact(set)
}
