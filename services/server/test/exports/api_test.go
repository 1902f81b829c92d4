package exports_test

import (
	"net/http"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/platform/config"
	h "example.com/bothy/services/server/test/harness"
)

func TestAnExportIsQueuedBuiltDownloadedAndExpires(t *testing.T) {
	w := newWorld(t)
	w.SetChannel(w.Allgemein, h.Object{"name": `../Größe "a"/b`})
	w.Alex.Say(w.Main, "hello")
	queued := w.Alex.RequestExport(ofChannel(w.Allgemein))
	assert.Equal(t, api.ExportStateQueued, queued.State)
	download(w.Alex, queued).Refused(http.StatusConflict, "conflict", "export_not_ready")

	w.RunJobs()

	ready := w.Alex.Export(queued.ID)
	assert.Equal(t, []any{api.ExportStateReady, 100, int64(1)}, []any{ready.State, ready.Percent, ready.MessageCount})
	assert.Equal(t, []api.Export{ready}, h.Decode[api.ExportList](w.Alex.Get("/exports")).Items)
	whole := download(w.Alex, ready).Is(http.StatusOK)
	assert.Equal(t, strconv.FormatInt(ready.SizeBytes, 10), whole.Header.Get("Content-Length"))
	assert.Equal(t, "no-store", whole.Header.Get("Cache-Control"))
	assert.Contains(t, whole.Header.Get("Content-Disposition"),
		`attachment; filename="bothy-Gr__e-a-b-`+ready.CreatedAt.Format(time.DateOnly)+`.zip"`)
	resumed := w.Alex.With("Range", "bytes=10-").With("If-Range", whole.Header.Get("ETag"))
	assert.Equal(t, whole.Body[10:], download(resumed, ready).Is(http.StatusPartialContent).Body)
	var actions []string
	for _, entry := range h.Decode[api.AuditList](w.Owner.Get("/audit?areas=export")).Items {
		assert.Equal(t, []ids.ID{w.Alex.ID, w.Allgemein.ID}, []ids.ID{entry.ActorID, entry.TargetID})
		actions = append(actions, entry.Action)
	}
	assert.Equal(t, []string{"export.downloaded", "export.downloaded", "export.requested"}, actions)

	w.Alex.MakeExport(ofChannel(w.Allgemein))
	download(resumed, ready).Is(http.StatusOK) // Another zip must not continue the old one.
	assert.Len(t, zips(w), 1)

	w.Time.Advance(w.Config.Export.TTL)
	download(w.Alex, ready).Missing()
	assert.Empty(t, h.Decode[api.ExportList](w.Alex.Get("/exports")).Items)
	w.RunPeriodic("lifecycle.sweep_exports")
	w.RunJobs()
	assert.Empty(t, zips(w))
	assert.Zero(t, w.Count("exports")+w.Count("export_sources"))
}

func TestClicksAtOnceMakeOneExport(t *testing.T) {
	w := newWorld(t)
	answers := make([]*h.Response, 4)
	var clicks sync.WaitGroup
	for i := range answers {
		clicks.Go(func() { answers[i] = w.Alex.Post(ofPerson(w.Alex), "/exports") })
	}
	clicks.Wait()

	for _, answer := range answers {
		assert.Equal(t, h.Decode[api.Export](answers[0]), h.Decode[api.Export](answer))
	}
	assert.Equal(t, 1, w.Count("audit_log WHERE action = 'export.requested'"))
}

func TestAPersonHasALimitedNumberOfExports(t *testing.T) {
	w := newWorld(t, settings(func(e *config.Export) { e.MaxPerPerson = 1 }))
	first := w.Alex.MakeExport(ofPerson(w.Alex))

	w.Alex.Post(ofChannel(w.Allgemein), "/exports").Refused(http.StatusConflict, "conflict", "too_many_exports")
	require.Equal(t, first.ID, w.Alex.MakeExport(ofPerson(w.Alex)).ID)
	w.Alex.Delete("/exports/%s", first.ID).Is(http.StatusNoContent)

	w.Alex.MakeExport(ofChannel(w.Allgemein))
	assert.Len(t, zips(w), 1)
}

func TestWhoMayExportWhat(t *testing.T) {
	w := newWorld(t)
	guest, app := w.AddGuest("guest"), w.AddApp("app", api.ScopeMessagesRead, api.ScopeUsersRead)
	w.Grant(guest, w.Allgemein, api.LevelWrite)
	w.Grant(app, w.Allgemein, api.LevelWrite)
	run := w.Lotse.As(w.Lotse.StartRun(w.Alex.RunFor(w.Alex.Say(w.Main, "@lotse go").ID).ID))
	direct := w.Alex.OpenDM(w.Sam)
	const yes, no, hidden = http.StatusAccepted, http.StatusForbidden, http.StatusNotFound
	subjects := []api.ExportCreate{ofChannel(w.Allgemein), ofChannel(direct), ofPerson(w.Sam), ofPerson(w.Lotse)}
	for c, expected := range map[*h.Client][]int{
		w.Owner: {yes, hidden, yes, hidden},
		w.Alex:  {yes, yes, no, no},
		w.Sam:   {no, yes, yes, no},
		w.Robin: {hidden, hidden, no, hidden},
		guest:   {no, hidden, no, no},
		w.Lotse: {no, hidden, hidden, no},
		app:     {no, hidden, no, no},
		run:     {no, hidden, hidden, no},
	} {
		for i, subject := range subjects {
			assert.Equal(t, expected[i], c.Post(subject, "/exports").Status, "%s, subject %d", c.Handle, i)
		}
	}
	guest.MakeExport(ofPerson(guest))
	w.Owner.Post(h.Object{}, "/exports").Invalid("/channel_id", "invalid")
	w.Owner.Post(api.ExportCreate{ChannelID: w.Allgemein.ID, UserID: w.Sam.ID}, "/exports").
		Invalid("/channel_id", "invalid")

	own := w.Sam.MakeExport(ofPerson(w.Sam))
	download(w.Owner, own).Missing()
	w.Owner.Get("/exports/%s", own.ID).Missing()
	w.Owner.Delete("/exports/%s", own.ID).Missing()
}
