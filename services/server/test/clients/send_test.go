package clients_test

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/test/harness"
	"example.com/bothy/services/server/test/program"
)

// CI is bothy with the token of an app that may write in Support.
func (s *stage) CI(more ...api.Scope) *program.Program {
	app := s.AddApp("ci", append(more, api.ScopeMessagesWrite, api.ScopeFilesWrite)...)
	s.Grant(app, s.Support, api.LevelWrite, api.CapabilityUpload)
	return s.Bothy(app)
}

func (s *stage) sent(result program.Result) api.Message {
	s.t.Helper()
	require.Zero(s.t, result.Code, result.Stderr)
	return s.Owner.Message(uuid.MustParse(strings.TrimSpace(result.Stdout)))
}

func TestSendPostsTextAndFiles(t *testing.T) {
	s := newStage(t, smallParts)
	ci, content := s.CI(), string(noise(3*partBytes))
	report := writeFile(t, t.TempDir(), "Bericht, März.bin", content)
	notes := writeFile(t, t.TempDir(), "notes.txt", "a\r\nb")

	result := ci.Run(
		"send",
		"--to",
		"support/allgemein",
		"--file",
		report,
		"-f",
		notes,
		"--json",
		"Build 7",
		"is green, really",
	)

	require.Zero(t, result.Code, result.Stderr)
	assert.Empty(t, result.Stderr, "no progress bar without a terminal")
	var message api.Message
	require.NoError(t, json.Unmarshal([]byte(result.Stdout), &message))
	assert.Equal(t, s.Main, message.ThreadID)
	assert.Equal(t, "Build 7 is green, really", message.ContentMd)
	assert.Equal(t, map[string]string{"Bericht, März.bin": content, "notes.txt": "a\r\nb"}, s.Files(message))
}

func TestSendDrawsAProgressBarOnATerminal(t *testing.T) {
	s := newStage(t)
	command := s.Bothy(s.Alex).Command("send", "--to", "Allgemein", "--file", writeFile(t, t.TempDir(), "a.txt", "abc"))

	output, err := inTerminal(t, command).CombinedOutput()

	require.NoError(t, err, string(output))
	assert.Contains(t, string(output), `[====================] 100% of 3 B "a.txt"`)
}

func TestSendAttachesInputThatCannotBeAMessage(t *testing.T) {
	s := newStage(t, smallMessages)
	ci := s.CI()
	assert.Equal(t, "Grüße\r\n", s.sent(pipe(ci, "\uFEFFGrüße\r\n", "send", "--to", "#Allgemein")).ContentMd)

	for name, input := range map[string]string{
		"above the server's limit": strings.Repeat("line\n", 500),
		"above any limit":          strings.Repeat("line\n", 700_000),
		"Latin-1":                  "Gr\xfc\xdfe",
		"UTF-16":                   "\xff\xfeh\x00i\x00",
		"NUL":                      "a\x00b",
	} {
		message := s.sent(pipe(ci, input, "send", "--to", "Allgemein"))
		assert.True(t, message.ContentMd == "" && s.Files(message)["output.txt"] == input, name)
	}

	message := s.sent(pipe(ci, "the log", "send", "--to", "Allgemein", "--file", "-", "--name", "build.log", "Failed"))
	assert.Equal(t, "Failed", message.ContentMd)
	assert.Equal(t, map[string]string{"build.log": "the log"}, s.Files(message))
}

func TestSendWithAKeyPostsOnce(t *testing.T) {
	s := newStage(t, smallMessages)
	ci, log := s.CI(), strings.Repeat("line\n", 500)
	args := []string{"send", "--to", "Allgemein", "--key", "job 7", "--file", writeFile(t, t.TempDir(), "a.txt", "a")}
	first := s.sent(pipe(ci, log, args...))
	require.Len(t, s.Files(first), 2)
	s.Restart()

	assert.Equal(t, first.ID, s.sent(pipe(ci, log, args...)).ID)
	changed := pipe(ci, "another text", args...)
	assert.Equal(t, 1, changed.Code)
	assert.Contains(t, changed.Stderr, "--key was used here before")
	assert.Len(t, s.Alex.History(s.Main), 1)
	assert.Equal(t, s.Eskalation.ID, s.sent(ci.Run("send", "--to", "Eskalation", "--key", "job 7", "text")).ChannelID)
}

