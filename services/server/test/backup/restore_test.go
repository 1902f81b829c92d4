package backup_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/backup"
	"example.com/bothy/services/server/internal/platform/pg"
	h "example.com/bothy/services/server/test/harness"
)

func TestRestoreFailsActiveRunsAndStartsNone(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	running := w.Alex.RunFor(w.Alex.Say(w.Main, "@lotse deploy").ID)
	token := w.Lotse.StartRun(running.ID)
	followup := w.Alex.Say(running.ThreadID, "and restart it")
	queued := w.Alex.RunFor(w.Alex.Say(w.Main, "@lotse send the invoice").ID)
	held := w.Alex.RunFor(
		w.Alex.Say(w.Main, "@lotse pay this", w.Alex.Upload(w.Allgemein, "bill.txt", []byte("9")).ID).ID,
	)

	twin := restored(t, save(t, w.Server), blank(t))
	twin.SweepFiles(time.Hour)
	twin.Pass(time.Hour)
	alex, lotse := w.Alex.On(twin), w.Lotse.On(twin)
	for _, was := range []api.Run{running, queued, held} {
		run := alex.Run(was.ID)
		assert.Equal(t, api.RunStateFailed, run.State)
		assert.Equal(t, "interrupted", run.StateReason)
		assert.Equal(t, api.TriggerStateFailed, alex.Message(run.TriggeringMessageID).TriggerState)
	}
	assert.Equal(t, api.TriggerStateFailed, alex.Message(followup.ID).TriggerState)
	assert.Equal(t, "interrupted", alex.Message(followup.ID).TriggerStateReason)
	assert.Equal(t, 3, twin.Count("runs"))
	assert.Empty(t, lotse.Poll())
	lotse.As(token).Get("/runs/%s/context", running.ID).Is(http.StatusUnauthorized)

	lotse.StartRun(h.Decode[api.Run](alex.Post(nil, "/runs/%s/retry", queued.ID)).ID)
}

func TestRestoreStartsANewEpoch(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	w.Alex.Say(w.Main, "findable")
	seen := h.Decode[api.EventPage](w.Sam.Get("/events?after=0"))
	twin := restored(t, save(t, w.Server), blank(t))
	w.Sam.On(twin).
		Get("/events?after=%d&epoch=%s", seen.NextCursor, seen.SyncEpoch).
		Refused(http.StatusGone, "resync_required")
	assert.Equal(t, int64(2), w.Alex.On(twin).Say(w.Main, "next").ThreadSeq)
	require.NoError(t, twin.Index(t.Context()))
	assert.Contains(t, string(w.Sam.On(twin).Get("/search?q=findable").OK().Body), "findable")
}

// This also fails for a migration that adds what an archive does not carry.
func TestRestoreBringsBackEveryRowAndConstraint(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	for range 40 { // more than one entry takes
		w.Alex.Say(w.Main, strings.Repeat("a\tb\\\r\n", 40_000)+".")
	}
	w.Exec(`CREATE TABLE of_another_program AS SELECT 1 AS one`)
	twin := restored(t, save(t, w.Server), blank(t))
	w.Exec(`DROP TABLE of_another_program`)

	for _, table := range h.Scalar[[]string](w.Server, `SELECT array_agg(tablename::text) FROM pg_tables
		WHERE schemaname = 'public' AND tablename NOT LIKE 'river%' AND tablename NOT IN ('bothy_migration', 'event_counter', 'run_heartbeat', 'file_store_owner')`) {
		rows := `SELECT coalesce(string_agg(md5(t::text), ' ' ORDER BY md5(t::text)), '') FROM ` + table + ` t`
		assert.Equal(t, h.Scalar[string](w.Server, rows), h.Scalar[string](twin, rows), table)
	}
	const constraints = `SELECT array_agg(c ORDER BY c) FROM (
		SELECT conname || pg_get_constraintdef(oid) AS c FROM pg_constraint WHERE connamespace = 'public'::regnamespace
		UNION ALL SELECT relname FROM pg_class WHERE relnamespace = 'public'::regnamespace) all_of_them`
	assert.Equal(t, h.Scalar[[]string](w.Server, constraints), h.Scalar[[]string](twin, constraints))

	tables := len(verified(t, save(t, w.Server)).Tables)
	assert.Equal(
		t,
		w.Count(`pg_tables WHERE schemaname = 'public' AND tablename !~ '^(river|bothy_migration)'`),
		tables,
	)
	assert.Zero(
		t,
		w.Count(`pg_sequences WHERE sequencename !~ '^(river|bothy_migration)'`),
		"an archive holds no sequence",
	)
	assert.Zero(t, w.Count(`pg_trigger WHERE NOT tgisinternal AND tgname !~ '^river'`),
		"a trigger would fire during a restore")
}

