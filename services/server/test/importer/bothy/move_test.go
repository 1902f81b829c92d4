package bothy_test

import (
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/files/adapters/clamd"
	"example.com/bothy/services/server/internal/modules/files/adapters/transcription/transcriptiontest"
	"example.com/bothy/services/server/internal/modules/files/domain/picture/picturetest"
	"example.com/bothy/services/server/internal/modules/identity"
	h "example.com/bothy/services/server/test/harness"
)

func open(c *h.Client, channel api.Channel, request api.ThreadCreate, text string) api.Thread {
	request.FirstMessage = new(h.Text(text))
	return h.Decode[api.ThreadCreated](c.Post(request, "/channels/%s/threads", channel.ID)).Thread
}

func everyoneJoined(t *testing.T) []string {
	return []string{"--map", save(t, "people.csv", []byte("owner,owner\nalex,alex\nsam,sam\n"))}
}

// talk fills Allgemein with all that moves unchanged, and returns a thread.
func talk(w *h.World) api.Thread {
	w.SetChannel(w.Allgemein, h.Object{"topic": "Plans & <dreams>"})
	first := w.Alex.Say(w.Main, "The **plan**, for @sam:\n\n- [x] write `it`\n- [ ] ship it")
	w.Time.Advance(time.Minute)
	w.Alex.Patch(h.Object{"content_md": first.ContentMd + "\n\n| a | b |\n|---|--:|\n| 1 | 2 |"}, "/messages/%s", first.ID).
		OK()
	w.Owner.Put(nil, "/messages/%s/pin", first.ID).OK()
	for _, emoji := range []string{"🎉", "👍"} {
		w.Time.Advance(time.Second)
		w.Alex.Put(nil, "/messages/%s/reactions/%s", first.ID, emoji).OK()
		w.Owner.Put(nil, "/messages/%s/reactions/%s", first.ID, emoji).OK()
	}
	quote := h.Text("Agreed")
	quote.ReplyToMessageID = first.ID
	w.Owner.Send(w.Main, quote).OK()
	picture := w.Alex.Upload(w.Allgemein, "chart.png", picturetest.PNG(w.T, 320, 200, 1))
	page := w.Alex.Upload(w.Allgemein, "page.html", []byte("<html><script>document.title='ran'</script></html>"))
	w.RunJobs()
	w.Alex.Say(w.Main, "", picture.ID, page.ID)
	agents := w.Lotse.Say(w.Main, "An agent's word")

	under := open(w.Owner, w.Allgemein, api.ThreadCreate{ParentMessageID: first.ID}, "A reply")
	w.Alex.Post(nil, "/threads/%s/close", under.ID).OK()
	w.Alex.Say(under.ID, "One more thing")
	done := open(w.Alex, w.Allgemein, api.ThreadCreate{ParentMessageID: agents.ID, Title: "Done"}, "Thanks")
	w.Alex.Post(nil, "/threads/%s/close", done.ID).OK()
	regretted := w.Alex.Say(w.Main, "Regretted")
	open(w.Owner, w.Allgemein, api.ThreadCreate{ParentMessageID: regretted.ID}, "Under nothing")
	w.Alex.Delete("/messages/%s", regretted.ID).OK()
	return under
}

func TestAChannelReadsTheSameOnAnotherInstanceAndALaterExportAddsWhatIsNew(t *testing.T) {
	t.Parallel()
	from, to := h.New(t), h.New(t)
	thread := talk(from)
	leaver := from.AddUser("leaver")
	from.Grant(leaver, from.Allgemein, api.LevelWrite)
	leaver.Say(from.Main, "Goodbye")
	from.Owner.Post(nil, "/users/%s/disable", leaver.ID).OK()
	from.Owner.Post(h.Object{"messages": "keep"}, "/users/%s/erase", leaver.ID).OK()
	from.RunJobs()

	moved, _ := move(t, from, from.Allgemein, to, everyoneJoined(t)...)
	assert.Equal(t, reading(from.Owner, from.Allgemein), reading(to.Owner, moved))
	history := to.Sam.History(moved.MainThreadID)
	assert.Equal(t, []ids.ID{to.Sam.ID}, history[0].MentionIDs)
	assert.True(t, history[len(history)-1].Author.Disabled)
	assert.True(t, moved.Private, "not everyone could read it")
	to.Robin.Get("/channels/%s", moved.ID).Missing()

	from.Alex.Say(thread.ID, "Later in a thread")
	from.Alex.Say(from.Main, "Later")
	_, report := move(t, from, from.Allgemein, to)
	assert.Regexp(t, `Messages +2 +\d+\n`, report)
	assert.Equal(t, reading(from.Owner, from.Allgemein), reading(to.Owner, moved))
}

