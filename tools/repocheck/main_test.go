package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestCleanTreePasses(t *testing.T) {
	t.Parallel()
	tr := cleanTree(t)
	tr.requireClean()
	tr.git("init")
	tr.write(".gitignore", "ignored.txt")
	tr.write("ignored.txt", "\u2014")
	tr.requireClean()
	tr.commit()
	tr.requireClean()
}

func TestPlantedViolations(t *testing.T) {
	t.Parallel()
	const (
		chat    = server + "internal/modules/chat/"
		queries = chat + "adapters/postgres/queries/x.sql"
		name    = "-- name: X :many\n"
	)
	for _, tc := range []struct{ name, path, content, want string }{
		{"unlisted module", chat + "app/x.go", goFile("@internal/modules/runs"), "x.go:2: imports example.com/bothy/services/server/internal/modules/runs: not listed for module chat"},
		{"below a port", chat + "app/x.go", goFile("@internal/modules/identity/app"), "only the root package of identity"},
		{"module to wire", chat + "app/x.go", goFile("@internal/wire"), "not listed for module chat"},
		{"port to app", chat + "x.go", goFile("@internal/modules/chat/app"), "do not depend on its app"},
		{"domain to adapter", chat + "domain/x.go", goFile("@internal/modules/chat/adapters/postgres"), "do not depend on its app"},
		{"domain to database", chat + "domain/x.go", goFile("github.com/jackc/pgx/v5"), "domain code is pure"},
		{"domain to HTTP", chat + "domain/x.go", goFile("net/http"), "domain code is pure"},
		{"domain to platform", chat + "domain/x.go", goFile("@internal/platform/config"), "domain code is pure"},
		{"kernel to platform", server + "internal/kernel/ids/x.go", goFile("@internal/platform/pg"), "not listed for internal/kernel"},
		{"kernel to module", server + "internal/kernel/ids/x.go", goFile("@internal/modules/chat"), "not listed for internal/kernel"},
		{"platform to module", server + "internal/platform/pg/x.go", goFile("@internal/modules/chat"), "not listed for internal/platform"},
		{"cli below a port", server + "internal/cli/x.go", goFile("@internal/modules/chat/app"), "not listed for internal/cli"},
		{"client to internal", server + "client/x.go", goFile("@internal/api"), "not listed for client"},
		{"cmd to wire", server + "cmd/bothy/x.go", goFile("@internal/wire"), "not listed for cmd/bothy"},
		{"cmd to library", server + "cmd/bothy/x.go", goFile("github.com/alecthomas/kong"), "uses no libraries"},
		{"undeclared folder", server + "internal/util/x.go", goFile(""), "internal/util is not declared"},
		{"no README", chat + "README.md", "", "needs a README"},

		{"foreign table", queries, "\n" + name + "SELECT 1 FROM principals a, principals b;", "x.sql:2: names table principals, which belongs to internal/modules/identity"},
		{"unknown table", queries, name + "DELETE FROM river_job;", "river_job, which has no owner"},
		{"query of no owner", server + "internal/wire/x.sql", "DELETE FROM tokens;", "belongs to internal/modules/identity"},
		{"SQL in Go", chat + "app/x.go", "package p\nvar q = `select id\nfrom threads`", "x.go:2: SQL in a Go string names table threads"},
		{"SQL in pieces", chat + "app/x.go", `package p; var q = "SELECT " + columns + " FROM " + "tokens"`, "names table tokens"},
		{"SQL fragment", chat + "app/x.go", `package p; var q = "FROM tokens WHERE "`, "names table tokens"},

		{"unfiltered read", queries, name + "SELECT * FROM threads;", "reads threads without"},
		{"read inside WITH", queries, name + "WITH t AS (SELECT id FROM threads) DELETE FROM forum_tags USING t;", "reads threads without"},
		{"filter in a comment", queries, name + "SELECT * FROM threads; -- @visible_channel_ids", "reads threads without"},
		{"empty reason", queries, name + "-- visibility:\nSELECT * FROM threads;", "reads threads without"},
		{"reason of the next query", queries, name + "SELECT * FROM threads;\n-- visibility: x\n" + name + "-- visibility: x\nSELECT * FROM spaces;", "reads threads without"},

		{"unlocked migration", server + "migrations/00002_x.sql", "SELECT 1;", "is not in migrations.sha256"},
		{"changed migration", firstMigration, "SELECT 1;", "differs from its hash in migrations.sha256"},

		{"en dash", "Makefile", "\n# 1\u20132", "Makefile:2: has an en or em dash"},
		{"em dash", "docs/x.md", "a\u2014b", "has an en or em dash"},
		{"dead link", "docs/x.md", "\n| a |\n|---|\n| [a](README.md) |", "x.md:4: link to README.md leads nowhere"},
		{"dead image", "docs/x.md", "![a][ref]\n\n[ref]: Logo.png", "link to Logo.png"},
		{"link out of the tree", "x.md", "[a](..)", "leads nowhere"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			t.Parallel()
			tr := cleanTree(t)
			tr.write(tc.path, tc.content)
			tr.requireFinding(tc.want)
		})
	}
}

