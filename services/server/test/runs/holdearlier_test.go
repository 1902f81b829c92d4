package runs_test

import (
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/files/adapters/clamd"
	"example.com/bothy/services/server/internal/platform/config"
	h "example.com/bothy/services/server/test/harness"
)

// withPatientRuns gives a world in which a silent agent outlasts a hold.
func withPatientRuns(t *testing.T) *h.World {
	return h.New(t, h.Configure(func(c *config.Config) { c.Run.OrphanTimeout = time.Hour }))
}

// shareAside posts an unchecked file in a message that is for no agent.
func shareAside(w *h.World, c *h.Client, threadID ids.ID) api.Message {
	return share(w, c, threadID, "@sam this one")
}

// shareLocked posts a file, for no agent, that its check will quarantine.
func shareLocked(w *h.World, threadID ids.ID) api.Message {
	return w.Alex.Say(threadID, "@sam this one", w.Alex.Upload(w.Allgemein, "locked.zip", clamd.EncryptedZip()).ID)
}

func TestEarlierFile_HoldsAFollowUpAndAnAnswer(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	s := start(w)
	s.ask(api.RunInputKindQuestion)
	m := shareAside(w, w.Alex, s.ThreadID)
	answer := w.Alex.Say(s.ThreadID, "the file above")
	w.Alex.Say(s.ThreadID, "all of it")
	passStalled(w, time.Second)
	assert.Equal(t, api.RunInputStateOpen, s.input().State)
	assert.Empty(t, s.followups())
	assert.Equal(t, lacking(m, api.FileLackCheck), w.Alex.Run(s.ID).AwaitedFiles)

	makeReady(w, fileOf(m))
	w.RunJobs()
	run := s.report(api.RunProgress{})
	assert.Equal(t, answer.ID, run.Input.Answer.MessageID)
	assert.Equal(t, []string{"authorized:all of it"}, contents(run.Followups))
	assert.Empty(t, append(run.AwaitedFiles, run.MissingFiles...))
	assert.Equal(t, 1, w.Count("event_log WHERE type = 'agent.followup'"))
}

func TestEarlierFile_IsNotMissingWhileAnotherFollowUpWaitsForIt(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	s := start(w)
	m := share(w, w.Alex, s.ThreadID, "read this")
	quote := h.Text("yes, that one")
	quote.ReplyToMessageID = m.ID
	w.Owner.Send(s.ThreadID, quote).OK()
	assert.Len(t, s.followups(), 1)

	makeReady(w, fileOf(m))
	w.RunJobs()
	assert.Len(t, s.followups(), 2)
	assert.Empty(t, w.Alex.Run(s.ID).MissingFiles)
}

func TestEarlierFile_IsMissingOnceForTheRunThatTookTheFollowUp(t *testing.T) {
	t.Parallel()
	for name, absorbs := range map[string]bool{"absorbed": true, "left": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := withPatientRuns(t)
			s := start(w)
			m := shareAside(w, w.Alex, s.ThreadID)
			first, second := w.Alex.Say(s.ThreadID, "read it"), w.Alex.Say(s.ThreadID, "all of it")
			passStalled(w, w.Config.File.InvocationHoldMax)
			assert.Len(t, s.followups(), 2)
			assert.Equal(t, lacking(m, api.FileLackCheck), w.Alex.Run(s.ID).MissingFiles)
			assert.Empty(t, w.Alex.Run(s.ID).AwaitedFiles)

			var lacked []api.UnreadyFile
			if absorbs {
				s.report(api.RunProgress{AbsorbedMessageIDs: []ids.ID{first.ID}})
				lacked = lacking(m, api.FileLackCheck)
			}
			s.finish("done").OK()
			assert.ElementsMatch(t, lacked, w.Alex.Run(s.ID).MissingFiles)
			assert.Equal(t, lacking(m, api.FileLackCheck), w.Alex.RunFor(second.ID).AwaitedFiles)
		})
	}
}

func TestEarlierFile_IsAwaitedUntilItsLastFollowUpIsDeleted(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	s := start(w)
	m := shareAside(w, w.Alex, s.ThreadID)
	first, second := w.Alex.Say(s.ThreadID, "raed it"), w.Alex.Say(s.ThreadID, "read it")
	w.Alex.Delete("/messages/%s", first.ID).OK()
	passStalled(w, time.Second)
	assert.Empty(t, s.followups())
	assert.Equal(t, lacking(m, api.FileLackCheck), w.Alex.Run(s.ID).AwaitedFiles)

	w.Alex.Delete("/messages/%s", second.ID).OK()
	assert.Empty(t, w.Alex.Run(s.ID).AwaitedFiles)
}

func TestEarlierFile_KeepsHoldingTheInvocationAfterAFollowUp(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	thread := w.Alex.OpenThread(w.Allgemein).ID
	m, other := shareAside(w, w.Alex, thread), shareAside(w, w.Alex, thread)
	run := w.Alex.RunFor(w.Alex.Say(thread, "@lotse read them").ID)
	w.Alex.Say(thread, "both")
	makeReady(w, fileOf(other))
	assert.Zero(t, invocations(w))
	makeReady(w, fileOf(m))
	assert.Equal(t, []string{"authorized:both"}, startOf(w, run).followups())
	passStalled(w, w.Config.File.InvocationHoldMax)
	assert.Equal(t, 1, invocationsOf(w, run))
}

func TestEarlierFile_OfACarriedFollowUpHoldsTheFollowOnRun(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	s := start(w)
	m := shareAside(w, w.Owner, s.ThreadID)
	w.Owner.Say(s.ThreadID, "read the file above")
	last := w.Alex.Say(s.ThreadID, "yes, do")
	s.finish("done").OK()
	assert.Equal(t, lacking(m, api.FileLackCheck), w.Alex.RunFor(last.ID).AwaitedFiles)
}

