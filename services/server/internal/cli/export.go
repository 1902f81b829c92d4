package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/dustin/go-humanize"

	"example.com/bothy/services/server/internal/backup"
	"example.com/bothy/services/server/internal/instance"
	"example.com/bothy/services/server/internal/modules/lifecycle"
	"example.com/bothy/services/server/internal/wire"
)

type exportCommand struct {
	File    string `arg:"" help:"The new zip file."`
	Channel string `placeholder:"SPACE/NAME" help:"The channel, by its space and name or by its id."`
	Person  string `placeholder:"HANDLE" help:"The person. The zip also has their private data, and what they wrote in direct conversations."`
}

func (c *exportCommand) Run(ctx context.Context, p *process) error {
	if (c.Channel == "") == (c.Person == "") {
		return usagef("give either --channel or --person")
	}
	if c.File == "-" {
		return usagef("name a file: an export is not written to standard output")
	}
	progress := exportProgress{out: p.Stderr, isTerminal: isTerminal(p.Stderr), shownAt: time.Now()}
	// The file comes first, because the database may have to be started.
	err := backup.WriteNew(c.File, func(out io.Writer) error {
		return p.withModules(ctx, instance.Existing, func(app *wire.App) error {
			defer progress.end()
			subject := lifecycle.ExportSubject{Channel: c.Channel, Person: c.Person}
			return app.Exports.WriteExport(ctx, subject, out, progress.show)
		})
	})
	switch {
	case err != nil && ctx.Err() != nil:
		return errors.New("interrupted, and no file was written")
	case err != nil:
		return err
	}
	fmt.Fprintf(p.Stdout, "Exported %s to %s.\n", progress.counts(), c.File)
	return nil
}

// exportProgress draws a bar on a terminal, and elsewhere prints a line now and again.
type exportProgress struct {
	out        io.Writer
	isTerminal bool
	shownAt    time.Time
	latest     lifecycle.ExportProgress
}

func (p *exportProgress) show(progress lifecycle.ExportProgress) {
	p.latest = progress
	switch since := time.Since(p.shownAt); {
	case p.isTerminal && since >= redrawInterval:
		fmt.Fprint(p.out, "\r"+bar(progress.Percent)+"  "+p.counts()+ansi.EraseLineRight)
	case since >= progressInterval:
		fmt.Fprintf(p.out, "%d%%, %s\n", progress.Percent, p.counts())
	default:
		return
	}
	p.shownAt = time.Now()
}

func (p *exportProgress) counts() string {
	count := func(n int64, noun string) string {
		if n != 1 {
			noun += "s"
		}
		return humanize.Comma(n) + " " + noun
	}
	return count(p.latest.Messages, "message") + " and " + count(p.latest.Files, "file")
}

func (p *exportProgress) end() {
	if p.isTerminal {
		fmt.Fprint(p.out, "\r"+ansi.EraseLineRight)
	}
}
