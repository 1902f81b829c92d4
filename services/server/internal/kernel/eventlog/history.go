package eventlog

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/jackc/pgx/v5/pgconn"

	"example.com/bothy/services/server/internal/kernel/eventlog/sqlcgen"
	"example.com/bothy/services/server/internal/kernel/txn"
)

// Discontinuity says that the database may no longer hold what this process has read from it.
type Discontinuity struct {
	// EventsLost is set if it certainly does not, for the first process that can tell.
	EventsLost bool
}

// WatchHistory makes the process notice when the database goes back in time, as
// it does when a lagging standby is promoted or a snapshot of its disk is started.
//
// Counters cannot show that, since they catch up. But the server is then another
// one, and can be reached only through a new connection. So each connection is
// checked once, before its first use, and a request pays nothing. The database
// records the server that it was last used on, and where the log ended when that
// server took over. A new epoch begins if the timeline is another one, or if this
// process has seen an event beyond that end. A plain restart keeps the epoch.
//
// If the process has used another server before, or events are lost, handle runs
// in the unit of work that records it. No other query reaches the server earlier.
func (l *Log) WatchHistory(handle func(context.Context, Discontinuity) error) {
	l.db.CheckConnections(func(ctx context.Context) error {
		if err := l.checkHistory(ctx, handle); err != nil {
			return fmt.Errorf("check whether the database has gone back in time: %w", err)
		}
		return nil
	})
}

// server identifies one run of one PostgreSQL.
type server struct {
	// timeline changes with a promotion, a recovery to a point in time, and a dump that is loaded.
	timeline string
	started  string
}

// observed is what a process knows of the database.
type observed struct {
	server server
	// seq is the newest event that the process has seen on that server.
	seq int64
}

// differsFrom reports whether the process has used a server before, and not this one.
func (o observed) differsFrom(now server) bool { return o.server != server{} && o.server != now }

// witness keeps what the process has observed.
type witness struct {
	mu sync.Mutex
	observed
}

func (w *witness) get() observed {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.observed
}

func (w *witness) sawEvent(seq int64) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.seq = max(w.seq, seq)
}

// replace starts afresh on a server, unless the check of another connection has done so already.
func (w *witness) replace(before observed, now server) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.server == before.server {
		w.observed = observed{server: now}
	}
}

func (l *Log) checkHistory(ctx context.Context, handle func(context.Context, Discontinuity) error) error {
	// This is taken first, so that the log can only have grown by the time it is read.
	before := l.witness.get()
	now, recorded, lastSeq, err := l.identifyServer(ctx)
	if err != nil {
		return err
	}
	moved := before.differsFrom(now)
	if moved || recorded != now || lastSeq < before.seq {
		err := l.db.Run(ctx, func(ctx context.Context) error { return l.adopt(ctx, before, now, handle) })
		if err != nil {
			return err
		}
	} else if before.server == now {
		return nil
	}
	l.witness.replace(before, now)
	if moved {
		l.db.Reconnect() // Other connections may still lead to the former server.
	}
	return nil
}

// adopt records the server, and begins a new epoch if cursors may point into a lost history.
func (l *Log) adopt(
	ctx context.Context, before observed, now server, handle func(context.Context, Discontinuity) error,
) error {
	if err := l.queries.LockHistory(ctx); err != nil {
		return err
	}
	row, err := l.queries.History(ctx)
	if err != nil {
		return err
	}
	record := sqlcgen.SetHistoryParams{
		Timeline: now.timeline, ServerStarted: now.started, ResumedSeq: row.ResumedSeq, LossHandled: row.LossHandled,
	}
	if (server{row.Timeline, row.ServerStarted}) != now {
		record.ResumedSeq, record.LossHandled = row.LastSeq, false
	}
	moved := before.differsFrom(now)
	lost := before.seq > row.LastSeq
	if moved {
		lost = before.seq > record.ResumedSeq && !record.LossHandled
	}
	record.LossHandled = record.LossHandled || lost
	if moved || lost {
		if err := handle(ctx, Discontinuity{EventsLost: lost}); err != nil {
			return err
		}
	}
	if lost || row.Timeline != "" && row.Timeline != now.timeline {
		if err := l.NewEpoch(ctx); err != nil {
			return err
		}
	}
	return l.queries.SetHistory(ctx, record)
}

const (
	// identifyQuery takes an expression for the timeline. The table's oid shows a dump that was loaded.
	identifyQuery = `
		SELECT concat_ws(' ', %s, 'event_counter'::regclass::oid), %s, timeline, server_started, last_seq
		FROM event_counter`
	serverStarted = `extract(epoch FROM pg_postmaster_start_time())::text`
	// The name of a WAL file begins with the timeline. The control file learns of it only at the next checkpoint.
	walTimeline = `(pg_control_system()).system_identifier, left(pg_walfile_name(pg_current_wal_lsn()), 8)`
)

// identifyServer returns the server that answers, the one that the database has on record, and the end of the log.
func (l *Log) identifyServer(ctx context.Context) (now, recorded server, lastSeq int64, err error) {
	ask := func(timeline string) error {
		return l.db.QueryRow(ctx, fmt.Sprintf(identifyQuery, timeline, serverStarted)).
			Scan(&now.timeline, &now.started, &recorded.timeline, &recorded.started, &lastSeq)
	}
	err = ask(walTimeline)
	if _, refused := errors.AsType[*pgconn.PgError](err); refused && !txn.Transient(err) {
		// A hosted database may withhold those functions. Each of its restarts then has to count as a failover.
		err = ask(serverStarted)
	}
	return now, recorded, lastSeq, err
}
