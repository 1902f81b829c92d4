package main

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

var markdown = goldmark.New(goldmark.WithExtensions(extension.Table, extension.Footnote))

func (r *repo) checkText() {
	for _, file := range r.paths {
		content := r.content[file]
		if strings.ContainsRune(content, 0) {
			continue // binary, by the test that git uses
		}
		for i, line := range strings.Split(content, "\n") {
			if strings.ContainsAny(line, "\u2013\u2014") {
				r.reportf(file, i+1, "has an en or em dash; use a hyphen or rephrase")
			}
		}
		if strings.HasSuffix(file, ".md") {
			r.checkLinks(file, content)
		}
	}
}

func (r *repo) checkLinks(file, content string) {
	document := markdown.Parser().Parse(text.NewReader([]byte(content)))
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		var link string
		switch n := node.(type) {
		case *ast.Link:
			link = string(n.Destination)
		case *ast.Image:
			link = string(n.Destination)
		}
		if entering && !r.resolves(file, link) {
			r.reportf(file, lineAt(content, max(0, strings.Index(content, link))), "link to %s leads nowhere", link)
		}
		return ast.WalkContinue, nil
	})
}

// resolves judges by the repository's files rather than by the disk, so a link to
// an ignored file, or in the wrong case, fails on every machine. It does not check
// the part after a #.
func (r *repo) resolves(from, link string) bool {
	u, err := url.Parse(link)
	if err != nil {
		return false
	}
	if u.Scheme != "" || u.Host != "" || u.Path == "" {
		return true
	}
	target := path.Join(path.Dir(from), u.Path)
	if path.IsAbs(u.Path) {
		target = path.Join(".", u.Path)
	}
	return target == "." || slices.ContainsFunc(r.paths, func(file string) bool { return within(file, target) })
}
