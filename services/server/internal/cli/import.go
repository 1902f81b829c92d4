package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"example.com/bothy/services/server/internal/instance"
	"example.com/bothy/services/server/internal/modules/importer"
	"example.com/bothy/services/server/internal/wire"
)

type importCommand struct {
	Slack   importSlackCommand   `cmd:"" help:"Import an export of Slack or slackdump. The server may be running."`
	Discord importDiscordCommand `cmd:"" help:"Import the JSON of DiscordChatExporter. The server may be running."`
	Bothy   importBothyCommand   `cmd:"" help:"Import the export of a channel of Bothy. The server may be running."`
}

// importFlags are the same for every format.
type importFlags struct {
	Space  string `required:"" placeholder:"NAME" help:"The space for the channels. It is created if there is none."`
	Map    string `placeholder:"FILE" help:"A CSV file of source name and handle, which joins authors to people who are here."`
	DryRun bool   `help:"Print what would happen, and store nothing."`
	Report string `placeholder:"FILE" help:"Write everything that is left out to this CSV file."`
}

// foreignFlags are for the exports of other programs.
type foreignFlags struct {
	importFlags
	FetchFiles bool `help:"Download the files that the export only links to."`
	Public     bool `help:"Let everyone into the channels of Discord and the public ones of a Slack Grid. Without it they are private, since the export does not say who could read them."`
}

func (f *foreignFlags) run(ctx context.Context, p *process, request importer.Request) error {
	request.FetchFiles, request.Public = f.FetchFiles, f.Public
	return f.importFlags.run(ctx, p, request)
}

type importBothyCommand struct {
	File string `arg:"" help:"The zip file, or the folder into which it was unpacked."`
	importFlags
}

func (c *importBothyCommand) Run(ctx context.Context, p *process) error {
	return c.run(ctx, p, importer.Request{Format: importer.Bothy, Path: c.File})
}

type importSlackCommand struct {
	File string `arg:"" help:"The zip file, or the folder into which it was unpacked."`
	foreignFlags
}

func (c *importSlackCommand) Run(ctx context.Context, p *process) error {
	return c.run(ctx, p, importer.Request{Format: importer.Slack, Path: c.File})
}

type importDiscordCommand struct {
	Path string `arg:"" help:"One JSON file, or a folder or zip file of them."`
	foreignFlags
}

func (c *importDiscordCommand) Run(ctx context.Context, p *process) error {
	return c.run(ctx, p, importer.Request{Format: importer.Discord, Path: c.Path})
}

func (f *importFlags) run(ctx context.Context, p *process, request importer.Request) (err error) {
	if strings.TrimSpace(f.Space) == "" {
		return usagef("--space needs a name")
	}
	// Before the database, which may have to be started first.
	if _, err := os.Stat(request.Path); err != nil {
		return usagef("the export: %w", err)
	}
	request.Space, request.MapPath, request.DryRun = f.Space, f.Map, f.DryRun
	if f.Report != "" {
		omissions, createErr := createOmissionsFile(f.Report)
		if createErr != nil {
			return usagef("--report: %w", createErr)
		}
		defer func() { err = errors.Join(err, omissions.close()) }()
		request.LeftOut = omissions.write
	}
	return p.withModules(ctx, instance.Existing, func(app *wire.App) error {
		progress := startImportProgress(p.Stderr)
		request.Progress = progress.show
		report, err := app.Importer.Import(ctx, request)
		progress.end()
		if err == nil {
			f.printReport(p.Stdout, report, true)
			return nil
		}
		cause := printableLines(err.Error())
		if ctx.Err() != nil {
			cause = "interrupted"
		}
		if !progress.hasBegun() {
			return errors.New(cause)
		}
		f.printReport(p.Stdout, report, false)
		if f.DryRun {
			return fmt.Errorf("%s\nThe dry run has stopped at %d%%", cause, progress.percent)
		}
		return fmt.Errorf("%s\nThe import has stopped at %d%%. What it has stored is whole, "+
			"and the same command goes on from there", cause, progress.percent)
	})
}
