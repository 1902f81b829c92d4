package repeat

import (
	"context"
	"time"
)

// Pacer lets long work in the background rest between its steps, so that the processors and the disk stay free for
// what people wait for. The rests grow with the steps, so the work also gives way when the machine is busy.
type Pacer struct {
	busyPercent  int
	workingSince time.Time
}

// NewPacer returns a pacer for work that begins now, and may take busyPercent of the time.
func NewPacer(busyPercent int) *Pacer {
	return &Pacer{busyPercent: busyPercent, workingSince: time.Now()}
}

// Rest waits in proportion to the work since the last rest, or until ctx ends. The caller must hold no locks.
func (p *Pacer) Rest(ctx context.Context) error {
	rest := time.Since(p.workingSince) * time.Duration(100-p.busyPercent) / time.Duration(p.busyPercent)
	select {
	case <-time.After(rest):
	case <-ctx.Done():
	}
	p.workingSince = time.Now()
	return ctx.Err()
}
