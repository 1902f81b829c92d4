package cli_test

import (
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/instance"
	"example.com/bothy/services/server/internal/platform/config"
	"example.com/bothy/services/server/internal/platform/pgtest"
	"example.com/bothy/services/server/test/program"
)

func TestRefusals_NameTheCauseAndCreateNothing(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		env, args string
		code      int
		says      string
	}{
		{"", "", 2, "bothy --help"},
		{"", "doctr", 2, `did you mean "doctor"`},
		{"", "serve --role=both", 2, "--role must be one of"},
		{"", "serve --role=api", 2, "needs database.url"},
		{"", "serve --role=worker", 2, "needs database.url"},
		{"", "serve --config missing.yaml", 2, "missing.yaml"},
		{"BOTHY_HTTP__LISTEN=8080", "serve", 2, "http.listen"},
		{"OTEL_EXPORTER_OTLP_ENDPOINT=collector", "serve", 2, "OTEL_EXPORTER_OTLP_ENDPOINT must be"},
		{"BOTHY_LOG__LEVEL=loud", "config check", 2, "log.level"},
		{"", "demo --listen 8080", 2, "host:port"},
		{"", "token create", 2, "--handle"},
		{"", "token create --handle alex --scope everything", 2, `"everything" is not a scope`},
		{"", "token create --handle alex --expires soon", 2, "--expires"},
		{"", "token create --handle alex --expires=", 2, "--expires"},
		{"", "token create --handle alex", 1, "no Bothy instance"},
		{"", "setup sign-in-link --handle alex", 1, "no Bothy instance"},
		{"", "migrate status", 1, "no Bothy instance"},
	} {
		t.Run(c.env+" "+c.args, func(t *testing.T) {
			t.Parallel()
			bothy := program.New(t, strings.Fields(c.env)...)
			result := bothy.Run(strings.Fields(c.args)...)
			assert.Equal(t, c.code, result.Code)
			assert.Contains(t, result.Stderr, c.says)
			assert.Empty(t, result.Stdout)
			assert.NoDirExists(t, filepath.Join(bothy.DataDir, "postgres"))
		})
	}
}

func TestHostCommands_WorkWithoutAServer(t *testing.T) {
	t.Parallel()
	bothy := program.New(t, "BOTHY_HTTP__PUBLIC_URL=https://chat.example.com")
	assert.Contains(
		t,
		bothy.Must("setup", "bootstrap-owner", "--handle", "Alex", "--display-name", "Alex Müller"),
		"Created the owner alex.",
	)
	again := bothy.Run("setup", "bootstrap-owner", "--handle", "sam")
	assert.Equal(t, 1, again.Code)
	assert.Contains(t, again.Stderr, "already has an owner")
	link, found := strings.CutPrefix(bothy.Must("setup", "sign-in-link", "--handle", "alex"),
		"https://chat.example.com/sign-in#")
	require.True(t, found)

	_, login := call(t, "", "POST", bothy.Serve().URL+"/api/v1/auth/redeem", `{"token":"`+link+`"}`)
	assert.Contains(t, login, "Alex Müller")
}

func TestTokenCreate(t *testing.T) {
	t.Parallel()
	bothy := outside(t)
	owner, api := bothy.Owner("alex"), bothy.Serve().URL+"/api/v1"
	app := object(t, owner, "POST", api+"/apps", `{"handle":"ci","display_name":"CI"}`)

	made := bothy.Run(
		"token",
		"create",
		"--handle",
		"ci",
		"--name",
		"nightly build",
		"--scope",
		"messages:write",
		"--scope",
		"files:read",
		"--expires",
		"2099-01-31",
	)
	assert.Regexp(t, `^bothy_\S+\n$`, made.Stdout)
	assert.Empty(t, made.Stderr)
	_, tokens := call(t, owner, "GET", api+"/principals/"+app["id"].(string)+"/tokens", "")
	for _, part := range []string{"nightly build", `["files:read","messages:write"]`, "2099-01-31T00:00:00"} {
		assert.Contains(t, tokens, part)
	}
	object(t, bothy.Must("token", "create", "--handle", "alex", "--expires", "1h"), "GET", api+"/me", "")

	for args, code := range map[string]int{"ci": 2, "alex --scope files:read": 2, "alex --expires=-1h": 2, "nobody": 1} {
		result := bothy.Run(strings.Fields("token create --handle " + args)...)
		assert.Equal(t, code, result.Code, "%s: %s", args, result.Stderr)
		assert.Empty(t, result.Stdout, args)
	}
}