func TestEarlierFile_IsLockedInOrderAndBeforeTheRun(t *testing.T) {
	t.Parallel()
	for name, arrange := range map[string]func(*h.World, started) (act func()){
		"a follow-up": func(w *h.World, s started) func() {
			return func() { w.Alex.Say(s.ThreadID, "read it") }
		},
		"a follow-on run": func(w *h.World, s started) func() {
			// Without a file that is locked before, the order among the files would not show.
			share(w, w.Alex, s.ThreadID, "and this")
			return func() { s.finish("done").OK() }
		},
		"a retry": func(w *h.World, s started) func() {
			s.post(w.Lotse, "finish", api.RunFinish{State: api.RunEndStateFailed}).OK()
			return func() { s.post(w.Alex, "retry", nil).OK() }
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := h.New(t)
			s := start(w)
			oldest := fileOf(shareAside(w, w.Alex, s.ThreadID))
			act := arrange(w, s)
			tx, err := w.Pool.Begin(t.Context())
			require.NoError(t, err)
			t.Cleanup(func() { _ = tx.Rollback(t.Context()) }) // Otherwise a failed test could not close the pool.
			_, err = tx.Exec(t.Context(), "SELECT FROM files WHERE id = $1 FOR UPDATE", oldest)
			assert.NoError(t, err)
			var waiting sync.WaitGroup
			waiting.Go(act)
			w.AwaitLockWaits(1)

			_, err = tx.Exec(t.Context(), "SELECT FROM files, runs FOR NO KEY UPDATE NOWAIT")
			assert.NoError(t, err)
			assert.NoError(t, tx.Rollback(t.Context()))
			waiting.Wait()
		})
	}
}

func TestEarlierFile_IsMissingWhetherQuarantinedJustBeforeOrJustAfter(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	for _, age := range []time.Duration{0, time.Hour} {
		for _, before := range []bool{true, false} {
			thread := w.Alex.OpenThread(w.Allgemein).ID
			m := shareLocked(w, thread)
			w.Time.Advance(age)
			if before {
				perform(w, fileOf(m), checkJob)
			}
			run := w.Alex.RunFor(w.Alex.Say(thread, "@lotse read the file above").ID)
			perform(w, fileOf(m), checkJob)
			s := startOf(w, run)
			s.finish("It is blocked.").OK()
			require.Equal(t, lacking(m, api.FileLackRelease), w.Alex.Run(run.ID).MissingFiles, "%s, %t", age, before)

			w.Time.Advance(w.Config.File.InvocationHoldMax)
			again := startOf(w, h.Decode[api.Run](s.post(w.Alex, "retry", nil)))
			again.finish("It still is.").OK()
			assert.Equal(t, lacking(m, api.FileLackRelease), w.Alex.Run(again.ID).MissingFiles)
			later := startIn(w, w.Alex, thread)
			later.finish("done").OK()
			assert.Empty(t, w.Alex.Run(later.ID).MissingFiles, "a later request is about something else")
		}
	}
}

func TestFollowUp_NamesWhatItDoesNotWaitFor(t *testing.T) {
	t.Parallel()
	w := withPatientRuns(t)
	s := start(w)
	old := shareAside(w, w.Alex, s.ThreadID)
	passStalled(w, w.Config.File.InvocationHoldMax)
	locked, quoted := shareLocked(w, s.ThreadID), shareAside(w, w.Owner, s.ThreadID)
	perform(w, fileOf(locked), checkJob)
	quote(w, quoted)
	assert.Len(t, s.followups(), 1)
	assert.ElementsMatch(t, []api.UnreadyFile{
		lacking(old, api.FileLackCheck)[0], lacking(locked, api.FileLackRelease)[0],
		lacking(quoted, api.FileLackCheck)[0],
	}, w.Alex.Run(s.ID).MissingFiles)
}

func TestEarlierFile_ThatHasHadItsTimeIsNamedButHoldsNothing(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	old := share(w, w.Alex, w.Main, "")
	passStalled(w, w.Config.File.InvocationHoldMax-time.Second)
	assert.NotZero(t, w.Alex.RunFor(w.Alex.Say(w.Main, "@lotse read it").ID).InvocationHeldUntil)

	passStalled(w, time.Second)
	run := w.Alex.RunFor(w.Alex.Say(w.Main, "@lotse what time is it").ID)
	require.Equal(t, 1, invocationsOf(w, run))
	startOf(w, run)
	assert.Equal(t, lacking(old, api.FileLackCheck), w.Alex.Run(run.ID).MissingFiles)
}

func TestContext_CountsTheTranscriptsOfWhatTheRunAnswers(t *testing.T) {
	t.Parallel()
	for name, carried := range map[string]bool{"the trigger": false, "a carried follow-up": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := withTranscription(t)
			s := start(w)
			voice := speak(w, s.ThreadID, "")
			last := voice
			if carried {
				last = w.Alex.Say(s.ThreadID, "as I said")
			}
			w.RunJobs()
			s.finish("done").OK()
			next := startOf(w, w.Alex.RunFor(last.ID))
			given := func() api.RunContext {
				return h.Decode[api.RunContext](next.model.Get("/runs/%s/context", next.ID))
			}
			assert.Contains(t, contents(given().ThreadContext), "self:done")

			long := strings.Repeat("a ", int(w.Config.Run.ContextMaxBytes/2))
			w.Exec("UPDATE files SET transcript_text = $2 WHERE id = $1", fileOf(voice), long)
			assert.NotContains(t, contents(given().ThreadContext), "self:done")
		})
	}
}
