package exports_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/exportzip"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/identity"
	h "example.com/bothy/services/server/test/harness"
)

func TestAChannelIsExportedWholeAndInOrder(t *testing.T) {
	w := newWorld(t)
	var replies []ids.ID
	for _, length := range []int{0, 1, 45, 3, 0} {
		thread := w.Alex.OpenThread(w.Allgemein)
		for i := range length {
			replies = append(replies, w.Alex.Say(thread.ID, fmt.Sprint("reply ", i)).ID)
		}
	}
	file := w.Alex.Upload(w.Allgemein, "notes.txt", []byte("file-bytes"))
	edited := w.Alex.Say(w.Main, "first-wording @sam", file.ID)
	w.Alex.Patch(h.Object{"content_md": "second-wording @sam"}, "/messages/%s", edited.ID).OK()
	w.Owner.Put(nil, "/messages/%s/reactions/👍", edited.ID).OK()
	w.Alex.Delete("/messages/%s", w.Alex.Say(w.Main, "deleted-word").ID).OK()
	w.Alex.Say(w.Eskalation.MainThreadID, "elsewhere-word")
	w.Alex.Put(h.Object{"content_md": "draft-word"}, "/threads/%s/draft", w.Main).OK()
	w.RunJobs()

	export := w.Alex.MakeExport(ofChannel(w.Allgemein))
	entries := w.Alex.Unzip(export)

	var found []ids.ID
	for _, reply := range records[exportzip.Message](t, entries, "data/replies") {
		found = append(found, reply.ID)
	}
	assert.Equal(t, replies, found)
	assert.Len(t, records[exportzip.Thread](t, entries, "data/threads"), 6)
	main := records[exportzip.Message](t, entries, "data/messages")
	require.Len(t, main, 7)
	assert.Equal(t, []int64{56, 1}, []int64{export.MessageCount, export.FileCount})
	assert.Equal(t, "first-wording @sam", main[5].Revisions[0].ContentMd)
	assert.Equal(t, []exportzip.Reaction{{Emoji: "👍", PrincipalID: w.Owner.ID}}, main[5].Reacted)
	assert.Equal(t, []ids.ID{w.Sam.ID}, main[5].MentionIDs)
	assert.Equal(t, "file-bytes", entries[main[5].Files[0].Path])
	channel := records[exportzip.Channel](t, entries, "data/channels")[0]
	assert.ElementsMatch(t, []ids.ID{w.Owner.ID, w.Alex.ID, w.Sam.ID, w.Lotse.ID}, channel.ReaderIDs)
	assert.Equal(t, []any{"Support", false}, []any{channel.SpaceName, channel.ReadByEveryone})
	holds(t, text(entries), "lists/grants", "deleted-word elsewhere-word draft-word")

	w.Grant(api.Group{ID: identity.Everyone}, w.Support, api.LevelRead)
	entries = w.Alex.Unzip(w.Alex.MakeExport(ofChannel(w.Allgemein)))
	assert.True(t, records[exportzip.Channel](t, entries, "data/channels")[0].ReadByEveryone)
}

