package clients_test

import (
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
)

// holdsCanary reports whether any file below dir contains the word canary.
func holdsCanary(dir string) (found bool) {
	_ = fs.WalkDir(os.DirFS(dir), ".", func(path string, _ fs.DirEntry, _ error) error {
		content, _ := fs.ReadFile(os.DirFS(dir), path)
		found = found || strings.Contains(string(content), "canary")
		return nil
	})
	return found
}

func TestACPAttachmentsLeaveWithTheRunAndAreFetchedAgain(t *testing.T) {
	s := newStage(t)
	dir := t.TempDir()
	s.ACP(t.TempDir(), "rich", "--dir", dir)
	run := s.Mention("sh cat .bothy/*/a.txt", s.Uploaded(s.Alex, "a.txt", "canary"))

	assert.Equal(t, "[canary]", s.Reply(run).ContentMd)
	assert.False(t, holdsCanary(dir))

	assert.Equal(t, "[canary]", s.Reply(s.Continue(run, "sh cat .bothy/*/a.txt")).ContentMd)
	later := s.Continue(run, "inspect")
	prompt := s.inspected(later).Prompt
	assert.Contains(t, prompt[0].Text, filepath.Join(dir, ".bothy", later.ID.String(), "a.txt"))
	assert.Len(t, prompt, 1, "the session has had its content already")

	s.Failure(s.Continue(run, "crash"))
	assert.False(t, holdsCanary(dir))
}

func TestBridgesRemoveWhatACrashHasLeft(t *testing.T) {
	for name, command := range map[string]func(t *testing.T) []string{
		"exec": func(*testing.T) []string { return []string{"exec", "--", "sh", "-c", "echo waiting; exec sleep 600"} },
		"acp":  func(t *testing.T) []string { return []string{"acp", "--", "node", sdk(t, "agent.js"), t.TempDir()} },
	} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t)
			home := t.TempDir()
			bothy, args := s.Bothy(s.Lotse).With("HOME="+home, "TMPDIR="+home), append([]string{"agent"}, command(t)...)
			crashing := bothy.Command(args...)
			stop := background(t, crashing)
			s.Until(s.Mention("wait", s.Uploaded(s.Alex, "a.txt", "canary")), hasText)
			require.NoError(t, crashing.Process.Kill())
			stop()
			require.True(t, holdsCanary(home))

			background(t, bothy.Command(args...))

			eventually(t, "the attachment is gone", func() bool { return !holdsCanary(home) })
		})
	}
}

func TestExecLeavesTheFolderOfAnotherBridgesRunAlone(t *testing.T) {
	s := newStage(t)
	temporary := t.TempDir()
	start := func(script string) {
		command := []string{"agent", "exec", "--concurrency", "1", "--", "sh", "-c", script}
		background(t, s.Bothy(s.Lotse).With("TMPDIR="+temporary).Command(command...))
	}
	start("echo waiting; exec sleep 600")
	s.Until(s.Mention("wait", s.Uploaded(s.Alex, "a.txt", "canary")), hasText)
	abandoned := filepath.Join(temporary, "bothy-run-999999999999")
	require.NoError(t, os.Mkdir(abandoned, 0o700))

	start("true")

	eventually(t, "the second bridge has cleaned up", func() bool {
		_, err := os.Stat(abandoned)
		return err != nil
	})
	assert.True(t, holdsCanary(temporary))
}

func TestACPRemovesTheAttachmentsThatTheFirstVersionKept(t *testing.T) {
	s := newStage(t)
	home, shared, earlier := t.TempDir(), t.TempDir(), t.TempDir()
	thread := filepath.Join(home, "state", s.Lotse.ID.String(), ids.New().String())
	for _, dir := range []string{shared, earlier, filepath.Join(thread, "work"), filepath.Join(thread, "worktree")} {
		run := filepath.Join(dir, ".bothy", ids.New().String())
		require.NoError(t, os.MkdirAll(run, 0o700))
		writeFile(t, run, "a.txt", "canary")
	}
	writeFile(t, thread, "session.json", `{"id": "1", "dir": "`+earlier+`", "seen": {}}`)
	own := writeFile(t, filepath.Join(shared, ".bothy"), "notes.txt", "a person put this here")

	s.ACP(home, "", "--dir", shared)

	s.Reply(s.Mention("sh true"))
	assert.False(t, holdsCanary(home) || holdsCanary(shared) || holdsCanary(earlier))
	assert.FileExists(t, own)
}

func TestTwoBridgesInOneFolderDoNotShowEachOtherTheirAttachments(t *testing.T) {
	s := newStage(t)
	dir := t.TempDir()
	s.ACP(t.TempDir(), "", "--dir", dir)
	s.SecondACP("--dir", dir)
	first := s.Until(s.Mention("wait", s.Uploaded(s.Alex, "a.txt", "canary")), hasText)
	other := s.AddChannel(api.ChannelCreate{Name: "Technik"})

	second := s.Alex.RunFor(s.Alex.Say(other.MainThreadID, "@pilot sh cat .bothy/*/a.txt || true").ID)
	s.Until(second, func(run api.Run) bool { return strings.Contains(run.StatusLine, "another run") })
	assert.True(t, holdsCanary(dir), "the first run keeps its files")
	s.Cancel(first)

	assert.Equal(t, "[]", s.Reply(second).ContentMd)
}

