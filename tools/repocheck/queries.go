package main

import (
	"go/ast"
	"go/token"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	queryName        = regexp.MustCompile(`(?m)^--\s*name:`)
	visibilityReason = regexp.MustCompile(`^(--.*\n)+-- visibility: *\S`)
	visibilityFilter = regexp.MustCompile(`@visible_channel_ids\b|sqlc \. arg \( ['"]?visible_channel_ids['"]? \)`)
)

// checkQueries reads every SQL file but the migrations, so that a query cannot
// escape by lying outside a queries folder.
func (r *repo) checkQueries() {
	for _, path := range r.sources(".sql") {
		if within(path, r.migrationsDir()) {
			continue
		}
		text := r.content[path]
		start := 0
		for _, next := range append(queryName.FindAllStringIndex(text, -1), []int{len(text)}) {
			r.checkQuery(path, lineAt(text, start), text[start:next[0]])
			start = next[0]
		}
	}
}

func (r *repo) checkQuery(path string, line int, query string) {
	tokens := tokenize(query)
	uses, withNames := scanTables(tokens)
	guarded := visibilityReason.MatchString(query) || visibilityFilter.MatchString(strings.Join(tokens, " "))
	reported := map[string]bool{}
	for _, use := range uses {
		owners := r.rules.owners[use.name]
		switch {
		case reported[use.name]:
			continue
		case owners == nil && (slices.Contains(withNames, use.name) || strings.HasPrefix(use.name, "pg_")):
			continue
		case owners == nil:
			r.reportf(path, line, "names table %s, which has no owner in %s", use.name, rulesPath)
		case !within(r.rules.dirOf(path), owners...):
			r.reportf(path, line, "names table %s, which belongs to %s", use.name, owners[0])
		case use.selected && !guarded && r.rules.tables[use.name].Class == classContent:
			r.reportf(path, line, `reads %s without @visible_channel_ids or a line "-- visibility: <reason>"`, use.name)
		default:
			continue
		}
		reported[use.name] = true
	}
}

var (
	// looksLikeSQL takes a keyword in capitals, or the start of a statement in any
	// case. Prose such as "cannot update files" is neither.
	looksLikeSQL = regexp.MustCompile(`\b(FROM|JOIN|INTO|UPDATE|TABLE|TRUNCATE)\s|` +
		`(?is)^\s*(select\s.*\bfrom|(insert|merge)\s+into|delete\s+from|update\s.*\bset|with\s.*\(|(truncate|lock)\s+table)`)
	wrapsError = regexp.MustCompile(`: %w$`)
)

// checkLiterals finds SQL that was written in Go, where checkQueries cannot see it.
func (r *repo) checkLiterals(path string, positions *token.FileSet, file *ast.File) {
	ast.Inspect(file, func(node ast.Node) bool {
		text := stringValue(node)
		if !looksLikeSQL.MatchString(text) || wrapsError.MatchString(text) {
			return true
		}
		// The verb in front lets a fragment that starts at FROM count too.
		uses, _ := scanTables(tokenize("select; " + text))
		for _, use := range uses {
			if r.rules.owners[use.name] != nil {
				r.reportf(path, positions.Position(node.Pos()).Line,
					"SQL in a Go string names table %s; make it a sqlc query", use.name)
				return false
			}
		}
		return true
	})
}

// stringValue joins the literals of a concatenation. Anything else counts as a space.
func stringValue(node ast.Node) string {
	switch n := node.(type) {
	case *ast.BasicLit:
		text, _ := strconv.Unquote(n.Value)
		return text
	case *ast.BinaryExpr:
		if n.Op == token.ADD {
			return stringValue(n.X) + stringValue(n.Y)
		}
	}
	return " "
}
