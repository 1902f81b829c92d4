package conversations_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/test/harness"
)

var managersPost = harness.Object{"posting": "managers"}

func refusedToPost(answer *harness.Response) {
	answer.Refused(http.StatusForbidden, "forbidden", "managers_only")
}

func TestWhereManagersPostOthersReactAndReplyInThreads(t *testing.T) {
	t.Parallel()
	w := harness.New(t)
	w.Grant(w.Sam, w.Allgemein, api.LevelWrite, api.CapabilityManage)
	app := w.AddApp("builds", api.ScopeMessagesWrite)
	w.Grant(app, w.Allgemein, api.LevelWrite)
	require.Equal(t, api.PostingWriters, w.Allgemein.Posting)
	w.Alex.Say(w.Main, "before")
	w.Alex.Patch(managersPost, "/channels/%s", w.Allgemein.ID).Is(http.StatusForbidden)

	require.Equal(t, api.PostingManagers, w.SetChannel(w.Allgemein, managersPost).Posting)

	news := w.Sam.Say(w.Main, "We move on Monday")
	for _, writer := range []*harness.Client{w.Alex, w.Lotse, app} {
		refusedToPost(writer.Send(w.Main, harness.Text("me too")))
	}
	w.Alex.Put(nil, "/messages/%s/reactions/%s", news.ID, "👍").OK()
	request := api.ThreadCreate{ParentMessageID: news.ID, FirstMessage: new(harness.Text("Where to?"))}
	thread := harness.Decode[api.ThreadCreated](w.Alex.Post(request, "/channels/%s/threads", w.Allgemein.ID)).Thread
	w.Alex.Say(thread.ID, "And when?")
	w.Lotse.Say(thread.ID, "At nine")

	assert.Equal(t, api.PostingManagers, w.SetChannel(w.Allgemein, harness.Object{"topic": "News"}).Posting)
	w.SetChannel(w.Allgemein, harness.Object{"posting": "writers"})
	w.Alex.Say(w.Main, "after")
}

func TestWhereManagersPostOnlyTheyOpenOrBringInForumPosts(t *testing.T) {
	t.Parallel()
	w := harness.New(t)
	forum := w.AddChannel(api.ChannelCreate{Name: "News", Kind: api.ChannelKindForum, Posting: api.PostingManagers})
	post := api.ThreadCreate{FirstMessage: new(harness.Text("Release 2"))}
	w.Grant(w.Alex, w.Allgemein, api.LevelWrite, api.CapabilityManage)
	elsewhere := w.Alex.OpenThread(w.Allgemein)

	refusedToPost(w.Alex.Post(post, "/channels/%s/threads", forum.ID))
	w.Alex.Post(api.ThreadMove{ChannelID: forum.ID}, "/threads/%s/move", elsewhere.ID).Is(http.StatusForbidden)

	opened := harness.Decode[api.ThreadCreated](w.Owner.Post(post, "/channels/%s/threads", forum.ID))
	w.Alex.Say(opened.Thread.ID, "Well done")
	w.Move(elsewhere.ID, forum)
	w.Alex.Say(elsewhere.ID, "It goes on here")
}

func TestWhereManagersPostAnAgentAnswersInAThread(t *testing.T) {
	t.Parallel()
	w := harness.New(t)
	w.SetChannel(w.Allgemein, harness.Object{"posting": "managers", "auto_thread": false})

	run := w.Owner.RunFor(w.Owner.Say(w.Main, "@lotse translate this").ID)

	require.NotEqual(t, w.Main, run.ThreadID)
	inRun := w.Lotse.As(w.Lotse.StartRun(run.ID))
	refusedToPost(inRun.Send(w.Main, harness.Text("on the owner's behalf")))
	inRun.Say(run.ThreadID, "on my way")
	assert.Len(t, w.Alex.History(w.Main), 1)
}

func TestARunInTheMainThreadEndsThereButOnlyAManagerRetriesIt(t *testing.T) {
	t.Parallel()
	w := harness.New(t)
	w.SetChannel(w.Allgemein, harness.Object{"auto_thread": false})
	run := w.Alex.RunFor(w.Alex.Say(w.Main, "@lotse count").ID)
	w.Lotse.StartRun(run.ID)

	w.SetChannel(w.Allgemein, managersPost)

	finish := api.RunFinish{State: api.RunEndStateFailed, Reply: &api.RunReply{ContentMd: "I got to 7"}}
	ended := harness.Decode[api.Run](w.Lotse.Post(finish, "/runs/%s/finish", run.ID))
	assert.Equal(t, "I got to 7", w.Alex.Message(ended.ReplyMessageID).ContentMd)
	refusedToPost(w.Alex.Post(nil, "/runs/%s/retry", run.ID))
	w.Owner.Post(nil, "/runs/%s/retry", run.ID).OK()
}
