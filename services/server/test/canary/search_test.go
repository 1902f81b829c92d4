package canary_test

import (
	"archive/zip"
	"bytes"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	h "example.com/bothy/services/server/test/harness"
)

// The places that are no table of Bothy.
const (
	store      = "the store"
	serverLog  = "the log"
	statistics = "pg_stats"
	endedJobs  = "ended_jobs"
)

// keepEndedJobs keeps the jobs that the harness deletes, as River does for a while.
func keepEndedJobs(s *h.Server) {
	s.Exec("CREATE TABLE " + endedJobs + " (job text)")
	s.Exec("CREATE RULE keep AS ON DELETE TO river_job DO ALSO INSERT INTO " + endedJobs + " VALUES (OLD::text)")
}

// dump is all that an instance holds, in lower case, by place.
type dump map[string][]byte

func takeDump(s *h.Server) dump {
	ctx := s.T.Context()
	d := dump{serverLog: []byte(s.Log()), store: nil}
	tables := h.Scalar[[]string](s, `SELECT array_agg(oid::regclass::text) FROM pg_class WHERE relkind IN ('r', 'm')
		AND relnamespace::regnamespace::text NOT IN ('pg_catalog', 'information_schema')`)
	require.Contains(s.T, tables, "river_job")
	require.NoError(s.T, pgx.BeginFunc(ctx, s.Pool, func(tx pgx.Tx) error {
		// Otherwise a bytea column shows as hex.
		_, err := tx.Exec(ctx, "SET LOCAL bytea_output = 'escape'")
		require.NoError(s.T, err)
		for _, table := range append(tables, statistics) {
			var rows string
			query := "SELECT coalesce(string_agg(t::text, ' '), '') FROM " + table + " t"
			require.NoError(s.T, tx.QueryRow(ctx, query).Scan(&rows))
			d[table] = []byte(rows)
		}
		return nil
	}))
	for _, key := range s.Stored() {
		content, err := os.ReadFile(filepath.Join(s.Config.File.FS.Root, key))
		require.NoError(s.T, err)
		d[store] = slices.Concat(d[store], []byte(key), unpack(s, content))
	}
	for place, content := range d {
		d[place] = bytes.ToLower(content)
	}
	return d
}

// unpack returns content and, if that is a zip, also what is in it, to any depth.
func unpack(s *h.Server, content []byte) []byte {
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return content
	}
	for _, file := range archive.File {
		entry, err := file.Open()
		require.NoError(s.T, err)
		inner, err := io.ReadAll(entry)
		require.NoError(s.T, err)
		content = slices.Concat(content, unpack(s, inner))
	}
	return content
}

// find returns the places that hold a word.
func (d dump) find(word string) (places []string) {
	for place, content := range d {
		if bytes.Contains(content, []byte(word)) {
			places = append(places, place)
		}
	}
	slices.Sort(places)
	return places
}
