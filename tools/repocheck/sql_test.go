package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestScanTables(t *testing.T) {
	t.Parallel()
	// Tables that are selected from are expected in capitals.
	for _, tc := range [][2]string{
		{`SELECT a.x, mentions FROM a, public.b AS c, "d" ORDER BY x, files`, "A B D"},
		{`SELECT 1 FROM a LEFT JOIN b USING (x, y) JOIN c ON c.x = ANY(ARRAY[p, q]), ONLY d`, "A B C D"},
		{`SELECT 1 FROM (a JOIN b ON true), LATERAL (SELECT x, y FROM c) s, d`, "A B C D"},
		{`SELECT 1 FROM unnest(@ids::uuid[]) WITH ORDINALITY AS u(id, n), a`, "A"},
		{`SELECT extract(epoch FROM x), y IS DISTINCT FROM z, 'FROM b', E'\' FROM c' /* FROM d */ FROM a`, "A"},
		{`SELECT 1 FROM a WHERE EXISTS (SELECT FROM b) UNION SELECT x, y FROM c FOR NO KEY UPDATE OF c SKIP LOCKED`, "A B C"},
		{`SELECT 1 FROM a JOIN b ON a.limit = b.x::timestamp with time zone, c`, "A B C"},
		{`SELECT 1 FROM (VALUES (1), (2)) v, (TABLE a) t`, "A"},
		{`INSERT INTO a (x, y) SELECT x, y FROM b ON CONFLICT (x) DO UPDATE SET y = 1, z = 2 RETURNING x, y`, "a B"},
		{`UPDATE a SET x = (SELECT 1 FROM b), y = 2 FROM c, d WHERE true`, "a B c d"},
		{`DELETE FROM a USING b, c RETURNING x, y`, "a b c"},
		{`MERGE INTO a USING b ON true WHEN MATCHED THEN UPDATE SET x = 1, y = 2`, "a b"},
		{`WITH RECURSIVE w(x, y) AS (SELECT 1, 2 FROM a), v AS MATERIALIZED (DELETE FROM b RETURNING *) SELECT * FROM w, v`, "A b"},
		{`SELECT * FROM (WITH w AS (SELECT 1 FROM a) SELECT * FROM w) s, b`, "A B"},
		{`TRUNCATE a, b; LOCK TABLE c IN SHARE MODE`, "a b c"},
	} {
		uses, withNames := scanTables(tokenize(tc[0]))
		var got []string
		for _, use := range uses {
			switch {
			case slices.Contains(withNames, use.name):
			case use.selected:
				got = append(got, strings.ToUpper(use.name))
			default:
				got = append(got, use.name)
			}
		}
		require.Equal(t, tc[1], strings.Join(got, " "), tc[0])
	}
}
