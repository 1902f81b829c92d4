package messages_test

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/chat"
	"example.com/bothy/services/server/internal/modules/messaging"
	"example.com/bothy/services/server/internal/platform/config"
	h "example.com/bothy/services/server/test/harness"
)

var patientLocks = h.Configure(func(c *config.Config) { c.Database.LockTimeout = time.Hour })

// gate holds the commit of the first message, so that later sends pile up behind it.
type gate struct {
	*h.World
	entered, open chan struct{}
	vetoed        ids.ID
}

func newGate(t *testing.T, options ...h.Option) *gate {
	g := &gate{entered: make(chan struct{}), open: make(chan struct{}), vetoed: ids.New()}
	var first sync.Once
	g.World = h.New(t, append(options, h.Subscribe(func(_ context.Context, e messaging.MessagePosted) error {
		first.Do(func() {
			close(g.entered)
			<-g.open
		})
		if e.ClientMsgID == g.vetoed {
			return errs.New(errs.FeatureDisabled, "vetoed")
		}
		return nil
	}))...)
	return g
}

// group sends the requests so that they form one group, and returns their statuses.
func (g *gate) group(threadIDs []ids.ID, requests []api.MessageCreate) []int {
	var done sync.WaitGroup
	done.Go(func() { g.Alex.Say(g.Main, "in flight") })
	<-g.entered
	statuses := make([]int, len(requests))
	for i, request := range requests {
		done.Go(func() { statuses[i] = g.Alex.Send(threadIDs[i%len(threadIDs)], request).Status })
		g.awaitWaiting(i + 2)
	}
	close(g.open)
	done.Wait()
	return statuses
}

func (g *gate) awaitWaiting(n int) {
	require.Eventually(g.T, func() bool { return g.WaitingSends() == n }, time.Minute, time.Millisecond)
}

func TestSharedCommit_RefusalsAndDuplicatesLeaveTheOthersAlone(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	twice, reused := h.Text("twice"), h.Text("reused")
	changed, badReply := reused, h.Text("bad reply")
	changed.ContentMd, badReply.ReplyToMessageID = "changed", ids.New()

	statuses := g.group([]ids.ID{g.Main}, []api.MessageCreate{twice, badReply, reused, twice, changed, h.Text("last")})
	assert.Equal(t, []int{201, 400, 201, 200, 422, 201}, statuses)
	assert.Equal(t, []string{"in flight", "twice", "reused", "last"}, contents(g.Sam.History(g.Main)))
	assert.Equal(t, 1, g.Count("(SELECT DISTINCT xmin::text FROM messages WHERE thread_seq > 1) commits"))
}

func TestSharedCommit_AVetoAffectsOnlyItsOwnSend(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	head, other := g.Head(), g.Eskalation.MainThreadID
	vetoed := api.MessageCreate{ClientMsgID: g.vetoed, ContentMd: "@sam vetoed"}

	statuses := g.group([]ids.ID{g.Main, other}, []api.MessageCreate{
		h.Text("a"), h.Text("b"), vetoed, h.Text("c"), h.Text("d"),
	})
	assert.Equal(t, []int{201, 201, 403, 201, 201}, statuses)
	assert.Equal(t, []string{"in flight", "a", "d"}, contents(g.Alex.History(g.Main)))
	assert.Equal(t, []int64{1, 2, 3}, seqs(g.Alex.History(g.Main)))
	assert.Equal(t, []string{"b", "c"}, contents(g.Alex.History(other)))
	assert.Len(t, g.Logged(head), 5)
	assert.Zero(t, g.Count("mentions"))
}

func TestSharedCommit_FullQueueAndCancelledRequest(t *testing.T) {
	t.Parallel()
	g := newGate(t, h.Configure(func(c *config.Config) { c.Message.SendQueueMax = 3 }))
	var done sync.WaitGroup
	done.Go(func() { g.Alex.Say(g.Main, "in flight") })
	<-g.entered

	ctx, cancel := context.WithCancel(t.Context())
	body, err := json.Marshal(h.Text("cancelled"))
	require.NoError(t, err)
	request := httptest.NewRequestWithContext(
		ctx,
		http.MethodPost,
		fmt.Sprintf("/api/v1/threads/%s/messages", g.Main),
		bytes.NewReader(body),
	)
	request.Header = g.Alex.With("Content-Type", "application/json").Header()
	left := make(chan struct{})
	go func() {
		defer close(left)
		g.Handler.ServeHTTP(deadlineRecorder{httptest.NewRecorder()}, request)
	}()
	g.awaitWaiting(2)
	done.Go(func() { g.Alex.Say(g.Main, "patient") })
	g.awaitWaiting(3)

	refused := g.Alex.Send(g.Main, h.Text("one too many"))
	assert.Contains(t, refused.Refused(http.StatusServiceUnavailable, "unavailable").Detail, "message.send_queue_max")
	assert.NotEmpty(t, refused.Header.Get("Retry-After"))

	cancel()
	<-left
	close(g.open)
	done.Wait()
	assert.Equal(t, []string{"in flight", "patient"}, contents(g.Alex.History(g.Main)))
	assert.Zero(t, g.WaitingSends())
}

