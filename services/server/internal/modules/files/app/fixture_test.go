package app_test

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io"
	"log/slog"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/metric/noop"
	tracenoop "go.opentelemetry.io/otel/trace/noop"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/actor"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/clock"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/kernel/eventlog"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/txn"
	"example.com/bothy/services/server/internal/modules/chat"
	"example.com/bothy/services/server/internal/modules/files/adapters/fs"
	filejobs "example.com/bothy/services/server/internal/modules/files/adapters/jobs"
	"example.com/bothy/services/server/internal/modules/files/adapters/s3"
	"example.com/bothy/services/server/internal/modules/files/adapters/s3/s3test"
	"example.com/bothy/services/server/internal/modules/files/app"
	"example.com/bothy/services/server/internal/modules/files/domain"
	"example.com/bothy/services/server/internal/platform/config"
	"example.com/bothy/services/server/internal/platform/core"
	"example.com/bothy/services/server/internal/platform/idempotency"
	"example.com/bothy/services/server/internal/platform/jobs"
	"example.com/bothy/services/server/internal/platform/pgtest"
)

// The tests here need to step in between the calls to the store. Everything
// that a client can observe is tested over HTTP in test/files.

func TestMain(m *testing.M) { pgtest.Main(m) }

// spy notes the calls to a store, and fails the test for one inside a unit of work.
type spy struct {
	app.Store
	t     *testing.T
	mu    sync.Mutex
	calls []string
	hooks map[string]func()
}

// before runs hook at the next call of a method, once.
func (s *spy) before(method string, hook func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.hooks[method] = hook
}

func (s *spy) enter(ctx context.Context, method string) {
	assert.False(s.t, txn.InUnit(ctx), "%s inside a unit of work", method)
	s.mu.Lock()
	hook := s.hooks[method]
	delete(s.hooks, method)
	s.calls = append(s.calls, method)
	s.mu.Unlock()
	if hook != nil {
		hook()
	}
}

// drain returns the calls since it was last called.
func (s *spy) drain() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	calls := s.calls
	s.calls = nil
	return calls
}

func (s *spy) Put(ctx context.Context, key string, body io.Reader, size int64) error {
	s.enter(ctx, "Put")
	return s.Store.Put(ctx, key, body, size)
}

func (s *spy) Open(ctx context.Context, key string) (io.ReadSeekCloser, error) {
	s.enter(ctx, "Open")
	return s.Store.Open(ctx, key)
}

func (s *spy) DeleteExcept(ctx context.Context, fileID ids.ID, keep []string) error {
	s.enter(ctx, "DeleteExcept")
	return s.Store.DeleteExcept(ctx, fileID, keep)
}

func (s *spy) BeginParts(ctx context.Context, fileID ids.ID) (string, error) {
	s.enter(ctx, "BeginParts")
	return s.Store.BeginParts(ctx, fileID)
}

func (s *spy) PutPart(ctx context.Context, upload domain.Upload, part domain.Part, body io.Reader) (string, error) {
	s.enter(ctx, "PutPart")
	return s.Store.PutPart(ctx, upload, part, body)
}

func (s *spy) Join(ctx context.Context, upload domain.Upload, parts []domain.Part, w io.Writer) error {
	s.enter(ctx, "Join")
	return s.Store.Join(ctx, upload, parts, w)
}

func (s *spy) DiscardParts(ctx context.Context, upload domain.Upload) error {
	s.enter(ctx, "DiscardParts")
	return s.Store.DiscardParts(ctx, upload)
}

// surroundings stand in for the other modules: one channel, and one answer to every question of rights.
type surroundings struct {
	authorize.Authorizer
	chat.Directory
	refusal error
}

func (s *surroundings) Require(context.Context, authorize.Action, authorize.Resource) error {
	return s.refusal
}

func (*surroundings) Channel(_ context.Context, id ids.ID) (chat.Channel, error) {
	return chat.Channel{Channel: api.Channel{ID: id}}, nil
}

