package exports_test

import (
	"context"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/lifecycle"
	"example.com/bothy/services/server/internal/modules/files/domain"
	"example.com/bothy/services/server/internal/platform/config"
	h "example.com/bothy/services/server/test/harness"
)

func TestDeletingAMessageWithdrawsTheExportsThatHoldIt(t *testing.T) {
	w := newWorld(t)
	ofAlex, ofOwner := w.Alex.Say(w.Main, "a"), w.Owner.Say(w.Main, "b")
	elsewhere := w.Owner.Say(w.Eskalation.MainThreadID, "c")
	channel, person := w.Alex.MakeExport(ofChannel(w.Allgemein)), w.Alex.MakeExport(ofPerson(w.Alex))

	w.Alex.Delete("/messages/%s", w.Alex.Say(w.Main, "written later").ID).OK()
	assert.Equal(t, 1, w.CountQueries("WithdrawWithMessages", func() {
		w.Owner.Delete("/messages/%s", elsewhere.ID).OK()
	}))
	download(w.Alex, channel).OK()

	w.Owner.Delete("/messages/%s", ofOwner.ID).OK()
	download(w.Alex, channel).Is(http.StatusGone)
	download(w.Alex, person).OK()

	w.Alex.Delete("/messages/%s", ofAlex.ID).OK()
	requireWithdrawn(w, w.Alex, person, api.ExportReasonContentRemoved)
}

func TestWhatElseWithdrawsAnExport(t *testing.T) {
	t.Parallel()
	type scene struct {
		*h.World
		thread api.Thread
		reply  api.Message
	}
	for name, test := range map[string]struct {
		change func(scene)
		reason api.ExportReason
	}{
		"the loss of manage": {func(s scene) { s.Revoke(s.AlexGrant) }, api.ExportReasonAccessLost},
		"a thread that moves out of sight": {func(s scene) {
			s.Move(s.thread.ID, s.AddChannel(api.ChannelCreate{Name: "Secret", Private: true}))
		}, api.ExportReasonAccessLost},
		"a deletion in a thread that has moved": {func(s scene) {
			s.Move(s.thread.ID, s.Eskalation)
			download(s.Alex, h.Decode[api.ExportList](s.Alex.Get("/exports")).Items[0]).OK()
			s.Alex.Delete("/messages/%s", s.reply.ID).OK()
		}, api.ExportReasonContentRemoved},
		"retention": {func(s scene) {
			s.Exec("UPDATE messages SET created_at = created_at - interval '2 days'")
			s.SetChannel(s.Allgemein, h.Object{"retention_days": 1})
			s.RunJobs()
		}, api.ExportReasonContentRemoved},
		"a lost file": {func(s scene) {
			fileID := s.reply.Attachments[0].File.ID
			require.NoError(s.T, os.RemoveAll(filepath.Join(s.Config.File.FS.Root, domain.Prefix(fileID))))
			s.Alex.Download(fileID).Is(http.StatusGone)
		}, api.ExportReasonContentRemoved},
		"a lost zip": {func(s scene) {
			require.NoError(s.T, os.Truncate(filepath.Join(s.Config.File.FS.Root, zips(s.World)[0]), 10))
		}, api.ExportReasonFileLost},
		"an erasure": {func(s scene) {
			s.Robin.MakeExport(ofPerson(s.Robin))
			s.Owner.Post(nil, "/users/%s/disable", s.Robin.ID).OK()
			s.Owner.Post(h.Object{"messages": "keep"}, "/users/%s/erase", s.Robin.ID).OK()
			s.RunJobs()
			require.Equal(s.T, 1, s.Count("exports"))
		}, api.ExportReasonPersonErased},
	} {
		t.Run(name, func(t *testing.T) {
			s := scene{World: newWorld(t)}
			s.thread = s.Alex.OpenThread(s.Allgemein)
			s.reply = s.Alex.Say(s.thread.ID, "a", s.Alex.Upload(s.Allgemein, "a.txt", []byte("a")).ID)
			export := s.Alex.MakeExport(ofChannel(s.Allgemein))

			test.change(s)

			requireWithdrawn(s.World, s.Alex, export, test.reason)
		})
	}
}

