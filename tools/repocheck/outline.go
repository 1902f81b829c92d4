package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"regexp"
	"slices"
	"strings"
)

// outline says which functions below one folder use which others, and which queries. It goes by names alone, because
// a type checker would have to build the server. So it can tell an empty hook, but not a wrong one.
type outline struct {
	// functions has what each function uses of the folder's functions, and of the methods of its receiver.
	functions map[string][]string
	// queries has the names in each function that can be queries, such as Lock in s.queries.Lock.
	queries map[string][]string
	// sql has the tokens of each query.
	sql map[string][]string
	// literals are quoted as in the source, and selected are all names that follow a dot.
	literals, selected map[string]bool
}

func (r *repo) outlineOf(folder string) *outline {
	if o := r.outlines[folder]; o != nil {
		return o
	}
	o := &outline{
		functions: map[string][]string{}, queries: map[string][]string{}, sql: map[string][]string{},
		literals: map[string]bool{}, selected: map[string]bool{},
	}
	r.outlines[folder] = o
	for _, file := range slices.Concat(r.sources(".go"), r.sources(".sql")) {
		switch {
		case !within(r.rules.dirOf(file), folder) || strings.HasSuffix(file, "_test.go"):
		case strings.HasSuffix(file, ".go"):
			o.addGo(r.content[file])
		default:
			for _, query := range queryName.Split(r.content[file], -1)[1:] {
				name, _, _ := strings.Cut(strings.TrimSpace(query), " ")
				o.sql[name] = tokenize("--" + query)
			}
		}
	}
	return o
}

func (o *outline) addGo(source string) {
	file, err := parser.ParseFile(token.NewFileSet(), "", source, parser.SkipObjectResolution)
	if err != nil {
		return // checkGoFiles reports it.
	}
	for _, declaration := range file.Decls {
		if function, ok := declaration.(*ast.FuncDecl); ok && function.Body != nil {
			o.addFunction(function)
		}
	}
}

func (o *outline) addFunction(function *ast.FuncDecl) {
	name, receiver := function.Name.Name, ""
	if function.Recv != nil && len(function.Recv.List[0].Names) > 0 {
		receiver = function.Recv.List[0].Names[0].Name
	}
	o.addUses(name, receiver, function.Body)
	// A field counts as a function that uses what it is set to, so that a read through a cache is seen.
	for _, statement := range function.Body.List {
		if assignment, ok := statement.(*ast.AssignStmt); ok {
			if field, ok := assignment.Lhs[0].(*ast.SelectorExpr); ok {
				o.addUses(field.Sel.Name, receiver, assignment.Rhs[0])
			}
		}
	}
}

func (o *outline) addUses(name, receiver string, code ast.Node) {
	for node := range ast.Preorder(code) {
		switch n := node.(type) {
		case *ast.BasicLit:
			o.literals[n.Value] = true
		case *ast.CallExpr:
			if called, ok := n.Fun.(*ast.Ident); ok {
				o.functions[name] = append(o.functions[name], called.Name)
			}
		case *ast.SelectorExpr:
			o.selected[n.Sel.Name] = true
			switch x := n.X.(type) {
			case *ast.Ident, *ast.CompositeLit:
				if ident, ok := x.(*ast.Ident); !ok || ident.Name == receiver {
					o.functions[name] = append(o.functions[name], n.Sel.Name)
				}
			case *ast.SelectorExpr:
				if !x.Sel.IsExported() { // An exported field is another module.
					o.queries[name] = append(o.queries[name], n.Sel.Name)
				}
			case *ast.CallExpr:
				o.queries[name] = append(o.queries[name], n.Sel.Name)
			}
		}
	}
}

// reach has the tables of the queries that a function leads to.
type reach struct{ named, changed, deletedFrom map[string]bool }

var deleteFrom = regexp.MustCompile(`\bdelete from (\w+)`)

func (o *outline) reach(start string) reach {
	found := reach{map[string]bool{}, map[string]bool{}, map[string]bool{}}
	for functions, i := []string{start}, 0; i < len(functions); i++ {
		for _, used := range o.functions[functions[i]] {
			if !slices.Contains(functions, used) {
				functions = append(functions, used)
			}
		}
		for _, query := range o.queries[functions[i]] {
			uses, _ := scanTables(o.sql[query])
			for _, use := range uses {
				found.named[use.name] = true
				found.changed[use.name] = found.changed[use.name] || !use.selected
			}
			for _, match := range deleteFrom.FindAllStringSubmatch(strings.Join(o.sql[query], " "), -1) {
				found.deletedFrom[match[1]] = true
			}
		}
	}
	return found
}
