package erasure_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/bothy/services/server/internal/api"
	h "example.com/bothy/services/server/test/harness"
)

func TestTheTitlesInTheirOwnConversationGo(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	for title, channel := range map[string]api.Channel{"their-notes": w.Alex.OpenDM(w.Alex), "Plans": w.Allgemein} {
		thread := w.Alex.OpenThread(channel)
		w.Alex.Say(thread.ID, "Hello")
		keyed(w.Alex).Patch(h.Object{"title": title}, "/threads/%s", thread.ID).OK()
	}
	index(w)

	erase(w, w.Alex.ID, "keep")
	index(w)

	assertGone(w, "their-")
	assert.Equal(t, 1, w.Count("threads WHERE title = 'Plans'"))
}

func TestTheirConversationsWithAgentsGoWithTheirMessages(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	w.SetDirectMessages(w.Lotse, true)
	for word, person := range map[string]*h.Client{"their-": w.Alex, "owners-": w.Owner} {
		direct := person.OpenDM(w.Lotse)
		run := person.RunFor(person.Say(direct.MainThreadID, "What does it mean?").ID)
		model := w.Lotse.As(w.Lotse.StartRun(run.ID))
		model.Post(h.Object{"text_delta": word + "progress"}, "/runs/%s/progress", run.ID).OK()
		reply := h.Text(word+"reply", model.Upload(direct, word+"file.txt", []byte("bytes")).ID)
		keyed(w.Lotse).Post(h.Object{"state": "completed", "reply": reply}, "/runs/%s/finish", run.ID).OK()
	}
	w.Sam.Say(w.Sam.OpenDM(w.Alex).MainThreadID, "sams-words")
	index(w)

	erase(w, w.Alex.ID, "keep")
	assert.Contains(t, w.Dump(), "their-reply")

	erase(w, w.Alex.ID, "delete")
	assertGone(w, "their-")
	for _, word := range []string{"owners-reply", "owners-file", "sams-words"} {
		assert.Contains(t, w.Dump(), word)
	}
}
