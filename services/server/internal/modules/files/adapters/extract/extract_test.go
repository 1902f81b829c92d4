package extract

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/modules/files/adapters/extract/extracttest"
	"example.com/bothy/services/server/internal/modules/files/domain"
	"example.com/bothy/services/server/internal/platform/config"
)

const (
	typePDF  = "application/pdf"
	typeDOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
	typeXLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
)

func settings() config.FileText {
	return config.FileText{
		MaxBytes: 1 << 20, MaxUnpackedBytes: 200 << 20, MaxEntries: 100,
		Timeout: time.Minute, StallCPUTime: time.Minute, MemoryBytes: 512 << 20,
	}
}

// nameless returns a file as the server hands it over: without a name, and with its offset at the end.
func nameless(t *testing.T, content []byte) *os.File {
	file, err := os.CreateTemp(t.TempDir(), "")
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, file.Close()) })
	require.NoError(t, os.Remove(file.Name()))
	_, err = file.Write(content)
	require.NoError(t, err)
	return file
}

func extract(t *testing.T, s config.FileText, mediaType string, content []byte) domain.Text {
	t.Helper()
	text, err := New(s).Extract(t.Context(), nameless(t, content), mediaType)
	require.NoError(t, err)
	return text
}

// fakePDFToText puts a script in the place of pdftotext.
func fakePDFToText(t *testing.T, script string) {
	dir := t.TempDir()
	//nolint:gosec // A script has to be executable.
	require.NoError(t, os.WriteFile(filepath.Join(dir, "pdftotext"), []byte("#!/bin/sh\n"+script), 0o700))
	t.Setenv("PATH", dir)
}

func TestChildGivesTextAndFailures(t *testing.T) {
	for format, mediaType := range map[domain.Format]string{
		domain.FormatPlain:        "application/json",
		domain.FormatDOCX:         typeDOCX,
		domain.FormatOpenDocument: "application/vnd.oasis.opendocument.text",
	} {
		small := settings()
		small.MaxUnpackedBytes, small.MaxEntries = 1<<20, 50
		for _, s := range samples[format] {
			want := domain.Text{Content: s.text, Failure: s.failure}
			assert.Equal(t, want, extract(t, small, mediaType, []byte(s.file)), s.name)
		}
	}
}

func TestPDF(t *testing.T) {
	require.True(t, New(settings()).ReadsPDF())
	document := extracttest.PDF("Invoice (copy)\nTotal 12", "Page two")
	want := domain.Text{Content: "Invoice (copy)\nTotal 12\n\fPage two\n\f"}
	assert.Equal(t, want, extract(t, settings(), typePDF, document))

	assert.Equal(t, api.TextFailureNoText, extract(t, settings(), typePDF, extracttest.PDF("", "")).Failure)
	assert.Equal(t, api.TextFailureDamaged, extract(t, settings(), typePDF, document[:60]).Failure)
	key := strings.Repeat("k", 32)
	locked := bytes.Replace(document, []byte("/Root"), fmt.Appendf(nil,
		"/ID [(a) (a)] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O (%s) /U (%s) >> /Root", key, key), 1)
	assert.Equal(t, api.TextFailureEncrypted, extract(t, settings(), typePDF, locked).Failure)

	short := settings()
	short.MaxBytes = 7
	assert.Equal(t, domain.Text{Content: "Invoice", Truncated: true}, extract(t, short, typePDF, document))

	t.Setenv("PATH", t.TempDir())
	assert.False(t, New(settings()).ReadsPDF())
	assert.Equal(t, api.TextFailureToolMissing, extract(t, settings(), typePDF, document).Failure)
}

func TestEndlessPDFMeetsALimit(t *testing.T) {
	hurried := settings()
	hurried.Timeout = 200 * time.Millisecond
	assert.Equal(t, api.TextFailureTimeout, extract(t, hurried, typePDF, extracttest.EndlessPDF("")).Failure)

	cramped := settings()
	cramped.MemoryBytes = 48 << 20
	growing := extracttest.EndlessPDF("BT /F 10 Tf 50 50 Td (many words on one spot) Tj ET")
	assert.Equal(t, api.TextFailureOutOfMemory, extract(t, cramped, typePDF, growing).Failure)

	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, err := New(settings()).Extract(ctx, nameless(t, extracttest.EndlessPDF("")), typePDF)
	assert.ErrorIs(t, err, context.DeadlineExceeded)
}

func TestOnlyWorkWithoutTextCountsAsAStall(t *testing.T) {
	s := settings()
	s.Timeout, s.StallCPUTime = time.Hour, 200*time.Millisecond
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	defer cancel()
	text, err := New(s).Extract(ctx, nameless(t, extracttest.EndlessPDF("")), typePDF)
	require.NoError(t, err)
	assert.Equal(t, api.TextFailureTimeout, text.Failure)

	// A child that waits, as on a busy machine, uses no CPU time.
	fakePDFToText(t, "sleep 0.5; printf late")
	assert.Equal(t, domain.Text{Content: "late"}, extract(t, s, typePDF, nil))

	fakePDFToText(t, `i=0; while [ $((i+=1)) -le 500000 ]; do case $i in *0000) printf .; esac; done`)
	assert.Equal(t, domain.Text{Content: strings.Repeat(".", 50)}, extract(t, s, typePDF, nil))
}

func TestWorkbookWithManyEmptyRowsIsNoStall(t *testing.T) {
	s := settings()
	s.StallCPUTime = time.Millisecond
	sparse := workbookOf("", strings.Repeat(`<row><c s="1"/></row>`, 50_000))
	assert.Contains(t, extract(t, s, typeXLSX, []byte(sparse)).Content, "# Q2\n7")
}

