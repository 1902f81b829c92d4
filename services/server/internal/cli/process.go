package cli

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"os"

	"golang.org/x/sys/unix"

	"example.com/bothy/services/server/internal/instance"
	"example.com/bothy/services/server/internal/platform/config"
	"example.com/bothy/services/server/internal/platform/telemetry"
	"example.com/bothy/services/server/internal/wire"
)

// serviceConfig comes with the Debian package. Only root and the service can
// read it, so `sudo bothy` means the service, and other users keep their own instance.
const serviceConfig = "/etc/bothy/bothy.yaml"

// process is what every command is given. Results go to Stdout, and all else to Stderr.
type process struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer

	configFile string
}

// load reads the server's configuration. Client commands never call it.
func (p *process) load() (config.Config, *slog.Logger, error) {
	if p.configFile == "" && unix.Access(serviceConfig, unix.R_OK) == nil {
		p.configFile = serviceConfig
	}
	cfg, err := config.Load(p.configFile, os.Environ())
	return cfg, telemetry.NewLogger(p.Stderr, cfg.Log), err
}

func (p *process) withDatabase(
	ctx context.Context,
	access instance.Access,
	use func(*instance.Database, *slog.Logger) error,
) error {
	cfg, logger, err := p.load()
	if err != nil {
		return err
	}
	db, err := instance.OpenDatabase(ctx, cfg, logger, access)
	if err != nil {
		return err
	}
	return errors.Join(use(db, logger), db.Close())
}

// withModules also migrates if access is Create.
func (p *process) withModules(ctx context.Context, access instance.Access, use func(*wire.App) error) error {
	return p.withDatabase(ctx, access, func(db *instance.Database, logger *slog.Logger) error {
		if access == instance.Create {
			if err := db.Migrate(ctx, version, p.Stderr); err != nil {
				return err
			}
		}
		return db.WithModules(ctx, logger, use)
	})
}
