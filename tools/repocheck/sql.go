package main

import (
	"regexp"
	"slices"
	"strings"
)

// sqlToken matches a comment, a string, a name (plain or quoted), an @parameter, or
// any other character.
var sqlToken = regexp.MustCompile(`(?s)--[^\n]*|/\*.*?\*/|\b[eE]'(?:[^'\\]|\\.|'')*'|'[^']*'|"[^"]*"|@?\w+|\S`)

var publicSchema = regexp.MustCompile(`(\bpublic|"public")\.`)

// tokenize returns the tokens of sql in lower case, without comments and
// without the schema in public.files.
func tokenize(sql string) []string {
	sql = publicSchema.ReplaceAllString(strings.ToLower(sql), " ")
	return slices.DeleteFunc(sqlToken.FindAllString(sql, -1), func(token string) bool {
		return strings.HasPrefix(token, "--") || strings.HasPrefix(token, "/*")
	})
}

// tableUse is one place where a statement names a table.
type tableUse struct {
	name     string
	selected bool // in a SELECT, as opposed to a write
}

// level is the state of the scan inside one pair of brackets.
type level struct {
	verb      string // select, insert, ...; empty in the arguments of a function
	inWith    bool   // a comma starts another WITH query
	inList    bool   // a comma starts another table
	wantTable bool
}

// scanTables finds the tables that a statement names, and the names that its WITH
// clauses define. It follows clauses and brackets rather than the whole grammar,
// which is enough to tell the table "mentions" from a column of that name. A real
// parser would need cgo and minutes to build.
func scanTables(tokens []string) (uses []tableUse, withNames []string) {
	at := func(i int) string {
		if i < 0 || i >= len(tokens) {
			return ""
		}
		return strings.Trim(tokens[i], `"`)
	}
	var outer []level
	var now level
	for i, token := range tokens {
		before, after := at(i-1), at(i+1)
		if before == "." {
			continue // a column, whatever keyword it looks like
		}
		switch token {
		case "(", "[":
			inner := level{}
			if now.wantTable { // a subquery or a bracketed join
				inner = now
			}
			now.wantTable = false
			outer, now = append(outer, now), inner
		case ")", "]":
			if last := len(outer) - 1; last >= 0 {
				outer, now = outer[:last], outer[last]
			}
		case "with":
			if after != "ordinality" && after != "time" {
				now = level{verb: now.verb, inWith: true}
			}
		case "select", "insert", "delete", "merge":
			now = level{verb: token}
		case "update":
			if !slices.Contains([]string{"for", "key", "do", "then"}, before) {
				now = level{verb: token, wantTable: true}
			}
		case "truncate", "lock":
			if i == 0 || before == ";" {
				now = level{verb: token, inList: true, wantTable: true}
			}
		case "table":
			if !now.wantTable || len(outer) > 0 { // TABLE x is short for SELECT * FROM x
				now = level{verb: "select", wantTable: true}
			}
		case "from":
			// Neither extract(epoch FROM x) nor IS DISTINCT FROM x names a table.
			if now.verb != "" && before != "distinct" {
				now.inList, now.wantTable = true, true
			}
		case "into", "join":
			now.wantTable = true
		case "using":
			now.wantTable = after != "("
		case "where", "group", "order", "having", "window", "limit", "offset", "for", "set",
			"values", "conflict", "returning", "union", "intersect", "except", ";":
			now.inList, now.wantTable, now.inWith = false, false, false
		case ",":
			now.wantTable = now.inList
		case "only", "lateral", "recursive": // the name is still to come
		default:
			if now.inWith && slices.Contains([]string{"with", "recursive", ","}, before) {
				withNames = append(withNames, at(i))
			}
			if isFunction := after == "(" && before != "into"; now.wantTable && !isFunction {
				uses = append(uses, tableUse{at(i), now.verb == "select"})
			}
			now.wantTable = false
		}
	}
	return uses, withNames
}
