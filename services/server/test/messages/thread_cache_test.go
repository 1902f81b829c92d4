package messages_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	h "example.com/bothy/services/server/test/harness"
)

func TestSend_SeesWhatAnotherNodeDidToItsThread(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	// A node whose cache has been wrong pauses it, so each case has its own.
	afterOwnSend := func() (*h.Client, api.Thread) {
		alex, thread := w.Alex.On(w.Node()), w.Alex.OpenThread(w.Allgemein)
		alex.Say(thread.ID, "first")
		return alex, thread
	}

	alex, thread := afterOwnSend()
	w.Owner.Say(thread.ID, "second")
	assert.EqualValues(t, 3, alex.Say(thread.ID, "third").ThreadSeq)

	alex, thread = afterOwnSend()
	w.Owner.Post(nil, "/threads/%s/close", thread.ID).OK()
	alex.Say(thread.ID, "reopens")
	assert.Equal(t, api.ThreadStateOpen, h.Decode[api.Thread](w.Owner.Get("/threads/%s", thread.ID)).State)

	alex, thread = afterOwnSend()
	w.Move(thread.ID, w.Eskalation)
	assert.Equal(t, w.Eskalation.ID, alex.Say(thread.ID, "follows").ChannelID)
}

func TestSend_PassesALockedThreadThatItHasCached(t *testing.T) {
	t.Parallel()
	w := h.New(t, patientLocks)
	other := w.Eskalation.MainThreadID
	w.Alex.Say(w.Main, "cached")
	release := w.Hold("SELECT FROM threads WHERE id = $1 FOR UPDATE", w.Main)
	waited := make(chan api.Message)
	go func() { waited <- w.Alex.Say(w.Main, "waits") }()
	w.AwaitLockWaits(1)
	w.Alex.Say(other, "goes through")
	release()
	assert.EqualValues(t, 2, (<-waited).ThreadSeq)
}

func TestSend_PausesTheCacheWhileAnotherNodeWritesTheSameThread(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	owner := w.Owner.On(w.Node())
	send := func() [][]string { return w.RoundTrips(func() { w.Alex.Say(w.Main, "hello") }) }
	usesCache := func() bool { return slices.Contains(slices.Concat(send()...), "LockThreadsIfUnchanged") }
	send()
	owner.Say(w.Main, "in between")
	assert.True(t, usesCache())
	owner.Say(w.Main, "in between")
	assert.Equal(t, [][]string{
		{"BEGIN", "SET", "TryLockThreads"},
		{"InsertMessages", "AdvanceThreads", "AppendEvents", "COMMIT"},
	}, send())

	for range 255 {
		send()
	}
	assert.False(t, usesCache())
	assert.True(t, usesCache())
}

// refuseUncomparedWrites fails an update of a thread that the cache of another node would not notice.
const refuseUncomparedWrites = `
	CREATE FUNCTION refuse_write() RETURNS trigger LANGUAGE plpgsql AS $$
	BEGIN
		RAISE 'a write to a thread has changed none of version, last_seq and last_agent_id: %', current_query();
	END $$;
	CREATE TRIGGER refuse_uncompared_write AFTER UPDATE ON threads FOR EACH ROW
	WHEN (OLD IS DISTINCT FROM NEW AND (OLD.version, OLD.last_seq, OLD.last_agent_id)
		IS NOT DISTINCT FROM (NEW.version, NEW.last_seq, NEW.last_agent_id))
	EXECUTE FUNCTION refuse_write()`

// threadWrites returns the names of the queries that can change a row of threads. Only chat may have such queries.
func threadWrites(t *testing.T) (names []string) {
	files, err := filepath.Glob("../../internal/modules/chat/adapters/postgres/queries/*.sql")
	require.NoError(t, err)
	writes := regexp.MustCompile(
		`(?is)\b(UPDATE|MERGE\s+INTO)\s+(ONLY\s+)?threads\b|\bINTO\s+threads\b.*\bDO\s+UPDATE\b`,
	)
	for _, file := range files {
		content, err := os.ReadFile(file)
		require.NoError(t, err)
		for _, query := range strings.Split(string(content), "-- name: ")[1:] {
			if writes.MatchString(query) {
				names = append(names, strings.Fields(query)[0])
			}
		}
	}
	require.NotEmpty(t, names)
	return names
}

// A new query that writes to threads fails this test until a request here uses it.
func TestThreadCache_EveryWriteChangesAComparedColumn(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	w.Exec(refuseUncomparedWrites)
	forum := w.AddChannel(api.ChannelCreate{Name: "Questions", Kind: api.ChannelKindForum})
	tag := h.Decode[api.Tag](w.Owner.Post(h.Object{"name": "urgent"}, "/channels/%s/tags", forum.ID))

	used := slices.Concat(w.RoundTrips(func() {
		request := api.ThreadCreate{FirstMessage: new(h.Text("first")), TagIDs: []ids.ID{tag.ID}}
		post := h.Decode[api.ThreadCreated](w.Owner.Post(request, "/channels/%s/threads", forum.ID))
		id, quoted := post.Thread.ID, post.FirstMessage.ID
		w.Owner.Patch(api.MessageEdit{ContentMd: "another title"}, "/messages/%s", quoted).OK()
		w.Owner.Delete("/messages/%s", quoted).OK()
		w.Owner.Delete("/channels/%s/tags/%s", forum.ID, tag.ID).OK()
		w.Owner.Patch(h.Object{"title": "a title of its own"}, "/threads/%s", id).OK()
		w.Owner.Post(nil, "/threads/%s/close", id).OK()
		w.Owner.Say(id, "reopens")
		w.Move(id, w.Allgemein)
		w.Alex.Say(id, "@lotse hello")
		w.ImportHistory()
		w.Owner.Say(w.Eskalation.MainThreadID, "expires")
		w.SetChannel(w.Eskalation, h.Object{"retention_days": 1})
		w.Expire(2 * h.Day)
	})...)
	assert.Subset(t, used, threadWrites(t))
}
