package location_test

import (
	"bytes"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/modules/files/domain/location"
	"example.com/bothy/services/server/internal/modules/files/domain/location/locationtest"
)

const planBytes = 256 << 10

func find(content []byte) location.Plan {
	return location.Find(bytes.NewReader(content), int64(len(content)), "video/mp4", planBytes)
}

func apply(t *testing.T, plan location.Plan, original io.Reader) []byte {
	t.Helper()
	cleaned, err := io.ReadAll(plan.Apply(original))
	require.NoError(t, err)
	return cleaned
}

func sample(t testing.TB, name string) []byte {
	return locationtest.Located[name](locationtest.NewStudio(t))
}

func TestARawPhotoKeepsWhatDevelopsIt(t *testing.T) {
	t.Parallel()
	studio := locationtest.NewStudio(t)
	note := []byte(locationtest.WhiteBalance)
	for maker, tc := range map[string]struct {
		raw       []byte
		mayRemain bool
	}{
		"Nikon":   {raw: sample(t, "raw.nef")},
		"Canon":   {raw: studio.Raw("Canon", note)},
		"unknown": {raw: studio.Raw("Example", note), mayRemain: true},
	} {
		plan := find(tc.raw)
		cleaned := apply(t, plan, bytes.NewReader(tc.raw))
		require.Equal(t, tc.mayRemain, plan.MayRemain, maker)
		require.Contains(t, string(cleaned), locationtest.WhiteBalance, maker)
		require.NotContains(t, string(cleaned), locationtest.Place, maker)
		require.Equal(t, tc.mayRemain, find(cleaned).MayRemain, "an adopted copy gets the same mark")
	}
}

func TestACutFileIsCleanedOrMarked(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"photo.heic", "raw.nef", "action-fragments.mp4", "keys.mov", "clip.webm"} {
		whole := sample(t, name)
		for cut := 1; cut < len(whole); cut += 1 + len(whole)/1000 {
			if plan := find(whole[:cut]); !plan.MayRemain {
				cleaned := string(apply(t, plan, bytes.NewReader(whole[:cut])))
				require.NotContains(t, cleaned, locationtest.Place, "%s cut at %d", name, cut)
				require.NotContains(t, cleaned, "57.068", "%s cut at %d", name, cut)
			}
		}
	}
}

func TestHostileStructuresEnd(t *testing.T) {
	t.Parallel()
	start := locationtest.Box("ftyp", []byte("isom"))
	nested, tags := []byte{}, []byte{}
	for range 1000 {
		nested = locationtest.Box("moov", nested)
		tags = slices.Concat(
			[]byte("\x73\x73\x01\x00\x00\x00\x00\x00"),
			[]byte{byte(len(tags) >> 8 & 0xff), byte(len(tags) & 0xff)},
			tags,
		)
	}
	action := sample(t, "action.mp4")
	sizes := bytes.LastIndex(action, []byte("stsz"))
	for name, content := range map[string]string{
		"nested boxes":        string(start) + string(nested),
		"a box beyond reason": string(start) + "\x00\x00\x00\x01mdat\xff\xff\xff\xff\xff\xff\xff\xff",
		"endless boxes":       string(start) + strings.Repeat("\x00\x00\x00\x08free", 100_000),
		"billions of samples": string(action[:sizes+8]) + "\x00\x00\x00\x01\xff\xff\xff\xff" + string(action[sizes+16:]),
		"billions of entries": "II+\x00\x08\x00\x00\x00\x10\x00\x00\x00\x00\x00\x00\x00\xff\xff\xff\xff\xff\x00\x00\x00",
		"nested tags":         "\x1a\x45\xdf\xa3\x80\x12\x54\xc3\x67\x67\x10" + string(tags),
	} {
		require.Equal(t, location.Plan{MayRemain: true}, find([]byte(content)), name)
	}
	const ownNextPage = "II*\x00\x08\x00\x00\x00\x00\x00\x08\x00\x00\x00"
	require.False(t, find([]byte(ownNextPage)).MayRemain)

	plan := location.Find(bytes.NewReader(action), int64(len(action)), "video/mp4", 200)
	require.Equal(t, location.Plan{MayRemain: true}, plan, "the plan does not outgrow its limit")
}

func fuzz(f *testing.F, seeds ...string) {
	for _, name := range seeds {
		f.Add(sample(f, name))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		plan := find(content)
		cleaned := apply(t, plan, bytes.NewReader(content))
		require.Len(t, cleaned, len(content))
		require.Equal(t, cleaned, apply(t, plan, iotest.OneByteReader(bytes.NewReader(content))))
		if !plan.Cleans {
			require.False(t, plan.Changes())
		}
	})
}

func FuzzMovie(f *testing.F) {
	fuzz(f, "tagged.mp4", "memo.m4a", "frames.mov", "action.mp4", "action-chained.mp4", "drone.mp4", "dashcam.mp4")
}
func FuzzHEIF(f *testing.F)     { fuzz(f, "photo.heic", "sequence.avifs", "photo.jxl") }
func FuzzTIFF(f *testing.F)     { fuzz(f, "pages.tiff", "big-intel.tiff", "raw.nef") }
func FuzzMatroska(f *testing.F) { fuzz(f, "clip.mkv", "clip.webm") }
