package files_test

import (
	"archive/zip"
	"bytes"
	"context"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/files"
	"example.com/bothy/services/server/internal/modules/files/adapters/clamd"
	"example.com/bothy/services/server/internal/modules/files/adapters/clamd/clamdtest"
	"example.com/bothy/services/server/internal/modules/files/domain"
	"example.com/bothy/services/server/internal/modules/files/domain/picture/picturetest"
	"example.com/bothy/services/server/internal/platform/config"
	"example.com/bothy/services/server/test/harness"
)

func scannedBy(scanner clamdtest.Server) harness.Option {
	return settings(func(f *config.File) { f.Scan.ClamdAddress = scanner.Address() })
}

// zipOf returns an archive with an entry for each pair of name and content.
func zipOf(t *testing.T, entries ...string) []byte {
	t.Helper()
	var out bytes.Buffer
	writer := zip.NewWriter(&out)
	for pair := range slices.Chunk(entries, 2) {
		entry, err := writer.Create(pair[0])
		require.NoError(t, err)
		_, err = io.WriteString(entry, pair[1])
		require.NoError(t, err)
	}
	require.NoError(t, writer.Close())
	return out.Bytes()
}

func TestVerdictsOfThePrivateClamd(t *testing.T) {
	w := newWorld(t, settings(func(f *config.File) {
		f.Scan.ClamdAddress, f.Scan.SignatureDir, f.MaxUploadBytes = "", clamdtest.Signatures(t), 256<<10
	}))
	w.AwaitScanner(t.Context())
	// Made by "zip --password": one text file under the classic cipher.
	protected, err := os.ReadFile("testdata/password.zip")
	require.NoError(t, err)
	eicar := string(clamd.EICAR())
	for name, tc := range map[string]struct {
		content []byte
		want    string
	}{
		"notes.txt":    {content, "complete clean"},
		"notes.zip":    {zipOf(t, "notes.txt", "harmless"), "complete clean"},
		"eicar.com":    {clamd.EICAR(), "complete infected malware_detected"},
		"eicar.zip":    {zipOf(t, "a.com", strings.Repeat("x", 500<<10)+eicar), "complete infected malware_detected"},
		"password.zip": {protected, "complete error encrypted"},
		"expands.zip":  {zipOf(t, "a.com", strings.Repeat("x", 2<<20)+eicar), "complete error scan_limits_exceeded"},
	} {
		file := checked(w, name, tc.content)
		require.Equal(t, tc.want, state(file), name)
		if file.ScanStatus == api.ScanStatusClean {
			require.Equal(t, tc.content, w.Alex.Download(file.ID).OK().Body)
		} else {
			w.Alex.Download(file.ID).Refused(http.StatusConflict, "file_blocked", string(file.FailureReason))
		}
		require.Equal(
			t,
			file.ScanStatus != api.ScanStatusInfected,
			slices.Contains(w.Stored(), domain.OriginalKey(file.ID)),
			name,
		)
	}
	require.Zero(
		t,
		w.Count("file_upload_sessions WHERE check_state IS NOT NULL OR check_round <> 1"),
		"nothing is tried again",
	)
	findings := audited(w, "file.malware_detected")
	require.Len(t, findings, 2)
	require.Equal(
		t,
		map[string]string{"signature": clamd.TestSignature + ".UNOFFICIAL", "uploaded_by": w.Alex.ID.String()},
		findings[0].Details,
	)
}

