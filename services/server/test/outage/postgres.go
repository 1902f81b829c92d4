package outage

import (
	"context"
	"crypto/tls"
	"io/fs"
	"log/slog"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/platform/pgtest"
	"example.com/bothy/services/server/internal/platform/privatepg"
	"example.com/bothy/services/server/internal/platform/supervise"
	"example.com/bothy/services/server/internal/platform/supervise/supervisetest"
)

const (
	socketName = ".s.PGSQL.5432"
	// patience only keeps a broken server from hanging the test.
	patience = 2 * time.Minute
	poll     = 20 * time.Millisecond
)

// Postgres is a server of one test's own, from the installed programs. It is
// restarted if it dies, and stopped when the test ends.
type Postgres struct {
	t      testing.TB
	dir    string
	server *privatepg.Server
}

// StartPostgres starts a server with the empty database bothy.
func StartPostgres(t testing.TB) *Postgres {
	p := newPostgres(t)
	p.Start()
	return p
}

func newPostgres(t testing.TB) *Postgres {
	p := &Postgres{t: t, dir: supervisetest.Dir(t)}
	t.Cleanup(p.Stop)
	return p
}

// Start starts the server again after Stop, and returns once it answers.
func (p *Postgres) Start() {
	var err error
	p.server, err = privatepg.Start(p.t.Context(), privatepg.Options{
		DataDir: p.dir, BinDir: pgtest.BinDir(), Create: true, Logger: slog.New(slog.DiscardHandler),
	})
	require.NoError(p.t, err)
}

// Stop shuts the server down cleanly, if it runs.
func (p *Postgres) Stop() {
	if p.server != nil {
		require.NoError(p.t, p.server.Close())
		p.server = nil
	}
}

// URL reaches the server directly, until Stop.
func (p *Postgres) URL() string { return p.server.URL() }

// Address is the server's socket, until Stop.
func (p *Postgres) Address() Address {
	config, err := pgx.ParseConfig(p.URL())
	require.NoError(p.t, err)
	return Address{"unix", filepath.Join(config.Host, socketName)}
}

// Relay returns a new relay to the server, and the URL that leads through it.
func (p *Postgres) Relay() (*Relay, string) {
	dir := supervisetest.Dir(p.t)
	relay := StartRelay(p.t, Address{"unix", filepath.Join(dir, socketName)}, nil, p.Address())
	return relay, socketURL(dir)
}

// TLSRelay is Relay for clients that speak TLS, which the relay ends.
func (p *Postgres) TLSRelay() (*Relay, string) {
	withCertificate := httptest.NewTLSServer(nil)
	withCertificate.Close()
	config := &tls.Config{Certificates: withCertificate.TLS.Certificates, NextProtos: []string{"postgresql"}}
	listener, err := tls.Listen(AnyPort.Network, AnyPort.At, config)
	require.NoError(p.t, err)
	relay := relayFrom(p.t, listener, nil, p.Address())
	return relay, "postgres://bothy@" + relay.At + "/bothy?sslmode=require&sslnegotiation=direct"
}

func socketURL(dir string) string {
	return "postgres://bothy@/bothy?sslmode=disable&host=" + url.QueryEscape(dir)
}

// Ask runs a statement in a session of its own, and returns the first value of its result as text.
func (p *Postgres) Ask(statement string) string {
	p.t.Helper()
	value, err := p.try(statement)
	require.NoError(p.t, err, statement)
	return value
}

func (p *Postgres) try(statement string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	conn, err := pgx.Connect(ctx, p.URL())
	if err != nil {
		return "", err
	}
	defer func() { _ = conn.Close(ctx) }()
	result := conn.PgConn().ExecParams(ctx, statement, nil, nil, nil, nil).Read()
	if len(result.Rows) == 0 {
		return "", result.Err
	}
	return string(result.Rows[0][0]), result.Err
}

// Await returns once the SQL condition is true.
func (p *Postgres) Await(condition string) {
	p.t.Helper()
	require.Eventually(p.t, func() bool {
		value, _ := p.try("SELECT " + condition)
		return value == "t"
	}, patience, poll, condition)
}

// Set changes a setting of the whole server, and returns once new sessions have it.
func (p *Postgres) Set(name, value string) {
	p.t.Helper()
	p.Ask("ALTER SYSTEM SET " + name + " = '" + value + "'")
	p.Ask("SELECT pg_reload_conf()")
	p.Await("current_setting('" + name + "') = '" + value + "'")
}

// Kill ends the server with SIGKILL. awaitReturn waits until it has been restarted.
func (p *Postgres) Kill() (awaitReturn func()) {
	started := p.Ask("SELECT pg_postmaster_start_time()")
	require.NoError(p.t, syscall.Kill(p.postmaster(), syscall.SIGKILL))
	return func() { p.Await("pg_postmaster_start_time() <> '" + started + "'") }
}

// Freeze stops all processes of the server with SIGSTOP, until thaw is called or the test ends.
func (p *Postgres) Freeze() (thaw func()) {
	others := p.Ask("SELECT string_agg(pid::text, ' ') FROM pg_stat_activity WHERE pid <> pg_backend_pid()")
	pids := []int{p.postmaster()}
	for word := range strings.FieldsSeq(others) {
		pids = append(pids, p.number(word))
	}
	return Freeze(p.t, pids...)
}

func (p *Postgres) postmaster() int {
	content, err := os.ReadFile(filepath.Join(p.data(), "postmaster.pid"))
	require.NoError(p.t, err)
	return p.number(strings.Fields(string(content))[0])
}

func (p *Postgres) number(word string) int {
	number, err := strconv.Atoi(word)
	require.NoError(p.t, err)
	return number
}

func (p *Postgres) data() string { return filepath.Join(p.dir, "postgres", "data") }

// Snapshot returns a stopped copy of the running server, such as a snapshot of
// its disk would give. Started, it goes on in the same timeline.
func (p *Postgres) Snapshot() *Postgres { return p.copy() }

// Standby starts a server that streams from this one, and returns once it does.
func (p *Postgres) Standby() *Postgres {
	standby := p.copy("--write-recovery-conf")
	standby.Start()
	standby.Await("EXISTS (SELECT FROM pg_stat_wal_receiver WHERE status = 'streaming')")
	return standby
}

func (p *Postgres) copy(flags ...string) *Postgres {
	t, copied := p.t, newPostgres(p.t)
	program := filepath.Join(p.Ask("SELECT setting FROM pg_config WHERE name = 'BINDIR'"), "pg_basebackup")
	flags = append(flags, "--dbname", p.URL(), "--pgdata", copied.data(), "--checkpoint=fast", "--no-sync")
	output, err := exec.CommandContext(t.Context(), program, flags...).CombinedOutput() //nolint:gosec // Installed.
	require.NoError(t, err, "%s", output)
	account, err := supervise.AccountFor("postgres", filepath.Dir(p.data()))
	require.NoError(t, err)
	require.NoError(t, filepath.WalkDir(filepath.Dir(copied.data()), func(path string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		return account.Give(path)
	}))
	return copied
}

// StopStreaming lets a standby catch up with its primary, and then receive nothing more.
func (p *Postgres) StopStreaming(primary *Postgres) {
	p.Await("pg_last_wal_receive_lsn() >= '" + primary.Ask("SELECT pg_current_wal_flush_lsn()") + "'")
	p.Set("primary_conninfo", "")
	p.Await("NOT EXISTS (SELECT FROM pg_stat_wal_receiver)")
}

// Promote makes a standby the primary.
func (p *Postgres) Promote() { require.Equal(p.t, "t", p.Ask("SELECT pg_promote()")) }
