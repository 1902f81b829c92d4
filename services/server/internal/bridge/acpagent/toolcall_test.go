package acpagent

import (
	"strings"
	"testing"

	acp "github.com/coder/acp-go-sdk"
	"github.com/stretchr/testify/assert"
)

func TestDiffShowsEveryChangedLine(t *testing.T) {
	lines := func(letters string) string { return strings.Join(strings.Split(letters, ""), "\n") + "\n" }
	for _, c := range []struct{ before, after, want string }{
		{"abcdefghi", "abcdXfghi", "@@ line 2 @@| b| c| d|-e|+X| f| g| h"},
		{"abc", "XbY", "@@ line 1 @@|-a|-b|-c|+X|+b|+Y"},
		{"aa", "aaa", "@@ line 1 @@| a| a|+a"},
		{"aba", "a", "@@ line 1 @@| a|-b|-a"},
	} {
		shown := diff(acp.ToolCallContentDiff{Path: "f", OldText: new(lines(c.before)), NewText: lines(c.after)})
		assert.Equal(t, "--- f|+++ f|"+c.want, strings.ReplaceAll(shown, "\n", "|"))
	}
	assert.Equal(t,
		"--- /dev/null\n+++ f\n@@ line 1 @@\n+new", diff(acp.ToolCallContentDiff{Path: "f", NewText: "new"}))
}

func TestDescribeShowsInputOfAnyShape(t *testing.T) {
	for input, want := range map[string]string{
		``:                      "",
		`null`:                  "",
		`"ls -l"`:               "ls -l",
		`["ls","-l"]`:           `["ls","-l"]`,
		`{"b":null,"a":"x\ny"}`: "a: x\n  y\nb: null",
	} {
		assert.Equal(t, want, (&toolCall{input: []byte(input)}).describe())
	}
}
