package clients_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/client"
	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/platform/config"
	"example.com/bothy/services/server/test/harness"
)

func smallMessages(c *config.Config) { c.Message.MaxContentBytes = 2000 }

func hasText(run api.Run) bool { return run.Text != "" }

func untilStopped(ctx context.Context, task *client.Task) error {
	fmt.Fprint(task, "working")
	<-ctx.Done()
	return ctx.Err()
}

func approval(prompt string) client.RunInputRequest {
	return client.RunInputRequest{Kind: client.RunInputKindApproval, Prompt: prompt}
}

func TestAgentStreamsAndReplies(t *testing.T) {
	s := newStage(t)
	seen := make(chan struct{})
	s.Serve(client.AgentOptions{}, func(ctx context.Context, task *client.Task) error {
		task.SetStatus("Reading")
		_, _ = task.Write([]byte("Gr\xc3"))
		<-seen
		_, _ = task.Write([]byte("\xbcße, " + task.Context.TriggerMessage.Author.Handle + "\x00\xff"))
		task.SetStep(client.RunStep{ID: "1", Title: strings.Repeat("ü", 3000), State: client.RunStepStateDone})
		task.SetUsage(client.RunUsage{Model: "none", InputTokens: 7})
		return task.Attach(ctx, client.BytesUpload("note.txt", []byte("a note")))
	})

	run := s.Until(s.Mention("hello"), hasText)
	assert.Equal(t, []string{"Gr", "Reading"}, []string{run.Text, run.StatusLine})
	close(seen)

	reply := s.Reply(run)
	assert.Equal(t, "Grüße, alex\uFFFD\uFFFD", reply.ContentMd)
	assert.Equal(t, map[string]string{"note.txt": "a note"}, s.Files(reply))
	run = s.Alex.Run(run.ID)
	assert.Equal(
		t,
		[]api.RunStep{{ID: "1", Title: strings.Repeat("ü", 999) + "…", State: api.RunStepStateDone}},
		run.Steps,
	)
	assert.Equal(t, api.RunUsage{Model: "none", InputTokens: 7}, run.Usage)
}

func TestAgentFailsTheRunAndGoesOn(t *testing.T) {
	s := newStage(t)
	s.Serve(client.AgentOptions{}, func(_ context.Context, task *client.Task) error {
		if strings.Contains(task.Context.TriggerMessage.ContentMd, "panic") {
			panic("oops")
		}
		fmt.Fprint(task, "half of it")
		return errors.New("the printer is on fire")
	})

	assert.Equal(t, "the agent crashed", s.Failure(s.Mention("panic")))
	run := s.Await(s.Mention("print"), api.RunStateFailed)
	assert.Equal(t, "the printer is on fire", run.Detail)
	assert.Equal(t, "half of it", s.Alex.Message(run.ReplyMessageID).ContentMd)
}

func TestAgentRunsOnceAndRepliesOnceThoughEveryFirstAnswerIsLost(t *testing.T) {
	s := newStage(t)
	var seen sync.Map
	finishedTwice := make(chan int, 1)
	s.Intercept(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		_, again := seen.LoadOrStore(r.URL.Path, true)
		if recorder := httptest.NewRecorder(); !again || path.Base(r.URL.Path) == "finish" {
			pass.ServeHTTP(recorder, r)
			if again {
				finishedTwice <- recorder.Code
				return
			}
			hangUp()
		}
		pass.ServeHTTP(w, r)
	})
	var calls atomic.Int32
	s.Serve(client.AgentOptions{}, func(ctx context.Context, task *client.Task) error {
		calls.Add(1)
		fmt.Fprint(task, "once")
		_, err := task.Ask(ctx, approval("Go on?"))
		return err
	})

	run := s.Until(s.Mention("go"), hasText)
	s.Answer(s.Owner, s.Card(run), "approve")

	assert.Equal(t, "once", s.Reply(run).ContentMd)
	assert.Equal(t, http.StatusOK, <-finishedTwice)
	assert.Equal(t, "once", s.Alex.Run(run.ID).Text)
	assert.Len(t, s.Alex.History(run.ThreadID), 3, "the anchor, one card and one reply")
	assert.EqualValues(t, 1, calls.Load())
}

// FailEachRunRequestOnce answers the first request to each path of a run with 500.
func (s *stage) FailEachRunRequestOnce() {
	var seen sync.Map
	s.Intercept(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if _, again := seen.LoadOrStore(r.URL.Path, true); !again && strings.Contains(r.URL.Path, "/runs/") {
			w.WriteHeader(http.StatusInternalServerError)
			return
		}
		pass.ServeHTTP(w, r)
	})
}

func TestAFaultOfTheServerCostsNeitherTheRunNorItsReply(t *testing.T) {
	s := newStage(t)
	s.FailEachRunRequestOnce()
	s.Serve(client.AgentOptions{}, func(_ context.Context, task *client.Task) error {
		_, err := fmt.Fprint(task, "an hour of work")
		return err
	})
	assert.Equal(t, "an hour of work", s.Reply(s.Mention("go")).ContentMd)
}

