package config

import (
	_ "embed"
	"fmt"
	"io"
	"reflect"
	"strings"
	"text/template"
)

//go:embed reference.md.tmpl
var referenceTemplate string

// WriteReference writes the manual's page about configuration, in Markdown.
func WriteReference(w io.Writer) error {
	type section struct {
		Title, Doc string
		Rows       []string
	}
	var page struct {
		Sections []*section
		Rules    []string
	}
	var current *section
	for _, k := range schema {
		title, doc := "General", ""
		if len(k.index) > 1 {
			tag := reflect.TypeFor[Config]().Field(k.index[0]).Tag
			title, doc = tag.Get("key"), tag.Get("doc")
		}
		if current == nil || current.Title != title {
			current = &section{Title: title, Doc: doc}
			page.Sections = append(page.Sections, current)
		}
		current.Rows = append(current.Rows, k.referenceRow())
	}
	for _, check := range crossChecks {
		page.Rules = append(page.Rules, fmt.Sprintf("`%s` %s `%s`.", check.first, check.relation, check.second))
	}
	return template.Must(template.New("").Parse(referenceTemplate)).Execute(w, page)
}

func (k key) referenceRow() string {
	defaultText := "empty"
	if k.defaultText != "" {
		defaultText = "`" + k.defaultText + "`"
	}
	// A struct tag cannot hold backticks, so descriptions mark code with single quotes.
	doc := strings.ReplaceAll(k.doc, "'", "`")
	return fmt.Sprintf("| `%s` | %s | %s | %s |", k.name, k.typeDescription(), defaultText, doc)
}

func (k key) typeDescription() string {
	if words := k.tag.Get("oneof"); words != "" {
		return "`" + strings.Join(strings.Fields(words), "`, `") + "`"
	}
	name := k.syntax().name
	switch low, high := k.tag.Get("min"), k.tag.Get("max"); {
	case k.isList():
		return "list of " + name + "s"
	case k.isSecret():
		return name + ", secret"
	case low != "" && high != "":
		return fmt.Sprintf("%s, %s to %s", name, low, high)
	case low != "":
		return name + ", at least " + low
	case high != "":
		return name + ", at most " + high
	}
	return name
}
