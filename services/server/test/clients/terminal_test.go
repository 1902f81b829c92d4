package clients_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
)

// colouredLog has colours, a window title, a link, and codes that move and hide the cursor.
const (
	colouredLog = "\x1b]0;✓ tests\a\x1b[?25l\x1b[1;32mok\x1b(B\x1b[m\tgrün\n" +
		"\x1b[2K\x1b[38;5;196mnot ok\x1b[0m \x1b]8;;https://example.com\x1b\\log\x1b]8;;\x1b\\\n"
	plainLog = "ok\tgrün\nnot ok log\n"
)

func TestSendPostsALogWithoutItsTerminalCodes(t *testing.T) {
	s := newStage(t)
	send := func(input string, args ...string) api.Message {
		return s.sent(pipe(s.Bothy(s.Alex), input, append([]string{"send", "--to", "Allgemein"}, args...)...))
	}

	assert.Equal(t, plainLog, send(colouredLog).ContentMd)
	assert.Equal(t, plainLog, send("", colouredLog).ContentMd)
	assert.Equal(t, "cut \nnext", send("cut \x1b]0;a title without an end\nnext").ContentMd)
	assert.Equal(t, map[string]string{"output.txt": colouredLog}, s.Files(send(colouredLog, "--file", "-")))
}

func TestExecShowsOutputWithoutTerminalCodes(t *testing.T) {
	s := newStage(t)
	dir := t.TempDir()
	log, proceed := writeFile(t, dir, "log", colouredLog), filepath.Join(dir, "proceed")
	// The codes of standard error alone are longer than the part of it that is shown.
	s.Script(`printf 'first \033[3'; until [ -e `+proceed+` ]; do sleep 0.02; done; printf '1m'; cat `+log+`
		cat `+log+` >&2; for i in $(seq 300); do printf '\033[0m'; done >&2; exit 1`, "--post-stderr")

	run := s.Mention("test")
	assert.Equal(t, "first ", s.Until(run, hasText).Text)
	writeFile(t, dir, "proceed", "")

	run = s.Await(run, api.RunStateFailed)
	assert.Equal(t, "first "+plainLog, s.Alex.Message(run.ReplyMessageID).ContentMd)
	assert.Equal(t, "sh exited with status 1: "+strings.TrimSpace(plainLog), run.Detail)
}

func TestACPShowsOutputWithoutTerminalCodesButSpellsThemOutForAnApproval(t *testing.T) {
	s := newStage(t)
	s.ACP(t.TempDir(), "", "--post-stderr")

	run := s.Mention("colours")
	card := s.Card(run)
	assert.Contains(t, card.Detail, `ls \x1b]0;; rm -r build\a`)
	s.Answer(s.Owner, card, "no")

	run = s.Await(run, api.RunStateFailed)
	assert.Equal(t, "red no", s.Alex.Message(run.ReplyMessageID).ContentMd)
	require.NotEmpty(t, run.Steps)
	assert.Equal(t, []string{"Test", "ok 1"}, []string{run.Steps[0].Title, run.Steps[0].Detail})
	assert.Contains(t, run.Detail, "stderr: broken")
}