func TestTwoCopiesExecuteEachRunOnceAndHearCancelsAndAnswers(t *testing.T) {
	s := newStage(t)
	var calls atomic.Int32
	for range 2 {
		s.Serve(
			client.AgentOptions{KeepAlive: 100 * time.Millisecond},
			func(ctx context.Context, task *client.Task) error {
				calls.Add(1)
				answer, err := task.Ask(ctx, approval("Go on?"))
				fmt.Fprint(task, answer.Approved)
				return err
			},
		)
	}
	var runs []api.Run
	for range 6 {
		runs = append(runs, s.Mention("go"))
	}

	for i, run := range runs {
		card := s.Card(run)
		if i%3 == 0 {
			s.Cancel(run)
			assert.Zero(t, s.Await(run, api.RunStateCancelled).ReplyMessageID)
			continue
		}
		s.Answer(s.Owner, card, []string{"", "approve", "deny"}[i%3])
		assert.Equal(t, fmt.Sprint(i%3 == 1), s.Reply(run).ContentMd)
	}
	assert.EqualValues(t, len(runs), calls.Load())
}

func TestBusyAgentLeavesRunsQueuedAndStillHearsACancel(t *testing.T) {
	s := newStage(t, func(c *config.Config) { c.Run.CancelGrace = time.Hour })
	s.Serve(client.AgentOptions{Concurrency: 1, KeepAlive: time.Hour}, untilStopped)
	first := s.Until(s.Mention("one"), hasText)

	second := s.Mention("two")
	eventually(t, "it is delivered", func() bool {
		return s.Alex.Message(second.TriggeringMessageID).TriggerState == api.TriggerStateQueued
	})
	assert.Equal(t, api.RunStateQueued, s.Alex.Run(second.ID).State)
	s.Cancel(first)

	assert.Equal(t, "cancelled_by_user", s.Await(first, api.RunStateCancelled).StateReason)
	s.Await(second, api.RunStateRunning)
}

func TestSilentAgentIsKeptAliveAndStopsWhenTheServerEndsItsRun(t *testing.T) {
	s := newStage(t)
	var reports atomic.Int32
	s.Intercept(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if path.Base(r.URL.Path) == "progress" {
			reports.Add(1)
		}
		pass.ServeHTTP(w, r)
	})
	cause := make(chan error)
	s.Serve(client.AgentOptions{KeepAlive: 10 * time.Millisecond}, func(ctx context.Context, _ *client.Task) error {
		<-ctx.Done()
		cause <- context.Cause(ctx)
		return nil
	})

	run := s.Mention("go")
	eventually(t, "it has reported three times", func() bool { return reports.Load() >= 3 })
	s.Alex.Delete("/messages/%s", run.TriggeringMessageID).Is(http.StatusNoContent)

	assert.ErrorIs(t, <-cause, client.ErrRunEnded)
}

func TestTimeLimitDoesNotCountWaitingForAPerson(t *testing.T) {
	s := newStage(t)
	s.Serve(client.AgentOptions{TimeLimit: 3 * time.Second}, func(ctx context.Context, task *client.Task) error {
		if strings.Contains(task.Context.TriggerMessage.ContentMd, "forever") {
			return untilStopped(ctx, task)
		}
		answer, err := task.Ask(ctx, client.RunInputRequest{Kind: client.RunInputKindQuestion, Prompt: "Which colour?"})
		fmt.Fprint(task, answer.Text)
		return err
	})
	asking := s.Await(s.Mention("ask"), api.RunStateWaitingInput)

	// This one started later, so the first has now existed for longer than the limit.
	assert.Equal(t, "the run reached its time limit of 3s", s.Failure(s.Mention("forever")))
	s.Alex.Say(asking.ThreadID, "green")

	assert.Equal(t, "green", s.Reply(asking).ContentMd)
}

func TestAgentRidesOutARestart(t *testing.T) {
	s := newStage(t)
	restarted := make(chan struct{})
	s.Serve(client.AgentOptions{}, func(_ context.Context, task *client.Task) error {
		fmt.Fprint(task, "before")
		<-restarted
		fmt.Fprint(task, " and after")
		return nil
	})
	run := s.Until(s.Mention("go"), hasText)

	s.Stop()
	close(restarted)
	s.Restart()

	assert.Equal(t, "before and after", s.Reply(run).ContentMd)
	assert.Equal(t, "before and after", s.Reply(s.Mention("again")).ContentMd)
}

func TestShutdownFailsRunsVisibly(t *testing.T) {
	s := newStage(t)
	stop := s.Serve(client.AgentOptions{}, untilStopped)
	run := s.Until(s.Mention("go"), hasText)

	stop()

	assert.Equal(t, "the agent was shut down", s.Alex.Run(run.ID).Detail)
}

