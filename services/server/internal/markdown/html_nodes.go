package markdown

import (
	"html"
	"regexp"
	"strings"
	"unicode"

	"github.com/yuin/goldmark/ast"
	extast "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/util"
)

var (
	// language matches a line of an opening fence that only names a language.
	language = regexp.MustCompile(`^[\w+#.-]+$`)
	// namedSite matches an address in the text of a link, and site the beginning of any address.
	namedSite = regexp.MustCompile(`(?i)(?:https?://|www\.)\S+`)
	site      = regexp.MustCompile(`^(?:https?://)?(?:www\.)?([^/?#]*)`)
)

// nodeRenderer writes the nodes that the browser client shows otherwise than goldmark would.
type nodeRenderer struct{}

// RegisterFuncs implements renderer.NodeRenderer.
func (nodeRenderer) RegisterFuncs(registry renderer.NodeRendererFuncRegisterer) {
	for kind, marks := range map[ast.NodeKind]func(ast.Node, []byte) (string, string){
		ast.KindLink: linkMarks, ast.KindImage: linkMarks, ast.KindAutoLink: autoLinkMarks,
		ast.KindFencedCodeBlock: fenceMarks, extast.KindTaskCheckBox: checkBoxMarks,
		kindMention: func(ast.Node, []byte) (string, string) { return `<span class="mention">`, "</span>" },
	} {
		registry.Register(kind, func(
			w util.BufWriter, source []byte, node ast.Node, entering bool,
		) (ast.WalkStatus, error) {
			mark, closing := marks(node, source)
			if !entering {
				mark = closing
			}
			_, err := w.WriteString(mark)
			return ast.WalkContinue, err
		})
	}
}

func anchor(address string) string {
	return `<a rel="noreferrer" href="` + html.EscapeString(string(util.URLEscape([]byte(address), true))) + `">`
}

// linkMarks returns what stands before and after the text of a link or a picture.
func linkMarks(node ast.Node, source []byte) (before, after string) {
	var address string
	switch node := node.(type) {
	case *ast.Link:
		address, before = string(node.Destination), "["
	case *ast.Image:
		address, before = string(node.Destination), "!["
	}
	shown, label := html.EscapeString(address), labelOf(node, source)
	switch named := namedSite.FindString(label); {
	case !safeAddress.MatchString(address):
		return before, "](" + shown + ")"
	case strings.TrimSpace(label) == "":
		return anchor(address), shown + "</a>"
	case named != "" && siteOf(named) != siteOf(address):
		// A text that names another site must not hide where the link leads.
		return "", " (" + anchor(address) + shown + "</a>)"
	}
	return anchor(address), "</a>"
}

func siteOf(address string) string { return site.FindStringSubmatch(strings.ToLower(address))[1] }

// labelOf returns the visible text in a node.
func labelOf(node ast.Node, source []byte) string {
	var label strings.Builder
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		switch child := child.(type) {
		case *ast.Text:
			label.WriteString(literal(child, source))
		case *ast.AutoLink:
			label.Write(child.Label(source))
		default:
			label.WriteString(labelOf(child, source))
		}
	}
	return strings.Join(strings.FieldsFunc(label.String(), func(r rune) bool { return unicode.Is(unicode.Cf, r) }), "")
}

func autoLinkMarks(node ast.Node, source []byte) (before, after string) {
	link, _ := node.(*ast.AutoLink)
	address, label := string(link.URL(source)), html.EscapeString(string(link.Label(source)))
	if link.AutoLinkType == ast.AutoLinkEmail {
		address = "mailto:" + strings.TrimPrefix(address, "mailto:")
	}
	switch {
	case safeAddress.MatchString(address):
		return anchor(address) + label, "</a>"
	case link.Pos() >= 0 && source[link.Pos()] == '<':
		return "&lt;" + label, "&gt;"
	}
	return label, ""
}

// fenceMarks also shows the line of the opening fence, unless that only names the language of some code.
func fenceMarks(node ast.Node, source []byte) (before, after string) {
	code := string(node.Lines().Value(source))
	if block, _ := node.(*ast.FencedCodeBlock); block.Info != nil {
		if line := block.Info.Value(source); code == "" || !language.Match(line) {
			code = string(line) + "\n" + code
		}
	}
	return "<pre><code>" + html.EscapeString(code), "</code></pre>\n"
}

func checkBoxMarks(node ast.Node, _ []byte) (before, after string) {
	if box, _ := node.(*extast.TaskCheckBox); box.IsChecked {
		return "☑", " "
	}
	return "☐", " "
}
