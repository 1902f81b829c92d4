package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

var (
	// nameShape is what may be repeated in an error. With a space missing after
	// a colon, YAML reads a whole URL with its password as a key.
	nameShape = regexp.MustCompile(`^[\w.-]+$`)
	tabIndent = regexp.MustCompile(`(?m)^ *\t`)
)

// yamlFile reads one file into a loader.
type yamlFile struct {
	*loader
	path string
	seen map[string]int // the line on which each key was set
}

func (l *loader) readFile(path string) {
	data, err := os.ReadFile(filepath.Clean(path))
	if err != nil {
		l.problemf("%v", err)
		return
	}
	defer func() {
		if len(l.problems) > 0 {
			l.noteOddSpaces(path, data)
		}
	}()
	f := yamlFile{loader: l, path: path, seen: map[string]int{}}
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return
		}
		if err != nil {
			l.problemf("%s: %s", path, syntaxProblem(err, data))
			return
		}
		f.readSection(document.Content[0], "")
	}
}

func syntaxProblem(err error, data []byte) string {
	problem := strings.TrimPrefix(err.Error(), "yaml: ")
	switch {
	case strings.Contains(problem, "anchor"): // this message quotes the value
		return "a value starts with * but names no anchor; put it in quotes"
	case tabIndent.Match(data):
		return problem + " (indent with spaces, not tabs)"
	}
	return problem
}

func (f yamlFile) where(node *yaml.Node) string {
	return fmt.Sprintf("%s:%d", f.path, node.Line)
}

// readSection reads a mapping. prefix is empty or ends in a dot. It descends
// only into known sections, so aliases cannot make it loop.
func (f yamlFile) readSection(section *yaml.Node, prefix string) {
	if isNull(section) {
		return
	}
	if section.Kind != yaml.MappingNode {
		what := "the file"
		if prefix != "" {
			what = strings.TrimSuffix(prefix, ".")
		}
		f.problemf(`%s: %s must consist of "key: value" lines`, f.where(section), what)
		return
	}
	for pair := range slices.Chunk(section.Content, 2) {
		label, value := pair[0], dealias(pair[1])
		name := prefix + label.Value
		i := slices.IndexFunc(schema, func(k key) bool { return k.name == name })
		switch {
		case i >= 0:
			f.readKey(schema[i], label, value)
		case slices.Contains(knownNames(), name):
			f.readSection(value, name+".")
		case nameShape.MatchString(label.Value):
			f.problemf("%s: unknown key %s%s", f.where(label), name, suggestion(name, knownNames()))
		default:
			f.problemf(`%s: expected the name of a key, then ": " and its value`, f.where(label))
		}
	}
}

func (f yamlFile) readKey(k key, label, value *yaml.Node) {
	where := f.where(label)
	if line, twice := f.seen[k.name]; twice {
		f.refuse(where, k, fmt.Errorf("is already set on line %d", line))
		return
	}
	f.seen[k.name] = label.Line

	nodes := []*yaml.Node{value}
	if k.isList() && value.Kind == yaml.SequenceNode {
		nodes = value.Content
	}
	var items []string
	for _, node := range nodes {
		node = dealias(node)
		if node.Kind != yaml.ScalarNode {
			f.refuse(where, k, errors.New("must not hold a nested list or keys; put a value with [ or { in quotes"))
			return
		}
		if node.Style == 0 && falseComment.MatchString(node.Value) {
			f.refuse(
				where,
				k,
				errors.New("needs an ordinary space before its comment, or quotes around a value with #"),
			)
			return
		}
		if !isNull(node) {
			items = append(items, k.split(node.Value)...)
		}
	}
	f.apply(where, k, items, filepath.Dir(f.path))
}

func dealias(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool { return node.ShortTag() == "!!null" }

// knownNames lists every key and every section.
func knownNames() []string {
	var names []string
	for _, k := range schema {
		for i, c := range k.name {
			if c == '.' && !slices.Contains(names, k.name[:i]) {
				names = append(names, k.name[:i])
			}
		}
		names = append(names, k.name)
	}
	return names
}
