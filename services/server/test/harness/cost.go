package harness

import (
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// RowsRead returns how many rows of a table PostgreSQL reads for the node during fn, through any
// index or without one. Unlike a time, that shows in a test whether a request reads too much.
// It first brings the planner's statistics up to date. The node must be otherwise idle.
func (s *Server) RowsRead(table string, fn func()) int {
	s.T.Helper()
	return s.countDuring(
		`(seq_tup_read + (SELECT sum(idx_tup_read) FROM pg_stat_user_indexes i WHERE i.relid = t.relid))::bigint`,
		table, fn)
}

// RowsFetched is RowsRead without the rows for which an index was enough.
func (s *Server) RowsFetched(table string, fn func()) int {
	s.T.Helper()
	return s.countDuring("seq_tup_read + idx_tup_fetch", table, fn)
}

// countDuring returns by how much an expression on pg_stat_user_tables grows during fn.
func (s *Server) countDuring(counter, table string, fn func()) int {
	s.T.Helper()
	s.Exec("ANALYZE")
	before := s.countSoFar(counter, table)
	fn()
	return s.countSoFar(counter, table) - before
}

func (s *Server) countSoFar(counter, table string) int {
	s.T.Helper()
	// A session keeps its counts to itself for up to ten seconds. Right after a
	// write, the notification of it may be using the very session that has counted.
	require.Eventually(s.T, func() bool {
		idle := s.Pool.AcquireAllIdle(s.T.Context())
		all := len(idle) == int(s.Pool.Stat().TotalConns())
		for _, conn := range idle {
			_, err := conn.Exec(s.T.Context(), "SELECT pg_stat_force_next_flush()")
			conn.Release()
			assert.NoError(s.T, err)
		}
		return all
	}, time.Minute, time.Millisecond)
	return Scalar[int](s, "SELECT "+counter+" FROM pg_stat_user_tables t WHERE relname = $1", table)
}
