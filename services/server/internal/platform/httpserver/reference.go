package httpserver

import (
	"bytes"
	"cmp"
	_ "embed"
	"fmt"
	"html/template"
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/yuin/goldmark"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/platform/apispec"
)

//go:embed reference.html
var referenceSource string

// mountReference serves the contract as a page that needs no script and no
// other host, and as the file itself.
func (s *server) mountReference() {
	page := template.Must(template.New("").Funcs(template.FuncMap{
		"object":   s.spec.Object,
		"markdown": markdown,
		"typeOf":   typeOf,
		"has":      func(list any, name string) bool { l, _ := list.([]any); return slices.Contains(l, any(name)) },
	}).Parse(referenceSource))
	operations := slices.SortedFunc(maps.Values(s.spec.Operations), func(a, b *apispec.Operation) int {
		return cmp.Or(strings.Compare(a.Path, b.Path), strings.Compare(a.Method, b.Method))
	})

	s.mux.Handle("GET /docs", s.answer(func(w http.ResponseWriter, _ *http.Request) error {
		var html bytes.Buffer
		if err := page.Execute(&html, map[string]any{"Operations": operations, "Statuses": statuses}); err != nil {
			return err
		}
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'")
		w.WriteHeader(http.StatusOK)
		_, err := html.WriteTo(w)
		return err
	}))
	s.mux.Handle("GET /docs/openapi.yaml", s.answer(func(w http.ResponseWriter, _ *http.Request) error {
		w.Header().Set("Content-Type", "application/yaml")
		w.WriteHeader(http.StatusOK)
		_, err := w.Write(api.Document)
		return err
	}))
}

func markdown(text any) (template.HTML, error) {
	source, _ := text.(string)
	var html strings.Builder
	err := goldmark.Convert([]byte(source), &html)
	//nolint:gosec // The source is our own contract, and goldmark drops raw HTML.
	return template.HTML(html.String()), err
}

// schemaType is how the page names a schema. Link is set for a named one.
type schemaType struct {
	Prefix, Name string
	Link         bool
}

func typeOf(schema map[string]any) schemaType {
	if ref, ok := schema["$ref"].(string); ok {
		return schemaType{Name: path.Base(ref), Link: true}
	}
	if items, ok := schema["items"].(map[string]any); ok {
		inner := typeOf(items)
		inner.Prefix += "list of "
		return inner
	}
	return schemaType{Name: fmt.Sprint(cmp.Or(schema["format"], schema["type"], any("any")))}
}
