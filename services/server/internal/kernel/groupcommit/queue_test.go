package groupcommit_test

import (
	"context"
	"errors"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/kernel/groupcommit"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/txn"
	"example.com/bothy/services/server/internal/platform/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

var (
	errFull    = errors.New("the queue is full")
	errRefused = errors.New("the word is refused")
	// slowLane is the own lane of the words that begin with "slow".
	slowLane = ids.New()
)

type callerKey struct{}

type outcome struct {
	result string
	err    error
}

// words is a queue that inserts words into a table. What else it does depends on the word.
type words struct {
	*groupcommit.Queue[string, string]
	t  *testing.T
	db *txn.DB
	// A word that ends in "blocks" reports on blocked, and keeps its lane busy until release is closed.
	blocked, release chan struct{}
}

func newWords(t *testing.T, maxWaiting, maxGroup int) *words {
	t.Parallel()
	w := &words{t: t, db: txn.New(pgtest.Pool(t), 0), blocked: make(chan struct{}), release: make(chan struct{})}
	_, err := w.db.Exec(t.Context(), `CREATE TABLE words (position serial, word text CHECK (word <> 'invalid'))`)
	require.NoError(t, err)
	w.Queue = groupcommit.New(w.db, groupcommit.Options[string, string]{
		MaxWaiting: maxWaiting, ErrFull: errFull, MaxGroup: maxGroup, Timeout: time.Minute, Store: w.store,
		Lane: func(word string) (ids.ID, bool) {
			if strings.HasPrefix(word, "slow") {
				return slowLane, word == "slow and blocks"
			}
			return groupcommit.SharedLane, false
		},
	})
	return w
}

func (w *words) store(ctx context.Context, lane ids.ID, calls []*groupcommit.Call[string, string]) error {
	assert.Nil(w.t, ctx.Value(callerKey{}), "the group has the values of a caller")
	for _, call := range calls {
		assert.Equal(w.t, call.Item, call.Ctx.Value(callerKey{}))
		switch word := call.Item; {
		case word == "refused":
			call.Err = errRefused
			continue
		case word == "panics":
			panic("on purpose")
		case word == "slow, it turns out, and blocks" && lane == groupcommit.SharedLane:
			call.Requeue()
			continue
		case strings.HasSuffix(word, "blocks"):
			w.blocked <- struct{}{}
			<-w.release
		}
		if _, err := w.db.Exec(call.Ctx, `INSERT INTO words (word) VALUES ($1)`, call.Item); err != nil {
			return err
		}
		call.Result = strings.ToUpper(call.Item)
	}
	return nil
}

func (w *words) submit(ctx context.Context, word string) outcome {
	result, err := w.Submit(context.WithValue(ctx, callerKey{}, word), word)
	return outcome{result, err}
}

// start submits a word that cannot be stored yet, and returns once it is waiting.
func (w *words) start(ctx context.Context, word string) <-chan outcome {
	before, done := w.Waiting(), make(chan outcome, 1)
	go func() { done <- w.submit(ctx, word) }()
	require.Eventually(w.t, func() bool { return w.Waiting() > before }, time.Minute, time.Millisecond)
	if strings.HasSuffix(word, "blocks") {
		<-w.blocked
	}
	return done
}

// submitBehindACommit lets the words arrive in order while another is being stored.
func (w *words) submitBehindACommit(list ...string) (outcomes []outcome) {
	w.start(w.t.Context(), "blocks")
	var pending []<-chan outcome
	for _, word := range list {
		pending = append(pending, w.start(w.t.Context(), word))
	}
	close(w.release)
	for _, done := range pending {
		outcomes = append(outcomes, <-done)
	}
	return outcomes
}

// commits returns the stored words, with those of one transaction joined by "+".
func (w *words) commits() []string {
	rows, err := w.db.Query(w.t.Context(),
		`SELECT string_agg(word, '+' ORDER BY position) FROM words GROUP BY xmin::text ORDER BY min(position)`)
	require.NoError(w.t, err)
	commits, err := pgx.CollectRows(rows, pgx.RowTo[string])
	require.NoError(w.t, err)
	return commits
}

func TestItemsThatArriveDuringACommitShareTheNext(t *testing.T) {
	w := newWords(t, 10, 3)
	assert.Equal(t, []outcome{{"A", nil}, {"", errRefused}, {"B", nil}, {"C", nil}, {"D", nil}},
		w.submitBehindACommit("a", "refused", "b", "c", "d"))
	assert.Equal(t, []string{"blocks", "a+b", "c+d"}, w.commits())
	assert.Zero(t, w.Waiting())
}

func TestOnlyTheItemThatFailsItsGroupGetsTheError(t *testing.T) {
	for word, message := range map[string]string{"invalid": "check constraint", "panics": "on purpose"} {
		t.Run(word, func(t *testing.T) {
			w := newWords(t, 10, 3)
			outcomes := w.submitBehindACommit("a", word, "b", "c", "d")
			assert.Equal(t, outcome{"A", nil}, outcomes[0])
			assert.ErrorContains(t, outcomes[1].err, message)
			assert.Equal(t, []outcome{{"B", nil}, {"C", nil}, {"D", nil}}, outcomes[2:])
			assert.Equal(t, []string{"blocks", "a", "b", "c+d"}, w.commits())
			assert.Zero(t, w.Waiting())
		})
	}
}

func TestAFullQueueRefusesAndACallerThatLeavesIsDropped(t *testing.T) {
	w := newWords(t, 3, 3)
	w.start(t.Context(), "blocks")
	ctx, leave := context.WithCancel(t.Context())
	left, patient := w.start(ctx, "leaves"), w.start(t.Context(), "patient")
	assert.Equal(t, errFull, w.submit(t.Context(), "one too many").err)
	leave()
	assert.Equal(t, context.Canceled, (<-left).err)
	assert.Equal(t, 2, w.Waiting(), "its place is free at once")
	close(w.release)
	assert.NoError(t, (<-patient).err)
	assert.Equal(t, []string{"blocks", "patient"}, w.commits())
	assert.Zero(t, w.Waiting())
}

func TestACallerCannotCancelAGroupThatHasBegun(t *testing.T) {
	w := newWords(t, 3, 3)
	ctx, leave := context.WithCancel(t.Context())
	done := w.start(ctx, "blocks")
	leave()
	close(w.release)
	assert.Equal(t, outcome{result: "BLOCKS"}, <-done)
	assert.Equal(t, []string{"blocks"}, w.commits())
}

func TestASlowItemDelaysOnlyItsOwnLane(t *testing.T) {
	for _, slow := range []string{"slow and blocks", "slow, it turns out, and blocks"} {
		t.Run(slow, func(t *testing.T) {
			w := newWords(t, 10, 10)
			first, behind := w.start(t.Context(), slow), w.start(t.Context(), "slow lane is busy")
			assert.NoError(t, w.submit(t.Context(), "passes").err)
			close(w.release)
			assert.NoError(t, errors.Join((<-first).err, (<-behind).err))
			assert.Equal(t, []string{"passes", slow, "slow lane is busy"}, w.commits())
		})
	}
}

func TestOneLaneCannotFillTheQueue(t *testing.T) {
	w := newWords(t, 4, 4)
	defer close(w.release)
	for _, word := range []string{"slow and blocks", "slow one", "slow two"} {
		w.start(t.Context(), word)
	}
	// It has ended already, so that a queue which admits the word does not keep the test waiting.
	ended, end := context.WithCancel(t.Context())
	end()
	assert.Equal(t, errFull, w.submit(ended, "slow three").err)
	assert.NoError(t, w.submit(t.Context(), "passes").err)
}

func TestSubmitPanicsInsideAUnitOfWork(t *testing.T) {
	w := newWords(t, 10, 10)
	submit := func(ctx context.Context) error { return w.submit(ctx, "a").err }
	assert.Panics(t, func() { _ = w.db.Run(t.Context(), submit) })
	assert.Panics(t, func() { _ = w.db.Together(t.Context(), submit) })
	assert.Empty(t, w.commits())
}

func TestAResultIsCommittedWhenSubmitReturns(t *testing.T) {
	w := newWords(t, 100, 4)
	var callers sync.WaitGroup
	for range 16 {
		callers.Go(func() {
			for range 10 {
				word := ids.New().String()
				assert.Equal(t, outcome{strings.ToUpper(word), nil}, w.submit(t.Context(), word))
				var stored int
				row := w.db.QueryRow(t.Context(), `SELECT count(*) FROM words WHERE word = $1`, word)
				assert.NoError(t, row.Scan(&stored))
				assert.Equal(t, 1, stored)
			}
		})
	}
	callers.Wait()
	assert.Zero(t, w.Waiting())
}

func TestAHookKeepsTheValuesOfTheCallerThatItWasRegisteredFor(t *testing.T) {
	t.Parallel()
	var seen any
	queue := groupcommit.New(txn.New(pgtest.Pool(t), 0), groupcommit.Options[int, int]{
		MaxWaiting: 1, MaxGroup: 1, Timeout: time.Minute,
		Store: func(_ context.Context, _ ids.ID, calls []*groupcommit.Call[int, int]) error {
			txn.AfterCommit(calls[0].Ctx, func(ctx context.Context) {
				assert.False(t, txn.InUnit(ctx))
				seen = ctx.Value(callerKey{})
			})
			return nil
		},
	})
	_, err := queue.Submit(context.WithValue(t.Context(), callerKey{}, "Alex"), 1)
	require.NoError(t, err)
	assert.Equal(t, "Alex", seen)
}
