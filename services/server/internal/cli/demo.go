package cli

import (
	"context"
	"errors"
	"os"

	"example.com/bothy/services/server/internal/demo"
)

type demoCommand struct {
	Exit   bool   `help:"Stop after the story. The exit code says whether every step worked."`
	Listen string `default:"127.0.0.1:0" placeholder:"HOST:PORT" help:"Address to listen on. Default: a free port on 127.0.0.1."`
}

func (c *demoCommand) Run(ctx context.Context, p *process) error {
	err := demo.Run(ctx, demo.Options{
		Listen:      c.Listen,
		Exit:        c.Exit,
		Version:     version,
		PostgresDir: os.Getenv("BOTHY_DATABASE__BIN_DIR"),
		Out:         p.Stdout,
		Log:         p.Stderr,
	})
	if err != nil && ctx.Err() != nil {
		return errors.New("the demo was interrupted")
	}
	return err
}
