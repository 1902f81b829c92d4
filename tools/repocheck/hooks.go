package main

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// hook is an event of kernel/lifecycle, as in "export". "export by Labels" says that the method Labels of the module's
// port is called in place of a subscriber.
type hook string

// subscribers has the function that handles each event.
var subscribers = map[string]string{"export": "OnExport", "erase": "OnErase", "delete": "OnDelete"}

// publishers has the module that publishes each event, and so calls what stands in for a subscriber.
var publishers = map[string]string{"export": "lifecycle", "erase": "lifecycle", "delete": "messaging"}

func (h hook) isExport() bool { return strings.HasPrefix(string(h), "export") }

// checkCoverage requires that hooks export and remove a table, or that the rules say why they do only one of the two.
func (r *repo) checkCoverage(name string, t table) {
	exported := slices.ContainsFunc(t.Hooks, hook.isExport)
	removed := slices.ContainsFunc(t.Hooks, func(h hook) bool { return !h.isExport() })
	switch {
	case !exported && !removed:
		r.reportf(
			rulesPath,
			0,
			"table %s has the class %s, so it needs hooks: export, and erase or delete",
			name,
			t.Class,
		)
	case exported && removed && t.Because != "":
		r.reportf(rulesPath, 0, "table %s is exported and removed, so it needs no because", name)
	case exported != removed && t.Because == "":
		r.reportf(rulesPath, 0, "table %s is only exported or only removed; add the other hook, or a because", name)
	}
}

// faultOf says why a hook does not cover a table, or is empty if it does.
func (r *repo) faultOf(h hook, table string) string {
	owner := r.rules.owners[table][0]
	event, function, byPort := strings.Cut(string(h), " by ")
	if subscribers[event] == "" {
		return "the hooks are export, erase and delete"
	}
	if !byPort {
		function = subscribers[event]
	}
	name, queries := path.Base(owner)+"."+function, r.outlineOf(owner).reach(function)
	switch {
	case byPort && !r.outlineOf("internal/modules/" + publishers[event]).selected[function]:
		return publishers[event] + " does not call " + name
	case !byPort && !r.outlineOf("internal/wire").literals[`"`+name+`"`]:
		return `internal/wire does not subscribe "` + name + `"`
	case h.isExport() && !queries.named[table]:
		return name + " leads to no query of it"
	case !h.isExport() && !r.changes(queries, table):
		return name + " leads to no change of it"
	}
	return ""
}

var cascade = regexp.MustCompile(`references (\w+) (?:\( [^)]*\) )?on delete cascade`)

// changes tells whether the queries change a table, or delete from one whose rows take that table's along.
func (r *repo) changes(queries reach, table string) bool {
	if queries.changed[table] {
		return true
	}
	for _, file := range r.migrations() {
		_, definition, _ := strings.Cut(strings.Join(tokenize(r.content[file]), " "), "create table "+table+" (")
		definition, _, _ = strings.Cut(definition, ";")
		for _, match := range cascade.FindAllStringSubmatch(definition, -1) {
			if queries.deletedFrom[match[1]] {
				return true
			}
		}
	}
	return false
}
