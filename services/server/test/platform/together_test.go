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
	insert := func(ctx context.Context) error {
		defer func() { ended++ }()
		_, err := s.DB.Exec(ctx, "INSERT INTO once VALUES (1)")
		return err
	}
	assert.Error(t, s.DB.Run(t.Context(), func(ctx context.Context) error {
		assert.True(t, txn.Violates(s.DB.Together(ctx, insert, insert, insert), "once_pkey"))
		return nil
	}), "although the error was ignored")
	assert.Equal(t, 3, ended)

	assert.Error(t, s.DB.Run(t.Context(), func(ctx context.Context) error {
		_, _ = txn.Deferred{DB: s.DB}.Exec(ctx, "SELECT nonsense")
		assert.ErrorContains(t, s.DB.Together(ctx, insert), "nonsense")
		_ = insert(ctx)
		return nil
	}), "although BEGIN was lost with the deferred statement")
	assert.Zero(t, s.Count("once"))

	own := errors.New("the step's own")
	assert.Equal(t, own, s.DB.Together(t.Context(), insert, func(context.Context) error { return own }))
	assert.Panics(t, func() {
		_ = s.DB.Together(t.Context(), func(ctx context.Context) error {
			_, _ = s.DB.Exec(ctx, "SELECT 1")
			return s.DB.Run(ctx, insert)
		})
	})
}
