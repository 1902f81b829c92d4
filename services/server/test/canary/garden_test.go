package canary_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/files/adapters/transcription/transcriptiontest"
	"example.com/bothy/services/server/internal/platform/config"
	h "example.com/bothy/services/server/test/harness"
	"example.com/bothy/services/server/test/oidctest"
	"example.com/bothy/services/server/test/pushtest"
)

var sortedWays = slices.Sorted(maps.Keys(ways))

// wordOf returns the word of a line of ways. It has only small ASCII letters, so it reads the same when it is folded
// for search, or escaped for JSON, HTML, Markdown or an address.
func wordOf(way string) string {
	n, found := slices.BinarySearch(sortedWays, way)
	if !found {
		panic("ways has no line " + way)
	}
	const letters = "abcdefghijklmnopqrstuvwxyz"
	return "canary" + string(letters[n/len(letters)]) + string(letters[n%len(letters)]) + "q"
}

// garden is a world in which every word is planted.
type garden struct {
	*h.World
	pushes      *pushtest.Service
	provider    *oidctest.Provider
	transcriber *transcriptiontest.Fake
	// removals delete or replace all that is no message. They are called last first.
	removals []func()
	// people are Alex and those whose names are words.
	people []ids.ID
}

// plant returns a garden once it has seen that each word is there.
func plant(t *testing.T, options ...h.Option) *garden {
	g := &garden{provider: oidctest.Start(), transcriber: transcriptiontest.NewFake(t)}
	t.Cleanup(g.provider.Close)
	g.World = h.New(t, append(options, h.PushToLoopback(), h.Configure(func(c *config.Config) {
		g.transcriber.Configure(c)
		c.HTTP.PublicURL = "https://chat.example.com"
		c.Auth.OIDC.Issuer, c.Auth.OIDC.Name = g.provider.URL, "Example ID"
		c.Auth.OIDC.ClientID, c.Auth.OIDC.ClientSecret = oidctest.ClientID, oidctest.ClientSecret
	}))...)
	g.pushes = pushtest.New(t, g.Clock)
	keepEndedJobs(g.Server)
	g.settle()
	for _, bed := range []func(){
		g.plantImports, g.plantPeople, g.plantCredentials, g.plantDevice, g.plantPlaces, g.plantPrograms,
		g.plantMessages, g.plantThreads, g.plantFiles, g.plantRuns, g.plantHooks, g.plantSchedule, g.plantUnsent,
		g.plantExports,
	} {
		bed()
		g.settle()
	}
	require.NotZero(t, g.Count("inbox_items"))
	require.NotZero(t, g.pushes.Taken())
	g.Exec("ANALYZE")

	d := takeDump(g.Server)
	for _, way := range sortedWays {
		places := d.find(wordOf(way))
		if (len(places) == 0) != (ways[way].ends == 0) ||
			slices.Contains(places, serverLog) || slices.Contains(places, endedJobs) {
			t.Errorf("%s: once planted, is in %q", way, places)
		}
	}
	return g
}

// settle does all the work that is due.
func (g *garden) settle() {
	for range 2 { // Jobs append events, and followers queue jobs.
		g.RunJobs()
		require.NoError(g.T, g.Index(g.T.Context()))
	}
}

// once returns the client with a new Idempotency-Key, so that the answer is stored.
func once(c *h.Client) *h.Client { return c.With("Idempotency-Key", ids.New().String()) }

// change sends a request whose answer is stored, and returns the id in that answer.
func change(c *h.Client, method string, body any, format string, args ...any) ids.ID {
	c.Server.T.Helper()
	return h.Decode[struct {
		ID ids.ID `json:"id"`
	}](once(c).Do(method, body, format, args...)).ID
}

// words returns a request in which each of those members has its word.
func words(operation string, members ...string) h.Object {
	request := h.Object{}
	for _, member := range members {
		request[member] = wordOf(operation + " " + member)
	}
	return request
}

// with returns a request with more members, given as pairs of a name and a value.
func with(request h.Object, pairs ...any) h.Object {
	for pair := range slices.Chunk(pairs, 2) {
		request[pair[0].(string)] = pair[1]
	}
	return request
}

// removedBy notes the request that deletes or replaces something.
func (g *garden) removedBy(c *h.Client, method string, body any, format string, args ...any) {
	g.removals = append(g.removals, func() { once(c).Do(method, body, format, args...).OK() })
}

// deleteMessages has Alex delete Alex's messages, and the owner all that is left in the channels.
func (g *garden) deleteMessages() {
	const messages = `SELECT array_agg(m.id ORDER BY m.id) FROM messages m JOIN channels c ON c.id = m.channel_id
		WHERE m.kind <> 'system' AND m.deleted_at IS NULL AND (m.author_principal_id = $1 OR $2 AND c.space_id IS NOT NULL)`
	for _, deleter := range []*h.Client{g.Alex, g.Owner} {
		for _, id := range h.Scalar[[]ids.ID](g.Server, messages, deleter.ID, deleter == g.Owner) {
			once(deleter).Delete("/messages/%s", id).OK()
		}
	}
}

func (g *garden) say(way string, threadID ids.ID) api.Message {
	return once(g.Alex).Say(threadID, wordOf(way))
}
