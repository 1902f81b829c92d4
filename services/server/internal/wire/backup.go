package wire

import "context"

// AfterRestore starts a new sync epoch and fails the runs that were active, whose number it returns.
func (a *App) AfterRestore(ctx context.Context) (interrupted int, err error) {
	if err := a.Events.NewEpoch(ctx); err != nil {
		return 0, err
	}
	return a.runs.InterruptAll(ctx)
}
