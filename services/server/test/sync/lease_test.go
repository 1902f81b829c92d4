package sync_test

import (
	"net/http"
	"sync"
	"testing"

	"example.com/bothy/services/server/internal/api"
	h "example.com/bothy/services/server/test/harness"
)

// Each way of learning of a grant is raced against the lease of another node, which a request has just renewed.
func TestWhoeverLearnsOfAGrantCanUseItOnEveryNode(t *testing.T) {
	t.Parallel()
	for name, awaitGrant := range map[string]func(robin *h.Client, socket *h.Socket, head int64) bool{
		"socket": func(_ *h.Client, socket *h.Socket, _ int64) bool { return len(socket.Until("access.changed")) > 0 },
		"page":   func(robin *h.Client, _ *h.Socket, head int64) bool { return len(robin.Events(head)) > 0 },
		"snapshot": func(robin *h.Client, _ *h.Socket, _ int64) bool {
			return len(snapshot(robin).Channels) > 0
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := h.New(t)
			elsewhere := w.Robin.On(w.Node())
			for range 10 {
				socket, head, learned := w.Robin.Listen(), w.Head(), make(chan struct{})
				var grant api.Grant
				var running sync.WaitGroup
				running.Go(func() {
					for {
						select {
						case <-learned:
							return
						default:
							elsewhere.Get("/me").OK()
						}
					}
				})
				running.Go(func() { grant = w.Grant(w.Robin, w.Allgemein, api.LevelRead) })
				for !awaitGrant(w.Robin, socket, head) {
					continue
				}
				answer := elsewhere.Get("/channels/%s", w.Allgemein.ID)
				close(learned)
				running.Wait()
				answer.Is(http.StatusOK)
				w.Revoke(grant)
				_ = socket.CloseNow()
			}
		})
	}
}