func verified(t *testing.T, path string) *backup.Archive {
	t.Helper()
	archive, err := verify(t, read(t, path))
	require.NoError(t, err)
	return archive
}

func verify(t *testing.T, content []byte) (*backup.Archive, error) {
	return backup.Verify(
		t.Context(),
		io.NewSectionReader(strings.NewReader(string(content)), 0, int64(len(content))),
		func(string, int64, int64) {},
	)
}

func TestNothingIsOverwritten(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	archive := save(t, w.Server)
	content := read(t, archive)
	message := w.Alex.Say(w.Main, "written after the backup")

	result := host(t, w.Config).Run("restore", archive)
	assert.Equal(t, 1, result.Code)
	assert.Contains(t, result.Stderr, "already holds an instance")
	assert.Equal(t, message, w.Alex.Message(message.ID))

	result = host(t, w.Config).Run("backup", archive)
	assert.Equal(t, 1, result.Code)
	assert.Contains(t, result.Stderr, "name a new file")
	assert.Equal(t, content, read(t, archive))
	info, err := os.Stat(archive)
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), info.Mode())

	shared := blank(t)
	pool, err := pg.Open(t.Context(), pg.Options{URL: shared.Database.URL})
	require.NoError(t, err)
	_, err = pool.Exec(t.Context(), `CREATE TABLE messages AS SELECT 1 AS one`)
	pool.Close()
	require.NoError(t, err)
	assert.Contains(t, host(t, shared).Run("restore", archive).Stderr, `table "messages" of another program`)
}

func TestRestoreTakesAnInstanceWithoutAccountsOnceItIsStopped(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	archive := write(t, []byte(host(t, w.Config).Run("backup", "-").Stdout))
	fresh := h.NewServer(t)
	assert.Contains(t, host(t, fresh.Config).Run("restore", archive).Stderr, "stop `bothy serve` first")
	fresh.CleanFiles(0) // It marks the store as its own.
	fresh.Stop()
	w.Alex.On(restored(t, archive, fresh.Config)).Say(w.Main, "back again")
}

func TestUnfinishedRestoreIsNotServedAndCanBeRepeated(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	run := w.Alex.RunFor(w.Alex.Say(w.Main, "@lotse deploy").ID)
	archive, target := save(t, w.Server), blank(t)
	pool, err := pg.Open(t.Context(), pg.Options{URL: target.Database.URL})
	require.NoError(t, err)
	cutOff := errors.New("cut off")
	err = verified(t, archive).Restore(t.Context(), backup.Target{
		Pool:         pool,
		Files:        filesOf(t, target),
		Progress:     func(string, int64, int64) {},
		AfterRestore: func(context.Context) error { return cutOff },
	})
	pool.Close()
	require.ErrorIs(t, err, cutOff)

	for _, command := range [][]string{{"migrate", "up"}, {"backup", "-"}} {
		assert.Contains(t, host(t, target).Run(command...).Stderr, "has not finished", command)
	}
	assert.Equal(t, api.RunStateFailed, w.Alex.On(restored(t, archive, target)).Run(run.ID).State)
}
