package backup_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	h "example.com/bothy/services/server/test/harness"
)

// The archive was written with schema 16, where state_reason held an agent's words. It must never be made anew.
func TestRunsOfSchema16GetCodesDetailsAndPeople(t *testing.T) {
	t.Parallel()
	s := restored(t, "testdata/format1-schema16-runs.tar", blank(t))
	token, err := s.Host.TokenFor(t.Context(), "alex", api.TokenCreate{Name: "test"})
	require.NoError(t, err)
	alex := s.Anonymous().As(token.Token)

	type outcome struct{ state, reason, detail, people string }
	var got []outcome
	for _, run := range h.Decode[api.RunList](alex.Get("/runs")).Items {
		assert.Equal(t, api.RunCauseMessage, run.Cause)
		got = append(got, outcome{string(run.State), run.StateReason, run.Detail, h.Scalar[string](s, `
			SELECT string_agg(handle, ' ' ORDER BY handle) FROM run_people JOIN principals ON id = person_id
			WHERE run_id = $1`, run.ID)})

		logged := h.Scalar[[]api.RunPayload](
			s,
			"SELECT json_agg(payload ORDER BY seq) FROM event_log WHERE resource_id = $1 AND type = 'run.state_changed'",
			run.ID,
		)
		assert.Equal(t, api.RunCauseMessage, logged[0].Run.Cause)
		assert.Empty(t, logged[0].Run.StateReason)
		run.Detail = ""
		assert.Equal(t, run, logged[len(logged)-1].Run)
	}
	assert.Equal(t, []outcome{
		{"completed", "", "", "alex sam"}, // Sam retried the run below.
		{"failed", "agent_failed", "", "alex"},
		{"completed", "", "all good", "alex robin sam"}, // Sam answered on a card, and Robin followed up.
		{"cancelled", "agent_cancelled", "nothing to do", "alex"},
		{"cancelled", "cancelled_by_user", "", "alex"},
		{"failed", "agent_failed", "", "alex"}, // Its trigger was deleted, and its agent had said a key.
		{"failed", "agent_failed", "the printer is on fire", "alex"},
	}, got)
	assert.NotContains(t, s.Dump(), "hunter2")
	assert.Zero(t, s.Count("event_log WHERE payload::text LIKE '%printer%'"))
}
