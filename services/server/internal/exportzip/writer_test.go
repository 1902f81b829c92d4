package exportzip_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"path"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"
	"golang.org/x/text/unicode/norm"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/exportzip"
	"example.com/bothy/services/server/internal/kernel/ids"
)

const hostile = `"'><script>alert(1)</script><img src=https://example.com/a onerror=b>`

var (
	start = time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC)
	alex  = api.PrincipalRef{ID: ids.New(), Kind: api.PrincipalKindUser, Handle: "alex", DisplayName: "Alex" + hostile}
)

// sample feeds a writer.
type sample struct {
	*exportzip.Writer
	t       testing.TB
	channel exportzip.Channel
}

func begin(t testing.TB, out io.Writer, personID ids.ID) *sample {
	s := &sample{
		t: t,
		channel: exportzip.Channel{SpaceName: hostile, ReaderIDs: []ids.ID{alex.ID}, Channel: api.Channel{
			ID: ids.New(), Kind: api.ChannelKindText, Name: hostile, Topic: hostile, MainThreadID: ids.New(),
		}},
	}
	s.channel.Tags = []api.Tag{{ID: ids.New(), Name: hostile}}
	manifest := exportzip.Manifest{CreatedAt: start, Instance: exportzip.Instance{Name: hostile}, PersonID: personID}
	s.Writer = exportzip.NewWriter(out, manifest, exportzip.Source{
		Principals: func([]api.ID) ([]api.PrincipalRef, error) { return []api.PrincipalRef{alex}, nil },
		Open: func(file api.File) (io.ReadCloser, error) {
			switch file.OriginalName {
			case "lost":
				return nil, fmt.Errorf("wrapped: %w", exportzip.Lost)
			case "broken":
				return nil, io.ErrClosedPipe
			}
			return io.NopCloser(strings.NewReader("bytes of " + file.ID.String())), nil
		},
	})
	require.NoError(t, s.Channel(s.channel))
	return s
}

func (s *sample) thread(id ids.ID, parent *api.Message) *api.Thread {
	thread := api.Thread{
		ID: id, ChannelID: s.channel.ID, Kind: api.ThreadKindThread, Title: hostile, CreatedAt: start,
		TagIDs: []ids.ID{s.channel.Tags[0].ID},
	}
	if id == s.channel.MainThreadID {
		thread.Kind = api.ThreadKindMain
	}
	require.NoError(s.t, s.Thread(exportzip.Thread{Thread: thread, Parent: parent}))
	return &thread
}

func (s *sample) message(threadID ids.ID, seq int, text string, files ...api.File) exportzip.Message {
	m := exportzip.Message{Message: api.Message{
		ID: ids.New(), ChannelID: s.channel.ID, ThreadID: threadID, ThreadSeq: int64(seq), Author: alex,
		Kind: api.MessageKindText, ContentMd: text, CreatedAt: start.Add(time.Duration(seq) * time.Hour),
	}}
	for _, file := range files {
		m.Attachments = append(m.Attachments, api.Attachment{File: file})
	}
	return m
}

func served(name, mediaType string) api.File {
	return api.File{
		ID: ids.New(), OriginalName: name, MimeType: mediaType, Transcript: api.Transcript{Text: hostile},
		UploadState: api.FileUploadStateComplete, ScanStatus: api.ScanStatusClean,
	}
}

// written returns the entries of the zip that feed makes.
func written(t *testing.T, personID ids.ID, feed func(*sample)) map[string]string {
	t.Helper()
	var out bytes.Buffer
	s := begin(t, &out, personID)
	feed(s)
	require.NoError(t, s.Close())
	reader, err := zip.NewReader(bytes.NewReader(out.Bytes()), int64(out.Len()))
	require.NoError(t, err)
	entries := map[string]string{}
	for _, file := range reader.File {
		content, err := fs.ReadFile(reader, file.Name)
		require.NoError(t, err)
		require.NotContains(t, entries, file.Name)
		entries[file.Name] = string(content)
	}
	checkPages(t, entries)
	return entries
}