// deadlineRecorder lets a test see the handler return, which a client that has hung up cannot.
type deadlineRecorder struct{ *httptest.ResponseRecorder }

func (deadlineRecorder) SetReadDeadline(time.Time) error  { return nil }
func (deadlineRecorder) SetWriteDeadline(time.Time) error { return nil }

func TestSharedCommit_LockedThreadDelaysNoOther(t *testing.T) {
	t.Parallel()
	w := h.New(t, patientLocks)
	release := w.Hold("SELECT FROM threads WHERE id = $1 FOR UPDATE", w.Main)

	var blocked sync.WaitGroup
	for range 12 { // more than the pool has connections
		blocked.Go(func() { w.Alex.Say(w.Main, "waits") })
	}
	w.AwaitLockWaits(1)
	together(4, func(int) { w.Alex.Say(w.Eskalation.MainThreadID, "goes through") })
	assert.Zero(t, w.Count("messages WHERE thread_id = $1", w.Main))

	release()
	blocked.Wait()
	assert.Len(t, w.Alex.History(w.Main), 12)
}

func TestSharedCommit_AReplyThatWaitsForARunDelaysNoOther(t *testing.T) {
	t.Parallel()
	w := h.New(t, patientLocks)
	run := w.Alex.RunFor(w.Alex.Say(w.Main, "@lotse hello").ID)
	release := w.Hold("SELECT FROM runs WHERE id = $1 FOR UPDATE", run.ID)
	reply := make(chan api.Message)
	go func() { reply <- w.Alex.Say(run.ThreadID, "mentions nobody") }()
	w.AwaitLockWaits(1)

	w.Alex.Say(w.Eskalation.MainThreadID, "goes through")
	release()
	assert.Equal(t, api.TriggerStateReceived, (<-reply).TriggerState)
}

func TestSend_AuthorizesAgainWhenItsThreadMoves(t *testing.T) {
	t.Parallel()
	moving, proceed := make(chan struct{}), make(chan struct{})
	w := h.New(t, h.Subscribe(func(context.Context, chat.ThreadMoved) error {
		close(moving)
		<-proceed
		return nil
	}))
	thread, secret := w.Alex.OpenThread(w.Allgemein), w.AddChannel(api.ChannelCreate{Name: "Secret", Private: true})
	own := w.Alex.Say(thread.ID, "before")
	var done sync.WaitGroup
	done.Go(func() { w.Move(thread.ID, secret) })
	<-moving
	done.Go(func() { w.Alex.Send(thread.ID, h.Text("too late")).Missing() })
	done.Go(func() { w.Alex.Patch(api.MessageEdit{ContentMd: "too late"}, "/messages/%s", own.ID).Missing() })
	w.AwaitLockWaits(2)
	close(proceed)
	done.Wait()
	assert.Equal(t, []string{"before"}, contents(w.Owner.History(thread.ID)))
}

func TestSend_FollowsItsThreadIntoAChannelWhereItMayWrite(t *testing.T) {
	t.Parallel()
	moving, proceed := make(chan struct{}), make(chan struct{})
	w := h.New(t, patientLocks, h.Subscribe(func(context.Context, chat.ThreadMoved) error {
		close(moving)
		<-proceed
		return nil
	}))
	thread := w.Alex.OpenThread(w.Allgemein)
	var done sync.WaitGroup
	done.Go(func() { w.Move(thread.ID, w.Eskalation) })
	<-moving
	done.Go(func() { assert.Equal(t, w.Eskalation.ID, w.Alex.Say(thread.ID, "follows").ChannelID) })
	w.AwaitLockWaits(1)
	close(proceed)
	done.Wait()
	assert.Equal(t, []string{"follows"}, contents(w.Alex.History(thread.ID)))
}

func contents(messages []api.Message) (list []string) {
	for _, m := range messages {
		list = append(list, m.ContentMd)
	}
	return list
}

func TestSend_IsAnsweredWhileItsCommitHangs(t *testing.T) {
	t.Parallel()
	w := h.New(t, patientLocks)
	w.Config.HTTP.RequestTimeout = time.Second
	alex := w.Alex.On(w.Node())
	release := w.Hold("SELECT FROM event_counter FOR UPDATE")
	request := h.Text("hello")
	alex.Send(w.Main, request).Refused(http.StatusServiceUnavailable, "unavailable")
	release()
	w.Alex.Send(w.Main, request).OK()
	assert.Equal(t, []string{"hello"}, contents(w.Alex.History(w.Main)))
}
