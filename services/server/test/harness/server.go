// Package harness runs the whole server in a test: real modules on a database
// of its own behind the real HTTP chain, with a clock and jobs that the test drives.
package harness

import (
	"bytes"
	"context"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/kernel/clock"
	"example.com/bothy/services/server/internal/kernel/txn"
	"example.com/bothy/services/server/internal/modules/files/adapters/clamd/clamdtest"
	"example.com/bothy/services/server/internal/platform/config"
	"example.com/bothy/services/server/internal/platform/pg"
	"example.com/bothy/services/server/internal/platform/pgtest"
	"example.com/bothy/services/server/internal/platform/supervise/supervisetest"
	"example.com/bothy/services/server/internal/platform/telemetry"
	"example.com/bothy/services/server/internal/wire"
)

// Main belongs in the TestMain of every package that uses the harness.
func Main(m *testing.M) { pgtest.Main(m) }

// Option changes how a server is built.
type Option func(*setup)

type setup struct {
	configure []func(*config.Config)
	prepare   []func(*wire.App)
	tune      []func(*wire.Options)
	live      bool
}

// Configure changes settings.
func Configure(change func(*config.Config)) Option {
	return func(s *setup) { s.configure = append(s.configure, change) }
}

// Subscribe adds a subscriber after those of the modules.
func Subscribe[E any](handle func(context.Context, E) error) Option {
	return func(s *setup) {
		s.prepare = append(s.prepare, func(app *wire.App) { txn.Subscribe(app.DB, "test", handle) })
	}
}

// Tune changes what the server is built from, such as its telemetry.
func Tune(change func(*wire.Options)) Option {
	return func(s *setup) { s.tune = append(s.tune, change) }
}

// Live runs jobs and the search index by themselves, on the real clock. It is
// for tests of clients, which cannot know when to call RunJobs.
func Live() Option { return func(s *setup) { s.live = true } }

// Server is one node.
type Server struct {
	*wire.App
	T    testing.TB
	URL  string
	Pool *pgxpool.Pool
	// Time is the clock of the server, unless that is Live.
	Time *clock.Fake
	// Clamd is the scanner, unless the test has configured another.
	Clamd *clamdtest.Fake
	// HTTP checks every answer against the OpenAPI file.
	HTTP *http.Client
	// Stop shuts the node down. The end of the test does so too.
	Stop func()

	setup      setup
	log        *lockedBuffer
	statements *statementLog
	contract   *contract
}

// NewServer starts a server on an empty instance.
func NewServer(t testing.TB, options ...Option) *Server {
	t.Helper()
	cfg, err := config.Load("", []string{"BOTHY_DATA_DIR=" + supervisetest.Dir(t)})
	require.NoError(t, err)
	s := &Server{T: t, Time: clock.NewFake(), Clamd: clamdtest.NewFake(t)}
	for _, option := range options {
		option(&s.setup)
	}
	cfg.Database.URL, cfg.Database.MaxConnections = pgtest.URL(t), 8
	cfg.Log.Level, cfg.RateLimit.Enabled, cfg.HTTP.ShutdownGrace = "debug", false, time.Second
	cfg.File.Scan.ClamdAddress, cfg.File.FS.MinFreeBytes = s.Clamd.Address(), 0
	if !s.setup.live {
		cfg.Run.SweepInterval = 1000 * time.Hour // so that moving the clock does not look like downtime
	}
	for _, change := range s.setup.configure {
		change(&cfg)
	}
	s.start(cfg)
	return s
}

// Node starts another process on the same database, files and clock. After
// Stop, that is a restart.
func (s *Server) Node() *Server {
	node := &Server{T: s.T, Time: s.Time, Clamd: s.Clamd, setup: s.setup}
	node.start(s.Config)
	return node
}

func (s *Server) start(cfg config.Config) {
	t := s.T
	ctx, cancel := context.WithCancel(context.Background())
	s.log, s.statements = &lockedBuffer{}, &statementLog{}
	logger := telemetry.NewLogger(s.log, cfg.Log)
	pool, err := pg.Open(ctx, pg.Options{
		URL: cfg.Database.URL, MaxConns: cfg.Database.MaxConnections, Tracer: s.statements,
		LockTimeout: cfg.Database.LockTimeout, SilenceTimeout: cfg.Database.SilenceTimeout,
	})
	require.NoError(t, err)
	providers, err := telemetry.Start(ctx, telemetry.Options{Logger: logger})
	require.NoError(t, err)
	options := wire.Options{
		Config:    cfg,
		Pool:      pool,
		Role:      wire.Role{API: true, Worker: true},
		Clock:     s.Time,
		Logger:    logger,
		Telemetry: providers,
	}
	if s.setup.live {
		options.Clock = clock.System{}
	}
	for _, change := range s.setup.tune {
		change(&options)
	}
	s.App, err = wire.New(ctx, options)
	require.NoError(t, err)
	for _, prepare := range s.setup.prepare {
		prepare(s.App)
	}

	var running sync.WaitGroup
	running.Go(func() { s.Serve(ctx) })
	if s.setup.live {
		running.Go(func() {
			if err := s.Work(ctx); err != nil {
				t.Error(err)
			}
		})
	}
	listener := httptest.NewUnstartedServer(s.Handler)
	listener.Config.ErrorLog = slog.NewLogLogger(logger.Handler(), slog.LevelWarn)
	listener.Start()
	s.contract = newContract(t, s.Log)
	s.URL, s.Pool, s.HTTP = listener.URL, pool, &http.Client{Transport: s.contract}
	s.Stop = sync.OnceFunc(func() {
		cancel()
		running.Wait()
		s.contract.next.CloseIdleConnections()
		listener.Close()
		s.Close()
		pool.Close()
	})
	t.Cleanup(s.Stop)
}

// Log returns all that the node has logged, at every level.
func (s *Server) Log() string { return s.log.String() }

// Allow500 is for a test that makes the server fail. Otherwise any 500 fails the test.
func (s *Server) Allow500() { s.contract.allow500.Store(true) }

type lockedBuffer struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.Write(p)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.String()
}