// checkPages asserts that no page runs or loads anything, and that each link within the export arrives.
func checkPages(t *testing.T, entries map[string]string) {
	t.Helper()
	for name, content := range entries {
		if path.Ext(name) != ".html" {
			continue
		}
		require.Contains(t, content, "default-src 'none'")
		document, err := html.Parse(strings.NewReader(content))
		require.NoError(t, err)
		for node := range document.Descendants() {
			require.False(t, node.Type == html.ElementNode && node.Data == "script", name)
			for _, attribute := range node.Attr {
				require.False(t, strings.HasPrefix(attribute.Key, "on"), name)
				if attribute.Key != "href" && attribute.Key != "src" {
					continue
				}
				address, err := url.Parse(attribute.Val)
				require.NoError(t, err)
				if node.Data == "a" && address.Scheme == "https" {
					continue
				}
				target, found := entries[path.Join(path.Dir(name), address.Path)]
				require.True(t, found && address.Host == "", "%s links to %s", name, address)
				require.True(
					t,
					address.Fragment == "" || strings.Contains(target, `id="`+address.Fragment+`"`),
					address,
				)
			}
		}
	}
}

func TestEveryLinkArrivesAndPagesStaySmallInAChannelWhoseBeginningIsGone(t *testing.T) {
	t.Parallel()
	entries := written(t, ids.None, func(s *sample) {
		var main []exportzip.Message
		for seq := 300; seq < 900; seq++ {
			text := hostile
			if seq > 520 && seq < 600 {
				text = strings.Repeat("long ", 4000)
			}
			main = append(main, s.message(s.channel.MainThreadID, seq, text))
		}
		for i := 0; i < len(main); i += 2 {
			main[i].Thread = s.thread(ids.New(), &main[i].Message)
			var first *api.Message
			for seq := range map[bool]int{true: 600, false: i % 3}[i == 100] {
				reply := s.message(main[i].Thread.ID, seq+1, "reply")
				if reply.Quoted = first; first == nil {
					first, reply.Pinned = &reply.Message, true
				}
				require.NoError(t, s.Message(reply))
			}
		}
		s.thread(s.channel.MainThreadID, nil)
		for i, m := range main {
			m.Quoted = &main[i/2].Message
			require.NoError(t, s.Message(m))
		}
	})
	var links int
	for name, content := range entries {
		if path.Ext(name) == ".html" {
			assert.Less(t, len(content), 600<<10, name)
			links += strings.Count(content, `<p class="thread">`)
		}
	}
	assert.Equal(t, 300, links)
	assert.Less(t, len(entries), 30, "no entry for each thread")
	assert.Contains(t, entries["index.html"], "<summary>April 2026</summary>")
}

func TestAPersonsExportShowsEverythingAsText(t *testing.T) {
	t.Parallel()
	entries := written(t, alex.ID, func(s *sample) {
		m := s.message(s.thread(ids.New(), nil).ID, 7, hostile, served(hostile, "image/png"))
		m.Automation = &api.AutomationRef{Name: hostile}
		m.Revisions = []api.Revision{{ContentMd: hostile}}
		m.Reactions, m.Reacted = []api.Reaction{{Emoji: "👍", Count: 1}}, []exportzip.Reaction{{"👍", alex.ID}}
		m.Components = []api.RunInput{{
			Kind: api.RunInputKindApproval, State: api.RunInputStateAnswered, Detail: hostile,
			Options: []api.RunOption{{ID: "a", Label: hostile}},
			Answer:  &api.RunAnswer{AnsweredBy: alex.ID, Approved: true, OptionID: "a"},
		}}
		require.NoError(t, errors.Join(s.Message(m), s.File(served("me.png", "image/png")),
			s.Add("saved_texts", map[string]any{"content_md": hostile, hostile: []any{true, nil}, "at": start})))
		require.NoError(t, s.Add("runs", map[string]any{"agent_id": alex.ID, "progress_seq": 1, "state": "done"}))
		require.Error(t, s.Add("../up", 1))
	})
	for _, shown := range []string{"Approved by Alex", "1 earlier version", "👍 1", "<img", "transcript"} {
		assert.Contains(t, entries["pages/conversation-1-1.html"], shown)
	}
	assert.Contains(t, entries["pages/list-saved_texts-1.html"], "<dt>Content</dt>")
	assert.Regexp(t, `<dt>Agent</dt><dd><bdi>Alex.*State.*<details>.*Progress seq`, entries["pages/list-runs-1.html"])
	assert.Contains(t, entries["manifest.json"], "lists/saved_texts-000001.jsonl")
}