func TestAForumIsCopiedIntoAnotherSpaceWithItsOwnPeople(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	forum := w.AddChannel(api.ChannelCreate{Name: "Ideas", Kind: api.ChannelKindForum, Posting: api.PostingManagers})
	everyone := h.GrantRequest(w.Leser, forum, api.LevelRead)
	everyone.SubjectID = identity.Everyone
	w.Owner.Post(everyone, "/grants").OK()
	var tags []ids.ID
	for _, name := range []string{"Bug", "Unused", "Wish"} {
		tags = append(tags, h.Decode[api.Tag](w.Owner.Post(api.TagName{Name: name}, "/channels/%s/tags", forum.ID)).ID)
	}
	both := open(w.Owner, forum, api.ThreadCreate{Title: "Both", TagIDs: []ids.ID{tags[0], tags[2]}}, "First")
	w.Alex.Say(both.ID, "Second")
	w.Owner.Delete("/messages/%s", w.Owner.History(both.ID)[0].ID).OK()
	w.Owner.Post(nil, "/threads/%s/close", both.ID).OK()
	open(w.Owner, forum, api.ThreadCreate{Title: "None"}, "Third")
	people := w.Count("principals")

	copied, report := move(t, w, forum, w)
	assert.Contains(t, report, "who may only read")
	assert.Equal(t, reading(w.Robin, forum), reading(w.Robin, copied))
	assert.False(t, copied.Private)
	assert.Equal(t, people, w.Count("principals"))
	tag := h.Decode[api.TagList](w.Robin.Get("/channels/%s/tags", copied.ID)).Items[2]
	assert.Len(t, h.Decode[api.ThreadList](w.Robin.Get("/channels/%s/threads?tag_id=%s", copied.ID, tag.ID)).Items, 1)
}