func TestScanClamdStoppedStaysPending(t *testing.T) {
	scanner := clamdtest.NewReal(t)
	w := newWorld(t, scannedBy(scanner))
	require.Equal(t, "complete clean", state(checked(w, "before", content)))
	scanner.Stop()
	good, bad := w.Alex.UploadInParts(w.Allgemein, "good", content), w.Alex.Upload(w.Allgemein, "bad", clamd.EICAR())
	for range 2 * w.Config.File.Scan.AttemptsMax {
		w.SweepFiles(time.Hour)
		file := w.Alex.File(good.ID)
		require.Equal(t, "pending pending", state(file))
		require.Contains(t, file.WaitReason, "does not answer")
		response := w.Alex.Download(good.ID)
		require.Equal(t, file.WaitReason, response.Refused(http.StatusConflict, "file_not_ready").Detail)
		require.Equal(t, "2", response.Header.Get("Retry-After"))
	}
	storage := harness.Decode[api.Storage](w.Owner.Get("/storage"))
	require.False(t, storage.Scanner.Ready)
	require.EqualValues(t, 2, storage.PendingCount)

	scanner.Start()
	w.SweepFiles(0)
	require.Empty(t, w.Alex.File(good.ID).WaitReason)
	require.Equal(t, content, w.Alex.Download(good.ID).OK().Body)
	require.Equal(t, "complete infected malware_detected", state(w.Alex.File(bad.ID)))
}

func TestAnUnsafeOutsideClamdIsNotBelieved(t *testing.T) {
	w := newWorld(t, scannedBy(clamdtest.NewReal(t, "AlertEncrypted no", "AlertExceedsMax no")))
	file := checked(w, "locked.zip", clamd.EncryptedZip())
	require.Equal(t, "pending pending", state(file))
	for _, told := range []string{file.WaitReason, harness.Decode[api.Storage](w.Owner.Get("/storage")).Scanner.Detail} {
		require.Contains(t, told, "AlertEncrypted yes")
		require.Contains(t, told, "AlertExceedsMax yes")
	}
}

func TestMissingSignaturesStopOnlyFiles(t *testing.T) {
	w := newWorld(t, settings(func(f *config.File) { f.Scan.ClamdAddress, f.Scan.SignatureDir = "", t.TempDir() }))
	file := checked(w, "a.txt", content)
	require.Contains(t, file.WaitReason, "freshclam")
	require.Equal(t, file.WaitReason, w.Alex.Say(w.Main, "still works", file.ID).Attachments[0].File.WaitReason)
	require.Equal(t, file.WaitReason, w.Scanner(t.Context()).Detail)
}

func TestScanErrorsEndOnlyWhileTheScannerWorks(t *testing.T) {
	w := newWorld(t)
	require.Equal(t, "complete clean", state(checked(w, "trusted", content)))
	const failure = "stream: Can't allocate memory ERROR"
	w.Clamd.Answer(func([]byte) string { return failure })
	file := checked(w, "a.txt", content)
	for range 2 * w.Config.File.Scan.AttemptsMax {
		w.SweepFiles(time.Hour)
	}
	require.Contains(t, w.Alex.File(file.ID).WaitReason, "fails on the test files")

	var attempts atomic.Int64
	w.Clamd.Answer(func(scanned []byte) string {
		if !bytes.Equal(scanned, content) {
			return clamdtest.Judge(scanned)
		}
		attempts.Add(1)
		return "stream: something new"
	})
	for range 2 {
		w.SweepFiles(0)
	}
	require.EqualValues(t, 1, attempts.Load(), "the next attempt waits for its delay")
	for range 2 * w.Config.File.Scan.AttemptsMax {
		w.SweepFiles(w.Config.File.Scan.RetryMaxDelay)
	}
	require.Equal(t, "complete error scan_failed", state(w.Alex.File(file.ID)))
	require.EqualValues(t, w.Config.File.Scan.AttemptsMax-1, attempts.Load(), "the first failure counted too")
}

func TestASlowScannerDecidesNothing(t *testing.T) {
	w := newWorld(t, settings(func(f *config.File) { f.Scan.Timeout = 10 * time.Millisecond }))
	w.Clamd.Answer(func(scanned []byte) string {
		if bytes.Equal(scanned, content) {
			<-t.Context().Done()
		}
		return clamdtest.Judge(scanned)
	})
	file := checked(w, "a.txt", content)
	for range 2 * w.Config.File.Scan.AttemptsMax {
		w.SweepFiles(time.Hour)
	}
	require.Equal(t, "pending pending", state(w.Alex.File(file.ID)))
}