func TestTheTitleThatQuotesSomebodyElseLeavesWithTheirMessage(t *testing.T) {
	w := newWorld(t)
	thread := w.Owner.OpenThread(w.Allgemein)
	w.Alex.Say(thread.ID, "a")
	export := w.Alex.MakeExport(ofPerson(w.Alex))
	require.Contains(t, text(w.Alex.Unzip(export)), thread.Title)

	w.Owner.Delete("/messages/%s", thread.ParentMessageID).OK()

	requireWithdrawn(w, w.Alex, export, api.ExportReasonContentRemoved)
}

func TestABuildStartsAgainAfterADeletionButNotForEver(t *testing.T) {
	var step func()
	w := newWorld(t, duringBuilds(&step), settings(func(e *config.Export) { e.MaxAttempts = 2 }))
	doomed := []api.Message{w.Alex.Say(w.Main, "first-word"), w.Alex.Say(w.Main, "b"), w.Alex.Say(w.Main, "c")}
	deleteNext := func() {
		w.Alex.Delete("/messages/%s", doomed[0].ID).OK()
		doomed = doomed[1:]
	}

	step = func() { deleteNext(); step = nil }
	holds(t, exported(w.Alex, ofChannel(w.Allgemein)), "", "first-word")
	assert.Len(t, zips(w), 1)

	step = deleteNext
	id := w.Alex.RequestExport(ofChannel(w.Allgemein)).ID
	w.RunJobs()
	failed := w.Alex.Export(id)
	assert.Equal(t, []any{api.ExportStateFailed, api.ExportReasonContentRemoved}, []any{failed.State, failed.Reason})
	assert.Empty(t, zips(w))
}

func TestABuildWaitsForADeletionThatHasMissedIt(t *testing.T) {
	looked, commit := make(chan struct{}), make(chan struct{})
	w := newWorld(t, h.Configure(func(c *config.Config) { c.Database.LockTimeout = time.Hour }),
		h.Subscribe(func(context.Context, lifecycle.Delete) error {
			close(looked)
			<-commit
			return nil
		}))
	message := w.Alex.Say(w.Main, "doomed-word")
	export := w.Alex.RequestExport(ofChannel(w.Allgemein))
	deleted, built := make(chan *h.Response), make(chan error)
	go func() { deleted <- w.Alex.Delete("/messages/%s", message.ID) }()
	<-looked
	go func() { built <- w.TryJobs() }()

	w.AwaitLockWaits(1)
	close(commit)

	(<-deleted).OK()
	require.NoError(t, <-built)
	holds(t, text(w.Alex.Unzip(export)), "", "doomed-word")
}

func TestABuildEndsWithTheRightToIt(t *testing.T) {
	var step func()
	w := newWorld(t, duringBuilds(&step))
	thread := w.Alex.OpenThread(w.Allgemein)
	w.Alex.Say(thread.ID, "moved-word")

	step = func() {
		w.Move(thread.ID, w.AddChannel(api.ChannelCreate{Name: "Secret", Private: true}))
		step = nil
	}
	holds(t, exported(w.Alex, ofChannel(w.Allgemein)), "", "moved-word")

	step = func() { w.Revoke(w.AlexGrant) }
	id := w.Alex.RequestExport(ofChannel(w.Allgemein)).ID
	w.RunJobs()
	assert.Equal(t, api.ExportReasonAccessLost, w.Alex.Export(id).Reason)
	assert.Empty(t, zips(w))
}

func TestARunThatExpiresWithdrawsTheExportsThatHoldIt(t *testing.T) {
	w := newWorld(t, h.Configure(func(c *config.Config) { c.Retention.RunDays, c.Export.TTL = 1, 7*h.Day }))
	run := w.Alex.RunFor(w.Alex.Say(w.Main, "@lotse go").ID)
	w.Lotse.StartRun(run.ID)
	w.Lotse.Post(h.Object{"text_delta": "run-word"}, "/runs/%s/progress", run.ID).OK()
	w.Lotse.Post(h.Object{"state": "failed"}, "/runs/%s/finish", run.ID).OK()
	export, other := w.Alex.MakeExport(ofChannel(w.Allgemein)), w.Sam.MakeExport(ofPerson(w.Sam))
	holds(t, text(w.Alex.Unzip(export)), "run-word", "")

	w.Expire(2 * h.Day)

	download(w.Sam, other).OK()
	w.Sam.Delete("/exports/%s", other.ID).OK()
	requireWithdrawn(w, w.Alex, export, api.ExportReasonContentRemoved)
}