const smallPart = 4

type fixture struct {
	*app.Service
	t         *testing.T
	ctx       context.Context
	now       *clock.Fake
	spy       *spy
	others    *surroundings
	channelID ids.ID
	free      int64
	// stored lists the objects in the store.
	stored func() []string
}

var drivers = []string{config.DriverFS, config.DriverS3}

func newFixture(t *testing.T, driver string, adjust ...func(*config.File)) *fixture {
	t.Helper()
	pool, logger, alex := pgtest.Pool(t), slog.New(slog.DiscardHandler), ids.New()
	f := &fixture{
		t:         t,
		ctx:       actor.With(t.Context(), actor.Actor{PrincipalRef: api.PrincipalRef{ID: alex, Kind: "user"}}),
		now:       clock.NewFake(),
		spy:       &spy{t: t, hooks: map[string]func(){}},
		others:    &surroundings{},
		channelID: ids.New(),
		free:      math.MaxInt64,
	}
	_, err := pool.Exec(f.ctx, `
		WITH person AS (INSERT INTO principals (id, kind, handle, display_name, created_at) VALUES ($1, 'user', 'alex', 'Alex', now())),
			space AS (INSERT INTO spaces (id, name, name_key, created_at) VALUES ($2, 'Support', 'support', now()))
		INSERT INTO channels (id, space_id, name, name_key, kind, private, topic, created_at)
		VALUES ($2, $2, 'Ideas', 'ideas', 'forum', false, '', now())`, alex, f.channelID)
	require.NoError(t, err)

	cfg := config.Default()
	cfg.DataDir, cfg.File.UploadPartBytes, cfg.File.Scan.Mode = t.TempDir(), smallPart, config.ScanOff
	for _, change := range adjust {
		change(&cfg.File)
	}
	cfg.File.Storage.Driver, cfg.File.FS.Root = driver, t.TempDir()
	f.useStore(driver, cfg.File.FS.Root)
	db := txn.New(pool, cfg.Database.TxRetryMax)
	runner, err := jobs.New(pool, logger, tracenoop.NewTracerProvider())
	require.NoError(t, err)
	f.Service, err = app.New(core.Services{
		DB: db, Clock: f.now, Authorizer: f.others, Events: eventlog.New(db, f.now, cfg.Sync.BurstWindow),
		Keys: idempotency.New(db, f.others, f.now, time.Hour), Jobs: runner, Logger: logger, Meter: noop.Meter{},
	}, app.Config{File: cfg.File, HTTP: cfg.HTTP, DataDir: cfg.DataDir, PrivateDatabase: true}, app.Deps{
		Chat: f.others, Store: f.spy, FreeBytes: func() (int64, error) { return f.free, nil },
	})
	require.NoError(t, err)
	filejobs.Register(runner, f.Service, cfg.File)
	return f
}

func (f *fixture) useStore(driver, root string) {
	if driver == config.DriverS3 {
		bucket := s3test.NewFake(f.t).Settings
		store, err := s3.New(config.File{S3: bucket})
		require.NoError(f.t, err)
		f.spy.Store, f.stored = store, func() []string { return s3test.Keys(f.t, bucket) }
		return
	}
	f.spy.Store, f.stored = fs.New(root), func() (keys []string) {
		require.NoError(f.t, filepath.WalkDir(root, func(at string, entry os.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && entry.Name() != domain.MarkKey {
				keys = append(keys, strings.TrimPrefix(at, root+"/"))
			}
			return err
		}))
		return keys
	}
}

func request(name, content string) api.UploadCreate {
	return api.UploadCreate{
		Name:      name,
		SizeBytes: int64(len(content)),
		Sha256:    fmt.Sprintf("%x", sha256.Sum256([]byte(content))),
	}
}

