// Package bothy_test exports channels over HTTP, and imports them with the real program.
package bothy_test

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	h "example.com/bothy/services/server/test/harness"
	"example.com/bothy/services/server/test/program"
)

func TestMain(m *testing.M) { h.Main(m) }

func save(t testing.TB, name string, content []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, content, 0o600))
	return path
}

// exported returns the zip that the owner gets.
func exported(w *h.World, request api.ExportCreate) []byte {
	export := h.Decode[api.Export](w.Owner.Post(request, "/exports"))
	w.RunJobs()
	return w.Owner.Get("/exports/%s/content", export.ID).OK().Body
}

func hostOf(t *testing.T, w *h.World) *program.Program {
	return program.New(t, "BOTHY_DATABASE__URL="+w.Config.Database.URL, "BOTHY_FILE__FS__ROOT="+w.Config.File.FS.Root,
		"BOTHY_FILE__FS__MIN_FREE_BYTES=0", "BOTHY_IMPORT__BATCH_MESSAGES=2")
}

// move exports a channel and imports it into the space Moved. It returns the channel there, and the report.
func move(t *testing.T, from *h.World, channel api.Channel, to *h.World, flags ...string) (api.Channel, string) {
	t.Helper()
	path := save(t, "export.zip", exported(from, api.ExportCreate{ChannelID: channel.ID}))
	report := hostOf(t, to).Must(append([]string{"import", "bothy", path, "--space", "Moved"}, flags...)...)
	to.Time.Advance(time.Since(to.Time.Now()) + time.Minute) // The program has queued its checks by the real clock.
	to.RunJobs()
	channels := h.Decode[api.Snapshot](to.Owner.Get("/sync/snapshot")).Channels
	at := slices.IndexFunc(
		channels,
		func(c api.Channel) bool { return c.Name == channel.Name && c.SpaceID != to.Support.ID },
	)
	require.GreaterOrEqual(t, at, 0, report)
	return channels[at], report
}

// reading returns all that a reader sees of a channel, without ids and handles.
func reading(c *h.Client, channel api.Channel) []string {
	channel = h.Decode[api.Channel](c.Get("/channels/%s", channel.ID))
	lines := []string{fmt.Sprint(channel.Kind, channel.Name, channel.Topic, channel.Posting, channel.CreatedAt)}
	tags := map[ids.ID]string{}
	if channel.Kind == api.ChannelKindForum {
		for _, tag := range h.Decode[api.TagList](c.Get("/channels/%s/tags", channel.ID)).Items {
			tags[tag.ID], lines = tag.Name, append(lines, "tag "+tag.Name)
		}
	} else {
		lines = append(lines, messagesOf(c, channel.MainThreadID)...)
	}
	for _, t := range h.Decode[api.ThreadList](c.Get("/channels/%s/threads?limit=200", channel.ID)).Items {
		line := fmt.Sprint("thread ", t.Title, t.TitleSource, t.State, t.CreatedAt)
		if t.ParentMessageID != ids.None {
			line += fmt.Sprint(" under ", c.Message(t.ParentMessageID).ThreadSeq)
		}
		for _, id := range t.TagIDs {
			line += " tag " + tags[id]
		}
		lines = append(append(lines, line), messagesOf(c, t.ID)...)
	}
	return lines
}

func messagesOf(c *h.Client, threadID ids.ID) (lines []string) {
	for _, m := range c.History(threadID) {
		parts := []any{
			m.ThreadSeq, m.Author.DisplayName, m.CreatedAt, cmp.Or(m.SystemCode, m.ContentMd), m.EditedAt,
			m.DeletedAt.IsZero(), m.Pinned, m.Reactions, len(m.MentionIDs),
		}
		if m.ReplyToMessageID != ids.None {
			parts = append(parts, "quotes", c.Message(m.ReplyToMessageID).ThreadSeq)
		}
		if !m.EditedAt.IsZero() {
			for _, r := range h.Decode[api.RevisionList](c.Get("/messages/%s/revisions", m.ID)).Items {
				parts = append(parts, r.ContentMd, r.CreatedAt, r.ReplacedAt)
			}
		}
		for _, a := range m.Attachments {
			parts = append(
				parts,
				a.File.OriginalName,
				fmt.Sprintf("%x", sha256.Sum256(c.Download(a.File.ID).OK().Body)),
			)
		}
		lines = append(lines, strings.TrimSpace(fmt.Sprintln(parts...)))
	}
	return lines
}
