package messages_test

import (
	"context"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/lifecycle"
	"example.com/bothy/services/server/internal/modules/chat"
	"example.com/bothy/services/server/internal/platform/config"
	"example.com/bothy/services/server/internal/platform/pg"
	h "example.com/bothy/services/server/test/harness"
)

func upload(c *h.Client, channel api.Channel, name string) ids.ID {
	return c.Upload(channel, name, []byte("the content of "+name)).ID
}

func attached(m api.Message) (fileIDs []ids.ID) {
	for _, a := range m.Attachments {
		fileIDs = append(fileIDs, a.File.ID)
	}
	return fileIDs
}

func TestAttach_SendWithAttachments(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	a, b := upload(w.Alex, w.Allgemein, "a.txt"), upload(w.Alex, w.Allgemein, "b.txt")
	w.Alex.Put(api.DraftPut{ContentMd: "two", FileIDs: []ids.ID{a, b}}, "/threads/%s/draft", w.Main).OK()
	head, request := w.Head(), h.Text("two files", b, a)
	request.ClearDraft = true
	m := h.Decode[api.Message](w.Alex.Send(w.Main, request).Is(http.StatusCreated))

	assert.Equal(t, []ids.ID{b, a}, attached(m))
	for i, attachment := range m.Attachments {
		assert.Equal(t, i+1, attachment.Position)
		assert.Zero(t, attachment.File.ScopeChannelID)
	}
	assert.Equal(t, 2, w.Count("message_attachments WHERE message_id = $1 AND thread_id = $2 AND channel_id = $3",
		m.ID, w.Main, w.Allgemein.ID))
	assert.Equal(t, m, h.Payload[api.MessagePayload](w.Sam.Events(head)[0]).Message)
	assert.Zero(t, w.Count("drafts WHERE NOT deleted"))

	assert.Equal(t, []api.Attachment{}, w.Alex.Say(w.Main, "no files").Attachments)
	assert.Equal(t, []bool{true, false}, h.Scalar[[]bool](w.Server,
		"SELECT array_agg(has_attachments ORDER BY thread_seq) FROM messages"))
}

func TestAttach_SecondAttach409(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	file := upload(w.Alex, w.Allgemein, "a.txt")
	w.Alex.Say(w.Main, "first", file)
	w.Alex.Send(w.Main, h.Text("second", file)).Refused(http.StatusConflict, "conflict", "file_not_attachable")
	assert.EqualValues(t, 2, w.Alex.Say(w.Main, "third").ThreadSeq)
}

func TestAttach_NotAttachable(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	announce := func() ids.ID {
		request := api.UploadCreate{Name: "a.txt", SizeBytes: 1, Sha256: strings.Repeat("0", 64)}
		return h.Decode[api.UploadSession](w.Alex.Post(request, "/channels/%s/uploads", w.Allgemein.ID)).FileID
	}
	open, aborted, corrupt := announce(), announce(), announce()
	w.Alex.Delete("/uploads/%s", aborted).OK()
	w.Alex.With("Content-Type", "application/octet-stream").With("Content-Digest",
		"sha-256=:LXEWQrcmsEQBYnyp+6wy9chTD7GQPMTbAiWHF5IaSIE=:").
		Put([]byte("x"), "/uploads/%s/parts/1", corrupt).OK()
	w.Alex.Post(api.UploadComplete{}, "/uploads/%s/complete", corrupt).OK()
	good, avatar, deleted := upload(
		w.Alex,
		w.Allgemein,
		"good.txt",
	), upload(
		w.Alex,
		w.Allgemein,
		"me.png",
	), upload(
		w.Alex,
		w.Allgemein,
		"gone.txt",
	)
	w.RunJobs()
	require.Equal(
		t,
		api.FailureReasonChecksumMismatch,
		h.Decode[api.File](w.Alex.Get("/files/%s", corrupt)).FailureReason,
	)
	w.Exec("UPDATE files SET purpose = 'avatar', scope_channel_id = NULL WHERE id = $1", avatar)
	w.Alex.Delete("/files/%s", deleted).OK()

	var first *h.Response
	for name, id := range map[string]ids.ID{
		"other channel":  upload(w.Alex, w.Eskalation, "a.txt"),
		"other uploader": upload(w.Lotse, w.Allgemein, "a.txt"),
		"unknown":        ids.New(),
		"open":           open,
		"aborted":        aborted,
		"failed":         corrupt,
		"avatar":         avatar,
		"deleted":        deleted,
		"twice":          good,
	} {
		response := w.Alex.Send(w.Main, h.Text("x", good, id))
		assert.Equal(
			t,
			"/attachment_file_ids/1",
			response.Refused(http.StatusConflict, "conflict", "file_not_attachable").Detail,
			name,
		)
		response.Header.Del("Date")
		if first == nil {
			first = response
		}
		assert.Equal(t, first.Header, response.Header, name)
	}
	assert.Zero(t, w.Count("messages")+w.Count("message_attachments"))
}

