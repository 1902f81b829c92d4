package main

import (
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

const rulesPath = "architecture/modules.yaml"

// rules mirrors the rules file, whose comments explain each entry.
type rules struct {
	Root     string
	GoModule string `yaml:"go_module"`
	Modules  map[string]struct {
		Imports []string
		Tables  map[string]table
	}
	Shared        []string
	DomainForbids []string `yaml:"domain_forbids"`
	Folders       map[string]folder
	OtherTables   map[string]map[string]table `yaml:"other_tables"`

	owners map[string][]string // the folders that claim each table
	tables map[string]table
}

type folder struct {
	Imports     []string
	Modules     string
	NoLibraries bool `yaml:"no_libraries"`
}

func readRules(tree fs.FS) (rules, error) {
	data, err := fs.ReadFile(tree, rulesPath)
	if err != nil {
		return rules{}, fmt.Errorf("run repocheck from the repository root: %w", err)
	}
	rs := rules{owners: map[string][]string{}, tables: map[string]table{}}
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	decoder.KnownFields(true)
	if err := decoder.Decode(&rs); err != nil {
		return rules{}, fmt.Errorf("%s: %w", rulesPath, err)
	}
	for _, name := range sortedKeys(rs.Modules) {
		rs.addTables("internal/modules/"+name, rs.Modules[name].Tables)
	}
	for _, owner := range sortedKeys(rs.OtherTables) {
		rs.addTables(owner, rs.OtherTables[owner])
	}
	return rs, nil
}

func (rs rules) addTables(owner string, tables map[string]table) {
	for name, t := range tables {
		rs.owners[name] = append(rs.owners[name], owner)
		rs.tables[name] = t
	}
}

// checkRules catches slips in the rules file that would switch a check off.
func (r *repo) checkRules() {
	for _, name := range sortedKeys(r.rules.Modules) {
		if readme := path.Join(r.rules.Root, "internal/modules", name, "README.md"); r.content[readme] == "" {
			r.reportf(readme, 0, "every module needs a README")
		}
		for _, imported := range r.rules.Modules[name].Imports {
			if _, ok := r.rules.Modules[imported]; !ok {
				r.reportf(rulesPath, 0, "%s imports %s, which is no module", name, imported)
			}
		}
	}
	for _, table := range sortedKeys(r.rules.owners) {
		if owners := r.rules.owners[table]; len(owners) > 1 {
			r.reportf(rulesPath, 0, "table %s has several owners: %s", table, strings.Join(owners, ", "))
		}
	}
}

// dirOf returns the folder of a file of the server, relative to Root.
func (rs rules) dirOf(file string) string {
	return path.Dir(strings.TrimPrefix(file, rs.Root+"/"))
}

// moduleOf splits "internal/modules/files/app" into "files" and "app". The name is empty
// for a folder outside the modules.
func (rs rules) moduleOf(dir string) (name, below string) {
	rest, internal := strings.CutPrefix(dir, "internal/modules/")
	name, below, _ = strings.Cut(rest, "/")
	if _, declared := rs.Modules[name]; !internal || !declared {
		return "", ""
	}
	return name, below
}

// folderOf returns the innermost declared folder that holds dir, or "".
func (rs rules) folderOf(dir string) string {
	for ; dir != "."; dir = path.Dir(dir) {
		if _, declared := rs.Folders[dir]; declared {
			return dir
		}
	}
	return ""
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
