package backup

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
)

// chunkBytes of rows make one entry. tar needs the size of an entry before its
// content, so this much is held in memory.
const chunkBytes = 8 << 20

// savedEmpty are the tables that are saved without their rows.
var savedEmpty = []string{
	// With that key and the ids of credentials, whoever has an archive could read the files of the running instance.
	// A restored instance makes a new key.
	"ticket_key",
	// An archive does not hold the zips, which are copies that are kept for a short time.
	"exports", "export_sources",
}

// dumpRows writes the tables as tx sees them, and returns the number of rows.
func dumpRows(
	ctx context.Context,
	tx pgx.Tx,
	archive *writer,
	tables map[string][]string,
	progress Progress,
) (rows int64, err error) {
	for i, table := range sortedNames(tables) {
		source := copyTarget(table, tables[table])
		if slices.Contains(savedEmpty, table) {
			source = "(SELECT WHERE false)"
		}
		chunks := &chunker{archive: archive, table: table}
		copied, err := tx.Conn().PgConn().CopyTo(ctx, chunks, "COPY "+source+" TO STDOUT")
		if err == nil {
			err = chunks.flush()
		}
		if err != nil {
			return 0, fmt.Errorf("save the table %s: %w", table, err)
		}
		rows += copied.RowsAffected()
		progress("saving the database", int64(i+1), int64(len(tables)))
	}
	return rows, nil
}

// chunker gets one row with each Write, so every entry holds whole rows.
type chunker struct {
	archive *writer
	table   string
	rows    bytes.Buffer
	written int
}

func (c *chunker) Write(row []byte) (int, error) {
	c.rows.Write(row)
	if c.rows.Len() < chunkBytes {
		return len(row), nil
	}
	return len(row), c.flush()
}

func (c *chunker) flush() error {
	if c.rows.Len() == 0 {
		return nil
	}
	// The level is valid, and a buffer takes every write.
	var packed bytes.Buffer
	packer, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	_, _ = c.rows.WriteTo(packer)
	_ = packer.Close()
	c.written++
	return c.archive.add(fmt.Sprintf("%s%s/%06d.gz", databaseFolder, c.table, c.written), packed.Bytes())
}

// clearForRows empties the tables of what migrations have put there, and drops
// their foreign keys, which form circles. It returns the statements that bring
// those back and thereby check every reference.
func clearForRows(ctx context.Context, tx pgx.Tx, tables map[string][]string) (addKeys string, err error) {
	existing, err := storedColumns(ctx, tx)
	if err != nil {
		return "", err
	}
	names := sortedNames(existing)
	if !slices.Equal(names, sortedNames(tables)) {
		return "", fmt.Errorf("%w: its tables are not those of its schema", ErrDamaged)
	}
	var dropKeys string
	err = tx.QueryRow(ctx, `
		SELECT coalesce(string_agg(format('ALTER TABLE %s DROP CONSTRAINT %I;', conrelid::regclass, conname), ''), ''),
		       coalesce(string_agg(format('ALTER TABLE %s ADD CONSTRAINT %I %s;', conrelid::regclass, conname, pg_get_constraintdef(oid)), '' ORDER BY oid), '')
		FROM pg_constraint WHERE contype = 'f' AND conrelid = ANY($1::text[]::regclass[])`, names).Scan(&dropKeys, &addKeys)
	if err != nil {
		return "", err
	}
	_, err = tx.Exec(ctx, dropKeys+"TRUNCATE "+quoted(names))
	return addKeys, err
}

func loadRows(ctx context.Context, tx pgx.Tx, table string, columns []string, gzipped io.Reader) error {
	rows, err := gzip.NewReader(gzipped)
	if err == nil {
		_, err = tx.Conn().PgConn().CopyFrom(ctx, rows, "COPY "+copyTarget(table, columns)+" FROM STDIN")
	}
	if err != nil {
		return fmt.Errorf("load the table %s: %w", table, err)
	}
	return nil
}

func copyTarget(table string, columns []string) string {
	return pgx.Identifier{table}.Sanitize() + " (" + quoted(columns) + ")"
}

func quoted(names []string) string {
	list := make([]string, len(names))
	for i, name := range names {
		list[i] = pgx.Identifier{name}.Sanitize()
	}
	return strings.Join(list, ", ")
}

func sortedNames(tables map[string][]string) []string { return slices.Sorted(maps.Keys(tables)) }