func TestAttach_ConcurrentSameFile(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	threads := []ids.ID{w.Main, w.Alex.OpenThread(w.Allgemein).ID}
	for round := range 6 {
		file, statuses := upload(w.Alex, w.Allgemein, "a.txt"), make([]int, 2)
		together(2, func(i int) { statuses[i] = w.Alex.Send(threads[i*round%2], h.Text("mine", file)).Status })
		assert.ElementsMatch(t, []int{201, 409}, statuses)
	}
}

func TestAttach_LimitCapabilityNotEnabled(t *testing.T) {
	t.Parallel()
	w := h.New(t, h.Configure(func(c *config.Config) { c.Message.MaxAttachments = 1 }))
	a, b := upload(w.Alex, w.Allgemein, "a.txt"), upload(w.Alex, w.Allgemein, "b.txt")
	w.Alex.Send(w.Main, h.Text("x", a, b)).Invalid("/attachment_file_ids", "limit_reached")
	w.Grant(w.Robin, w.Eskalation, api.LevelWrite)
	w.Robin.Send(w.Eskalation.MainThreadID, h.Text("x", ids.New())).
		Refused(http.StatusForbidden, "forbidden", "capability_missing")
	w.Alex.Say(w.Main, "x", a)
}

func TestAttach_AttachmentOnlyAndPending(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	m := w.Alex.Say(w.Main, "", upload(w.Alex, w.Allgemein, "a.txt"))
	assert.Equal(t, api.ScanStatusPending, m.Attachments[0].File.ScanStatus)
	assert.Empty(t, m.Attachments[0].File.Sha256)
}

func TestAttach_ReplayAndHash(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	a, b := upload(w.Alex, w.Allgemein, "a.txt"), upload(w.Alex, w.Allgemein, "b.txt")
	request := h.Text("x", a, b)
	first := w.Alex.Send(w.Main, request).Is(http.StatusCreated)
	again := w.Alex.Send(w.Main, request).Is(http.StatusOK)
	assert.Equal(t, "true", again.Header.Get("Idempotent-Replay"))
	assert.JSONEq(t, string(first.Body), string(again.Body))
	request.AttachmentFileIDs = []ids.ID{b, a}
	w.Alex.Send(w.Main, request).Refused(http.StatusUnprocessableEntity, "idempotency_key_reuse")
	assert.Equal(t, 2, w.Count("message_attachments"))
}

func TestAttach_CreateThreadFirstMessage(t *testing.T) {
	t.Parallel()
	w := h.New(t, h.Configure(func(c *config.Config) { c.Message.MaxAttachments = 1 }))
	parent, file := w.Alex.Say(w.Main, "topic"), upload(w.Alex, w.Allgemein, "a.txt")
	create := func(fileIDs ...ids.ID) *h.Response {
		return w.Alex.Post(
			api.ThreadCreate{ParentMessageID: parent.ID, FirstMessage: new(h.Text("", fileIDs...))},
			"/channels/%s/threads",
			w.Allgemein.ID,
		)
	}
	create(file, ids.New()).Invalid("/first_message/attachment_file_ids", "limit_reached")
	problem := create(
		upload(w.Lotse, w.Allgemein, "b.txt"),
	).Refused(http.StatusConflict, "conflict", "file_not_attachable")
	assert.Equal(t, "/first_message/attachment_file_ids/0", problem.Detail)
	assert.Zero(t, w.Count("threads WHERE kind = 'thread'"))

	created := h.Decode[api.ThreadCreated](create(file))
	assert.Equal(t, []ids.ID{file}, attached(*created.FirstMessage))
	assert.Equal(t, 1, w.Count("message_attachments WHERE thread_id = $1", created.Thread.ID))
}

func TestHistory_ShowsAttachments(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	a, b := upload(w.Alex, w.Allgemein, "a.txt"), upload(w.Alex, w.Allgemein, "b.txt")
	kept, gone := w.Alex.Say(w.Main, "kept", a), w.Alex.Say(w.Main, "gone", b)
	w.Alex.Delete("/messages/%s", gone.ID).OK()
	w.RunJobs()
	history := w.Sam.History(w.Main)
	assert.Equal(t, []ids.ID{a}, attached(history[0]))
	assert.Equal(t, api.ScanStatusClean, history[0].Attachments[0].File.ScanStatus)
	assert.Equal(t, history[0], w.Sam.Message(kept.ID))
	assert.Empty(t, history[1].Attachments)
}