func TestStandardErrorReachesPeopleOnlyWithTheFlag(t *testing.T) {
	s := newStage(t)
	const script = `seq 5000 >&2; echo key=canary >&2; exit 1`

	stop := s.Script(script)
	assert.Equal(t, "sh exited with status 1", s.Failure(s.Mention("go")))
	assert.NotContains(t, stop(), "canary")

	stop = s.ACP(t.TempDir(), "", "--show-stderr")
	assert.Equal(t, "node exited with status 3", s.Failure(s.Mention("crash")))
	assert.Equal(t, "the agent failed: Internal error", s.Failure(s.Mention("fail")))
	assert.Regexp(t, "(?s)out of memory.*key=canary", stop())
	assert.NotContains(t, string(s.Sam.Get("/events?after=0").OK().Body), "canary")

	stop = s.Script(script, "--post-stderr")
	assert.Regexp(t, `(?s)^sh exited with status 1: ….*5000\nkey=canary$`, s.Failure(s.Mention("go")))
	stop()

	s.ACP(t.TempDir(), "", "--post-stderr")
	assert.Equal(t, "node exited with status 3: out of memory", s.Failure(s.Mention("crash")))
	assert.Contains(t, s.Failure(s.Mention("fail")), "key=canary")
}

func TestBridgesTellTheModelWhatARunMaySee(t *testing.T) {
	s := newStage(t)
	const line = "you can read only channels that everyone who reads this thread can read"

	for _, flags := range [][]string{nil, {"--json"}} {
		stop := s.Script("cat", flags...)
		assert.Contains(t, s.Reply(s.Mention("go")).ContentMd, line)
		stop()
	}
	s.ACP(t.TempDir(), "")
	assert.Contains(t, s.inspected(s.Mention("inspect")).Prompt[0].Text, line)
}

func TestBridgesRefuseATokenFileThatTheProgramWorksNextTo(t *testing.T) {
	s := newStage(t)
	dir := t.TempDir()
	// A person's token ends a bridge that gets past this check, where an agent's would keep the test waiting.
	file := writeFile(t, dir, "token", s.Alex.Token)

	result := s.Bothy(s.Lotse).Run("agent", "acp", "--dir", dir, "--token-file", file, "--", "cat")

	assert.Equal(t, 2, result.Code)
	assert.Contains(t, result.Stderr, "--token-file lies inside --dir")
}

func TestACPForgetsASessionThatKnowsADeletedMessage(t *testing.T) {
	s := newStage(t)
	s.ACP(t.TempDir(), "resume")
	before := s.Alex.Say(s.Main, "canary")
	run := s.Mention("sh true")
	s.Reply(run)
	inspect := func() (inspection, api.Run) {
		next := s.Continue(run, "inspect")
		return s.inspected(next), s.Alex.Run(next.ID)
	}
	deleted := func(id ids.ID) { s.Owner.Delete("/messages/%s", id).Is(http.StatusNoContent) }
	first, _ := inspect()

	deleted(s.Alex.Say(run.ThreadID, "@sam the agent never saw this").ID)
	second, _ := inspect()
	assert.Equal(t, first.SessionID, second.SessionID)

	deleted(before.ID)
	third, thirdRun := inspect()
	assert.NotEqual(t, second.SessionID, third.SessionID)
	assert.NotContains(t, third.Prompt[0].Text, "canary")
	assert.Contains(t, third.Prompt[0].Text, "> @lotse sh true", "the new session gets the whole context")

	deleted(thirdRun.ReplyMessageID)
	fourth, _ := inspect()
	assert.NotEqual(t, third.SessionID, fourth.SessionID, "its own reply counts too")
}

func TestACPForgetsASessionThatKnowsAnExpiredMessage(t *testing.T) {
	s := newStage(t)
	s.ACP(t.TempDir(), "resume")
	old := s.Alex.Say(s.Main, "canary")
	s.Exec("UPDATE messages SET created_at = created_at - interval '40 days' WHERE id = $1", old.ID)
	run := s.Mention("inspect")
	first := s.inspected(run)

	s.Owner.Patch(map[string]int{"retention_days": 30}, "/channels/%s", s.Allgemein.ID).OK()
	s.RunPeriodic("lifecycle.retention")
	second := s.inspected(s.Continue(run, "inspect"))

	assert.NotEqual(t, first.SessionID, second.SessionID)
	assert.Equal(t, second.SessionID, s.inspected(s.Continue(run, "inspect")).SessionID)
}

func TestACPForgetsASessionThatCouldReadMoreThanThisRun(t *testing.T) {
	s := newStage(t)
	s.Grant(s.Lotse, s.Eskalation, api.LevelWrite)
	s.Grant(s.Alex, s.Eskalation, api.LevelTrigger)
	s.ACP(t.TempDir(), "resume")
	run := s.Alex.RunFor(s.Alex.Say(s.Eskalation.MainThreadID, "@lotse inspect").ID)
	private := s.inspected(run)
	assert.Equal(t, private.SessionID, s.inspected(s.Continue(run, "inspect")).SessionID)
	s.Grant(s.Sam, s.Allgemein, api.LevelTrigger)

	s.Owner.Post(api.ThreadMove{ChannelID: s.Allgemein.ID}, "/threads/%s/move", run.ThreadID).OK()
	public := s.inspected(s.Sam.RunFor(s.Sam.Say(run.ThreadID, "@lotse inspect").ID))

	assert.NotEqual(t, private.SessionID, public.SessionID)
}