// announce runs inside a unit of work, as it does with an Idempotency-Key. So does complete.
func (f *fixture) announce(content string) ids.ID {
	f.t.Helper()
	session, err := txn.Result(f.ctx, f.DB, func(ctx context.Context) (api.UploadSession, error) {
		return f.CreateUpload(ctx, f.channelID, request("minutes.txt", content))
	})
	require.NoError(f.t, err)
	return session.FileID
}

func (f *fixture) complete(fileID ids.ID) {
	f.t.Helper()
	require.NoError(f.t, f.DB.Run(f.ctx, func(ctx context.Context) error {
		_, err := f.CompleteUpload(ctx, fileID, nil)
		return err
	}))
}

func (f *fixture) tryPart(fileID ids.ID, number int, content string) (api.UploadPartResult, error) {
	header := "sha-256=:" + base64.StdEncoding.EncodeToString(partOf(number, content).SHA256) + ":"
	return f.PutPart(f.ctx, fileID, number, header, app.Body{Reader: strings.NewReader(content), Length: -1})
}

func (f *fixture) part(fileID ids.ID, number int, content string) api.UploadPartResult {
	f.t.Helper()
	result, err := f.tryPart(fileID, number, content)
	require.NoError(f.t, err)
	return result
}

// completed returns an upload of "abcdef" in two parts that waits for its check.
func (f *fixture) completed() ids.ID {
	f.t.Helper()
	fileID := f.announce("abcdef")
	f.part(fileID, 1, "abcd")
	f.part(fileID, 2, "ef")
	f.complete(fileID)
	return fileID
}

// whole returns a single-request upload that waits for its check.
func (f *fixture) whole(content []byte) ids.ID {
	f.t.Helper()
	answer, err := f.UploadFile(f.ctx, f.channelID, "photo", ids.New().String(), app.Body{
		Reader: bytes.NewReader(content), Length: -1,
	})
	require.NoError(f.t, err)
	var file api.File
	require.NoError(f.t, json.Unmarshal(answer.Body, &file))
	return file.ID
}

func (f *fixture) check(fileID ids.ID) {
	f.t.Helper()
	require.NoError(f.t, f.Check(f.t.Context(), app.CheckJob{FileID: fileID}))
}

func (f *fixture) file(fileID ids.ID) api.File {
	f.t.Helper()
	file, err := f.File(f.ctx, fileID)
	require.NoError(f.t, err)
	return file
}

func (f *fixture) download(fileID ids.ID) string {
	f.t.Helper()
	found, err := f.Download(f.ctx, fileID)
	require.NoError(f.t, err)
	defer found.Content.Close()
	content, err := io.ReadAll(found.Content)
	require.NoError(f.t, err)
	return string(content)
}

func (f *fixture) count(query string) (n int) {
	f.t.Helper()
	require.NoError(f.t, f.DB.QueryRow(f.ctx, query).Scan(&n))
	return n
}

// refusal returns the code and the reason of an error for the caller.
func refusal(t *testing.T, err error) string {
	t.Helper()
	var refused *errs.Error
	require.ErrorAs(t, err, &refused)
	return strings.TrimSpace(string(refused.Code) + " " + refused.Reason)
}

func onBothDrivers(t *testing.T, test func(*testing.T, *fixture)) {
	t.Parallel()
	for _, driver := range drivers {
		t.Run(driver, func(t *testing.T) {
			t.Parallel()
			test(t, newFixture(t, driver))
		})
	}
}

// killAt runs a check that ends at the next call of a method of the store, as if its process had died there.
func (f *fixture) killAt(method string, fileID ids.ID) {
	f.t.Helper()
	f.spy.before(method, runtime.Goexit)
	var checking sync.WaitGroup
	checking.Go(func() {
		f.t.Errorf("the check returned before %s: %v", method, f.Check(f.t.Context(), app.CheckJob{FileID: fileID}))
	})
	checking.Wait()
}
