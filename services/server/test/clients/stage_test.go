package clients_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/client"
	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/platform/config"
	"example.com/bothy/services/server/test/harness"
)

// patience is how long a test waits for something that must happen.
const patience = time.Minute

// stage is a live server behind a proxy. Clients talk to the proxy, which
// keeps its address over a restart and can lose requests and answers.
type stage struct {
	*harness.World
	t     *testing.T
	Proxy string

	target    atomic.Pointer[url.URL]
	intercept atomic.Pointer[interceptor]
}

// interceptor may call pass to let the request reach the server.
type interceptor func(w http.ResponseWriter, r *http.Request, pass http.Handler)

func newStage(t *testing.T, changes ...func(*config.Config)) *stage {
	t.Parallel()
	options := []harness.Option{harness.Live()}
	for _, change := range changes {
		options = append(options, harness.Configure(change))
	}
	s := &stage{World: harness.New(t, options...), t: t}
	s.point(s.URL)
	pass := &httputil.ReverseProxy{
		Rewrite:      func(r *httputil.ProxyRequest) { r.SetURL(s.target.Load()) },
		ErrorHandler: func(http.ResponseWriter, *http.Request, error) { hangUp() },
	}
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if intercept := s.intercept.Load(); intercept != nil {
			(*intercept)(w, r, pass)
		} else {
			pass.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(proxy.Close)
	s.Proxy = proxy.URL
	return s
}

func hangUp() { panic(http.ErrAbortHandler) }

func (s *stage) point(at string) {
	target, err := url.Parse(at)
	require.NoError(s.t, err)
	s.target.Store(target)
}

func (s *stage) Intercept(intercept interceptor) { s.intercept.Store(&intercept) }

// Restart replaces the server with a new process on the same data.
func (s *stage) Restart() {
	s.Stop()
	s.Server = s.Node()
	s.Owner = s.Owner.On(s.Server)
	s.Alex = s.Alex.On(s.Server)
	s.Sam = s.Sam.On(s.Server)
	s.Robin = s.Robin.On(s.Server)
	s.Lotse = s.Lotse.On(s.Server)
	s.point(s.URL)
}

func (s *stage) Connect(as *harness.Client) *client.Conn {
	conn, err := client.New(s.Proxy, as.Token)
	require.NoError(s.t, err)
	return conn
}

// Serve runs Lotse until stop is called or the test ends.
func (s *stage) Serve(options client.AgentOptions, work client.AgentFunc) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	conn, done := s.Connect(s.Lotse), make(chan error, 1)
	go func() { done <- conn.ServeAgent(ctx, work, options) }()
	stop = sync.OnceFunc(func() {
		cancel()
		require.NoError(s.t, <-done)
	})
	s.t.Cleanup(stop)
	return stop
}

// Mention has Alex address Lotse in the main thread.
func (s *stage) Mention(text string, fileIDs ...ids.ID) api.Run {
	return s.Alex.RunFor(s.Alex.Say(s.Main, "@lotse "+text, fileIDs...).ID)
}

// Continue has Alex go on in the thread of a run that has ended.
func (s *stage) Continue(run api.Run, text string, fileIDs ...ids.ID) api.Run {
	return s.Alex.RunFor(s.Alex.Say(run.ThreadID, text, fileIDs...).ID)
}

func eventually(t *testing.T, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !happened(); time.Sleep(20 * time.Millisecond) {
		require.True(t, time.Now().Before(deadline), "still waiting until %s", what)
	}
}

// Until returns the run once it fits. A run that ends without fitting fails the test.
func (s *stage) Until(run api.Run, fits func(api.Run) bool) api.Run {
	s.t.Helper()
	eventually(s.t, "the run fits", func() bool {
		run = s.Owner.Run(run.ID)
		require.True(
			s.t,
			fits(run) || run.FinishedAt.IsZero(),
			"the run is %s: %s %s",
			run.State,
			run.StateReason,
			run.Detail,
		)
		return fits(run)
	})
	return run
}

func (s *stage) Await(run api.Run, states ...api.RunState) api.Run {
	s.t.Helper()
	return s.Until(run, func(r api.Run) bool { return slices.Contains(states, r.State) })
}

// Reply returns the reply of a run that has to complete.
func (s *stage) Reply(run api.Run) api.Message {
	s.t.Helper()
	return s.Owner.Message(s.Await(run, api.RunStateCompleted).ReplyMessageID)
}

// Failure returns the reason of a run that has to fail.
func (s *stage) Failure(run api.Run) string {
	s.t.Helper()
	return s.Await(run, api.RunStateFailed).Detail
}

// Card returns the open card of a run.
func (s *stage) Card(run api.Run) *api.RunInput {
	s.t.Helper()
	return s.Await(run, api.RunStateWaitingInput).Input
}

func (s *stage) Answer(as *harness.Client, card *api.RunInput, optionID string) {
	as.Post(api.RunAnswerCreate{MessageID: card.MessageID, OptionID: optionID}, "/runs/%s/answer", card.RunID).OK()
}

func (s *stage) Cancel(run api.Run) { s.Alex.Post(nil, "/runs/%s/cancel", run.ID).OK() }

// Checked waits for the check of a file.
func (s *stage) Checked(as *harness.Client, fileID ids.ID) (file api.File) {
	s.t.Helper()
	eventually(s.t, "the file is checked", func() bool {
		file = harness.Decode[api.File](as.Get("/files/%s", fileID))
		return file.UploadState != api.FileUploadStatePending
	})
	return file
}

// Files returns the content of a message's attachments by name.
func (s *stage) Files(message api.Message) map[string]string {
	s.t.Helper()
	files := map[string]string{}
	for _, attachment := range message.Attachments {
		s.Checked(s.Owner, attachment.File.ID)
		files[attachment.File.OriginalName] = string(s.Owner.Get("/files/%s/content", attachment.File.ID).OK().Body)
	}
	return files
}