func TestServeAgentReturnsARefusedToken(t *testing.T) {
	s := newStage(t)
	conn := s.Connect(s.Alex)

	assert.Equal(
		t,
		http.StatusForbidden,
		client.Status(conn.ServeAgent(t.Context(), untilStopped, client.AgentOptions{})),
	)
	assert.Equal(
		t,
		http.StatusUnauthorized,
		client.Status(conn.WithToken("bothy_agt_x").ServeAgent(t.Context(), untilStopped, client.AgentOptions{})),
	)
}

func TestTakenFollowupsStartNoRunAndOthersDo(t *testing.T) {
	s := newStage(t)
	took, finish := make(chan struct{}), make(chan struct{})
	s.Serve(client.AgentOptions{}, func(ctx context.Context, task *client.Task) error {
		if fmt.Fprint(
			task,
			task.Context.TriggerMessage.ContentMd,
		); task.Context.TriggerMessage.ContentMd != "@lotse first" {
			return nil
		}
		var taken []client.Message
		for ; len(taken) == 0 && ctx.Err() == nil; time.Sleep(10 * time.Millisecond) {
			taken = task.TakeFollowups()
		}
		close(took)
		<-finish
		return nil
	})
	run := s.Until(s.Mention("first"), hasText)

	taken := s.Alex.Say(run.ThreadID, "second")
	<-took
	left := s.Alex.Say(run.ThreadID, "third")
	close(finish)

	s.Reply(run)
	assert.Equal(t, api.TriggerStateFollowupDelivered, s.Alex.Message(taken.ID).TriggerState)
	assert.Equal(t, "third", s.Reply(s.Alex.RunFor(left.ID)).ContentMd)
}

func TestLongReplyBecomesAFileOrAVisibleFailure(t *testing.T) {
	s := newStage(t, smallMessages)
	long := strings.Repeat("Größe ", 1000)
	s.Serve(client.AgentOptions{}, func(_ context.Context, task *client.Task) error {
		task.SetReply(long)
		return nil
	})
	assert.Equal(t, map[string]string{"reply.md": long}, s.Files(s.Reply(s.Mention("go"))))

	filesOut := func(on bool) {
		s.Owner.Patch(harness.Object{"operator_config": harness.Object{"supports_files_out": on}}, "/agents/%s", s.Lotse.ID).
			OK()
	}
	filesOut(false)
	run := s.Await(s.Mention("go"), api.RunStateFailed)
	assert.Contains(t, run.Detail, "supports_files_out")
	assert.Contains(t, s.Alex.Message(run.ReplyMessageID).ContentMd, "Größe Größe")

	filesOut(true)
	s.Revoke(s.LotseGrant) // as the operator it still writes
	assert.Contains(t, s.Failure(s.Mention("go")), "capability_missing")
}

func TestMoreFilesThanAMessageTakesAreAllPosted(t *testing.T) {
	s := newStage(t, func(c *config.Config) { c.Message.MaxAttachments = 2 })
	s.Serve(client.AgentOptions{}, func(ctx context.Context, task *client.Task) (err error) {
		for i := range 5 {
			err = errors.Join(err, task.Attach(ctx, client.BytesUpload(fmt.Sprint(i, ".txt"), []byte("x"))))
		}
		task.SetReply("Five files.")
		return err
	})

	run := s.Mention("go")
	require.Equal(t, "Five files.", s.Reply(run).ContentMd)

	var names []string
	for _, message := range s.Alex.History(run.ThreadID) {
		for _, attachment := range message.Attachments {
			names = append(names, attachment.File.OriginalName)
		}
	}
	assert.Equal(t, []string{"0.txt", "1.txt", "2.txt", "3.txt", "4.txt"}, names)
}

func TestFileThatFailsItsCheckDoesNotTakeTheReplyWithIt(t *testing.T) {
	s := newStage(t, func(c *config.Config) { c.File.DeniedMIMETypes = []string{"application/pdf"} })
	s.Serve(client.AgentOptions{}, func(ctx context.Context, task *client.Task) error {
		task.SetReply("Here it is.")
		err := task.Attach(ctx, client.BytesUpload("report.txt", []byte("%PDF-1.7\n")))
		if _, asked := task.Ask(ctx, approval("Send?")); asked != nil {
			return asked
		}
		return err
	})
	run := s.Mention("go")
	card := s.Card(run)
	eventually(t, "the check has refused it", func() (failed bool) {
		require.NoError(t, s.Pool.QueryRow(t.Context(), "SELECT upload_state = 'failed' FROM files").Scan(&failed))
		return failed
	})

	s.Answer(s.Owner, card, "approve")

	run = s.Await(run, api.RunStateFailed)
	assert.Equal(t, `"report.txt" cannot be attached: file_type_denied`, run.Detail)
	assert.Equal(t, "Here it is.", s.Alex.Message(run.ReplyMessageID).ContentMd)
}