func TestTextBeforeALimitIsKept(t *testing.T) {
	s := settings()
	s.Timeout, s.StallCPUTime, s.MaxUnpackedBytes = 20*time.Second, 100*time.Millisecond, 1000
	for script, want := range map[string]domain.Text{
		`printf 'Gr\303'; while :; do :; done`: {Content: "Gr", Truncated: true},
		`printf '\f'; while :; do :; done`:     {Failure: api.TextFailureTimeout},
		"printf start; kill -KILL $$":          {Content: "start", Truncated: true},
		"printf start; kill -SEGV $$":          {Failure: api.TextFailureDamaged},
	} {
		fakePDFToText(t, script)
		assert.Equal(t, want, extract(t, s, typePDF, nil), script)
	}
	longComment := []byte(cellOf("<t>start</t>", strings.Repeat(" ", 1000)))
	assert.Equal(t, domain.Text{Content: "# A&B\nstart", Truncated: true}, extract(t, s, typeXLSX, longComment))
}

func TestDeepDocumentRunsOutOfMemory(t *testing.T) {
	cramped := settings()
	cramped.MemoryBytes = 64 << 20
	deep := extracttest.Office("word/document.xml", strings.Repeat("<a>", 4<<20))
	assert.Equal(t, api.TextFailureOutOfMemory, extract(t, cramped, typeDOCX, deep).Failure)
}

func TestWorkbookOfAMillionCellsGivesItsFirstPart(t *testing.T) {
	million := extracttest.XLSX(50_000, 20, func(row, column int) string { return fmt.Sprintf("r%dc%d", row, column) })
	s := settings()
	s.MaxBytes, s.MemoryBytes = 64<<10, 256<<20
	text := extract(t, s, typeXLSX, million)
	assert.True(t, text.Truncated)
	assert.Len(t, text.Content, 64<<10)
	assert.True(t, strings.HasPrefix(text.Content, "# Data\nr0c0\tr0c1\t"))
}

func TestChildIsConfined(t *testing.T) {
	t.Setenv("BOTHY_DATABASE__URL", "secret")
	// The script floods the pipe first, which the server reads only once it has lowered the priority.
	fakePDFToText(t, `printf '%100000s' ''; /usr/bin/env; echo nice $(ps -o nice= -p $$)`)
	text := extract(t, settings(), typePDF, nil)
	assert.NotContains(t, text.Content, "secret")
	assert.Regexp(t, `nice 1\d\n`, strings.TrimLeft(text.Content, " "))
}

func TestHowAChildEnds(t *testing.T) {
	for script, want := range map[string]domain.Text{
		`printf 'a\377\000b'`:             {Content: "a\uFFFDb"},
		"kill -SEGV $$":                   {Failure: api.TextFailureDamaged},
		"kill -KILL $$":                   {Failure: api.TextFailureOutOfMemory},
		"trap '' PIPE; yes; sleep 100000": {Content: strings.Repeat("y\n", 1<<19), Truncated: true},
	} {
		fakePDFToText(t, script)
		assert.Equal(t, want, extract(t, settings(), typePDF, nil), script)
	}
	for _, script := range []string{"echo private >&2; exit 127", "echo private >&2; kill -TERM $$"} {
		fakePDFToText(t, script)
		_, err := New(settings()).Extract(t.Context(), nameless(t, nil), typePDF)
		require.Error(t, err, "the file is not to blame: %s", script)
		assert.NotContains(t, err.Error(), "private")
	}
}

// serverRole makes a copy of the test binary stand for a server, which extracts from its standard input.
const serverRole = "EXTRACT_TEST_TYPE"

func TestMain(m *testing.M) {
	if mediaType := os.Getenv(serverRole); mediaType != "" {
		fmt.Println("started")
		_, _ = io.Copy(io.Discard, os.NewFile(3, "go-ahead"))
		text, err := New(settings()).Extract(context.Background(), os.Stdin, mediaType)
		fmt.Println(text.Content, err)
		return
	}
	m.Run()
}

// startServer returns a running copy of the test binary, which extracts once goAhead is closed.
func startServer(t *testing.T, program, mediaType string) (server *exec.Cmd, out *bufio.Reader, goAhead io.Closer) {
	waits, goAhead, err := os.Pipe()
	require.NoError(t, err)
	server = exec.CommandContext(t.Context(), program)
	server.Env = append(os.Environ(), serverRole+"="+mediaType)
	server.Stdin, server.ExtraFiles = nameless(t, []byte("words")), []*os.File{waits}
	pipe, err := server.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, server.Start())
	require.NoError(t, waits.Close())
	t.Cleanup(func() { _ = server.Wait() })
	out = bufio.NewReader(pipe)
	_, err = out.ReadString('\n')
	require.NoError(t, err)
	return server, out, goAhead
}

func TestChildDiesWithTheServer(t *testing.T) {
	lifeline := filepath.Join(t.TempDir(), "lifeline")
	require.NoError(t, syscall.Mkfifo(lifeline, 0o600))
	fakePDFToText(t, "exec sleep 100000 3>'"+lifeline+"'")
	self, err := os.Executable()
	require.NoError(t, err)
	server, _, goAhead := startServer(t, self, typePDF)
	require.NoError(t, goAhead.Close())

	// Opening returns once the child runs, and reading returns once it is gone.
	child, err := os.Open(lifeline)
	require.NoError(t, err)
	require.NoError(t, server.Process.Kill())
	_, err = io.ReadAll(child)
	require.NoError(t, err)
	require.NoError(t, child.Close())
}
