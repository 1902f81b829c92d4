package main

import (
	"go/scanner"
	"go/token"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// class says what a table holds. The rules file explains each class.
type class string

const (
	classContent  class = "content"
	classPersonal class = "personal"
	classNeither  class = "neither"
)

// lastMigrationWithoutHooks keeps tables_without_hooks from growing: only tables up to this migration may be on it.
// The last of them, run_text and run_steps, hold what were columns of runs, which is on the list.
const lastMigrationWithoutHooks = 28

var tableChange = regexp.MustCompile(`\b(create|drop) (?:unlogged )?table (?:if (?:not )?exists )?"?(\w+)|` +
	`\balter table "?(\w+)"? rename to "?(\w+)`)

// checkTables requires an owner and a class of every table, and hooks of the owner of content or personal data.
func (r *repo) checkTables() {
	migrations, createdBy := r.migrations(), r.survivingTables()
	for _, table := range sortedKeys(createdBy) {
		file := migrations[createdBy[table]-1]
		if r.rules.owners[table] == nil {
			r.reportf(file, 0, "creates table %s, which has no owner in %s", table, rulesPath)
		} else if createdBy[table] > lastMigrationWithoutHooks && slices.Contains(r.rules.WithoutHooks, table) {
			r.reportf(file, 0, "creates table %s, which is too new for tables_without_hooks; write its hooks", table)
		}
	}

	subscribers := r.wireStrings()
	lacksHooks := map[string]bool{}
	for _, table := range sortedKeys(r.rules.classes) {
		owner := path.Base(r.rules.owners[table][0])
		export, erase := owner+".OnExport", owner+".OnErase"
		switch r.rules.classes[table] {
		case classContent, classPersonal:
			lacksHooks[table] = !subscribers[export] || !subscribers[erase]
			if lacksHooks[table] && !slices.Contains(r.rules.WithoutHooks, table) {
				r.reportf(rulesPath, 0, "table %s has the class %s, so internal/wire must subscribe %q and %q",
					table, r.rules.classes[table], export, erase)
			}
		case classNeither:
		default:
			r.reportf(rulesPath, 0, "table %s needs a class: content, personal or neither", table)
		}
	}
	for _, table := range r.rules.WithoutHooks {
		if !lacksHooks[table] {
			r.reportf(rulesPath, 0, "remove %s from tables_without_hooks: it has its hooks, or needs none", table)
		}
	}
}

// survivingTables maps each table that exists after the last migration to the number of the one that created it.
func (r *repo) survivingTables() map[string]int {
	createdBy := map[string]int{}
	for i, file := range r.migrations() {
		for _, match := range tableChange.FindAllStringSubmatch(strings.Join(tokenize(r.content[file]), " "), -1) {
			switch verb, table, oldName, newName := match[1], match[2], match[3], match[4]; verb {
			case "create":
				createdBy[table] = i + 1
			case "drop":
				delete(createdBy, table)
			default:
				createdBy[newName] = max(createdBy[oldName], 1)
				delete(createdBy, oldName)
			}
		}
	}
	return createdBy
}

// wireStrings returns the string literals of internal/wire, which has the name of each subscriber among them.
func (r *repo) wireStrings() map[string]bool {
	literals := map[string]bool{}
	for _, file := range r.sources(".go") {
		if r.rules.dirOf(file) != "internal/wire" || strings.HasSuffix(file, "_test.go") {
			continue
		}
		var source scanner.Scanner
		source.Init(token.NewFileSet().AddFile(file, -1, len(r.content[file])), []byte(r.content[file]), nil, 0)
		for _, kind, literal := source.Scan(); kind != token.EOF; _, kind, literal = source.Scan() {
			if text, err := strconv.Unquote(literal); kind == token.STRING && err == nil {
				literals[text] = true
			}
		}
	}
	return literals
}
