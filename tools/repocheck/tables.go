package main

import (
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

// class says what a table holds. The rules file explains each class.
type class string

const (
	classContent  class = "content"
	classPersonal class = "personal"
	classNeither  class = "neither"
)

// table is what the rules file says of a table. A class alone is short for a table without hooks.
type table struct {
	Class class
	Hooks []hook
	// Because says why the table is only exported or only removed.
	Because string
}

// UnmarshalYAML implements yaml.Unmarshaler.
func (t *table) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		return node.Decode(&t.Class)
	}
	type members table
	return node.Decode((*members)(t))
}

var tableChange = regexp.MustCompile(`\b(create|drop) (?:unlogged )?table (?:if (?:not )?exists )?"?(\w+)|` +
	`\balter table "?(\w+)"? rename to "?(\w+)`)

// checkTables requires an owner and a class of every table, and hooks for content and personal data.
func (r *repo) checkTables() {
	migrations, createdBy := r.migrations(), r.survivingTables()
	for _, name := range sortedKeys(createdBy) {
		if r.rules.owners[name] == nil {
			r.reportf(migrations[createdBy[name]-1], 0, "creates table %s, which has no owner in %s", name, rulesPath)
		}
	}
	for _, name := range sortedKeys(r.rules.tables) {
		t := r.rules.tables[name]
		for _, h := range t.Hooks {
			if fault := r.faultOf(h, name); fault != "" {
				r.reportf(rulesPath, 0, "table %s has the hook %s, but %s", name, h, fault)
			}
		}
		switch t.Class {
		case classContent, classPersonal:
			r.checkCoverage(name, t)
		case classNeither:
		default:
			r.reportf(rulesPath, 0, "table %s needs a class: content, personal or neither", name)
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
