package files_test

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/files/adapters/clamd"
	"example.com/bothy/services/server/internal/modules/files/adapters/clamd/clamdtest"
	"example.com/bothy/services/server/internal/modules/files/domain"
	"example.com/bothy/services/server/internal/modules/files/domain/picture/picturetest"
	"example.com/bothy/services/server/internal/platform/config"
	"example.com/bothy/services/server/test/harness"
)

func ask(c *harness.Client, file api.File) *harness.Response {
	return c.Post(nil, "/files/%s/release-request", file.ID)
}

func decline(c *harness.Client, file api.File) *harness.Response {
	return c.Post(nil, "/files/%s/decline-release", file.ID)
}

func requests(w *harness.World) []api.ReleaseRequest {
	items := harness.Decode[api.ReleaseRequestList](w.Owner.Get("/release-requests")).Items
	require.Len(w.T, items, int(harness.Decode[api.Storage](w.Owner.Get("/storage")).ReleaseRequestCount))
	return items
}

func requestEvents(c *harness.Client) []api.Event {
	return slices.DeleteFunc(
		c.Events(0),
		func(e api.Event) bool { return e.Type != api.EventTypeReleaseRequestsChanged },
	)
}

// quarantined uploads an encrypted archive and has it checked.
func quarantined(w *harness.World, c *harness.Client, channel api.Channel) api.File {
	file := c.Upload(channel, "salaries.zip", clamd.EncryptedZip())
	w.RunJobs()
	return file
}

func blockedDetail(c *harness.Client, file api.File) string {
	return c.Download(file.ID).Refused(http.StatusConflict, "file_blocked").Detail
}

// flagEverything makes the scanner pass its probes and give every other file that finding.
func flagEverything(w *harness.World, finding string) {
	w.Clamd.Answer(func(scanned []byte) string {
		return strings.Replace(clamdtest.Judge(scanned), "stream: OK", "stream: "+finding+" FOUND", 1)
	})
}

func TestAnOwnerReleasesAFileOfADirectConversation(t *testing.T) {
	w := newWorld(t)
	dm := harness.Decode[api.Channel](w.Alex.Post(api.DMCreate{UserIDs: []ids.ID{w.Sam.ID}}, "/dms"))
	file := quarantined(w, w.Alex, dm)
	w.Alex.Say(dm.MainThreadID, "", file.ID)
	release := func(c *harness.Client) *harness.Response { return c.Post(nil, "/files/%s/release", file.ID) }
	release(w.Owner).Missing()
	decline(w.Owner, file).Missing()
	ask(w.Owner, file).Missing()
	ask(w.Sam, file).Refused(http.StatusForbidden, "forbidden")
	require.Empty(t, requests(w))
	require.Contains(t, blockedDetail(w.Sam, file), "Its uploader can ask the owners")

	socket := w.Owner.Listen()
	asked := harness.Decode[api.File](ask(w.Alex, file))
	socket.Until(api.EventTypeReleaseRequestsChanged)
	require.Equal(t, asked, harness.Decode[api.File](ask(w.Alex, file)))
	require.Len(t, audited(w, "file.request_release"), 1)
	require.Equal(t, []api.ReleaseRequest{{
		FileID: file.ID, OriginalName: "salaries.zip", SizeBytes: file.SizeBytes, MimeType: "application/zip",
		FailureReason: api.FailureReasonEncrypted, UploadedBy: w.Alex.ID, RequestedAt: asked.ReleaseRequestedAt,
	}}, requests(w))
	require.Contains(t, blockedDetail(w.Sam, file), "has asked the owners")
	w.Alex.Get("/release-requests").Refused(http.StatusForbidden, "forbidden", "owner_only")
	release(w.Alex).Refused(http.StatusForbidden, "forbidden", "owner_only")
	decline(w.Sam, file).Refused(http.StatusForbidden, "forbidden", "owner_only")
	release(w.Robin).Missing()
	decline(w.Robin, file).Missing()

	released := harness.Decode[api.File](release(w.Owner))
	require.Equal(t, "complete skipped", state(released))
	require.Empty(t, released.Sha256)
	release(w.Owner).Refused(http.StatusConflict, "invalid_state_transition")
	decline(w.Owner, file).Refused(http.StatusConflict, "invalid_state_transition")
	ask(w.Alex, file).Refused(http.StatusConflict, "invalid_state_transition")
	require.Equal(t, clamd.EncryptedZip(), w.Sam.Download(file.ID).OK().Body)
	w.Owner.Download(file.ID).Missing()
	w.Owner.Get("/files/%s", file.ID).Missing()
	require.Empty(t, requests(w))
	require.Len(t, requestEvents(w.Owner), 2)
	require.Empty(t, requestEvents(w.Sam))
	require.Empty(t, fileEvents(w.Owner))
	for _, seen := range []string{"/events?after=0", "/audit?limit=200"} {
		require.NotContains(t, string(w.Owner.Get("%s", seen).OK().Body), dm.MainThreadID.String())
	}
}

func TestADeclinedFileStaysBlocked(t *testing.T) {
	w := newWorld(t)
	file := quarantined(w, w.Alex, w.Allgemein)
	w.Alex.Say(w.Main, "", file.ID)
	decline(w.Owner, file).Refused(http.StatusConflict, "invalid_state_transition")
	ask(w.Alex, file).OK()
	for range 2 {
		decline(w.Owner, file).OK()
	}
	require.Len(t, audited(w, "file.decline_release"), 1)
	require.Empty(t, requests(w))
	events := fileEvents(w.Alex)
	require.NotZero(t, harness.Payload[api.FilePayload](events[len(events)-1]).File.ReleaseDeclinedAt)
	require.Contains(t, blockedDetail(w.Alex, file), "An owner has declined")
	ask(w.Alex, file).Refused(http.StatusConflict, "invalid_state_transition", "release_declined")

	w.Owner.Post(nil, "/files/%s/release", file.ID).OK()
	require.Zero(t, w.Alex.File(file.ID).ReleaseDeclinedAt, "an owner can change their mind")
}

