package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/riverqueue/river"

	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/lifecycle"
	"example.com/bothy/services/server/internal/kernel/txn"
	"example.com/bothy/services/server/internal/modules/lifecycle/adapters/postgres/sqlcgen"
)

const (
	// erasureInterval is how soon an erasure goes on after an error, or after its process was killed.
	erasureInterval = time.Minute
	// erasureRound is how long one job works. The next one goes on where it was.
	erasureRound = 30 * time.Minute
)

// erasureJob works on all unfinished erasures. Their rows say how far they are, so no job has to survive.
type erasureJob struct{}

func (erasureJob) Kind() string { return "lifecycle.erase" }

func (erasureJob) InsertOpts() river.InsertOpts {
	return river.InsertOpts{Queue: "erasures", MaxAttempts: 1}
}

func (s *Erasures) workOff(ctx context.Context, _ erasureJob) error {
	personIDs, err := s.queries.UnfinishedErasures(ctx)
	for _, id := range personIDs {
		if failure := s.carryOut(ctx, id); failure != nil {
			err = errors.Join(err, fmt.Errorf("erase %s: %w", id, failure))
		}
	}
	return err
}

// carryOut runs the sweeps of one erasure to their end. Several processes may do so at once: each step locks the row.
func (s *Erasures) carryOut(ctx context.Context, personID ids.ID) error {
	var event lifecycle.Erase
	err := s.withErasure(ctx, personID, func(ctx context.Context, row sqlcgen.Erasure) error {
		person, err := s.People.Principal(ctx, personID)
		if err != nil {
			return err
		}
		event = lifecycle.Erase{
			PersonID: personID, Messages: row.WithMessages, Nameless: person.Ref(), Sweeps: &[]lifecycle.Sweep{},
		}
		return txn.Publish(ctx, event)
	})
	if err != nil || event.Sweeps == nil {
		return err
	}
	for more := true; more; {
		// A sweep reads channels and people, which must not come from a cache as old as the job.
		pinned, err := s.Permissions.Pin(ctx)
		if err != nil {
			return err
		}
		if err := s.DB.RunBulk(pinned, func(ctx context.Context) (err error) {
			more, err = s.step(ctx, event)
			return err
		}); err != nil {
			return err
		}
	}
	return s.withErasure(ctx, personID, func(ctx context.Context, row sqlcgen.Erasure) error {
		if row.WithMessages != event.Messages {
			return nil // The request for the messages has a job of its own.
		}
		return s.finish(ctx, row)
	})
}

// withErasure runs fn under the locks that publishing needs, unless the erasure has finished.
func (s *Erasures) withErasure(
	ctx context.Context, personID ids.ID, fn func(context.Context, sqlcgen.Erasure) error,
) error {
	ctx, err := s.Permissions.Pin(ctx)
	if err != nil {
		return err
	}
	return s.DB.Run(ctx, func(ctx context.Context) error {
		if err := s.Permissions.RaiseDirectory(ctx); err != nil {
			return err
		}
		row, err := s.queries.LockErasure(ctx, personID)
		if err != nil || !row.FinishedAt.IsZero() {
			return err
		}
		return fn(ctx, row)
	})
}

// swept is stored in place of the name of a sweep once the last has ended.
const swept = "(all)"

// step works on one window, and stores the position with it.
func (s *Erasures) step(ctx context.Context, event lifecycle.Erase) (more bool, err error) {
	row, err := s.queries.LockErasure(ctx, event.PersonID)
	if err != nil || row.Sweep == swept || row.WithMessages != event.Messages {
		return false, err
	}
	sweeps := *event.Sweeps
	i := slices.IndexFunc(sweeps, func(sweep lifecycle.Sweep) bool { return sweep.Name == row.Sweep })
	if i < 0 {
		i, row.Position = 0, ""
	}
	window, err := sweeps[i].Next(ctx, row.Position)
	if err != nil {
		return false, fmt.Errorf("%s: %w", sweeps[i].Name, err)
	}
	if window.End == "" {
		i++
	}
	next := sqlcgen.AdvanceErasureParams{
		PersonID: row.PersonID, Sweep: swept, Position: window.End, SweepsDone: int64(i), Sweeps: int64(len(sweeps)),
		DeletedMessages: int64(window.DeletedMessages),
	}
	if i < len(sweeps) {
		next.Sweep = sweeps[i].Name
	}
	return i < len(sweeps), s.queries.AdvanceErasure(ctx, next)
}

// finish publishes once more, for what followers and exports have made of the person while the sweeps ran.
func (s *Erasures) finish(ctx context.Context, row sqlcgen.Erasure) error {
	if err := txn.Publish(ctx, lifecycle.Erase{PersonID: row.PersonID, Messages: row.WithMessages}); err != nil {
		return err
	}
	end := sqlcgen.FinishErasureParams{PersonID: row.PersonID, FinishedAt: s.Clock.Now()}
	if err := s.queries.FinishErasure(ctx, end); err != nil {
		return err
	}
	details := map[string]string{"deleted_messages": strconv.FormatInt(row.DeletedMessages, 10)}
	return s.audit(ctx, "user.erasure_finished", row, details)
}
