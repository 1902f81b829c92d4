package pg

import (
	"context"
	"crypto/tls"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
)

// abandonedAfter is how long a question must have gone unanswered for us to
// assume that the server will not see the connection close either.
const abandonedAfter = time.Second

// watchForSilence gives every connection of config a watchdog.
//
// A relay or a firewall can stop forwarding and leave a connection open. Whoever
// waits on it without a deadline, as River and every background loop may, would
// wait for ever. A plain time limit would also end slow statements, such as those
// of a migration or a backup. So once a connection has been silent for the limit,
// the watchdog asks the server, on a new connection, whether that session is
// working. If it is not, or if the server does not answer, the connection is
// closed and the session ended, which frees its locks.
func watchForSilence(config *pgx.ConnConfig, limit time.Duration) {
	unwatched := config.Config.Copy()
	config.DialFunc = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := unwatched.DialFunc(ctx, network, address)
		if err != nil {
			return nil, err
		}
		w := &watchedConn{Conn: conn, server: unwatched, limit: limit, opened: time.Now(), closed: make(chan struct{})}
		go w.watch(context.WithoutCancel(ctx))
		return w, nil
	}
	// Reads are timed here and not on the socket, where pgx may leave one pending while nobody waits.
	config.BuildFrontend = func(reader io.Reader, writer io.Writer) *pgproto3.Frontend {
		stream := watchedStream{reader, writer, watchedOf(writer)}
		return unwatched.BuildFrontend(stream, stream)
	}
}

// watchedOf returns the watchedConn that carries conn, or nil if it has no watchdog.
func watchedOf(conn io.Writer) *watchedConn {
	if encrypted, ok := conn.(*tls.Conn); ok {
		conn = encrypted.NetConn()
	}
	watched, _ := conn.(*watchedConn)
	return watched
}

// watchedConn is a socket with a watchdog. Its times count from opened, which keeps them monotonic.
type watchedConn struct {
	net.Conn
	// server reaches the same database without a watchdog.
	server *pgconn.Config
	limit  time.Duration
	opened time.Time
	// session is the session's name, once it has one.
	session atomic.Pointer[string]

	// waiting counts the reads and writes under way, and progress is when one last began or ended.
	waiting  atomic.Int32
	progress atomic.Int64
	// asked is the time of the first write since the last answer, or zero.
	asked atomic.Int64

	closed    chan struct{}
	closeOnce sync.Once
}

// Close implements net.Conn.
func (w *watchedConn) Close() error {
	w.closeOnce.Do(func() { close(w.closed) })
	return w.Conn.Close()
}

func (w *watchedConn) now() int64 { return int64(time.Since(w.opened)) }

func (w *watchedConn) note(waiting int32) {
	w.progress.Store(w.now())
	w.waiting.Add(waiting)
}

// silence returns how long a read or a write has been waiting.
func (w *watchedConn) silence() time.Duration {
	if w.waiting.Load() == 0 {
		return 0
	}
	return time.Duration(w.now() - w.progress.Load())
}

func (w *watchedConn) watch(ctx context.Context) {
	for pause := w.limit; ; {
		select {
		case <-w.closed:
			if asked := w.asked.Load(); asked != 0 && time.Duration(w.now()-asked) >= abandonedAfter {
				w.endSession(ctx)
			}
			return
		case <-time.After(pause):
		}
		if pause = w.limit - w.silence(); pause > 0 {
			continue
		}
		// The silence is measured again, because the answer may have come while the server was asked.
		if !w.serverIsWorking(ctx) && w.silence() >= w.limit {
			_ = w.Close() // Whoever waits gets the error.
			w.endSession(ctx)
			return
		}
		pause = w.limit
	}
}

// serverIsWorking reports whether the session is busy with a statement, or has only just finished one.
func (w *watchedConn) serverIsWorking(ctx context.Context) bool {
	found, err := w.findSession(ctx, `
		SELECT FROM pg_stat_activity WHERE application_name = $1
			AND (wait_event_type IS DISTINCT FROM 'Client' OR state_change > now() - interval '2 seconds')`)
	// A server that has no connection to spare is there, and may well be working.
	return found || hasState(err, tooManyConnections)
}

func (w *watchedConn) endSession(ctx context.Context) {
	// If the server cannot be reached, its own time limits end the session.
	_, _ = w.findSession(ctx, `SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = $1`)
}

// findSession runs a query about the session on a new connection, and reports whether it gave a row.
func (w *watchedConn) findSession(ctx context.Context, query string) (bool, error) {
	session := w.session.Load()
	if session == nil {
		return false, nil
	}
	ctx, cancel := context.WithTimeout(ctx, w.server.ConnectTimeout)
	defer cancel()
	conn, err := pgconn.ConnectConfig(ctx, w.server)
	if err != nil {
		return false, err
	}
	defer func() { _ = conn.Close(ctx) }()
	result := conn.ExecParams(ctx, query, [][]byte{[]byte(*session)}, nil, nil, nil).Read()
	return result.CommandTag.RowsAffected() > 0, result.Err
}

// watchedStream tells the watchdog of each read and write of the protocol.
type watchedStream struct {
	reader io.Reader
	writer io.Writer
	conn   *watchedConn
}

// Read implements io.Reader.
func (s watchedStream) Read(p []byte) (int, error) {
	s.conn.note(+1)
	defer s.conn.note(-1)
	n, err := s.reader.Read(p)
	if n > 0 {
		s.conn.asked.Store(0)
	}
	return n, err
}

// Write implements io.Writer.
func (s watchedStream) Write(p []byte) (int, error) {
	s.conn.note(+1)
	defer s.conn.note(-1)
	s.conn.asked.CompareAndSwap(0, s.conn.progress.Load())
	return s.writer.Write(p)
}
