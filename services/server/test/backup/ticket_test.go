package backup_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/bothy/services/server/internal/api"
	h "example.com/bothy/services/server/test/harness"
)

func TestABackupHoldsNoKeyForTickets(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	file := w.Alex.Upload(w.Allgemein, "a.txt", []byte("a"))
	w.RunJobs()
	ticketOf := func(s *h.Server) string {
		ticket := h.Decode[api.FileTicket](w.Alex.On(s).Post(nil, "/files/%s/tickets", file.ID))
		return strings.TrimPrefix(ticket.URL, s.URL+api.Base)
	}
	earlier := ticketOf(w.Server)

	twin := restored(t, save(t, w.Server), blank(t))

	assert.Zero(t, twin.Count("ticket_key"))
	twin.Anonymous().Get("%s", earlier).Missing()
	twin.Anonymous().Get("%s", ticketOf(twin)).OK()
	w.Anonymous().Get("%s", ticketOf(twin)).Missing()
	w.Anonymous().Get("%s", earlier).OK()
}