func TestSendFindsThreadsAndOpensPosts(t *testing.T) {
	s := newStage(t)
	ci, file := s.CI(api.ScopeMessagesRead), writeFile(t, t.TempDir(), "a.txt", "a")
	s.AddChannel(api.ChannelCreate{Name: "Builds", Kind: api.ChannelKindForum})
	parent := s.sent(ci.Run("send", "--to", "Allgemein", "Started"))

	first := s.sent(ci.Run("send", "--thread", parent.ID.String(), "Step 1"))
	assert.Equal(t, parent.ID, harness.Decode[api.Thread](s.Alex.Get("/threads/%s", first.ThreadID)).ParentMessageID)
	for _, id := range []uuid.UUID{parent.ID, first.ID, first.ThreadID} {
		assert.Equal(t, first.ThreadID, s.sent(ci.Run("send", "--thread", id.String(), "--file", file)).ThreadID)
	}

	post := s.sent(ci.Run("send", "--to", "Builds", "--title", "Build 7", "Green"))
	assert.Equal(t, "Build 7", harness.Decode[api.Thread](s.Alex.Get("/threads/%s", post.ThreadID)).Title)
}

func TestSendToAThreadWithoutTheScopeToRead(t *testing.T) {
	s := newStage(t)
	ci, file, thread := s.CI(), writeFile(t, t.TempDir(), "a.txt", "a"), s.Alex.OpenThread(s.Allgemein)

	assert.Equal(t, thread.ID, s.sent(ci.Run("send", "--thread", thread.ID.String(), "text")).ThreadID)
	assert.Contains(t, ci.Run("send", "--thread", thread.ID.String(), "--file", file).Stderr, "needs --to")
	assert.Equal(
		t,
		thread.ID,
		s.sent(ci.Run("send", "--thread", thread.ID.String(), "--to", "Allgemein", "--file", file)).ThreadID,
	)
}

func TestSendNamesWhatIsWrong(t *testing.T) {
	s := newStage(t)
	alex, dir := s.Bothy(s.Alex), t.TempDir()
	other := harness.Decode[api.Space](s.Owner.Post(api.SpaceCreate{Name: "Vertrieb"}, "/spaces"))
	s.Owner.Post(api.ChannelCreate{Name: "Allgemein"}, "/spaces/%s/channels", other.ID).Is(http.StatusCreated)
	to := func(args ...string) []string { return append([]string{"send", "--to", "Allgemein"}, args...) }
	for _, c := range []struct {
		bothy *program.Program
		args  []string
		code  int
		says  string
	}{
		{alex, []string{"send", "hi"}, 2, "--to"},
		{alex, to(), 2, "nothing to send"},
		{alex, to("--file", dir+"/missing"), 2, "no such file"},
		{alex, to("--file", dir), 2, "is a folder"},
		{alex, to("--file", writeFile(t, dir, "empty", "")), 2, "is empty"},
		{alex, to("--file", "/dev/zero", "--max-input", "1MiB"), 2, "longer than --max-input"},
		{alex, to("--title", "x", "hi"), 2, "forum"},
		{alex, []string{"send", "--thread", "7", "hi"}, 2, "--thread"},
		{alex, []string{"send", "--to", "Support/Algemein", "hi"}, 1, `it can read "Support/Allgemein", "Support/Eskalation"`},
		{alex.With("BOTHY_TOKEN="), to("hi"), 2, "BOTHY_TOKEN"},
		{alex.With("BOTHY_URL="), to("hi"), 2, "BOTHY_URL"},
		{alex.With("BOTHY_URL=chat.example.com"), to("hi"), 2, "https://"},
		{alex.With("BOTHY_TOKEN=bothy_pat_x"), to("hi"), 1, "401"},
		{s.Bothy(s.Owner), to("hi"), 1, `"Vertrieb/Allgemein"`},
		{s.Bothy(s.Sam), to("hi"), 1, "level_insufficient"},
		{s.Bothy(s.Robin), to("hi"), 1, "can read no channel"},
	} {
		result := c.bothy.Run(c.args...)
		assert.Equal(t, c.code, result.Code, c.says)
		assert.Contains(t, result.Stderr, c.says)
	}
	assert.Empty(t, s.Alex.History(s.Main))
}
