package platform_test

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/kernel/txn"
	h "example.com/bothy/services/server/test/harness"
)

func TestTogether_StepsShareRoundTripsInOrder(t *testing.T) {
	t.Parallel()
	s := h.NewServer(t)
	s.Exec("CREATE SEQUENCE turn")
	var turns [3][]int
	take := func(step, times int) txn.Step {
		return func(ctx context.Context) error {
			for range times {
				var turn int
				if err := s.DB.QueryRow(ctx, "SELECT nextval('turn')").Scan(&turn); err != nil {
					return err
				}
				turns[step] = append(turns[step], turn)
			}
			return nil
		}
	}
	nested := func(ctx context.Context) error { return s.DB.Together(ctx, take(2, 1), take(2, 1)) }
	all := func(ctx context.Context) error { return s.DB.Together(ctx, take(0, 3), take(1, 0), take(1, 1), nested) }

	assert.Len(t, s.RoundTrips(func() { require.NoError(t, all(t.Context())) }), 3)
	assert.Equal(t, [3][]int{{1, 4, 6}, {2}, {3, 5}}, turns)
	turns = [3][]int{}
	assert.Len(t, s.RoundTrips(func() { require.NoError(t, s.DB.Run(t.Context(), all)) }), 4, "one more for the commit")
	assert.Equal(t, [3][]int{{7, 10, 12}, {8}, {9, 11}}, turns)
}

func TestTogether_AFailureEndsEveryStepAndTheUnit(t *testing.T) {
	t.Parallel()
	s := h.NewServer(t)
	s.Exec("CREATE TABLE once (id int PRIMARY KEY)")
	ended := 0
	divideBy := func(n int) txn.Step {
		return func(ctx context.Context) error {
			defer func() { ended++ }()
			return s.DB.QueryRow(ctx, "SELECT 1 / $1::int", n).Scan(new(int))
		}
	}
	assert.Error(t, s.DB.Run(t.Context(), func(ctx context.Context) error {
		assert.ErrorContains(t, s.DB.Together(ctx, divideBy(1), divideBy(0), divideBy(1)), "division by zero")
		return nil
	}), "although the error was ignored")
	assert.Equal(t, 3, ended)

	assert.Error(t, s.DB.Run(t.Context(), func(ctx context.Context) error {
		_, _ = txn.Deferred{}.Exec(ctx, "-- name: Nonsense :exec\nSELECT nonsense")
		assert.ErrorContains(t, s.DB.Together(ctx, divideBy(1)), "nonsense")
		_, _ = s.DB.Exec(ctx, "INSERT INTO once VALUES (1)")
		return nil
	}), "although BEGIN was lost with the deferred statement")
	assert.Zero(t, s.Count("once"))

	own := errors.New("the step's own")
	assert.Equal(t, own, s.DB.Together(t.Context(), divideBy(1), func(context.Context) error { return own }))
}

func TestTogether_AStepOnlyReads(t *testing.T) {
	t.Parallel()
	s := h.NewServer(t)
	s.Exec("CREATE TABLE notes AS SELECT 1 AS id, now() AS updated_at")
	// The first query makes the step run inside the pipeline, where a panic must still free the connection.
	inStep := func(step txn.Step) error {
		return s.DB.Run(t.Context(), func(ctx context.Context) error {
			return s.DB.Together(ctx, func(ctx context.Context) error {
				require.NoError(t, s.DB.QueryRow(ctx, "SELECT 1").Scan(new(int)))
				return step(ctx)
			})
		})
	}
	exec := func(sql string) txn.Step {
		return func(ctx context.Context) error {
			_, err := s.DB.Exec(ctx, sql)
			return err
		}
	}
	for _, sql := range []string{
		"INSERT INTO notes VALUES (2)",
		"update notes SET id = 2",
		"WITH gone AS (DELETE FROM notes RETURNING id) SELECT * FROM gone",
		"SELECT FROM notes FOR UPDATE",
		"SELECT FROM notes FOR NO KEY UPDATE SKIP LOCKED",
		"SELECT FROM notes FOR\nSHARE",
		"SELECT FROM notes FOR KEY SHARE",
		"SELECT pg_advisory_xact_lock(1)",
		"LOCK TABLE notes",
		"TRUNCATE notes",
	} {
		assert.Panics(t, func() { _ = inStep(exec(sql)) }, sql)
	}
	assert.Panics(t, func() {
		_ = inStep(func(ctx context.Context) error {
			_, err := txn.Deferred{}.Exec(ctx, "-- name: Clear :exec\nDELETE FROM notes")
			return err
		})
	})
	assert.Panics(t, func() {
		_ = s.DB.Together(t.Context(), func(ctx context.Context) error { return s.DB.Run(ctx, exec("SELECT 1")) })
	})
	assert.NoError(t, inStep(exec("-- name: Notes :many\n-- It's for update.\nSELECT updated_at, 'delete' FROM notes")))
	assert.Equal(t, 1, s.Count("notes WHERE id = 1"))
}
