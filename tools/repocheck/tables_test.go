package main

import (
	"fmt"
	"strings"
	"testing"
)

func TestANewTableWithPersonalDataNeedsBothHooks(t *testing.T) {
	t.Parallel()
	const (
		hooks  = server + "internal/wire/hooks.go"
		export = `txn.Subscribe(db, "badges.OnExport", badges.OnExport)`
		erase  = `txn.Subscribe(db, "badges.OnErase", badges.OnErase)`
	)
	tr := cleanTree(t)
	subscribe := func(lines ...string) { tr.write(hooks, "package p\nfunc _() {\n"+strings.Join(lines, "\n")+"\n}") }
	for number := 2; number <= lastMigrationWithoutHooks; number++ {
		tr.write(fmt.Sprintf("%smigrations/%05d_x.sql", server, number), "SELECT 1;")
	}
	tr.write(fmt.Sprintf("%smigrations/%05d_x.sql", server, lastMigrationWithoutHooks+1), "CREATE TABLE badges ();")
	tr.lock()
	tr.write(server+"internal/modules/badges/README.md", "# badges")
	rules := strings.Replace(
		tr.read(rulesPath),
		"\nmodules:\n",
		"\nmodules:\n  badges: {tables: {badges: personal}}\n",
		1,
	)

	tr.write(rulesPath, strings.Replace(rules, "\ntables_without_hooks:\n", "\ntables_without_hooks:\n  - badges\n", 1))
	tr.requireFinding("too new for tables_without_hooks")

	tr.write(rulesPath, rules)
	tr.requireFinding("table badges has the class personal")
	subscribe(export, "// "+erase)
	tr.requireFinding("table badges has the class personal")
	subscribe(export, erase)
	tr.requireClean()

	subscribe(export, erase, strings.ReplaceAll(export+"\n"+erase, "badges", "audit"))
	tr.requireFinding("remove audit_log from tables_without_hooks")
}
