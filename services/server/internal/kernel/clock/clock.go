// Package clock is the only source of the time that Bothy stores or compares,
// so that a test can move it instead of waiting.
package clock

import (
	"sync/atomic"
	"time"
)

// Clock tells the time in UTC, cut to the microseconds that PostgreSQL keeps,
// so that a value reads back equal.
type Clock interface {
	Now() time.Time
}

// System is the real clock.
type System struct{}

// Now implements Clock.
func (System) Now() time.Time { return time.Now().UTC().Truncate(time.Microsecond) }

// Fake stands still until it is advanced. It is safe for concurrent use.
type Fake struct {
	micros atomic.Int64
}

// NewFake returns a clock that stands at the present.
func NewFake() *Fake {
	f := &Fake{}
	f.micros.Store(time.Now().UnixMicro())
	return f
}

// Now implements Clock.
func (f *Fake) Now() time.Time { return time.UnixMicro(f.micros.Load()).UTC() }

// Advance moves the clock forward by d.
func (f *Fake) Advance(d time.Duration) { f.micros.Add(d.Microseconds()) }
