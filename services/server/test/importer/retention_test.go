package importer_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	export "example.com/bothy/services/server/internal/modules/importer/adapters/slackexport/slackexporttest"
	h "example.com/bothy/services/server/test/harness"
)

func TestARepeatedImportBringsBackNothingThatRetentionHasRemoved(t *testing.T) {
	t.Parallel()
	w := newTeam(t)
	recently := func(seconds int64, text string, parent int) export.Object {
		ts := fmt.Sprintf("%d.000100", w.Time.Now().Unix()-100+seconds)
		return export.Message("U2", ts, text).With("thread_ts", tsAt(parent))
	}
	messages := []export.Object{
		post("U1", 1, "curlew that leaves with its thread"), reply("U2", 2, 1, "curlew"),
		post("U1", 3, "curlew whose thread stays"), recently(0, "young", 3),
	}
	files := func() export.Files { return teamExport(export.Files{"general/2024-01-01.json": messages}) }
	assert.NotContains(t, strings.Join(w.bring(files()).Notes, " "), "retention")
	channel := visibleTo(w.Alex)["general"]
	kept := threadUnder(w.Alex, w.Alex.History(channel.MainThreadID)[1])
	w.SetChannel(channel, h.Object{"retention_days": 30})
	w.RunJobs()
	require.NotContains(t, w.Dump(), "curlew")

	report := w.bring(files())

	assert.Zero(t, report.Messages.New)
	assert.Contains(t, strings.Join(report.Notes, " "), "for a limited time: 1 (the shortest period in days: 30)")

	messages = append(messages, recently(1, "to the thread that stays", 3), recently(2, "to the one that has left", 1))
	assert.EqualValues(t, 2, w.bring(files()).Messages.New)
	assert.Equal(t, []string{"sam: young", "sam: to the thread that stays"}, transcript(w.Alex, kept.ID))
	assert.Equal(t, []string{"(deleted)", "  sam: to the one that has left"}, transcript(w.Alex, channel.MainThreadID))
	assert.NotContains(t, w.Dump(), "curlew")
}

func TestANewMessageOpensAgainAPostThatHasLeft(t *testing.T) {
	t.Parallel()
	w := newTeam(t)
	bring := func(records ...string) {
		w.bringDiscord(true, map[string]string{
			"post.json": discordFile(20, "GuildPublicThread", "Idea", -2, "ideas", records...),
		})
	}
	first := discordSays(19, discordAlex, "curlew") + ", " + discordSays(20, discordSam, "curlew")
	bring(first)
	forum := visibleTo(w.Alex)["ideas"]
	require.Equal(t, api.ChannelKindForum, forum.Kind)
	w.SetChannel(forum, h.Object{"retention_days": 30})
	w.RunJobs()
	posts := func() []api.Thread {
		return h.Decode[api.ThreadList](w.Alex.Get("/channels/%s/threads", forum.ID)).Items
	}

	bring(first)
	assert.Empty(t, posts())

	bring(first, discordSays(21, discordSam, "new"))
	bring(first, discordSays(21, discordSam, "new"), discordSays(22, discordSam, "newer"))
	require.Len(t, posts(), 1)
	assert.Equal(t, []string{"sam: new", "sam: newer"}, transcript(w.Alex, posts()[0].ID))
}
