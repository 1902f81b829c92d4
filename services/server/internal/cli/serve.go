package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"example.com/bothy/services/server/internal/instance"
	"example.com/bothy/services/server/internal/platform/config"
	"example.com/bothy/services/server/internal/wire"
)

// scannerPatience is enough to learn that clamd cannot start. Loading the
// official signatures takes longer, and the banner does not wait for that.
const scannerPatience = 2 * time.Second

type serveCommand struct {
	Role string `enum:"all,api,worker" default:"all" help:"api answers requests, worker runs jobs and checks files, all does both."`
}

func (c *serveCommand) Run(ctx context.Context, p *process) error {
	cfg, logger, err := p.load()
	if err != nil {
		return err
	}
	if c.Role != "all" && cfg.Database.URL == "" {
		return usagef("--role=%s needs database.url: a private database serves only one process", c.Role)
	}
	err = instance.Serve(ctx, instance.Options{
		Config:  cfg,
		Role:    wire.Role{API: c.Role != "worker", Worker: c.Role != "api"},
		Version: version,
		Logger:  logger,
		Notices: p.Stderr,
		Started: func(ctx context.Context, server instance.Server) error {
			banner, err := c.banner(ctx, server)
			fmt.Fprint(p.Stdout, banner)
			return err
		},
	})
	if ctx.Err() != nil && errors.Is(err, context.Canceled) {
		return nil // Stopped on request while still starting.
	}
	return err
}

func (c *serveCommand) banner(ctx context.Context, server instance.Server) (string, error) {
	var out strings.Builder
	row := func(label, text string) {
		if text != "" {
			fmt.Fprintf(&out, "  %-9s %s\n", label, text)
		}
	}
	cfg := server.Config
	fmt.Fprintf(&out, "Bothy %s is listening on %s\n", version, server.URL)
	row("Public", cfg.HTTP.PublicURL)
	row("Role", c.Role)
	if cfg.Database.URL == "" {
		row("Database", "private, in "+cfg.DataDir)
	} else {
		row("Database", "at database.url")
	}
	if cfg.File.Storage.Driver == config.DriverS3 {
		row("Files", cfg.File.S3.Endpoint+"/"+cfg.File.S3.Bucket)
	} else {
		row("Files", cfg.File.FS.Root)
	}
	row("Scanner", describeScanner(ctx, server))
	row("Metrics", server.MetricsURL)
	if c.Role == "worker" {
		return out.String(), nil
	}
	link, err := server.Host.FirstOwnerLink(ctx)
	if link.URL != "" {
		fmt.Fprintf(
			&out,
			"\nThis instance has no owner yet. Open this link to become the first; it works once:\n  %s\n",
			server.PublicURL()+link.URL,
		)
	}
	return out.String(), err
}

func describeScanner(ctx context.Context, server instance.Server) string {
	patience, cancel := context.WithTimeout(ctx, scannerPatience)
	defer cancel()
	server.AwaitScanner(patience)
	scanner := server.Scanner(ctx)
	if !scanner.Ready {
		return "not ready, so uploaded files wait. " + scanner.Detail
	}
	return cmp.Or(scanner.Detail, "ready")
}
