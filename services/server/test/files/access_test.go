package files_test

import (
	"bytes"
	"net/http"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/files/adapters/clamd"
	"example.com/bothy/services/server/internal/modules/files/adapters/clamd/clamdtest"
	"example.com/bothy/services/server/test/harness"
)

// readers returns the handles of those who get a file. For everyone else it must not exist.
func readers(t *testing.T, w *harness.World, id ids.ID) (handles []string) {
	t.Helper()
	for _, c := range []*harness.Client{w.Alex, w.Lotse, w.Owner, w.Robin, w.Sam} {
		facts := c.Get("/files/%s", id)
		if facts.Status == http.StatusOK {
			c.Download(id).OK()
			handles = append(handles, c.Handle)
			continue
		}
		requireSameMissing(t, facts, c.Get("/files/%s", ids.New()))
		requireSameMissing(t, c.Download(id), c.Download(ids.New()))
		c.Get("/files/%s/thumbnails/small", id).Missing()
	}
	return handles
}

func TestGetFile_UploaderOnly(t *testing.T) {
	w := newWorld(t)
	id := w.Alex.Announce(w.Allgemein, "a.txt", content).FileID
	response := w.Alex.Get("/files/%s", id)
	require.Equal(t, api.File{
		ID:             id,
		OriginalName:   "a.txt",
		SizeBytes:      10,
		MimeType:       "application/octet-stream",
		UploadedBy:     w.Alex.ID,
		Purpose:        "attachment",
		ScopeChannelID: w.Allgemein.ID,
		UploadState:    "pending",
		ScanStatus:     "pending",
		Thumbnails:     []api.Thumbnail{},
		CreatedAt:      w.Time.Now(),
	}, harness.Decode[api.File](response))
	require.NotContains(t, string(response.Body), "null")
	for _, c := range []*harness.Client{w.Sam, w.Robin, w.Owner} {
		requireSameMissing(t, c.Get("/files/%s", id), c.Get("/files/%s", ids.New()))
	}
	w.Alex.Delete("/files/%s", id).OK()
	w.Alex.Get("/files/%s", id).Missing()
}

func TestFileVisibility(t *testing.T) {
	w := newWorld(t)
	loose, attached := checked(w, "loose", content), checked(w, "attached", content)
	w.Alex.Say(w.Main, "", attached.ID)
	require.Equal(t, []string{"alex"}, readers(t, w, loose.ID))
	require.Equal(t, []string{"alex", "lotse", "owner", "sam"}, readers(t, w, attached.ID))

	dm := harness.Decode[api.Channel](w.Alex.Post(harness.Object{"user_ids": []ids.ID{w.Robin.ID}}, "/dms"))
	confidential := w.Alex.Upload(dm, "dm", content)
	w.RunJobs()
	require.Equal(t, []string{"alex"}, readers(t, w, confidential.ID))
	w.Alex.Say(dm.MainThreadID, "", confidential.ID)
	require.Equal(t, []string{"alex", "robin"}, readers(t, w, confidential.ID))

	w.Revoke(w.AlexGrant)
	require.Empty(t, readers(t, w, loose.ID))
	require.Equal(t, []string{"lotse", "owner", "sam"}, readers(t, w, attached.ID))
}

func TestFileDeleteVisibility(t *testing.T) {
	w := newWorld(t)
	loose, attached := checked(w, "loose", content), checked(w, "attached", content)
	w.Alex.Say(w.Main, "", attached.ID)
	for _, c := range []*harness.Client{w.Sam, w.Robin, w.Owner} {
		requireSameMissing(t, c.Delete("/files/%s", loose.ID), c.Delete("/files/%s", ids.New()))
	}
	w.Robin.Delete("/files/%s", attached.ID).Missing()
	for _, c := range []*harness.Client{w.Alex, w.Owner} {
		c.Delete("/files/%s", attached.ID).Refused(http.StatusConflict, "invalid_state_transition")
	}
	w.Alex.Delete("/files/%s", loose.ID).Is(http.StatusNoContent)
	require.Empty(t, readers(t, w, loose.ID))
	w.Sam.Download(attached.ID).OK()
}

func TestAttachedFile_ReadPath(t *testing.T) {
	w := newWorld(t)
	thread, file := w.Alex.OpenThread(w.Allgemein), checked(w, "a.txt", content)
	require.Equal(t, []string{"alex"}, readers(t, w, file.ID))
	w.Alex.Say(thread.ID, "", file.ID)
	require.Equal(t, []string{"alex", "lotse", "owner", "sam"}, readers(t, w, file.ID))
	require.Zero(t, w.Sam.File(file.ID).ScopeChannelID)

	w.Move(thread.ID, w.Eskalation)
	require.Equal(t, []string{"alex", "lotse", "owner"}, readers(t, w, file.ID))
	require.Empty(t, listed(w.Sam, ""))
	require.Equal(t, []string{"a.txt"}, listed(w.Owner, "channel_id="+w.Eskalation.ID.String()))
}

