package platform_test

import (
	"context"
	"errors"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/eventlog"
	"example.com/bothy/services/server/internal/kernel/ids"
	h "example.com/bothy/services/server/test/harness"
)

// gap stands for a Batch.Gap in the table handled.
const gap = -1

func serverWithHandledTable(t *testing.T) *h.Server {
	s := h.NewServer(t)
	s.Exec("CREATE TABLE handled (n serial, follower text, seq bigint)")
	return s
}

// recorder is a handler that notes what it gets in the table handled, at most that many events at a time.
func recorder(s *h.Server, name string, most int) eventlog.Handler {
	return func(ctx context.Context, batch eventlog.Batch) (eventlog.Progress, error) {
		var seqs []int64
		if batch.Gap {
			seqs = append(seqs, gap)
		}
		taken := min(most, len(batch.Events))
		for _, event := range batch.Events[:taken] {
			seqs = append(seqs, event.Seq)
		}
		_, err := s.DB.Exec(ctx, "INSERT INTO handled (follower, seq) SELECT $1, unnest($2::bigint[])", name, seqs)
		return eventlog.Progress{Remaining: len(batch.Events) - taken}, err
	}
}

func handled(s *h.Server, name string) []int64 {
	return h.Scalar[[]int64](s, "SELECT array(SELECT seq FROM handled WHERE follower = $1 ORDER BY n)", name)
}

// appendEvents returns the seqs of n new events.
func appendEvents(s *h.Server, n int) (seqs []int64) {
	require.NoError(s.T, s.DB.Run(s.T.Context(), func(ctx context.Context) (err error) {
		for range n {
			event := eventlog.Event{
				Type:     api.EventTypeUserUpdated,
				Resource: api.EventResource{ID: ids.New()},
				Payload:  struct{}{},
			}
			err = errors.Join(err, s.Events.Append(ctx, event))
		}
		return err
	}))
	for head := s.Head(); n > 0; n-- {
		seqs = append(seqs, head-int64(n)+1)
	}
	return seqs
}

func TestFollow_HandlesEachEventOnceAcrossProcesses(t *testing.T) {
	t.Parallel()
	s := serverWithHandledTable(t)
	catchUpTogether := func(nodes ...*h.Server) {
		var running sync.WaitGroup
		for i, node := range nodes {
			most := []int{50, 1000}[i] // One leaves events of a full batch, and the other takes all.
			running.Go(
				func() { assert.NoError(t, node.Events.Follow("a", recorder(node, "a", most)).CatchUp(t.Context())) },
			)
		}
		running.Wait()
	}
	other := s.Node()
	appendEvents(s, 3)
	catchUpTogether(s, other)
	require.Equal(t, []int64{gap}, handled(s, "a"), "a new follower begins at the end of the log")

	want := []int64{gap}
	for range 3 {
		want = append(want, appendEvents(s, 100)...)
		s.Exec("UPDATE event_counter SET last_seq = last_seq + 1000") // seqs without a stored event
	}
	catchUpTogether(s, other)
	assert.Equal(t, want, handled(s, "a"))
	assert.Equal(t, s.Head(), h.Scalar[int64](s, "SELECT seq FROM event_followers WHERE name = 'a'"))
}

func TestFollow_AFailureKeepsTheCursorAndStopsNoOtherFollower(t *testing.T) {
	t.Parallel()
	s := serverWithHandledTable(t)
	var failure error
	failing := s.Events.Follow("a", func(ctx context.Context, batch eventlog.Batch) (eventlog.Progress, error) {
		progress, err := recorder(s, "a", 50)(ctx, batch)
		return progress, errors.Join(err, failure)
	})
	sound := s.Events.Follow("b", recorder(s, "b", 50))
	require.NoError(t, errors.Join(failing.CatchUp(t.Context()), sound.CatchUp(t.Context())))
	all := append([]int64{gap}, appendEvents(s, 2)...)

	failure = errors.New("not now")
	require.ErrorIs(t, failing.CatchUp(t.Context()), failure)
	require.NoError(t, sound.CatchUp(t.Context()))
	assert.Equal(t, []int64{gap}, handled(s, "a"))
	assert.Equal(t, all, handled(s, "b"))

	failure = nil
	require.NoError(t, failing.CatchUp(t.Context()))
	assert.Equal(t, all, handled(s, "a"))
}

func TestFollow_TellsOfAGapAndGoesOnAfterIt(t *testing.T) {
	t.Parallel()
	for name, lose := range map[string]func(*h.Server){
		"pruned":        func(s *h.Server) { require.NoError(s.T, s.Events.Prune(s.T.Context(), s.Clock.Now().Add(time.Hour))) },
		"another epoch": func(s *h.Server) { require.NoError(s.T, s.Events.NewEpoch(s.T.Context())) },
		"beyond the end": func(s *h.Server) {
			s.Exec("UPDATE event_followers SET seq = $1 WHERE name = 'a'", s.Head()+1)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := serverWithHandledTable(t)
			follower := s.Events.Follow("a", recorder(s, "a", 50))
			require.NoError(t, follower.CatchUp(t.Context()))
			appendEvents(s, 2)
			lose(s)
			require.NoError(t, follower.CatchUp(t.Context()))
			next := appendEvents(s, 1)
			require.NoError(t, follower.CatchUp(t.Context()))
			assert.Equal(t, []int64{gap, gap, next[0]}, handled(s, "a"))
		})
	}
}

func TestFollow_PruningWhatWasHandledIsNoGap(t *testing.T) {
	t.Parallel()
	s := serverWithHandledTable(t)
	follower := s.Events.Follow("a", recorder(s, "a", 50))
	appendEvents(s, 2)
	require.NoError(t, follower.CatchUp(t.Context()))
	require.NoError(t, s.Events.Prune(t.Context(), s.Clock.Now().Add(time.Hour)))
	next := appendEvents(s, 1)
	require.NoError(t, follower.CatchUp(t.Context()))
	assert.Equal(t, []int64{gap, next[0]}, handled(s, "a"))
}
