package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestATableWithPersonalDataNeedsHooksThatReachIt(t *testing.T) {
	t.Parallel()
	const (
		module = server + "internal/modules/badges/"
		wiring = server + "internal/wire/badges.go"
		both   = "{class: personal, hooks: [export, erase]}"
	)
	files := map[string]string{
		module + "README.md": "# badges",
		module + "app/hooks.go": `package app
			func (s *S) OnExport(e E) { s.queries.Badges() }
			func (s *S) OnErase(e E) { e.Later(s.sweep) }
			func (s *S) sweep() { s.deferred.DeleteBadges() }`,
		module + "q.sql": "-- name: Badges :many\nSELECT * FROM badges JOIN stars USING (id);\n" +
			"-- name: DeleteBadges :exec\nDELETE FROM badges;",
		wiring: `package wire; func _() { txn.Subscribe(db, "badges.OnExport", b.OnExport)
			txn.Subscribe(db, "badges.OnErase", b.OnErase) }`,
		server + "migrations/00002_x.sql": `CREATE TABLE badges ();
			CREATE TABLE stars (id uuid REFERENCES badges (id) ON DELETE CASCADE);`,
	}
	for _, tc := range []struct{ name, old, changed, want string }{
		{"all is there", "", "", ""},
		{"no hooks", "badges: " + both, "badges: personal", "table badges has the class personal, so it needs hooks"},
		{"one hook", "[export, erase]}, stars", "[erase]}, stars", "table badges is only exported or only removed"},
		{"one hook and a reason", "[export, erase]}, stars", "[erase], because: a copy}, stars", ""},
		{"a stale reason", "erase]}, stars", "erase], because: a copy}, stars", "needs no because"},
		{"an unknown hook", "erase]}, stars", "wipe]}, stars", "the hooks are export, erase and delete"},
		{"a port that is not called", "erase]}, stars", "erase by sweep]}, stars", "lifecycle does not call badges.sweep"},
		{"not wired", `txn.Subscribe(db, "badges.OnErase", b.OnErase)`, `/* "badges.OnErase" */`, "does not subscribe"},
		{"an empty export", "s.queries.Badges()", "", "badges.OnExport leads to no query of it"},
		{"an erasure that only reads", "s.deferred.DeleteBadges()", "s.queries.Badges()", "leads to no change of it"},
		{"another module's method", "s.deferred.", "s.Other.", "leads to no change of it"},
		{"a table that the export leaves out", " JOIN stars USING (id)", "", "table stars has the hook export, but"},
		{"no cascade", " ON DELETE CASCADE", "", "table stars has the hook erase, but"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			t.Parallel()
			tr := cleanTree(t)
			declared := "\nmodules:\n  badges: {tables: {badges: " + both + ", stars: " + both + "}}\n"
			declared = strings.Replace(declared, tc.old, tc.changed, 1)
			tr.write(rulesPath, strings.Replace(tr.read(rulesPath), "\nmodules:\n", declared, 1))
			for file, content := range files {
				tr.write(file, strings.Replace(content, tc.old, tc.changed, 1))
			}
			tr.lock()
			if tc.want == "" {
				tr.requireClean()
			} else {
				require.ErrorContains(t, run(t.Context(), tr.dir, false), tc.want)
			}
		})
	}
}