func TestAgentsAndAppsAskForTheirUploads(t *testing.T) {
	w := newWorld(t)
	app := w.AddApp("importer", api.ScopeFilesWrite)
	w.Grant(app, w.Allgemein, api.LevelWrite, api.CapabilityUpload)
	var files []ids.ID
	for _, uploader := range []*harness.Client{w.Lotse, app} {
		file := quarantined(w, uploader, w.Allgemein)
		ask(uploader, file).OK()
		files = append(files, file.ID)
	}
	first := harness.Decode[api.ReleaseRequestList](w.Owner.Get("/release-requests?limit=1"))
	second := harness.Decode[api.ReleaseRequestList](w.Owner.Get("/release-requests?cursor=%s", first.NextCursor))
	require.Equal(t, files, []ids.ID{first.Items[0].FileID, second.Items[0].FileID})
	require.Zero(t, harness.Decode[api.File](w.Owner.Post(nil, "/files/%s/release", files[0])).ScopeChannelID)

	// A name could carry what the run has read to owners who may not read it.
	run := w.Alex.RunFor(w.Alex.Say(w.Main, "@lotse go").ID)
	inRun := w.Lotse.As(w.Lotse.StartRun(run.ID))
	ask(inRun, quarantined(w, inRun, w.Allgemein)).Refused(http.StatusForbidden, "forbidden")
}

func TestARequestGoesWithItsFile(t *testing.T) {
	w := newWorld(t)
	unattached, attached := quarantined(w, w.Alex, w.Allgemein), quarantined(w, w.Alex, w.Allgemein)
	ask(w.Alex, unattached).OK()
	ask(w.Alex, attached).OK()
	message := w.Alex.Say(w.Main, "", attached.ID)
	require.Len(t, requests(w), 2)

	w.Alex.Delete("/files/%s", unattached.ID).OK()
	w.Alex.Delete("/messages/%s", message.ID).OK()
	require.Empty(t, requests(w))
	require.Len(t, requestEvents(w.Owner), 4)
	for _, file := range []api.File{unattached, attached} {
		w.Owner.Post(nil, "/files/%s/release", file.ID).Missing()
		decline(w.Owner, file).Missing()
	}
}

func TestAnOwnersStoredAnswerLosesTheNameWithTheFile(t *testing.T) {
	w := newWorld(t)
	file := quarantined(w, w.Alex, w.Allgemein)
	ask(w.Alex, file).OK()
	keyed := w.Owner.With("Idempotency-Key", ids.New().String())
	keyed.Post(nil, "/files/%s/release", file.ID).OK()
	w.Alex.Delete("/files/%s", file.ID).OK()
	require.NotContains(t, string(keyed.Post(nil, "/files/%s/release", file.ID).Body), "salaries")
}

func TestAGuessOfTheScannerDestroysNothing(t *testing.T) {
	w := newWorld(t)
	for _, finding := range []string{"Heuristics.Phishing.Email.SpoofedDomain", "PUA.Win.Packer.Upx-6"} {
		flagEverything(w, finding)
		file := checked(w, "receipt.eml", content)
		require.Equal(t, "complete error suspicious", state(file))
		require.Contains(t, w.Stored(), domain.OriginalKey(file.ID))
		require.True(t, slices.ContainsFunc(audited(w, "file.suspicious"), func(e api.AuditEntry) bool {
			return e.TargetID == file.ID && e.Details["signature"] == finding
		}))
		require.Contains(t, blockedDetail(w.Alex, file), "suspicious")
		ask(w.Alex, file).OK()
		w.Owner.Post(nil, "/files/%s/release", file.ID).OK()
		require.Equal(t, content, w.Alex.Download(file.ID).OK().Body)
	}
	require.Empty(t, audited(w, "file.malware_detected"))
}

func TestAPictureOfAPersonIsPromisedNoRelease(t *testing.T) {
	w := newWorld(t)
	flagEverything(w, "Heuristics.Broken.Media.JPEG")
	file := harness.Decode[api.File](
		w.Alex.With("Content-Type", "application/octet-stream").Put(picturetest.JPEG(t, 8, 8, 1), "/me/avatar"))
	w.RunJobs()
	require.NotContains(t, blockedDetail(w.Alex, file), "release")
	ask(w.Alex, file).Refused(http.StatusConflict, "invalid_state_transition")
}

func TestAReceiptWithATrackingLinkIsClean(t *testing.T) {
	signatures := clamdtest.Signatures(t)
	// The official signatures have such a list of the domains whose links are watched.
	//nolint:gosec // clamd must read it.
	require.NoError(t, os.WriteFile(filepath.Join(signatures, "watched.pdb"), []byte("H:example.com\n"), 0o644))
	w := newWorld(t, settings(func(f *config.File) { f.Scan.ClamdAddress, f.Scan.SignatureDir = "", signatures }))
	w.AwaitScanner(t.Context())
	file := checked(w, "receipt.eml", []byte("From: shop@example.com\nTo: alex@example.com\nSubject: Receipt\n"+
		"MIME-Version: 1.0\nContent-Type: text/html\n\n"+
		`<html><body><a href="http://click.example.net/1">http://www.example.com/orders</a></body></html>`+"\n"))
	require.Equal(t, "complete clean", state(file))
	require.Equal(t, "message/rfc822", file.MimeType)
}
