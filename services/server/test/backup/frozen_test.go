package backup_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	h "example.com/bothy/services/server/test/harness"
)

// The archive was written by a release with that format and schema. It must never be made anew.
func TestAnArchiveOfAnEarlierReleaseOpensWhole(t *testing.T) {
	t.Parallel()
	s := restored(t, "testdata/format1-schema11.tar", blank(t))
	token, err := s.Host.TokenFor(t.Context(), "alex", api.TokenCreate{Name: "test"})
	require.NoError(t, err)
	alex := s.Anonymous().As(token.Token)
	main := h.Scalar[ids.ID](s, "SELECT main_thread_id FROM channels WHERE name = 'Allgemein'")

	history := alex.History(main)
	require.Len(t, history, 3)
	hello, deleted, ask := history[0], history[1], history[2]
	assert.Equal(t, "Hello @sam", hello.ContentMd)
	assert.Len(t, hello.MentionIDs, 1)
	assert.Equal(t, []api.Reaction{{Emoji: "👍", Count: 1}}, hello.Reactions)
	require.Len(t, hello.Attachments, 1)
	assert.Equal(t, "kept", string(alex.Download(hello.Attachments[0].File.ID).OK().Body))
	assert.NotZero(t, deleted.DeletedAt)
	run := alex.RunFor(ask.ID)
	assert.Equal(t, api.RunStateCompleted, run.State)
	assert.Equal(t, "Done", alex.History(run.ThreadID)[1].ContentMd)

	require.NoError(t, s.Index(t.Context()))
	assert.Contains(t, string(alex.Get("/search?q=notes").OK().Body), hello.ID.String())

	notes := hello.Attachments[0].File
	assert.Equal(t, api.TextStatusPending, notes.TextStatus)
	s.RunPeriodic("files.text_backlog")
	require.NoError(t, s.Index(t.Context()))
	s.RunJobs()
	assert.Equal(t, "kept", h.Decode[api.FileText](alex.Get("/files/%s/text", notes.ID)).Text)
	assert.Contains(t, string(alex.Get("/search?q=kept").OK().Body), hello.ID.String())

	assert.EqualValues(t, 4, alex.Say(main, "after the upgrade").ThreadSeq)
}
