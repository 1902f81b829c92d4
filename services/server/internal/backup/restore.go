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
	filesapp "example.com/bothy/services/server/internal/modules/files/app"
	"example.com/bothy/services/server/internal/platform/config"
	"example.com/bothy/services/server/internal/platform/pg"
)

// unfinishedTable exists from the first write of a restore to its last. A
// restore takes several transactions, and a server that started between two of
// them would execute runs again.
const unfinishedTable = "bothy_restore_unfinished"

// A server that has just been stopped gets this long for its connections to end.
const (
	leaveAttempts = 20
	leavePause    = 100 * time.Millisecond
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
	Config   config.Config
	Progress Progress
	// TakeOver allows a store that belongs to another instance.
	TakeOver bool
	// Settle lets the modules deal with what was going on at the time of the backup.
	Settle func(context.Context) error
}

// Restore makes the target the instance that the archive holds. The target must
// have no accounts, or be what a failed restore has left.
func (a *Archive) Restore(ctx context.Context, to Target) error {
	conn, disconnect, err := connect(ctx, to.Pool)
	if err != nil {
		return err
	}
	defer disconnect()
	store, err := openStore(to.Config.File)
	if err != nil {
		return err
	}
	if err := refuseInstance(ctx, conn); err != nil {
		return err
	}
	instanceID, err := instanceIDFor(ctx, conn)
	if err != nil {
		return err
	}
	if err := a.refuseUsedStore(ctx, store, to, instanceID); err != nil {
		return err
	}
	if err := claim(ctx, conn, to.Pool, instanceID); err != nil {
		return err
	}
	// The mark comes before the objects, or the previous owner could still delete one that was just restored.
	if err := filesapp.WriteMark(ctx, store, to.Config, instanceID); err != nil {
		return err
	}
	if err := migrateTo(ctx, to.Pool, a.Schema); err != nil {
		return err
	}
	load := func(tx pgx.Tx) error { return a.load(ctx, tx, store, to.Progress) }
	if err := pgx.BeginFunc(ctx, conn, load); err != nil {
		return err
	}
	if err := pg.Migrate(ctx, to.Pool); err != nil {
		return err
	}
	if a.WithFiles {
		if err := filesapp.ForgetParts(ctx, conn); err != nil {
			return err
		}
	}
	if err := filesapp.SetStoreOwner(ctx, conn, to.Config.File, instanceID); err != nil {
		return err
	}
	if err := filesapp.HandOverStore(to.Config); err != nil {
		return err
	}
	if err := to.Settle(ctx); err != nil {
		return err
	}
	_, err = conn.Exec(ctx, `DROP TABLE `+unfinishedTable)
	return err
}

// claim marks the database as being restored and drops our tables, which hold nothing of value.
// It notes the id of the new instance for another try.
func claim(ctx context.Context, conn *pgx.Conn, pool *pgxpool.Pool, instanceID ids.ID) error {
	pool.Reset()
	if err := awaitSolitude(ctx, conn); err != nil {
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

func awaitSolitude(ctx context.Context, conn *pgx.Conn) error {
	for range leaveAttempts {
		others, err := pg.UsedByOthers(ctx, conn)
		if err != nil || !others {
			return err
		}
		time.Sleep(leavePause)
	}
	return ErrInUse
}

func (a *Archive) load(ctx context.Context, tx pgx.Tx, store store, progress Progress) error {
	addKeys, err := clearForRows(ctx, tx, a.Tables)
	if err != nil {
		return err
	}
	summary, err := walk(ctx, a.content, visitor{
		rows: func(table string, gzipped io.Reader) error { return loadRows(ctx, tx, table, a.Tables[table], gzipped) },
		object: func(key string, content *io.SectionReader) error {
			if err := store.Put(ctx, key, content, content.Size()); err != nil {
				return fmt.Errorf("store %s: %w", key, err)
			}
			return nil
		},
		progress: func(done int64) { progress("restoring", done, a.content.Size()) },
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