func TestFilesUnpackEverywhereAndDoNotRun(t *testing.T) {
	t.Parallel()
	endings := map[[2]string]string{
		{"a.png", "image/png"}:                 "-a.png",
		{"A.PNG", "image/png"}:                 "-A.PNG",
		{"photo", "image/jpeg"}:                "-photo.jpg",
		{"../../a.txt", ""}:                    "_a.txt",
		{`C:\a:b*?.txt`, ""}:                   "b__.txt",
		{"CON", ""}:                            "-CON.bin",
		{"..", ""}:                             "-file.bin",
		{"nul.txt. ", ""}:                      "-nul.txt",
		{"a\u202egnp.exe", ""}:                 "-a_gnp.exe.bin",
		{"e\u0301.txt", ""}:                    "-é.txt",
		{"é.txt", ""}:                          "-é.txt",
		{"a.html", "text/html; charset=utf-8"}: "-a.html.txt",
		{"a#%20.pdf", ""}:                      "-a__20.pdf",
		{"a.svg", "image/svg+xml"}:             "-a.svg.txt",
		{"a.go", "text/plain"}:                 "-a.go.txt",
		{"a.m\u212av", ""}:                     "-a.mKv",
		{strings.Repeat("한", 83) + ".pdf", ""}: "한.pdf",
		{"a." + strings.Repeat("b", 253), ""}:  "b.bin",
	}
	want := map[string]string{}
	entries := written(t, ids.None, func(s *sample) {
		var files []api.File
		for given, ending := range endings {
			files = append(files, served(given[0], given[1]))
			want["bytes of "+files[len(files)-1].ID.String()] = ending
		}
		require.NoError(t, s.Message(s.message(s.thread(s.channel.MainThreadID, nil).ID, 1, "", files...)))
	})
	for name, content := range entries {
		if strings.HasPrefix(name, "files/") {
			assert.Regexp(
				t,
				`^files/\d+/\d+-[^/\\:*?"<>|\pC]*`+regexp.QuoteMeta(strings.TrimPrefix(want[content], "-"))+"$",
				name,
			)
			assert.True(t, utf8.ValidString(name) && len(norm.NFD.String(path.Base(name))) < 255, name)
			delete(want, content)
		}
	}
	assert.Empty(t, want)
	assert.NotContains(t, entries["pages/messages-1.html"], "\u202e")
}

func TestAFileThatIsNotServedIsOnlyNamed(t *testing.T) {
	t.Parallel()
	files := []api.File{served("infected", ""), served("pending", ""), served("failed", ""), served("lost", "")}
	files[0].ScanStatus, files[1].ScanStatus = api.ScanStatusInfected, api.ScanStatusPending
	files[2].UploadState = api.FileUploadStateFailed
	entries := written(t, ids.None, func(s *sample) {
		require.NoError(t, s.Message(s.message(s.thread(s.channel.MainThreadID, nil).ID, 1, "", files...)))
	})
	for name, content := range entries {
		assert.NotContains(t, name, "files/")
		assert.NotContains(t, content, `"transcript"`)
	}
	for _, reason := range []exportzip.Withheld{exportzip.Quarantined, exportzip.Unchecked, exportzip.Failed, exportzip.Lost} {
		assert.Contains(t, entries["data/messages-000001.jsonl"], `"withheld":"`+string(reason)+`"`)
		assert.Contains(t, entries["pages/messages-1.html"], reason.Reason())
	}
	assert.ErrorIs(t, begin(t, io.Discard, ids.None).File(served("broken", "")), io.ErrClosedPipe)
}

func TestCallsOutOfOrderAreRefused(t *testing.T) {
	t.Parallel()
	s, older := begin(t, io.Discard, ids.None), ids.New()
	s.thread(ids.New(), nil)
	require.Error(t, s.Message(s.message(older, 1, "a")))
	require.Error(t, s.Thread(exportzip.Thread{Thread: api.Thread{ID: older, ChannelID: s.channel.ID}}))
	require.Error(t, s.Thread(exportzip.Thread{Thread: api.Thread{ID: ids.New()}}))
}

func BenchmarkMessage(b *testing.B) {
	s := begin(b, io.Discard, ids.None)
	var thread *api.Thread
	for i := 0; b.Loop(); i++ {
		if i%5 == 0 {
			thread = s.thread(ids.New(), nil)
		}
		require.NoError(
			b,
			s.Message(s.message(thread.ID, i%5+1, "The **plan** for next week is ready, please have a look.")),
		)
	}
	require.NoError(b, s.Close())
}

func TestADerivedTitleShowsNoMarks(t *testing.T) {
	t.Parallel()
	entries := written(t, ids.None, func(s *sample) {
		require.NoError(t, s.Thread(exportzip.Thread{Thread: api.Thread{
			ID: ids.New(), ChannelID: s.channel.ID, Title: "The **plan**", TitleSource: api.TitleSourceDerived,
		}}))
	})
	assert.Contains(t, entries["pages/threads-1.html"], "<bdi>The plan</bdi>")
}
