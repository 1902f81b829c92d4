package cli

import (
	"context"
	"fmt"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/instance"
	"example.com/bothy/services/server/internal/wire"
)

type storeCommand struct {
	Survey   surveyCommand   `cmd:"" help:"List lost files, and objects that belong to no file."`
	TakeOver takeOverCommand `cmd:"" help:"Make this instance the only one that deletes from its store."`
}

type surveyCommand struct{}

func (surveyCommand) Run(ctx context.Context, p *process) error {
	return p.withModules(ctx, instance.Existing, func(app *wire.App) error {
		report, err := app.Files.SurveyStore(ctx)
		if err != nil {
			return err
		}
		// The objects of the owner would be listed as strays, and somebody might delete them.
		if report.State != api.StoreStateOwned {
			return fmt.Errorf("this instance does not own the store (it is %s): run `bothy doctor`", report.State)
		}
		for _, fileID := range report.Lost {
			fmt.Fprintln(p.Stdout, "lost", fileID)
		}
		for _, key := range report.Strays {
			fmt.Fprintln(p.Stdout, "stray", key)
		}
		return nil
	})
}

type takeOverCommand struct{}

func (takeOverCommand) Run(ctx context.Context, p *process) error {
	return p.withModules(ctx, instance.Existing, func(app *wire.App) error {
		if err := app.Files.TakeOverStore(ctx); err != nil {
			return err
		}
		_, err := fmt.Fprintln(p.Stdout, "The store now belongs to this instance. No other deletes from it.")
		return err
	})
}
