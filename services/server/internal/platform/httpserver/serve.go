package httpserver

import (
	"context"
	"log/slog"
	"net"
	"net/http"

	"example.com/bothy/services/server/internal/platform/config"
)

// Serve answers on listener until ctx ends. Requests in flight then get
// http.shutdown_grace to finish before their connections are closed.
func Serve(
	ctx context.Context,
	listener net.Listener,
	handler http.Handler,
	cfg config.HTTP,
	logger *slog.Logger,
) error {
	server := &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: cfg.ReadHeaderTimeout,
		// API routes set their own deadlines; these cover all other requests.
		ReadTimeout:  cfg.RequestTimeout,
		WriteTimeout: cfg.RequestTimeout,
		IdleTimeout:  cfg.IdleTimeout,
		ErrorLog:     slog.NewLogLogger(logger.Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), cfg.ShutdownGrace)
	defer cancel()
	if err := server.Shutdown(grace); err != nil {
		logger.Warn("closing requests that outlasted http.shutdown_grace")
		return server.Close()
	}
	return nil
}
