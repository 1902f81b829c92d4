package acpagent

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	acp "github.com/coder/acp-go-sdk"

	"example.com/bothy/services/server/client"
)

// diffContext is how many unchanged lines a diff shows on each side.
const diffContext = 3

// toolCall is all that the agent has said about one use of a tool.
type toolCall struct {
	id        acp.ToolCallId
	title     string
	status    acp.ToolCallStatus
	input     json.RawMessage
	content   []acp.ToolCallContent
	locations []acp.ToolCallLocation
}

func (c *toolCall) name() string { return cmp.Or(strings.TrimSpace(c.title), "Use a tool") }

func (c *toolCall) step() client.RunStep {
	return client.RunStep{ID: "tool:" + string(c.id), Title: c.name(), State: stepState(c.status), Detail: c.describe()}
}

// describe returns the whole input, and the diffs and output, as plain text.
func (c *toolCall) describe() string {
	parts := members(c.input)
	for _, location := range c.locations {
		if !slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(part, location.Path) }) {
			parts = append(parts, "path: "+location.Path)
		}
	}
	for _, content := range c.content {
		if content.Diff != nil {
			parts = append(parts, diff(*content.Diff))
		} else if content.Content != nil {
			parts = append(parts, textOf(content.Content.Content))
		}
	}
	return strings.Join(parts, "\n")
}

// members shows each member of a JSON object with its name, and any other value as it is.
func members(value json.RawMessage) (shown []string) {
	var object map[string]json.RawMessage
	if json.Unmarshal(value, &object) != nil && len(value) > 0 {
		return []string{plain(value)}
	}
	for _, name := range slices.Sorted(maps.Keys(object)) {
		// Indented, so that a line of one value cannot pass for another member.
		shown = append(shown, name+": "+strings.ReplaceAll(plain(object[name]), "\n", "\n  "))
	}
	return shown
}

// plain shows a JSON string as its text, so that a command reads as it will run.
func plain(value json.RawMessage) string {
	var text string
	if value[0] != '"' || json.Unmarshal(value, &text) != nil {
		return string(value)
	}
	return text
}

// diff shows everything from the first changed line to the last as one hunk.
func diff(d acp.ToolCallContentDiff) string {
	from, before := "/dev/null", []string(nil)
	if d.OldText != nil {
		from, before = d.Path, slices.Collect(strings.Lines(*d.OldText))
	}
	after := slices.Collect(strings.Lines(d.NewText))
	shorter, head, tail := min(len(before), len(after)), 0, 0
	for head < shorter && before[head] == after[head] {
		head++
	}
	for tail < shorter-head && before[len(before)-1-tail] == after[len(after)-1-tail] {
		tail++
	}
	var out strings.Builder
	start := max(head-diffContext, 0)
	fmt.Fprintf(&out, "--- %s\n+++ %s\n@@ line %d @@", from, d.Path, start+1)
	show := func(sign string, lines []string) {
		for _, line := range lines {
			out.WriteString("\n" + sign + strings.TrimSuffix(line, "\n"))
		}
	}
	show(" ", before[start:head])
	show("-", before[head:len(before)-tail])
	show("+", after[head:len(after)-tail])
	show(" ", before[len(before)-tail:][:min(tail, diffContext)])
	return out.String()
}

// visible spells out control and direction characters, which could make a
// command look like another to the person who approves it.
func visible(text string) string {
	var out strings.Builder
	for _, r := range text {
		if r == '\n' || r == '\t' || unicode.IsPrint(r) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return out.String()
}
