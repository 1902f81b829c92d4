package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"golang.org/x/term"

	"example.com/bothy/services/server/internal/backup"
	"example.com/bothy/services/server/internal/instance"
	"example.com/bothy/services/server/internal/kernel/clock"
	"example.com/bothy/services/server/internal/platform/telemetry"
	"example.com/bothy/services/server/internal/wire"
)

// backupCommands save and restore an instance.
type backupCommands struct {
	Backup  backupCommand  `cmd:"" help:"Save the database and the files to one archive. The server may be running."`
	Restore restoreCommand `cmd:"" help:"Make an empty instance the one that an archive holds."`
	Store   storeCommand   `cmd:"" help:"Compare the file store with the database, or take it over."`
}

type backupCommand struct {
	File string `arg:"" help:"The new archive, or - for standard output."`
}

func (c *backupCommand) Run(ctx context.Context, p *process) (err error) {
	if c.File == "-" && term.IsTerminal(int(os.Stdout.Fd())) {
		return usagef("standard output is a terminal: redirect it, or name a file")
	}
	cfg, logger, err := p.load()
	if err != nil {
		return err
	}
	db, err := instance.OpenDatabase(ctx, cfg, logger, instance.Existing)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	files, err := wire.BackupFiles(cfg)
	if err != nil {
		return err
	}
	source := backup.Source{
		Pool: db.Pool, Files: files, Release: version, Progress: showProgress(p.Stderr),
		Fault: func(fault error) { fmt.Fprintln(p.Stderr, "bothy:", fault) },
	}
	var saved backup.Summary
	if c.File == "-" {
		saved, err = source.Write(ctx, p.Stdout)
	} else {
		saved, err = source.WriteFile(ctx, c.File)
	}
	if err != nil {
		return err
	}
	fmt.Fprintf(p.Stderr, "Saved %s.\n", describeArchive(saved))
	if saved.Faults > 0 {
		return fmt.Errorf(
			"the backup can be restored, but the store has lost or changed %d of its objects: keep your older backups",
			saved.Faults,
		)
	}
	return nil
}

type restoreCommand struct {
	File     string `arg:"" help:"An archive that bothy backup wrote."`
	Check    bool   `help:"Only verify the archive."`
	TakeOver bool   `help:"Restore into a file store that belongs to another instance, which then stops deleting from it."`
}

func (c *restoreCommand) Run(ctx context.Context, p *process) (err error) {
	// Before Open, which would wait on a named pipe.
	if info, err := os.Stat(c.File); c.File == "-" || err == nil && !info.Mode().IsRegular() {
		return usagef("%s is not a file: restore reads the archive twice", c.File)
	}
	file, err := os.Open(c.File)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	archive, err := backup.Verify(ctx, io.NewSectionReader(file, 0, size), showProgress(p.Stderr))
	if err != nil {
		return fmt.Errorf("%s: %w", c.File, err)
	}
	fmt.Fprintf(p.Stdout, "The archive is whole: %s.\n", describeArchive(archive.Summary))
	if archive.Faults > 0 {
		fmt.Fprintf(p.Stdout, "The store had lost or changed %d of its objects before this backup.\n", archive.Faults)
	}
	if c.Check {
		return nil
	}
	return c.restore(ctx, p, archive)
}

func (c *restoreCommand) restore(ctx context.Context, p *process, archive *backup.Archive) (err error) {
	cfg, logger, err := p.load()
	if err != nil {
		return err
	}
	db, err := instance.OpenDatabase(ctx, cfg, logger, instance.Create)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	files, err := wire.BackupFiles(cfg)
	if err != nil {
		return err
	}
	var interrupted int
	afterRestore := func(ctx context.Context) error {
		app, err := wire.New(ctx, wire.Options{
			Config: cfg, Pool: db.Pool, Clock: clock.System{}, Logger: logger, Telemetry: telemetry.Off(),
		})
		if err != nil {
			return err
		}
		defer app.Close()
		interrupted, err = app.AfterRestore(ctx)
		return err
	}
	err = archive.Restore(ctx, backup.Target{
		Pool: db.Pool, Files: files, TakeOver: c.TakeOver, Progress: showProgress(p.Stderr), AfterRestore: afterRestore,
	})
	if err != nil {
		return err
	}
	fmt.Fprintf(p.Stdout,
		"Restored. Active runs that were failed as interrupted: %d. Start the server now.\n", interrupted)
	return nil
}

func describeArchive(s backup.Summary) string {
	files := "no files"
	if s.WithFiles {
		files = fmt.Sprintf("%d stored objects", s.Objects)
	}
	return fmt.Sprintf("%d rows and %s, as of %s", s.Rows, files, s.CreatedAt.Format(time.RFC3339))
}

// progressInterval suits a terminal and a journal alike.
const progressInterval = 2 * time.Second

// showProgress prints a line when a stage begins, and then now and again.
func showProgress(w io.Writer) backup.Progress {
	var shownStage string
	var shownAt time.Time
	return func(stage string, done, total int64) {
		if stage != shownStage {
			fmt.Fprintf(w, "%s\n", stage)
		} else if time.Since(shownAt) >= progressInterval {
			fmt.Fprintf(w, "%s: %d%%\n", stage, 100*done/max(total, 1))
		} else {
			return
		}
		shownStage, shownAt = stage, time.Now()
	}
}
