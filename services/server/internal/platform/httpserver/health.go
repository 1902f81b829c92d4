package httpserver

import (
	"io"
	"net/http"

	"example.com/bothy/services/server/internal/kernel/errs"
)

// healthy says only that the process answers. It asks nothing of the database,
// because restarting Bothy would not bring that back.
func healthy(w http.ResponseWriter, _ *http.Request) error {
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.WriteHeader(http.StatusOK)
	_, err := io.WriteString(w, "ok\n")
	return err
}

func (s *server) ready(w http.ResponseWriter, r *http.Request) error {
	if err := s.Ready(r.Context()); err != nil {
		s.Logger.WarnContext(r.Context(), "not ready", "error", err)
		return errs.New(errs.Unavailable, "The server is not ready. Its log has the cause.")
	}
	return healthy(w, r)
}
