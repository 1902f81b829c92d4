package backup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/files"
	"example.com/bothy/services/server/internal/platform/pg"
)

// unfinishedTable exists from the first write of a restore to its last. A
// restore takes several transactions, and a server that started between two of
// them would execute runs again.
const unfinishedTable = "bothy_restore_unfinished"

// A server that has just been stopped gets this long for its connections to end.
const (
	disconnectChecks = 20
	disconnectPause  = 100 * time.Millisecond
)

// Why a database is refused.
var (
	ErrInstanceExists = errors.New(
		"the database already holds an instance, which restore never overwrites: choose an empty data_dir or database",
	)
	ErrInUse      = errors.New("another process is using the database: stop `bothy serve` first")
	ErrUnfinished = errors.New(
		"a restore into this database has not finished: wait for it, or run `bothy restore` again",
	)
)

// Target is where an archive is restored.
type Target struct {
	Pool     *pgxpool.Pool
	Files    files.Backup
	Progress Progress
	// TakeOver allows a store that belongs to another instance.
	TakeOver bool
	// AfterRestore lets the modules deal with what was going on at the time of the backup.
	AfterRestore func(context.Context) error
}

// Restore makes the target the instance that the archive holds. The target must
// have no accounts, or be what a failed restore has left.
func (a *Archive) Restore(ctx context.Context, to Target) error {
	conn, disconnect, err := connect(ctx, to.Pool)
	if err != nil {
		return err
	}
	defer disconnect()
	if err := refuseInstance(ctx, conn); err != nil {
		return err
	}
	instanceID, err := instanceIDFor(ctx, conn, to.Files)
	if err != nil {
		return err
	}
	if err := a.refuseUsedStore(ctx, to, instanceID); err != nil {
		return err
	}
	if err := beginRestore(ctx, conn, to.Pool, instanceID); err != nil {
		return err
	}
	// The mark comes before the objects, or the previous owner could still delete one that was just restored.
	if err := to.Files.MarkStore(ctx, instanceID); err != nil {
		return err
	}
	if err := migrateTo(ctx, to.Pool, a.Schema); err != nil {
		return err
	}
	load := func(tx pgx.Tx) error { return a.load(ctx, tx, to) }
	if err := pgx.BeginFunc(ctx, conn, load); err != nil {
		return err
	}
	if err := pg.Migrate(ctx, to.Pool); err != nil {
		return err
	}
	if err := to.Files.FinishRestore(ctx, conn, instanceID, a.WithFiles); err != nil {
		return err
	}
	if err := to.AfterRestore(ctx); err != nil {
		return err
	}
	_, err = conn.Exec(ctx, `DROP TABLE `+unfinishedTable)
	return err
}

// beginRestore marks the database as being restored and drops our tables, which hold nothing of value.
// It notes the id of the new instance for another try.
func beginRestore(ctx context.Context, conn *pgx.Conn, pool *pgxpool.Pool, instanceID ids.ID) error {
	pool.Reset()
	if err := waitForOthersToDisconnect(ctx, conn); err != nil {
		return err
	}
	// Again, since a server that was still running may have got its first owner.
	if err := refuseInstance(ctx, conn); err != nil {
		return err
	}
	_, err := conn.Exec(ctx, `CREATE TABLE IF NOT EXISTS `+unfinishedTable+` ();
		COMMENT ON TABLE `+unfinishedTable+` IS '`+instanceID.String()+`';
		DROP TABLE IF EXISTS `+versionTable+`, `+quoted(ours().tables)+`;
		DROP FUNCTION IF EXISTS `+quoted(ours().functions))
	return err
}

func refuseInstance(ctx context.Context, conn *pgx.Conn) error {
	if unfinished, err := tableExists(ctx, conn, unfinishedTable); err != nil || unfinished {
		return err
	}
	migrated, err := tableExists(ctx, conn, versionTable)
	if err != nil {
		return err
	}
	var taken []string
	if err := conn.QueryRow(ctx, `SELECT array(SELECT name FROM unnest($1::text[]) name WHERE to_regclass(name) IS NOT NULL)`, ours().tables).
		Scan(&taken); err != nil {
		return err
	}
	if len(taken) == 0 {
		return nil
	} else if !migrated {
		return fmt.Errorf("the database has a table %q of another program: choose an empty database", taken[0])
	}
	// The package's service creates an instance as soon as it is installed.
	// Nothing can be written to one before it has an account.
	var used bool
	if err := conn.QueryRow(ctx, `SELECT EXISTS (SELECT FROM principals)`).Scan(&used); err != nil || !used {
		return err
	}
	return ErrInstanceExists
}

// waitForOthersToDisconnect fails with ErrInUse if another process stays connected to the database.
func waitForOthersToDisconnect(ctx context.Context, conn *pgx.Conn) error {
	for range disconnectChecks {
		others, err := pg.UsedByOthers(ctx, conn)
		if err != nil || !others {
			return err
		}
		time.Sleep(disconnectPause)
	}
	return ErrInUse
}

func (a *Archive) load(ctx context.Context, tx pgx.Tx, to Target) error {
	addKeys, err := clearForRows(ctx, tx, a.Tables)
	if err != nil {
		return err
	}
	summary, err := walk(ctx, a.content, visitor{
		rows: func(table string, gzipped io.Reader) error { return loadRows(ctx, tx, table, a.Tables[table], gzipped) },
		object: func(key string, content *io.SectionReader) error {
			if err := to.Files.PutObject(ctx, key, content); err != nil {
				return fmt.Errorf("store %s: %w", key, err)
			}
			return nil
		},
		progress: func(done int64) { to.Progress("restoring", done, a.content.Size()) },
	})
	if err != nil {
		return err
	}
	if summary.SHA256 != a.SHA256 {
		return fmt.Errorf("%w: it has changed since it was verified", ErrDamaged)
	}
	_, err = tx.Exec(ctx, addKeys+"ANALYZE "+quoted(sortedNames(a.Tables)))
	return err
}

func refuseUnfinished(ctx context.Context, conn *pgx.Conn) error {
	unfinished, err := tableExists(ctx, conn, unfinishedTable)
	if unfinished {
		return ErrUnfinished
	}
	return err
}
