package harness

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
)

// RoundTrips returns what the node sends to the database during fn: for each
// round trip, the names of its queries. The node must be otherwise idle.
func (s *Server) RoundTrips(fn func()) [][]string {
	s.statements.restart(true)
	fn()
	return s.statements.restart(false)
}

// CountQueries returns how often the node has got the answer to the query of that name during fn.
func (s *Server) CountQueries(name string, fn func()) (count int) {
	s.RoundTrips(func() {
		fn()
		s.statements.mu.Lock()
		defer s.statements.mu.Unlock()
		for _, answered := range s.statements.answered {
			if answered == name {
				count++
			}
		}
	})
	return count
}

// AwaitQuery calls start, and returns once the node has the answer to the query of that name.
func (s *Server) AwaitQuery(name string, start func()) {
	s.T.Helper()
	s.RoundTrips(func() {
		start()
		require.Eventually(s.T, func() bool {
			s.statements.mu.Lock()
			defer s.statements.mu.Unlock()
			return slices.Contains(s.statements.answered, name)
		}, time.Minute, time.Millisecond)
	})
}

type statementLog struct {
	mu        sync.Mutex
	recording bool
	trips     [][]string
	// answered names the queries of those trips that have returned.
	answered []string
}

var queryName = regexp.MustCompile(`^(?:-- name: )?(\w+)`)

func (l *statementLog) restart(recording bool) (trips [][]string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	trips, l.trips, l.answered, l.recording = l.trips, nil, nil, recording
	return trips
}

type tripKey struct{}

func (l *statementLog) record(ctx context.Context, statements ...string) context.Context {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.recording {
		return ctx
	}
	var names []string
	for _, statement := range statements {
		if match := queryName.FindStringSubmatch(statement); match != nil {
			names = append(names, match[1])
		}
	}
	// At any time a new connection is set up, the listener starts, the heartbeat is
	// written, the lease is renewed, or the other processes are notified.
	background := func(name string) bool {
		return name == "LISTEN" || name == "RenewLease" || name == "Notify" || strings.HasSuffix(name, "Heartbeat")
	}
	if len(names) > 0 && !slices.ContainsFunc(names, background) {
		l.trips = append(l.trips, names)
	}
	return context.WithValue(ctx, tripKey{}, names)
}

func (l *statementLog) recordAnswer(ctx context.Context) {
	if names, ok := ctx.Value(tripKey{}).([]string); ok {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.answered = append(l.answered, names...)
	}
}

func (l *statementLog) TraceQueryStart(ctx context.Context, _ *pgx.Conn, data pgx.TraceQueryStartData) context.Context {
	return l.record(ctx, data.SQL)
}

func (l *statementLog) TraceBatchStart(ctx context.Context, _ *pgx.Conn, data pgx.TraceBatchStartData) context.Context {
	var statements []string
	for _, query := range data.Batch.QueuedQueries {
		statements = append(statements, query.SQL)
	}
	return l.record(ctx, statements...)
}

func (l *statementLog) TraceQueryEnd(ctx context.Context, _ *pgx.Conn, _ pgx.TraceQueryEndData) {
	l.recordAnswer(ctx)
}

func (l *statementLog) TraceBatchEnd(ctx context.Context, _ *pgx.Conn, _ pgx.TraceBatchEndData) {
	l.recordAnswer(ctx)
}

func (*statementLog) TraceBatchQuery(context.Context, *pgx.Conn, pgx.TraceBatchQueryData) {}