func TestScanOffSkips(t *testing.T) {
	w := newWorld(t, settings(func(f *config.File) { f.Scan.Mode = config.ScanOff }))
	file := checked(w, "eicar.com", clamd.EICAR())
	require.Equal(t, "complete skipped", state(file))
	require.Equal(t, clamd.EICAR(), w.Alex.Download(file.ID).OK().Body)
}

func TestQuarantineAndRelease(t *testing.T) {
	w := newWorld(t)
	locked, infected, fine := checked(
		w,
		"locked.zip",
		clamd.EncryptedZip(),
	), checked(
		w,
		"bad",
		clamd.EICAR(),
	), checked(
		w,
		"fine",
		content,
	)
	release := func(c *harness.Client, file api.File) *harness.Response {
		return c.Post(nil, "/files/%s/release", file.ID)
	}
	release(w.Owner, locked).Missing()
	w.Alex.Say(w.Main, "", locked.ID, infected.ID, fine.ID)
	release(w.Robin, locked).Missing()
	release(w.Alex, locked).Refused(http.StatusForbidden, "forbidden", "owner_only")
	w.Owner.Download(locked.ID).Refused(http.StatusConflict, "file_blocked", "encrypted")

	require.Equal(t, "complete skipped", state(harness.Decode[api.File](release(w.Owner, locked))))
	require.Equal(t, clamd.EncryptedZip(), w.Sam.Download(locked.ID).OK().Body)
	for _, file := range []api.File{locked, infected, fine} {
		release(w.Owner, file).Refused(http.StatusConflict, "invalid_state_transition")
	}
	require.Len(t, fileEvents(w.Sam), 1)
	entries := audited(w, "file.release")
	require.Len(t, entries, 1)
	require.Equal(t, [2]ids.ID{w.Owner.ID, locked.ID}, [2]ids.ID{entries[0].ActorID, entries[0].TargetID})
}

func TestTheBytesDecideWhetherATypeIsDenied(t *testing.T) {
	w := newWorld(t, settings(func(f *config.File) { f.DeniedMIMETypes = []string{"application/zip"} }))
	require.Equal(t, "failed pending file_type_denied", state(checked(w, "notes.txt", zipOf(t, "a", "b"))))
	require.Empty(t, w.Stored())
}

func TestFileFinalized_OncePerTransition(t *testing.T) {
	var finalized []ids.ID
	w := newWorld(t, harness.Subscribe(func(_ context.Context, e files.FileFinalized) error {
		finalized = append(finalized, e.FileID)
		return nil
	}))
	w.Clamd.Stop()
	var later []ids.ID
	for _, data := range [][]byte{content, clamd.EICAR(), picturetest.JPEG(t, 8, 8, 1), clamd.EncryptedZip()} {
		later = append(later, checked(w, "waits", data).ID)
	}
	w.SweepFiles(time.Hour)
	require.Empty(t, finalized)

	// These two need no scanner.
	changed := w.Alex.Announce(w.Allgemein, "changed", content)
	w.Alex.PutParts(changed, []byte("9876543210"))
	w.Alex.Complete(changed.FileID).OK()
	w.RunJobs()
	require.Equal(t, "failed pending checksum_mismatch", state(w.Alex.File(changed.FileID)))
	aborted := w.Alex.Announce(w.Allgemein, "aborted", content)
	w.Alex.Delete("/uploads/%s", aborted.FileID).OK()

	w.Clamd.Start()
	w.SweepFiles(0)
	w.Alex.Say(w.Main, "", later[3])
	w.Owner.Post(nil, "/files/%s/release", later[3]).OK()
	w.SweepFiles(time.Hour)
	require.Equal(t, append([]ids.ID{changed.FileID, aborted.FileID}, later...), finalized)
	for _, event := range fileEvents(w.Alex) {
		if file := harness.Payload[api.FilePayload](event).File; file.ID == later[2] {
			require.Equal(t, file.UploadState == "complete", len(file.Thumbnails) > 0,
				"an image is final only with its thumbnails")
		}
	}
}