func TestWhatHasNoPlaceHereArrivesInWords(t *testing.T) {
	t.Parallel()
	from, to := h.New(t, h.Configure(transcriptiontest.NewFake(t).Configure)), h.New(t)
	from.SetChannel(from.Allgemein, h.Object{"prompt": "Be brief"})
	from.Alex.Say(from.Main, "@sam, not `@sam` and not @nobody")
	sound, err := os.ReadFile("../../voice/testdata/opus.ogg")
	require.NoError(t, err)
	recording := from.Alex.Upload(from.Allgemein, "voice.ogg", sound)
	from.RunJobs()
	from.Alex.Send(from.Main, h.Voice("", recording.ID)).Is(http.StatusCreated)
	from.Alex.Say(from.Main, "", from.Alex.Upload(from.Allgemein, "virus.txt", clamd.EICAR()).ID)
	from.Deliver(from.Owner.AddHook(from.Allgemein, api.HookCreate{Name: "Alerts"}), "Disk full").OK()
	from.RunJobs() // An agent is not started before the files are checked.
	run := from.Alex.RunFor(from.Alex.Say(from.Main, "@lotse go").ID)
	from.Lotse.StartRun(run.ID)
	from.Lotse.Post(api.RunInputRequest{
		Kind: api.RunInputKindQuestion, Prompt: "Which?", Detail: "rm -r build",
		Options: []api.RunOption{{ID: "a", Label: "This"}, {ID: "b", Label: "That"}},
	}, "/runs/%s/await-input", run.ID).OK()
	from.Alex.Post(api.RunAnswerCreate{OptionID: "b"}, "/runs/%s/answer", run.ID).OK()
	from.ScheduledRun(from.Allgemein, "Sum up")
	visitor := from.Alex.Say(from.Eskalation.MainThreadID, "Stays behind")
	from.Move(
		open(
			from.Alex,
			from.Eskalation,
			api.ThreadCreate{ParentMessageID: visitor.ID, Title: "Visitor"},
			"Came along",
		).ID,
		from.Allgemein,
	)
	from.RunJobs()

	moved, report := move(t, from, from.Allgemein, to)
	first := to.Owner.History(moved.MainThreadID)[0]
	namesake := h.Decode[api.Principal](to.Owner.Get("/users/%s", first.MentionIDs[0]))
	assert.NotEqual(t, to.Sam.ID, namesake.ID)
	assert.Equal(t, "@"+namesake.Handle+", not `@sam` and not \\@nobody", first.ContentMd)
	all := strings.Join(reading(to.Owner, moved), "\n")
	for _, shown := range []string{
		"> " + transcriptiontest.Heard, "voice.ogg", "File not imported: virus.txt", "Alerts", "Disk full", "Which?",
		"rm -r build", "Choices: This, That", "Answered by Alex: That", "By the schedule Digest", "Came along",
		"Owner moved a thread here",
	} {
		assert.Contains(t, all, shown)
	}
	assert.NotContains(t, all, "Stays behind")
	assert.Contains(t, report, "in quarantine")
	assert.Contains(t, report, "instructions for agents")
	assert.Zero(t, to.Count("runs"))
}

func TestALaterExportFindsItsThreadsAfterRetentionOnEitherSide(t *testing.T) {
	t.Parallel()
	from, to := h.New(t), h.New(t)
	parent := from.Alex.Say(from.Main, "Parent")
	gone := open(
		from.Alex,
		from.Allgemein,
		api.ThreadCreate{ParentMessageID: from.Alex.Say(from.Main, "Other").ID, Title: "Gone"},
		"Old",
	)
	from.Time.Advance(20 * h.Day)
	kept := open(from.Alex, from.Allgemein, api.ThreadCreate{ParentMessageID: parent.ID, Title: "Kept"}, "Young")
	moved, _ := move(t, from, from.Allgemein, to)
	to.Time.Advance(from.Time.Now().Sub(to.Time.Now()))
	to.SetChannel(moved, h.Object{"retention_days": 10})
	to.Expire(0)
	require.Equal(t, 1, to.Count("messages"))

	from.Alex.Say(gone.ID, "Again")
	from.Alex.Say(kept.ID, "More")
	from.SetChannel(from.Allgemein, h.Object{"retention_days": 10})
	from.Expire(0)
	move(t, from, from.Allgemein, to)
	said := map[string][]string{}
	for _, thread := range h.Decode[api.ThreadList](to.Owner.Get("/channels/%s/threads", moved.ID)).Items {
		require.NotContains(t, said, thread.Title)
		for _, m := range to.Owner.History(thread.ID) {
			said[thread.Title] = append(said[thread.Title], m.ContentMd)
		}
	}
	assert.Equal(t, map[string][]string{"Gone": {"Again"}, "Kept": {"Young", "More"}}, said)
}

func TestThoseWhoCouldOnlyReadStillCan(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	channel := w.AddChannel(api.ChannelCreate{Name: "Minutes", Private: true})
	w.Grant(w.Alex, channel, api.LevelWrite)
	w.Grant(w.Sam, channel, api.LevelRead)
	w.Alex.Say(channel.MainThreadID, "Decided")

	copied, _ := move(t, w, channel, w)

	w.Alex.Send(copied.MainThreadID, h.Text("More")).OK()
	assert.Len(t, w.Sam.History(copied.MainThreadID), 2)
	w.Sam.Send(copied.MainThreadID, h.Text("Objection")).Is(http.StatusForbidden)
}