func TestHasAttachments_Lifecycle(t *testing.T) {
	t.Parallel()
	var veto atomic.Bool
	w := h.New(t, h.Subscribe(func(context.Context, lifecycle.Delete) error {
		if veto.Load() {
			return errs.New(errs.FeatureDisabled, "vetoed")
		}
		return nil
	}))
	file := upload(w.Alex, w.Allgemein, "a.txt")
	m := w.Alex.Say(w.Main, "x", file)
	state := func() [3]int {
		return [3]int{
			w.Count("messages WHERE has_attachments"),
			w.Count("message_attachments"),
			w.Count("files WHERE deleted_at IS NULL"),
		}
	}
	veto.Store(true)
	w.Alex.Delete("/messages/%s", m.ID).Refused(http.StatusForbidden, "feature_disabled")
	assert.Equal(t, [3]int{1, 1, 1}, state())

	veto.Store(false)
	w.Alex.Delete("/messages/%s", m.ID).Is(http.StatusNoContent)
	assert.Equal(t, [3]int{}, state())
	w.Alex.Get("/files/%s", file).Missing()
	w.Sam.Get("/files/%s", file).Missing()
	head := w.Head()
	w.Alex.Delete("/messages/%s", m.ID).Is(http.StatusNoContent)
	assert.Equal(t, head, w.Head())
}

func TestHasAttachments_CheckRejectsDeletedWithFlag(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	w.Alex.Say(w.Main, "x", upload(w.Alex, w.Allgemein, "a.txt"))
	_, err := w.Pool.Exec(t.Context(), "UPDATE messages SET deleted_at = now(), content_md = ''")
	assert.ErrorContains(t, err, "messages_has_attachments_deleted_check")
}

func TestMigrationHasAttachments(t *testing.T) {
	t.Parallel()
	s := h.NewServer(t)
	require.NoError(t, pg.Migrate(t.Context(), s.Pool), "a second run")
	assert.Equal(
		t,
		"boolean NO false",
		h.Scalar[string](s, `SELECT concat_ws(' ', data_type, is_nullable, column_default)
		FROM information_schema.columns WHERE table_name = 'messages' AND column_name = 'has_attachments'`),
	)
	assert.Equal(
		t,
		1,
		s.Count("pg_constraint WHERE conname = 'messages_has_attachments_deleted_check' AND convalidated"),
	)
}

const strayCopies = `message_attachments a JOIN messages m ON m.id = a.message_id JOIN threads t ON t.id = m.thread_id
	WHERE a.channel_id <> t.channel_id OR m.channel_id <> t.channel_id OR a.thread_id <> t.id`

func TestMoveThread_MovesAttachmentCopies(t *testing.T) {
	t.Parallel()
	var veto atomic.Bool
	w := h.New(t, h.Subscribe(func(context.Context, chat.ThreadMoved) error {
		if veto.Load() {
			return errs.New(errs.FeatureDisabled, "vetoed")
		}
		return nil
	}))
	thread, loose := w.Alex.OpenThread(w.Allgemein), upload(w.Alex, w.Allgemein, "loose.txt")
	w.Alex.Say(thread.ID, "x", upload(w.Alex, w.Allgemein, "a.txt"), upload(w.Alex, w.Allgemein, "b.txt"))
	veto.Store(true)
	w.Owner.Post(api.ThreadMove{ChannelID: w.Eskalation.ID}, "/threads/%s/move", thread.ID).
		Refused(http.StatusForbidden, "feature_disabled")
	assert.Equal(t, 2, w.Count("message_attachments WHERE channel_id = $1", w.Allgemein.ID))

	veto.Store(false)
	w.Move(thread.ID, w.Eskalation)
	assert.Equal(t, 2, w.Count("message_attachments WHERE channel_id = $1", w.Eskalation.ID))
	assert.Zero(t, w.Count(strayCopies))
	assert.Equal(t, w.Allgemein.ID, h.Decode[api.File](w.Alex.Get("/files/%s", loose)).ScopeChannelID)
}

func TestMoveThread_ConcurrentSendWithAttachment(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	thread, channels := w.Alex.OpenThread(w.Allgemein), []api.Channel{w.Allgemein, w.Eskalation}
	var sent atomic.Int64
	together(7, func(i int) {
		for round := range 5 {
			if i == 0 {
				w.Move(thread.ID, channels[(round+1)%2])
			} else if r := w.Alex.Send(thread.ID, h.Text("x", upload(w.Alex, channels[i%2], "a.txt"))); r.Status == http.StatusCreated {
				sent.Add(1)
			} else {
				r.Refused(http.StatusConflict, "conflict", "file_not_attachable") // uploaded for the other channel
			}
		}
	})
	assert.Positive(t, sent.Load())
	assert.EqualValues(t, sent.Load(), w.Count("message_attachments"))
	assert.Zero(t, w.Count(strayCopies))
}
