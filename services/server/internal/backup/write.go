package backup

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"example.com/bothy/services/server/internal/modules/files"
	"example.com/bothy/services/server/internal/platform/pg"
)

// Source is an instance to be saved. Its server may be running.
type Source struct {
	Pool *pgxpool.Pool
	// Files is nil for a dump of the database alone.
	Files    files.Backup
	Release  string
	Progress Progress
	// Fault is told of each object that the store has lost or changed. The
	// backup goes on, because one such file must not prevent all backups.
	Fault func(error)
}

// WriteFile is Write to a new file, which appears only once it is whole and on disk.
func (s Source) WriteFile(ctx context.Context, path string) (summary Summary, err error) {
	err = WriteNew(path, func(w io.Writer) (err error) {
		summary, err = s.Write(ctx, w)
		return err
	})
	return summary, err
}

func (s Source) replaceFile(ctx context.Context, path string) (summary Summary, err error) {
	err = writeAtomically(path, func(w io.Writer) (err error) {
		summary, err = s.Write(ctx, w)
		return err
	})
	return summary, err
}

// Write saves the rows of one moment and the objects that they need.
func (s Source) Write(ctx context.Context, w io.Writer) (Summary, error) {
	conn, disconnect, err := connect(ctx, s.Pool)
	if err != nil {
		return Summary{}, err
	}
	defer disconnect()
	if err := refuseUnfinished(ctx, conn); err != nil {
		return Summary{}, err
	}
	var pause *pg.SessionLock
	if s.Files != nil {
		if err := pg.RequireCurrent(ctx, s.Pool); err != nil {
			return Summary{}, err
		}
		// Before the snapshot: what is deleted from here on stays in the store.
		// Losing the pause does harm only if an object turns out to be missing, which saveObjects checks.
		if pause, err = pg.HoldLock(ctx, s.Pool, s.Files.PauseDeletion, func(error) {}); err != nil {
			return Summary{}, err
		}
		defer pause.Release(ctx)
	}

	var archive *writer
	var objects []files.Object
	summary := Summary{Header: Header{Format: formatVersion, Release: s.Release, WithFiles: s.Files != nil}}
	// The snapshot ends before the objects are copied, since it holds up vacuum.
	snapshot := pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}
	err = pgx.BeginTxFunc(ctx, conn, snapshot, func(tx pgx.Tx) error {
		if err := describe(ctx, tx, &summary.Header); err != nil {
			return err
		}
		archive = newWriter(w, summary.CreatedAt)
		if err := archive.addJSON(headerEntry, summary.Header); err != nil {
			return err
		}
		summary.Rows, err = dumpRows(ctx, tx, archive, summary.Tables, s.Progress)
		if err == nil && s.Files != nil {
			objects, err = s.Files.NeededObjects(ctx, tx)
		}
		return err
	})
	if err != nil {
		return Summary{}, err
	}
	if err := s.saveObjects(ctx, pause, archive, objects, &summary.End); err != nil {
		return Summary{}, err
	}
	err = archive.finish(&summary.End)
	return summary, err
}

func describe(ctx context.Context, tx pgx.Tx, header *Header) error {
	err := tx.QueryRow(ctx, `SELECT clock_timestamp(), max(version_id) FROM `+versionTable).
		Scan(&header.CreatedAt, &header.Schema)
	if err != nil {
		return err
	}
	header.CreatedAt = header.CreatedAt.UTC()
	header.Tables, err = storedColumns(ctx, tx)
	return err
}

func (s Source) saveObjects(
	ctx context.Context, pause *pg.SessionLock, archive *writer, objects []files.Object, end *End,
) error {
	var done, total int64
	for _, object := range objects {
		total += object.Size
	}
	for _, object := range objects {
		if err := ctx.Err(); err != nil {
			return err
		}
		err := object.Save(ctx, archive)
		if errors.Is(err, files.ErrObjectLost) {
			// The pause ends with its connection, and the file may have been deleted since.
			if err := pause.Check(ctx); err != nil {
				return fmt.Errorf("the connection to the database broke during the backup: %w", err)
			}
		} else {
			end.Objects++
		}
		if errors.Is(err, files.ErrObjectLost) || errors.Is(err, files.ErrObjectChanged) {
			end.Faults++
			s.Fault(fmt.Errorf("%s %w", object.Key, err))
		} else if err != nil {
			return fmt.Errorf("save %s: %w", object.Key, err)
		}
		done += object.Size
		s.Progress("saving files", done, total)
	}
	return nil
}
