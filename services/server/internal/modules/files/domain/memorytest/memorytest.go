// Package memorytest measures what the parsers of untrusted files allocate. One that believes a count in a file can
// end the process, and no recover prevents that.
package memorytest

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"
)

// Allocated returns the bytes that work allocates. It counts for the whole process, so its callers are not parallel.
func Allocated(work func()) float64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return float64(after.TotalAlloc - before.TotalAlloc)
}

// RequireProportional fails the test if work allocates far more than the size of its input.
func RequireProportional(t *testing.T, inputBytes int, work func()) {
	t.Helper()
	const fixedBytes, factor = 8 << 20, 64
	require.Less(t, Allocated(work), float64(fixedBytes+factor*inputBytes), "allocated for %d bytes", inputBytes)
}
