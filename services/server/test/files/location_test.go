package files_test

import (
	"bytes"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/modules/files/domain"
	"example.com/bothy/services/server/internal/modules/files/domain/location/locationtest"
	"example.com/bothy/services/server/internal/modules/files/domain/picture/picturetest"
	"example.com/bothy/services/server/internal/platform/config"
	"example.com/bothy/services/server/test/harness"
)

func TestPhotosAndRecordingsLoseTheirLocation(t *testing.T) {
	w := newWorld(t)
	for name, record := range locationtest.Located {
		t.Run(name, func(t *testing.T) {
			studio := locationtest.NewStudio(t)
			original := record(studio)
			require.NotEmpty(t, studio.Locations(name, original))

			file := checked(w, name, original)
			served := w.Alex.Download(file.ID).OK().Body
			assert.Empty(t, studio.Locations(name, served))
			assert.True(t, file.MetadataRemoved)
			assert.False(t, file.LocationMayRemain)
			require.Equal(t, hexDigest(served), file.Sha256)
			require.Len(t, served, len(original))
			require.Equal(t, studio.Decoded(name, original), studio.Decoded(name, served))

			again := checked(w, name, served)
			assert.False(t, again.LocationMayRemain)
			assert.Contains(t, w.Stored(), domain.OriginalKey(again.ID), "nothing is left to remove")
		})
	}
}

func TestWhatIsNoLocationStays(t *testing.T) {
	w := newWorld(t)
	studio := locationtest.NewStudio(t)
	for name, want := range map[string]string{
		"photo.heic": `Orientation +: 6`, "pages.tiff": `Orientation +: 6`, "upright.mov": `Rotation +: (90|270)`,
		"memo.m4a": `(?s)Title +: Minutes.*CoverArt`,
	} {
		served := w.Alex.Download(checked(w, name, locationtest.Located[name](studio)).ID).OK().Body
		assert.Regexp(t, want, studio.Tags(name, served))
	}
}

func TestOrdinaryFilesAreNeitherMarkedNorWrittenAgain(t *testing.T) {
	w := newWorld(t)
	files := map[string][]byte{"archive.bin": random(5000)}
	for _, mediaType := range []string{"image/png", "image/jpeg", "image/gif"} {
		files[mediaType] = picturetest.Plain(t, mediaType, 40, 20)
	}
	for name, record := range locationtest.Ordinary {
		files[name] = record(locationtest.NewStudio(t))
	}
	for name, content := range files {
		file := checked(w, name, content)
		assert.False(t, file.LocationMayRemain, name)
		assert.Equal(t, hexDigest(content), file.Sha256, name)
		assert.Contains(t, w.Stored(), domain.OriginalKey(file.ID), name)
	}
}

// damagedPictures have a wrong length that hides their metadata from a reader of the structure.
func damagedPictures(t *testing.T) map[string][]byte {
	photo, drawing := picturetest.JPEG(t, 40, 20, 1), picturetest.PNG(t, 40, 20, 1)
	const exifLengthAt, headerLengthAt = 5, 11
	short, long := bytes.Clone(photo), bytes.Clone(drawing)
	short[exifLengthAt], long[headerLengthAt] = 20, 0xff
	exifEnd := exifLengthAt - 1 + int(photo[exifLengthAt])
	return map[string][]byte{
		"short.jpg": short,
		"long.png":  long,
		"long.jpg": slices.Concat(
			photo[:2],
			picturetest.Segment(0xe0, "JFIF\x00"+string(photo[2:exifEnd])),
			photo[exifEnd:],
		),
		"unended.jpg": slices.Concat(photo[:bytes.Index(photo, []byte("\xff\xd9"))],
			[]byte("\x00\x00\x00\x18ftypmp42"+picturetest.Location+"\xff\x7f\x00\x02")),
	}
}

