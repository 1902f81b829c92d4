package apispec

import (
	"errors"
	"net/url"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

var (
	escaper   = strings.NewReplacer("~", "~0", "/", "~1")
	unescaper = strings.NewReplacer("~1", "/", "~0", "~")
)

// Escape writes a member name as one token of a JSON pointer.
func Escape(name string) string { return escaper.Replace(name) }

// Object returns the object at a JSON pointer into the document, or nil.
// Callers must not modify it.
func (s *Spec) Object(pointer string) map[string]any {
	var value any = s.document
	for _, token := range strings.Split(pointer, "/")[1:] {
		switch parent := value.(type) {
		case map[string]any:
			value = parent[unescaper.Replace(token)]
		case []any:
			i, err := strconv.Atoi(token)
			if err != nil || i >= len(parent) {
				return nil
			}
			value = parent[i]
		default:
			return nil
		}
	}
	object, _ := value.(map[string]any)
	return object
}

// Resolve follows the $ref at pointer, if there is one.
func (s *Spec) Resolve(pointer string) string {
	if ref, ok := s.Object(pointer)["$ref"].(string); ok {
		return strings.TrimPrefix(ref, "#")
	}
	return pointer
}

// Schema compiles the schema at pointer.
func (s *Spec) Schema(pointer string) (*jsonschema.Schema, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.compiler.Compile(documentURL + "#" + (&url.URL{Fragment: pointer}).EscapedFragment())
}

// storableText refuses what PostgreSQL cannot keep in a text column.
var storableText = &jsonschema.Format{Name: "text", Validate: func(value any) error {
	text, _ := value.(string)
	switch {
	case strings.ContainsRune(text, 0):
		return errors.New("contain the character U+0000")
	case !utf8.ValidString(text):
		return errors.New("contain invalid UTF-8")
	default:
		return nil
	}
}}

// requireStorableText gives every plain string in the contract that format, so
// that no new member can forget it.
func requireStorableText(value any) {
	switch node := value.(type) {
	case map[string]any:
		if node["type"] == "string" && node["format"] == nil && node["x-cleaned"] == nil {
			node["format"] = storableText.Name
		}
		for _, child := range node {
			requireStorableText(child)
		}
	case []any:
		for _, child := range node {
			requireStorableText(child)
		}
	}
}
