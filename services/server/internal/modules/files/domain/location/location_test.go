package location_test

import (
	"bytes"
	"encoding/hex"
	"io"
	"regexp"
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

func TestSubtitlesStayAndAPositionInThemMarks(t *testing.T) {
	t.Parallel()
	for cue, marked := range map[string]bool{
		"Vom 12.03.2024 bis 14.03.2024":      false,
		"From 11.2023 to 03.2024":            false,
		"Update 10.0.19045 to 10.0.22631":    false,
		"v1.1000, v1.1001":                   false,
		"Laps: 1:23.456, 1:24.789":           false,
		"1.000 bis 2.500 Euro, S01E02, 20°C": false,
		"3.1415 and 2.7182":                  true,
		"Meet at GPS 57.0686, -3.6690":       true,
		"57.069, -3.669":                     true,
		"57,0686 3,6690":                     true,
		`N57°04'07.0" W3°40'08.4"`:           true,
		"57 04 07 N, 3 40 08 W":              true,
		"Latitude: 57.07":                    true,
	} {
		t.Run(cue, func(t *testing.T) {
			t.Parallel()
			for name, arguments := range map[string]string{"a.mp4": "-c:s mov_text", "a.mkv": ""} {
				plan := find(locationtest.NewStudio(t).WithCues(name, arguments, cue, cue))
				require.False(t, plan.Changes(), name)
				require.Equal(t, marked, plan.MayRemain, name)
			}
		})
	}
}

func TestOnlyATrackOfMostlyTelemetryGoes(t *testing.T) {
	t.Parallel()
	studio, reading := locationtest.NewStudio(t), locationtest.DroneText
	few := find(studio.WithCues("a.mp4", "-c:s mov_text", "Welcome", reading, reading, "Goodbye"))
	require.False(t, few.Changes())
	require.True(t, few.MayRemain)
	most := find(studio.WithCues("a.mp4", "-c:s mov_text", "Take-off", reading, reading))
	require.True(t, most.Changes())
	require.False(t, most.MayRemain)
}

func TestTheClipOfAnAttachedMotionPhotoMarks(t *testing.T) {
	t.Parallel()
	require.True(t, find(locationtest.NewStudio(t).WithMotionPhoto()).MayRemain)
}

func TestAClippingPathStays(t *testing.T) {
	t.Parallel()
	photo := sample(t, "retouched.tiff")
	require.Contains(t, string(apply(t, find(photo), bytes.NewReader(photo))), locationtest.ClippingPath)
}

func TestAChangedClusterLosesItsChecksum(t *testing.T) {
	t.Parallel()
	checksums := regexp.MustCompile(`1f43b675(..){1,8}?bf84`)
	video := sample(t, "lapse.mkv")
	count := func(content []byte) int { return len(checksums.FindAllString(hex.EncodeToString(content), -1)) }
	require.Equal(t, count(video)-1, count(apply(t, find(video), bytes.NewReader(video))))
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
		record := locationtest.Located[name]
		if record == nil {
			record = locationtest.Uncleanable[name]
		}
		f.Add(record(locationtest.NewStudio(f)))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		plan := find(content)
		cleaned := apply(t, plan, bytes.NewReader(content))
		require.Len(t, cleaned, len(content))
		require.Equal(t, cleaned, apply(t, plan, iotest.OneByteReader(bytes.NewReader(content))))
		if !plan.Cleans {
			require.False(t, plan.Changes())
			return
		}
		for _, shown := range location.Shown(content, planBytes) {
			before, after := content[shown[0]:shown[1]], cleaned[shown[0]:shown[1]]
			if bytes.HasPrefix(before, []byte("\xff\xd8\xff")) {
				before, after = withoutMetadata(before), withoutMetadata(after)
			}
			require.True(t, bytes.Equal(before, after), "the plan changes the pixels or samples at %v", shown)
		}
	})
}

// withoutMetadata returns a JPEG with zeros in the segments that are cleaned on purpose.
func withoutMetadata(jpeg []byte) []byte {
	jpeg = bytes.Clone(jpeg)
	for rest := jpeg[2:]; len(rest) >= 4 && rest[0] == 0xff && rest[1] != 0xda && rest[1] != 0xd9; {
		end := 1
		if rest[1] != 0xff {
			end = min(len(rest), max(4, 2+int(rest[2])<<8+int(rest[3])))
		}
		if bytes.IndexByte([]byte("\xe1\xeb\xed\xfe"), rest[1]) != -1 {
			clear(rest[4:end])
		}
		rest = rest[end:]
	}
	return jpeg
}

func FuzzMovie(f *testing.F) {
	fuzz(f, "tagged.mp4", "memo.m4a", "frames.mov", "action.mp4", "action-chained.mp4", "drone.mp4", "dashcam.mp4",
		"lapse.mp4", "misdirected.mp4", "handler.mov")
}
func FuzzHEIF(f *testing.F) { fuzz(f, "photo.heic", "sequence.avifs", "photo.jxl") }
func FuzzTIFF(f *testing.F) {
	fuzz(f, "pages.tiff", "big-intel.tiff", "raw.nef", "retouched.tiff", "stale.tiff")
}
func FuzzMatroska(f *testing.F) { fuzz(f, "clip.mkv", "clip.webm", "lapse.mkv", "drawn.mkv") }