func TestAFileThatCannotBeCleanedIsMarked(t *testing.T) {
	w := newWorld(t)
	for name, record := range locationtest.Uncleanable {
		content := record(locationtest.NewStudio(t))
		file := checked(w, name, content)
		assert.True(t, file.LocationMayRemain, name)
		assert.True(t, bytes.Equal(content, w.Alex.Download(file.ID).OK().Body), name)
	}
	for name, content := range damagedPictures(t) {
		assert.True(t, checked(w, name, content).LocationMayRemain, name)
	}
}

func TestTheMarkDoesNotWaitForTheScanner(t *testing.T) {
	for name, disable := range map[string]func(*harness.World){
		"away":      func(w *harness.World) { w.Clamd.Stop(); w.SweepFiles(w.Config.File.Scan.ProbeInterval) },
		"just left": func(w *harness.World) { checked(w, "first", content); w.Clamd.Stop() },
		"no verdict": func(w *harness.World) {
			checked(w, "first", content)
			w.Clamd.Answer(func([]byte) string { return "?" })
		},
	} {
		t.Run(name, func(t *testing.T) {
			studio := locationtest.NewStudio(t)
			for _, tc := range []struct {
				content []byte
				marked  bool
			}{
				{locationtest.Uncleanable["cut.mov"](studio), true}, {damagedPictures(t)["short.jpg"], true},
				{locationtest.Located["keys.mov"](studio), false}, {picturetest.JPEG(t, 40, 20, 1), false},
			} {
				w := harness.New(t)
				disable(w)
				file := checked(w, "file", tc.content)
				require.NotEmpty(t, file.WaitReason)
				require.Equal(t, tc.marked, file.LocationMayRemain)
				require.NotContains(t, w.Stored(), domain.CleanedKey(file.ID))
				events := fileEvents(w.Alex)
				require.Equal(
					t,
					tc.marked,
					bytes.Contains(events[len(events)-1].Payload, []byte("location_may_remain")),
				)

				w.SweepFiles(w.Config.File.Scan.RetryMaxDelay)
				require.Equal(t, tc.marked, w.Alex.File(file.ID).LocationMayRemain, "later rounds keep it")
			}
		})
	}
}

func TestAVideoInPartsIsCleanedOnEveryStore(t *testing.T) {
	onEveryStore(t, func(t *testing.T, w *harness.World) {
		studio := locationtest.NewStudio(t)
		video := append(studio.InLastBox(locationtest.Located["loci.mp4"](studio), random(6<<20)),
			locationtest.Box("udta", locationtest.Box("\xa9xyz", []byte(locationtest.Place)))...)
		file := w.Alex.UploadInParts(w.Allgemein, "long.mp4", video)
		w.RunJobs()
		served := w.Alex.Download(file.ID).OK().Body
		require.Empty(t, studio.Locations("long.mp4", served))
		require.Equal(t, studio.Decoded("long.mp4", video), studio.Decoded("long.mp4", served))
		require.Equal(t, hexDigest(served), w.Alex.File(file.ID).Sha256)
		require.Equal(t, []string{domain.CleanedKey(file.ID)}, w.Stored())
	})
}

func TestALocationThatStaysWhenAskedToIsMarked(t *testing.T) {
	w := newWorld(t, settings(func(f *config.File) { f.Image.StripMetadata = false }))
	studio := locationtest.NewStudio(t)
	for _, tc := range []struct {
		content []byte
		marked  bool
	}{
		{locationtest.Located["keys.mov"](studio), true}, {picturetest.JPEG(t, 40, 20, 1), true},
		{locationtest.Ordinary["screen.mp4"](studio), false}, {picturetest.Plain(t, "image/png", 40, 20), false},
	} {
		file := checked(w, "file", tc.content)
		require.False(t, file.MetadataRemoved)
		require.Equal(t, tc.marked, file.LocationMayRemain)
		require.Equal(t, tc.content, w.Alex.Download(file.ID).OK().Body)
	}
}