func TestMigrate(t *testing.T) {
	t.Parallel()
	url := pgtest.EmptyURL(t)
	bothy := program.New(t, "BOTHY_DATABASE__URL="+url)
	assert.Equal(t, 1, bothy.Run("migrate", "status").Code)
	assert.Contains(t, bothy.Must("migrate", "up"), "applied 00001_kernel.sql")
	assert.Equal(t, "The database is up to date.", bothy.Must("migrate", "up"))
	assert.NotRegexp(t, "(?m)^pending", bothy.Must("migrate", "status"))

	conn, err := pgx.Connect(t.Context(), url)
	require.NoError(t, err)
	defer func() { assert.NoError(t, conn.Close(t.Context())) }()
	_, err = conn.Exec(t.Context(), `DELETE FROM bothy_migration WHERE version_id = 10`)
	require.NoError(t, err)
	assert.Contains(t, bothy.Must("migrate", "status"), "pending 00010_")
	assert.Contains(t, bothy.Run("token", "create", "--handle", "alex").Stderr, "bothy migrate up")

	_, err = conn.Exec(t.Context(), `INSERT INTO bothy_migration (version_id, is_applied) VALUES (99999, true)`)
	require.NoError(t, err)
	for _, args := range []string{"migrate status", "migrate up", "serve"} {
		result := bothy.Run(strings.Fields(args)...)
		assert.Equal(t, 1, result.Code, args)
		assert.Contains(t, result.Stderr, "a newer release", args)
	}
}

func TestMigrate_SavesAPrivateDatabaseAndSaysHowToRollBack(t *testing.T) {
	t.Parallel()
	bothy := program.New(t)
	assert.NotContains(t, bothy.Run("migrate", "up").Stderr, "roll back", "a new instance has nothing to save")
	cfg, err := config.Load("", bothy.Env)
	require.NoError(t, err)
	db, err := instance.OpenDatabase(t.Context(), cfg, slog.New(slog.DiscardHandler), instance.Existing)
	require.NoError(t, err)
	// These migrations are now pending, and fail because their tables exist.
	_, err = db.Pool.Exec(t.Context(), `DELETE FROM bothy_migration WHERE version_id >= 10`)
	require.NoError(t, errors.Join(err, db.Close()))

	result := bothy.Run("serve")
	assert.Equal(t, 1, result.Code)
	saved := regexp.MustCompile(`(?s)To roll back.*bothy restore (\S+)\n.*already exists`).
		FindStringSubmatch(result.Stderr)
	require.NotNil(t, saved, result.Stderr)
	assert.FileExists(t, saved[1])
}

func TestConfigAndVersion(t *testing.T) {
	t.Parallel()
	file := filepath.Join(t.TempDir(), "my bothy.yaml")
	require.NoError(
		t,
		os.WriteFile(
			file,
			[]byte("log:\n  format: json\ndatabase:\n  url: postgres://bothy:hunter2@db.example.com/bothy\n"),
			0o600,
		),
	)
	bothy := program.New(t)
	assert.Contains(t, bothy.Must("--config", file, "config", "check"), file)
	printed := bothy.With("BOTHY_CONFIG="+file).Must("config", "print")
	assert.Contains(t, printed, "format: json")
	assert.NotContains(t, printed, "hunter2")
	assert.Regexp(t, `^bothy \S+ \(go`, bothy.With("BOTHY_LOG__LEVEL=loud").Must("version"))
}