func TestAttachedFile_UpdatedEventScope(t *testing.T) {
	w := newWorld(t)
	attached, loose := w.Alex.Upload(w.Allgemein, "attached", content), w.Alex.Upload(w.Allgemein, "loose", content)
	w.Alex.Say(w.Main, "", attached.ID)
	w.RunJobs()

	events := fileEvents(w.Sam)
	require.Len(t, events, 2, "the check and the text")
	for _, event := range events {
		require.Equal(
			t,
			api.EventScope{SpaceID: w.Support.ID, ChannelID: w.Allgemein.ID, ThreadID: w.Main},
			event.Scope,
		)
	}
	require.Equal(t, w.Sam.File(attached.ID), harness.Payload[api.FilePayload](events[1]).File)
	require.Equal(t, events, fileEvents(w.Owner))
	require.Empty(t, fileEvents(w.Robin))
	own := fileEvents(w.Alex)
	require.Len(t, own, 4)
	require.Equal(t, []ids.ID{loose.ID, loose.ID}, []ids.ID{own[1].Resource.ID, own[3].Resource.ID})
}

func TestAttachedDuringItsCheck(t *testing.T) {
	w := newWorld(t)
	file := w.Alex.Upload(w.Allgemein, "a.txt", content)
	w.Clamd.Answer(func(scanned []byte) string {
		if bytes.Equal(scanned, content) {
			assert.Equal(t, http.StatusCreated, w.Alex.Send(w.Main, harness.Text("@lotse look", file.ID)).Status)
		}
		return clamdtest.Judge(scanned)
	})
	w.RunJobs()
	require.Len(t, fileEvents(w.Sam), 2, "the check and the text")
	require.Equal(t, []string{"agent.invocation"}, harness.Types(w.Lotse.Poll()))
}

// listed returns the names in all pages of the file list.
func listed(c *harness.Client, query string) (names []string) {
	for cursor := ""; ; {
		list := harness.Decode[api.FileList](c.Get("/files?limit=2%s&%s", cursor, query))
		for _, file := range list.Items {
			names = append(names, file.OriginalName)
		}
		if list.NextCursor == ids.None {
			return names
		}
		cursor = "&cursor=" + list.NextCursor.String()
	}
}

func TestListFiles(t *testing.T) {
	w := newWorld(t)
	large, locked := checked(w, "MÜLLER.txt", random(900)), checked(w, "locked.zip", clamd.EncryptedZip())
	tie, percent := checked(w, "tie", content), checked(w, "100%_done", content)
	message := w.Alex.Say(w.Main, "", large.ID, locked.ID, tie.ID, percent.ID)
	w.Alex.Say(w.Eskalation.MainThreadID, "", w.Alex.Upload(w.Eskalation, "elsewhere", content[:1]).ID)
	loose := checked(w, "loose", random(500))
	w.Alex.Announce(w.Allgemein, "unfinished", content)

	require.Equal(t, []string{"loose", "elsewhere", "100%_done", "tie", "locked.zip", "MÜLLER.txt"}, listed(w.Alex, ""))
	require.Equal(
		t,
		[]string{"MÜLLER.txt", "loose", "locked.zip", "100%_done", "tie", "elsewhere"},
		listed(w.Alex, "sort=size"),
	)
	require.Equal(t, []string{"MÜLLER.txt", "locked.zip", "100%_done", "tie"}, listed(w.Sam, "sort=size"))
	require.NotContains(t, listed(w.Owner, ""), "loose")
	require.Empty(t, listed(w.Robin, ""))
	require.Equal(t, []string{"MÜLLER.txt"}, listed(w.Sam, "q="+url.QueryEscape("mu\u0308ll")))
	require.Equal(t, []string{"100%_done"}, listed(w.Sam, "q=%25"))
	require.Equal(t, []string{"locked.zip"}, listed(w.Owner, "scan_status=error"))
	require.Equal(t, message.ID, harness.Decode[api.FileList](w.Sam.Get("/files")).Items[0].MessageID)
	requireSameMissing(
		t,
		w.Sam.Get("/files?channel_id=%s", w.Eskalation.ID),
		w.Sam.Get("/files?channel_id=%s", ids.New()),
	)
	w.Sam.Get("/files?q=a%%00b").Is(http.StatusBadRequest)

	// A cursor tells nothing about a hidden file, and survives the deletion of its own.
	for _, cursor := range []ids.ID{loose.ID, ids.New()} {
		w.Sam.Get("/files?sort=size&cursor=%s", cursor).Invalid("#query/cursor", "invalid")
	}
	w.Alex.Delete("/files/%s", loose.ID).OK()
	require.Len(t, harness.Decode[api.FileList](w.Alex.Get("/files?sort=size&cursor=%s", loose.ID)).Items, 4)
}

func TestAnInvocationTokenKeepsToItsRun(t *testing.T) {
	w := newWorld(t)
	hidden := w.AddChannel(api.ChannelCreate{Name: "Hidden", Private: true})
	w.Grant(w.Lotse, hidden, api.LevelWrite, api.CapabilityUpload)
	elsewhere := w.Lotse.Announce(hidden, "elsewhere", content)
	w.Lotse.Upload(w.Allgemein, "for another run", content)
	message := w.Alex.Say(w.Main, "@lotse look", checked(w, "asked about", content).ID)
	inRun := w.Lotse.As(w.Lotse.StartRun(w.Alex.RunFor(message.ID).ID))

	require.Equal(t, []string{"asked about"}, listed(inRun, ""))
	inRun.PutPart(elsewhere.FileID, 1, content[:4]).Missing()
	require.Equal(t, "open", sessionState(w, elsewhere.FileID))
}