func TestSlipsInTheRules(t *testing.T) {
	t.Parallel()
	for _, tc := range [][3]string{
		{"ticket_key: neither", "ticket_key: neither\n      push_key: neither", "push_key has several owners"},
		{"imports: [identity]", "imports: [identiy]", "identiy, which is no module"},
		{"invocation_key: neither", "invocation_key:", "table invocation_key needs a class"},
		{"invocation_key: neither", "invocation_key: secret", "table invocation_key needs a class"},
	} {
		tr := cleanTree(t)
		tr.write(rulesPath, strings.Replace(tr.read(rulesPath), tc[0], tc[1], 1))
		tr.requireFinding(tc[2])
	}
}

func TestNewMigrations(t *testing.T) {
	t.Parallel()
	for _, tc := range [][3]string{
		{"00003_x.sql", "SELECT 1;", "must start with 00002_"},
		{"00001_x.sql", "SELECT 1;", "must start with 00002_"},
		{"00002_x.sql", "create table if not exists public.pins ();", "creates table pins, which has no owner"},
		{"00002_x.sql", "ALTER TABLE threads RENAME TO topics;", "creates table topics, which has no owner"},
		{"00002_x.sql", "CREATE TABLE a (); CREATE TABLE b (); DROP TABLE a;", "creates table b, which has no owner"},
	} {
		tr := cleanTree(t)
		tr.write(server+"migrations/"+tc[0], tc[1])
		tr.lock()
		tr.requireFinding(tc[2])
	}
}

func TestLockOnlyAppends(t *testing.T) {
	t.Parallel()
	tr := cleanTree(t)
	before := tr.read(server + "migrations/" + lockName)
	tr.write(firstMigration, "SELECT 1;")
	tr.write(server+"migrations/00002_x.sql", "abc")
	tr.lock()
	require.Equal(t, before+"ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad  00002_x.sql\n",
		tr.read(server+"migrations/"+lockName))
	tr.requireFinding("00001_chat.sql: differs")
}

func TestHistoryShowsAnEditedLock(t *testing.T) {
	t.Parallel()
	tr := cleanTree(t)
	tr.git("init")
	tr.commit()
	original := tr.read(firstMigration)
	relock := func() {
		tr.remove(server + "migrations/" + lockName)
		tr.lock()
		tr.commit()
	}

	tr.write(firstMigration, "SELECT 1;")
	relock()
	tr.requireFinding("differs from its hash in the git history")

	tr.remove(firstMigration)
	relock()
	tr.requireFinding("is gone, but stands in the git history")

	tr.write(firstMigration, original)
	relock()
	tr.requireClean()
}
