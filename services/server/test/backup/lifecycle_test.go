package backup_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/bothy/services/server/internal/api"
	h "example.com/bothy/services/server/test/harness"
)

func TestAnErasureGoesOnAfterARestore(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	w.Alex.Say(w.Main, "their-words", w.Alex.Upload(w.Allgemein, "their-file.txt", []byte("bytes")).ID)
	w.Owner.Post(nil, "/users/%s/disable", w.Alex.ID).OK()
	w.Owner.Post(h.Object{"messages": "delete"}, "/users/%s/erase", w.Alex.ID).Is(http.StatusAccepted)

	twin := restored(t, save(t, w.Server), blank(t))
	twin.RunPeriodic("lifecycle.erase")
	twin.CleanFiles(h.Day)

	assert.NotZero(t, h.Decode[api.Erasure](w.Owner.On(twin).Get("/users/%s/erasure", w.Alex.ID)).FinishedAt)
	assert.NotContains(t, twin.Dump(), "their-")
	assert.Empty(t, twin.Stored())
}

func TestABackupRestoresAfterRowsHaveLeft(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	run := w.Alex.RunFor(w.Alex.Say(w.Main, "@lotse an old request").ID)
	w.Lotse.StartRun(run.ID)
	w.Lotse.Post(h.Object{"state": "completed", "reply": h.Text("Done")}, "/runs/%s/finish", run.ID).OK()
	w.Time.Advance(2 * h.Day)
	reply := h.Text("@sam young")
	reply.ReplyToMessageID = run.AnchorMessageID
	w.Alex.Send(run.ThreadID, reply).OK()
	w.SetChannel(w.Allgemein, h.Object{"retention_days": 1})
	w.RunJobs()

	twin := restored(t, save(t, w.Server), blank(t))

	alex := w.Alex.On(twin)
	alex.Get("/runs/%s", run.ID).Missing()
	left := alex.History(run.ThreadID)
	assert.Equal(t, []any{1, "@sam young"}, []any{len(left), left[0].ContentMd})
	assert.Equal(t, left[0].ThreadSeq+1, alex.Say(run.ThreadID, "next").ThreadSeq)
	assert.Equal(t, 1, twin.Count("removed_runs"))
}
