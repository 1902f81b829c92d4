// Package limits_test gives the built program input that is too slow, too large
// or too intricate, and takes away its disk.
package limits_test

import (
	"bytes"
	"io"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/client"
	"example.com/bothy/services/server/internal/platform/pgtest"
	"example.com/bothy/services/server/test/program"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// site is a running server with an owner and a channel.
type site struct {
	*program.Server
	t       *testing.T
	token   string
	alex    *client.Conn
	channel client.Channel
}

func start(t *testing.T, p *program.Program) *site {
	s := &site{
		t:      t,
		Server: p.With("BOTHY_RATELIMIT__ENABLED=false", "BOTHY_FILE__SCAN__MODE=off").Serve(),
		token:  p.Owner("alex"),
	}
	alex, err := client.New(s.URL, s.token)
	require.NoError(t, err)
	s.alex = alex.WithRetry(client.Retry{})
	space, err := client.Created(alex.CreateSpaceWithResponse(t.Context(), nil, client.SpaceCreate{Name: "Support"}))
	require.NoError(t, err)
	s.channel, err = client.Created(alex.CreateChannelWithResponse(t.Context(), space.ID, nil, client.ChannelCreate{
		Name: "Allgemein",
	}))
	require.NoError(t, err)
	return s
}

func startOutside(t *testing.T, env ...string) *site {
	return start(t, program.New(t, "BOTHY_DATABASE__URL="+pgtest.URL(t)).With(env...))
}

func (s *site) say(text string) (client.Message, error) {
	return s.alex.Send(s.t.Context(), s.channel.MainThreadID, client.MessageCreate{ContentMd: text})
}

func (s *site) requireServed() {
	s.t.Helper()
	_, err := s.say("still here")
	require.NoError(s.t, err)
}

func (s *site) messagesPath() string {
	return "/threads/" + s.channel.MainThreadID.String() + "/messages"
}

// post sends any bytes as JSON.
func (s *site) post(path string, body []byte) (status int, answer string) {
	s.t.Helper()
	request, err := http.NewRequestWithContext(
		s.t.Context(),
		http.MethodPost,
		s.URL+"/api/v1"+path,
		bytes.NewReader(body),
	)
	require.NoError(s.t, err)
	request.Header = http.Header{"Authorization": {"Bearer " + s.token}, "Content-Type": {"application/json"}}
	response, err := http.DefaultClient.Do(request)
	require.NoError(s.t, err)
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	require.NoError(s.t, err)
	return response.StatusCode, string(content)
}

// requireSmall stops the server and judges the most memory that it has held.
func (s *site) requireSmall() {
	s.t.Helper()
	const most = 256 << 20
	peak := s.peakBytes()
	s.t.Logf("peak memory: %d MiB", peak>>20)
	require.Less(s.t, peak, int64(most))
	require.Zero(s.t, s.Stop())
}