func TestTheExportOfAPersonHasWhatItsRequesterMayRead(t *testing.T) {
	w := newWorld(t)
	run := w.Alex.RunFor(w.Alex.Say(w.Main, "@lotse go").ID)
	model := w.Lotse.As(w.Lotse.StartRun(run.ID))
	model.Post(h.Object{"text_delta": "run-word"}, "/runs/%s/progress", run.ID).OK()
	model.Post(h.Object{"state": "failed"}, "/runs/%s/finish", run.ID).OK()
	secret := w.AddChannel(api.ChannelCreate{Name: "lost-channel", Private: true})
	grant := w.Grant(w.Alex, secret, api.LevelWrite)
	w.Alex.Say(secret.MainThreadID, "lost-word")
	w.Alex.Put(h.Object{"content_md": "lost-draft"}, "/threads/%s/draft", secret.MainThreadID).OK()
	w.Revoke(grant)
	for range 25 {
		w.Owner.Say(w.Main, "foreign-word")
	}
	question := w.Owner.Say(w.Main, "foreign-word @alex")
	answer := h.Text("own-word", w.Alex.Upload(w.Allgemein, "a.txt", []byte("sent-bytes")).ID)
	answer.ReplyToMessageID = question.ID
	w.Alex.Send(w.Main, answer).OK()
	w.Alex.Put(nil, "/messages/%s/reactions/👍", question.ID).OK()
	w.Alex.Upload(w.Allgemein, "b.txt", []byte("unsent-file"))
	w.Alex.Put(h.Object{"content_md": "draft-word"}, "/threads/%s/draft", w.Main).OK()
	w.Alex.Post(api.SavedTextCreate{Name: "x", ContentMd: "saved-word"}, "/saved-texts").OK()
	withSam := w.Alex.OpenDM(w.Sam)
	w.Alex.Say(withSam.MainThreadID, "to-sam")
	w.Sam.Say(withSam.MainThreadID, "from-sam")
	w.Alex.Say(w.Alex.OpenDM(w.Owner).MainThreadID, "to-owner")
	w.RunJobs()

	const common = "own-word sent-bytes to-owner run-word lists/reactions lists/mentions lists/grants lists/audit_entries "
	const private = "to-sam draft-word saved-word unsent-file lists/notification_settings "
	holds(t, exported(w.Alex, ofPerson(w.Alex)), common+private,
		"foreign-word from-sam lost-word lost-draft lost-channel Eskalation "+secret.ID.String())
	holds(t, exported(w.Owner, ofPerson(w.Alex)), common+"lost-word",
		private+"foreign-word from-sam lost-draft "+withSam.ID.String())
	holds(t, exported(w.Sam, ofChannel(withSam)), "to-sam from-sam", "to-owner")
}

func TestAGuestsExportNamesOnlyThoseWhomTheyKnow(t *testing.T) {
	w := newWorld(t)
	guest, stranger := w.AddGuest("visitor"), w.AddUser("stranger")
	w.Grant(guest, w.Allgemein, api.LevelWrite, api.CapabilityManage)
	grant := w.Grant(stranger, w.Allgemein, api.LevelWrite)
	greeting := guest.Say(w.Main, "hello @stranger and @sam")
	stranger.Put(nil, "/messages/%s/reactions/👍", greeting.ID).OK()
	stranger.Say(w.Main, "goodbye")
	w.Revoke(grant)
	w.Owner.Patch(h.Object{"display_name": "new-name"}, "/users/%s", stranger.ID).OK()
	guest.Get("/users/%s", stranger.ID).Missing()

	holds(t, exported(guest, ofPerson(guest)), `"handle":"sam"`, "new-name")

	entries := guest.Unzip(guest.MakeExport(ofChannel(w.Allgemein)))
	assert.Contains(t, entries["data/people-000001.jsonl"], "new-name", "a message names its author to all who read it")
}

func TestTheReactionsAndRunsOfAPersonAreFoundAcrossPages(t *testing.T) {
	w := newWorld(t)
	const runs = 30
	for range runs {
		run := w.Alex.RunFor(w.Alex.Say(w.Main, "@lotse go").ID)
		w.Alex.Post(nil, "/runs/%s/cancel", run.ID).OK()
	}
	w.Exec(`INSERT INTO reactions (message_id, emoji, principal_id, created_at)
		SELECT m.id, n::text, p, now() FROM messages m, generate_series(1, 40) n, unnest($1::uuid[]) p`,
		[]ids.ID{w.Alex.ID, w.Sam.ID})

	entries := w.Alex.Unzip(w.Alex.MakeExport(ofPerson(w.Alex)))

	assert.Len(t, records[h.Object](t, entries, "lists/reactions"), w.Count("reactions")/2)
	assert.Len(t, records[api.Run](t, entries, "lists/runs"), runs)
}

func TestASponsorHasTheirScheduleOnlyWhileTheyManageItsChannel(t *testing.T) {
	w := newWorld(t)
	schedule := api.ScheduleCreate{Name: "x", AgentID: w.Lotse.ID, Prompt: "prompt-word", Cron: "0 9 * * *"}
	w.Alex.Post(schedule, "/channels/%s/schedules", w.Allgemein.ID).OK()
	export := w.Alex.MakeExport(ofPerson(w.Alex))
	holds(t, text(w.Alex.Unzip(export)), "prompt-word", "")

	w.Revoke(w.AlexGrant)

	requireWithdrawn(w, w.Alex, export, api.ExportReasonAccessLost)
	holds(t, exported(w.Alex, ofPerson(w.Alex)), "", "prompt-word")
}
