package files_test

import (
	"bytes"
	"fmt"
	"image/jpeg"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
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

func fetch(c *harness.Client, thumbnail api.Thumbnail) *harness.Response {
	return c.Get("%s", strings.TrimPrefix(thumbnail.URL, api.Base))
}

func TestAPhotoIsUprightAndTellsNoLocation(t *testing.T) {
	onEveryStore(t, func(t *testing.T, w *harness.World) {
		file := checked(w, "IMG_0001.JPG", picturetest.JPEG(t, 40, 20, 6))
		require.Equal(t, "complete clean", state(file))
		require.Equal(t, [2]int{20, 40}, [2]int{file.Width, file.Height})
		require.True(t, file.MetadataRemoved)

		served := w.Alex.Download(file.ID).OK().Body
		require.NotContains(t, string(served), picturetest.Location)
		require.Equal(t, hexDigest(served), file.Sha256)
		require.Len(t, served, int(file.SizeBytes))
		require.True(t, bytes.HasSuffix(served, picturetest.Plain(t, "image/jpeg", 40, 20)[2:]), "not encoded again")
		require.Contains(t, string(served), "\x01\x12\x00\x03\x00\x00\x00\x01\x00\x06", "the orientation stays")

		require.Len(t, file.Thumbnails, 2)
		for _, thumbnail := range file.Thumbnails {
			preview := fetch(w.Alex, thumbnail).OK()
			require.Equal(t, "image/jpeg", preview.Header.Get("Content-Type"))
			require.NotContains(t, string(preview.Body), picturetest.Location)
			header, err := jpeg.DecodeConfig(bytes.NewReader(preview.Body))
			require.NoError(t, err)
			require.Equal(t, [4]int{20, 40, 20, 40}, [4]int{
				header.Width, header.Height, thumbnail.Width, thumbnail.Height,
			})
		}
		require.ElementsMatch(t, []string{
			domain.CleanedKey(file.ID), domain.ThumbnailKey(file.ID, "small"), domain.ThumbnailKey(file.ID, "large"),
		}, w.Stored())
	})
}

func TestEveryImageFormatLosesItsMetadata(t *testing.T) {
	w := newWorld(t)
	for mediaType, tagged := range map[string][]byte{
		"image/png":  picturetest.PNG(t, 40, 20, 1),
		"image/gif":  picturetest.GIF(t, 40, 20),
		"image/webp": picturetest.WebP(1),
	} {
		file := checked(w, "picture", tagged)
		require.Equal(t, mediaType, file.MimeType)
		require.True(t, file.MetadataRemoved)
		require.Len(t, file.Thumbnails, 2)
		require.NotContains(t, string(w.Alex.Download(file.ID).OK().Body), picturetest.Location)
	}
}

func TestOddImagesStayUsable(t *testing.T) {
	w := newWorld(t, settings(func(f *config.File) { f.Image.MaxPixels = 10000 }))
	photo, drawing := picturetest.Plain(t, "image/jpeg", 64, 64), picturetest.Plain(t, "image/png", 8, 8)
	for name, tc := range map[string]struct {
		content []byte
		want    string
	}{
		"line.png":      {picturetest.Plain(t, "image/png", 10000, 1), "image/png 10000x1 true [320x1 1280x1]"},
		"too many.png":  {picturetest.Plain(t, "image/png", 10001, 1), "image/png 10001x1 true []"},
		"truncated.jpg": {photo[:len(photo)-20], "image/jpeg 64x64 true []"},
		"stump.jpg":     {photo[:30], "image/jpeg 0x0 true []"},
		"garbled.png":   {slices.Concat(drawing[:33], make([]byte, 40)), "image/png 0x0 false []"},
		"iphone.jpg":    {[]byte("\x00\x00\x00\x18ftypheic\x00\x00\x00\x00mif1heic" + picturetest.Location), "image/heic 0x0 false []"},
	} {
		file := checked(w, name, tc.content)
		var previews []string
		for _, thumbnail := range file.Thumbnails {
			previews = append(previews, fmt.Sprintf("%dx%d", thumbnail.Width, thumbnail.Height))
		}
		assert.Equal(
			t,
			tc.want,
			fmt.Sprintf("%s %dx%d %t %v", file.MimeType, file.Width, file.Height, file.MetadataRemoved, previews),
			name,
		)
		require.Equal(t, tc.content, w.Alex.Download(file.ID).OK().Body, name)
		if len(previews) == 0 {
			w.Alex.Get("/files/%s/thumbnails/small", file.ID).Missing()
		}
	}
}

func TestMetadataStaysWhenAskedTo(t *testing.T) {
	w := newWorld(t, settings(func(f *config.File) { f.Image.StripMetadata = false }))
	tagged := picturetest.JPEG(t, 40, 20, 6)
	file := checked(w, "a.jpg", tagged)
	require.False(t, file.MetadataRemoved)
	require.Equal(t, 20, file.Thumbnails[0].Width)
	require.Equal(t, tagged, w.Alex.Download(file.ID).OK().Body)
}

func TestAReleasedImageIsCleanedToo(t *testing.T) {
	w := newWorld(t)
	tagged := picturetest.JPEG(t, 40, 20, 1)
	w.Clamd.Answer(func(scanned []byte) string {
		if bytes.Equal(scanned, tagged) {
			scanned = clamd.NestedZip()
		}
		return clamdtest.Judge(scanned)
	})
	file := checked(w, "a.jpg", tagged)
	w.Alex.Say(w.Main, "", file.ID)
	require.Empty(t, file.Thumbnails)
	w.Alex.Get("/files/%s/thumbnails/small", file.ID).Refused(http.StatusConflict, "file_blocked")
	fetch(w.Sam, harness.Decode[api.File](w.Owner.Post(nil, "/files/%s/release", file.ID)).Thumbnails[0]).OK()
	require.NotContains(t, string(w.Sam.Download(file.ID).OK().Body), picturetest.Location)
}

func TestAvatar(t *testing.T) {
	w := newWorld(t)
	set := func(data []byte) *harness.Response {
		return w.Robin.With("Content-Type", "application/octet-stream").Put(data, "/me/avatar")
	}
	upload := func(data []byte) ids.ID { return harness.Decode[api.File](set(data).Is(http.StatusCreated)).ID }
	current := func() ids.ID { return harness.Decode[api.Principal](w.Sam.Get("/users/%s", w.Robin.ID)).AvatarFileID }
	photo := picturetest.JPEG(t, 40, 20, 1)

	first := upload(photo)
	require.Zero(t, current())
	w.Sam.Get("/files/%s", first).Missing()
	w.RunJobs()
	require.Equal(t, first, current())
	require.NotContains(t, string(w.Sam.Download(first).OK().Body), picturetest.Location)
	require.Len(t, fileEvents(w.Robin), 1)
	require.Empty(t, fileEvents(w.Sam))
	w.Sam.Delete("/files/%s", first).Refused(http.StatusConflict, "invalid_state_transition")

	// What does not pass changes nothing.
	set([]byte("<svg/>")).Refused(http.StatusUnsupportedMediaType, "unsupported_media_type", "file_type_denied")
	for want, data := range map[string][]byte{
		"complete infected malware_detected": slices.Concat(photo, clamd.EICAR()),
		"failed pending file_type_denied":    photo[:300],
	} {
		refused := upload(data)
		w.RunJobs()
		require.Equal(t, want, state(w.Robin.File(refused)))
		w.Sam.Get("/files/%s", refused).Missing()
	}
	w.CleanFiles(w.Config.File.FailedRowTTL)
	require.Equal(t, first, current())
	w.Sam.Download(first).OK()

	overtaken, latest := upload(photo), upload(photo)
	w.RunJobs()
	require.Equal(t, latest, current())
	w.Robin.Get("/files/%s", first).Missing()
	w.Robin.Get("/files/%s", overtaken).Missing()

	upload(photo)
	w.Robin.Delete("/me/avatar").Is(http.StatusNoContent)
	w.RunJobs()
	require.Zero(t, current())
	require.Empty(t, w.Stored())
}
