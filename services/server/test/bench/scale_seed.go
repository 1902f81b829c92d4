package main

import (
	"context"
	"fmt"
	"runtime"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"
)

// seededTable is a table with the function that adds its rows for new messages.
type seededTable struct {
	name string
	fill func(context.Context, *pgx.Conn, []seededMessage) error
}

// growTo writes messages until there are total, with all that the server would
// have stored for them. No server may be running.
func (h *history) growTo(ctx context.Context, total int) error {
	began := time.Now()
	added := h.extend(total)
	// The slowest come first, so that the cores finish together.
	tables := []seededTable{
		{"search_documents", h.copyDocuments}, {"event_log", h.copyEvents}, {"messages", h.copyMessages},
		{"read_states", h.copyReadStates}, {"mentions", h.copyMentions}, {"threads", h.putThreads},
	}
	err := h.inParallel(ctx, tables, func(ctx context.Context, db *pgx.Conn, t seededTable) error {
		return t.load(ctx, db, added)
	})
	if err != nil {
		return err
	}
	// Only now: while another load is open, VACUUM cannot mark pages as visible to all.
	err = h.inParallel(ctx, tables, func(ctx context.Context, db *pgx.Conn, t seededTable) error {
		return execAll(ctx, db, "VACUUM (ANALYZE) "+t.name)
	})
	if err != nil {
		return err
	}
	head := h.state.eventsBefore + int64(total)
	err = execAll(ctx, h.site.db,
		fmt.Sprintf(`UPDATE event_counter SET last_seq = %d`, head),
		fmt.Sprintf(`UPDATE event_followers SET seq = %d`, head),
		`ANALYZE principals, tokens, channels, grants`,
		`CHECKPOINT`, // Otherwise it would fall into a measured window.
	)
	if err != nil {
		return err
	}
	var size string
	if err := h.site.db.QueryRow(ctx, `SELECT pg_size_pretty(pg_database_size(current_database()))`).
		Scan(&size); err != nil {
		return err
	}
	fmt.Fprintf(h.site.report.out,
		"  %s messages, %s, seeded in %s\n", humanize.Comma(int64(total)), size, time.Since(began).Round(time.Second))
	return nil
}

// inParallel runs work for each table on a connection of its own, one table a core.
func (h *history) inParallel(
	ctx context.Context,
	tables []seededTable,
	work func(context.Context, *pgx.Conn, seededTable) error,
) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.NumCPU())
	for _, t := range tables {
		group.Go(func() error {
			db, err := pgx.Connect(ctx, h.site.url)
			if err != nil {
				return err
			}
			defer func() { _ = db.Close(ctx) }()
			return work(ctx, db, t)
		})
	}
	return group.Wait()
}

const plainIndexes = `
SELECT indexrelid::regclass::text, pg_get_indexdef(indexrelid), ARRAY(
    SELECT format('ALTER INDEX %s ALTER %s SET STATISTICS %s', indexrelid::regclass, attnum, attstattarget)
    FROM pg_attribute WHERE attrelid = indexrelid AND attstattarget >= 0)
FROM pg_index WHERE indrelid = $1::regclass AND NOT indisunique`

// load fills the table without its foreign keys and plain indexes, since
// building an index once is much quicker than keeping it up.
func (t seededTable) load(ctx context.Context, db *pgx.Conn, added []seededMessage) error {
	before := []string{
		`SET session_replication_role = replica`, `SET maintenance_work_mem = '256MB'`,
		`SET max_parallel_maintenance_workers = 0`, // The other tables have the other cores.
		// Dropping an index locks the table until the commit, which keeps autovacuum away.
		`BEGIN`,
	}
	var after []string
	rows, err := db.Query(ctx, plainIndexes, t.name)
	if err != nil {
		return err
	}
	var name, definition string
	var statistics []string
	_, err = pgx.ForEachRow(rows, []any{&name, &definition, &statistics}, func() error {
		before, after = append(before, "DROP INDEX "+name), append(append(after, definition), statistics...)
		return nil
	})
	if err != nil {
		return err
	}
	if err := execAll(ctx, db, before...); err != nil {
		return err
	}
	if err := t.fill(ctx, db, added); err != nil {
		return err
	}
	return execAll(ctx, db, append(after, `COMMIT`)...)
}
