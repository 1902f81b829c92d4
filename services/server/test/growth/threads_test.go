package growth_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	h "example.com/bothy/services/server/test/harness"
)

func addForum(w *h.World, name string) api.Channel {
	return w.AddChannel(api.ChannelCreate{Name: name, Kind: api.ChannelKindForum})
}

func addTag(w *h.World, forum api.Channel, name string) ids.ID {
	return h.Decode[api.Tag](w.Owner.Post(h.Object{"name": name}, "/channels/%s/tags", forum.ID)).ID
}

func TestThreadListsReadLittleOfALargeForum(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	forum := addForum(w, "Questions")
	common, rare := addTag(w, forum, "common"), addTag(w, forum, "rare")
	w.Exec(`WITH added AS (
			INSERT INTO threads (id, channel_id, kind, state, title, title_source, tag_ids, created_by, created_at)
			SELECT `+idOf+`, $1, 'thread', CASE WHEN n <= 25 THEN 'closed' ELSE 'open' END, 'Post', 'user',
				CASE WHEN n % 2 = 0 THEN ARRAY[$2::uuid] ELSE '{}' END || CASE WHEN n BETWEEN 20 AND 40 THEN ARRAY[$3::uuid] END,
				$4, now()
			FROM generate_series(1, 10000) n RETURNING *)
		INSERT INTO thread_tags (thread_id, tag_id) SELECT id, unnest(tag_ids) FROM added`,
		forum.ID, common, rare, w.Alex.ID)
	w.Exec(`INSERT INTO threads (id, channel_id, kind, title, title_source, tag_ids, created_by, created_at)
		SELECT `+idOf+`, $1, 'thread', 'Newer', 'user', '{}', $2, now() FROM generate_series(10001, 11000) n`,
		addForum(w, "Ideas").ID, w.Alex.ID)
	w.Exec("ANALYZE")

	has := func(tag ids.ID) string { return fmt.Sprintf("'%s' = ANY(tag_ids)", tag) }
	for query, where := range map[string]string{
		"":                                       "true",
		"state=open":                             "state = 'open'",
		"state=closed":                           "state = 'closed'",
		"tag_id=" + common.String():              has(common),
		"tag_id=" + rare.String():                has(rare),
		"tag_id=" + ids.New().String():           "false",
		"state=closed&tag_id=" + common.String(): "state = 'closed' AND " + has(common),
		"state=open&tag_id=" + rare.String():     "state = 'open' AND " + has(rare),
	} {
		path := fmt.Sprintf("/channels/%s/threads?%s", forum.ID, query)
		want := expected(w, "threads WHERE channel_id = $1 AND "+where+" ORDER BY id DESC", forum.ID)
		assert.Equal(t, want, pages(w.Alex, path), query)
		assert.Less(t, rowsForAPage(w.Alex, "threads", path)+rowsForAPage(w.Alex, "thread_tags", path), 200, query)
	}
	assert.Empty(t, pages(w.Sam, fmt.Sprintf("/channels/%s/threads?tag_id=%s", w.Allgemein.ID, common)),
		"the tag of a hidden forum leads to none of its posts")

	read := w.RowsRead("threads", func() { w.Owner.Delete("/channels/%s/tags/%s", forum.ID, rare).OK() })
	assert.Less(t, read, 200)
	assert.Zero(t, w.Count("threads WHERE "+has(rare)))
}

func TestPostsAreListedUnderTheTagsThatTheyHaveNow(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	forum, other := addForum(w, "Questions"), addForum(w, "Ideas")
	red, green, blue := addTag(w, forum, "red"), addTag(w, forum, "green"), addTag(w, forum, "blue")
	request := h.Object{"tag_ids": []ids.ID{red, green}, "first_message": h.Text("Why?")}
	post := h.Decode[api.ThreadCreated](w.Alex.Post(request, "/channels/%s/threads", forum.ID)).Thread.ID
	listedUnder := func(want ...ids.ID) {
		t.Helper()
		var got []ids.ID
		for _, tag := range []ids.ID{red, green, blue} {
			if len(pages(w.Alex, fmt.Sprintf("/channels/%s/threads?tag_id=%s", forum.ID, tag))) == 1 {
				got = append(got, tag)
			}
		}
		assert.Equal(t, want, got)
		assert.Equal(t, len(want), w.Count("thread_tags"))
	}
	listedUnder(red, green)
	w.Alex.Patch(h.Object{"tag_ids": []ids.ID{green, blue}}, "/threads/%s", post).OK()
	listedUnder(green, blue)
	w.Alex.Post(nil, "/threads/%s/close", post).OK()
	w.Alex.Say(post, "Again")
	listedUnder(green, blue)
	w.Owner.Delete("/channels/%s/tags/%s", forum.ID, green).OK()
	listedUnder(blue)
	w.Move(post, other)
	listedUnder()
}
