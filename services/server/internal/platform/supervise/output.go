package supervise

import (
	"context"
	"log/slog"
	"regexp"
	"strings"
)

const (
	keptLines    = 6
	maxLineBytes = 2048
)

// FATAL is absent on purpose: PostgreSQL says it for every refused connection,
// and one that ends the program is reported with the exit.
var troubleLine = regexp.MustCompile(`\b(PANIC|ERROR|Error|WARNING|Warning)\b`)

// output logs what a child prints, line by line, and remembers the end of it.
type output struct {
	logger  *slog.Logger
	partial []byte
	last    []string
}

func (o *output) Write(p []byte) (int, error) {
	for _, b := range p {
		if b == '\n' {
			o.endLine()
		} else if len(o.partial) < maxLineBytes {
			o.partial = append(o.partial, b)
		}
	}
	return len(p), nil
}

func (o *output) endLine() {
	line := strings.TrimSpace(string(o.partial))
	o.partial = o.partial[:0]
	if line == "" {
		return
	}
	level := slog.LevelDebug
	if troubleLine.MatchString(line) {
		level = slog.LevelWarn
	}
	o.logger.Log(context.Background(), level, "helper program output", "line", line)
	o.last = append(o.last, line)
	o.last = o.last[max(0, len(o.last)-keptLines):]
}

func (o *output) finish() []string {
	o.endLine()
	return o.last
}
