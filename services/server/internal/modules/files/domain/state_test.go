package domain_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/files/domain"
)

var (
	waiting     = domain.State{Upload: "pending", Scan: "pending"}
	failed      = domain.State{Upload: "failed", Scan: "pending"}
	clean       = domain.State{Upload: "complete", Scan: "clean"}
	skipped     = domain.State{Upload: "complete", Scan: "skipped"}
	infected    = domain.State{Upload: "complete", Scan: "infected"}
	unscannable = domain.State{Upload: "complete", Scan: "error"}
	states      = []domain.State{waiting, failed, clean, skipped, infected, unscannable}
)

func TestDeliverableAndFinal(t *testing.T) {
	t.Parallel()
	for _, state := range states {
		require.Equal(t, state == clean || state == skipped, state.Servable(), state)
		require.Equal(t, state != waiting, state.Final(), state)
		require.Equal(t, state == unscannable, state.Quarantined(), state)
		state.Deleted = true
		require.False(t, state.Servable() || state.Quarantined(), state)
	}
}

func TestBecameFinal(t *testing.T) {
	t.Parallel()
	for _, before := range states {
		for _, after := range states {
			require.Equal(
				t,
				before == waiting && after != waiting,
				domain.BecameFinal(before, after),
				"%v to %v",
				before,
				after,
			)
		}
	}
}

func TestAttachable(t *testing.T) {
	t.Parallel()
	alex, channel := ids.New(), ids.New()
	fine := domain.AttachFacts{
		State:          clean,
		Purpose:        "attachment",
		Session:        domain.SessionCompleted,
		UploadedBy:     alex,
		ScopeChannelID: channel,
	}
	for _, state := range states {
		facts := fine
		facts.State = state
		require.Equal(t, state != failed, domain.Attachable(facts, alex, channel), state)
	}
	for name, spoil := range map[string]func(*domain.AttachFacts){
		"unknown":       func(f *domain.AttachFacts) { *f = domain.AttachFacts{} },
		"foreign":       func(f *domain.AttachFacts) { f.UploadedBy = ids.New() },
		"avatar":        func(f *domain.AttachFacts) { f.Purpose = "avatar" },
		"other channel": func(f *domain.AttachFacts) { f.ScopeChannelID = ids.New() },
		"open":          func(f *domain.AttachFacts) { f.Session = domain.SessionOpen },
		"aborted":       func(f *domain.AttachFacts) { f.Session = domain.SessionAborted },
		"expired":       func(f *domain.AttachFacts) { f.Session = domain.SessionExpired },
		"deleted":       func(f *domain.AttachFacts) { f.Deleted = true },
		"attached":      func(f *domain.AttachFacts) { f.Attached = true },
	} {
		facts := fine
		spoil(&facts)
		require.False(t, domain.Attachable(facts, alex, channel), name)
	}
}

func TestEventTarget(t *testing.T) {
	t.Parallel()
	alex, scope := ids.New(), ids.New()
	require.Equal(t, domain.Target{ChannelID: scope, Audience: alex}, domain.EventTarget(alex, scope, domain.Target{}))
	message := domain.Target{ChannelID: ids.New(), ThreadID: ids.New()}
	require.Equal(t, message, domain.EventTarget(alex, scope, message))
}

func TestSessionTransitions(t *testing.T) {
	t.Parallel()
	ends := []domain.SessionState{domain.SessionCompleted, domain.SessionAborted, domain.SessionExpired}
	for _, end := range ends {
		require.True(t, domain.SessionOpen.CanBecome(end))
		for _, next := range append(ends, domain.SessionOpen) {
			require.False(t, end.CanBecome(next), "%s to %s", end, next)
		}
	}
}

func TestUploadStateView(t *testing.T) {
	t.Parallel()
	require.EqualValues(t, "pending", domain.SessionOpen.Progress(0))
	require.EqualValues(t, "uploading", domain.SessionOpen.Progress(1))
	require.EqualValues(t, "complete", domain.SessionCompleted.Progress(3))

	expiry := time.Unix(1000, 0)
	before := expiry.Add(-time.Microsecond)
	require.False(t, domain.SessionOpen.Gone(expiry, before))
	require.True(t, domain.SessionOpen.Gone(expiry, expiry))
	require.False(t, domain.SessionCompleted.Gone(expiry, expiry))
	require.True(t, domain.SessionAborted.Gone(expiry, before))
	require.True(t, domain.SessionExpired.Gone(expiry, before))
}

func TestNeededKeys(t *testing.T) {
	t.Parallel()
	id := ids.New()
	text := id.String()
	require.Equal(t, "f/"+text[32:34]+"/"+text[34:]+"/"+text+"/orig-1", domain.OriginalKey(id))
	for _, state := range states {
		needed := []string{domain.CleanedKey(id), domain.ThumbnailKey(id, "small")}
		if state == failed || state == infected {
			needed = nil
		}
		require.Equal(
			t,
			needed,
			domain.NeededKeys(id, state, domain.CleanedKey(id), []domain.Thumbnail{{Size: "small"}}),
			state,
		)
		state.Deleted = true
		require.Empty(t, domain.NeededKeys(id, state, domain.CleanedKey(id), nil))
	}
}

func TestRetryDelay(t *testing.T) {
	t.Parallel()
	for round, seconds := range map[int64]time.Duration{1: 1, 2: 2, 4: 8, 7: 60, math.MaxInt64: 60} {
		require.Equal(t, seconds*time.Second, domain.RetryDelay(round, time.Second, time.Minute))
	}
}
