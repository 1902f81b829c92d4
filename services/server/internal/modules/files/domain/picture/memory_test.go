package picture_test

import (
	"bytes"
	"encoding/binary"
	"image/color"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/modules/files/domain/memorytest"
	"example.com/bothy/services/server/internal/modules/files/domain/picture"
	"example.com/bothy/services/server/internal/modules/files/domain/picture/picturetest"
)

func TestTheEstimateCoversWhatIsAllocated(t *testing.T) {
	const width, height = 2400, 1600
	jpeg := func(scans int, untransformed bool, sampling ...byte) []byte {
		return picturetest.FlatJPEG{
			Width: width, Height: height, Sampling: sampling, Scans: scans, Untransformed: untransformed,
		}.Bytes()
	}
	png := func(depth, colorType int, interlaced bool) []byte {
		return picturetest.FlatPNG{
			Width: width, Height: height, Depth: depth, ColorType: colorType, Interlaced: interlaced,
		}.Bytes()
	}
	plain := jpeg(0, false, 0x11, 0x11, 0x11)
	lateRGB := slices.Insert(plain, len(plain)-2, picturetest.Segment(0xee, "Adobe\x00\x64\x00\x00\x00\x00\x00")...)
	for name, content := range map[string][]byte{
		"JPEG 4:2:0":             jpeg(0, false, 0x22, 0x11, 0x11),
		"progressive 4:2:0":      jpeg(2, false, 0x22, 0x11, 0x11),
		"progressive 4:4:4":      jpeg(2, false, 0x11, 0x11, 0x11),
		"grey JPEG":              jpeg(0, false, 0x11),
		"CMYK":                   jpeg(0, true, 0x11, 0x11, 0x11, 0x11),
		"RGB after its scan":     lateRGB,
		"grey PNG":               png(8, 0, false),
		"grey PNG with a key":    picturetest.WithChunks(png(8, 0, false), picturetest.PNGChunk("tRNS", []byte{0, 0})),
		"16-bit PNG":             png(16, 2, false),
		"interlaced 16-bit PNG":  png(16, 6, true),
		"PNG of one row":         picturetest.FlatPNG{Width: 1 << 20, Height: 1, Depth: 8, ColorType: 6}.Bytes(),
		"PNG with a big profile": picturetest.WithChunks(png(8, 2, false), picturetest.ProfileChunk(picturetest.SwappedProfile(60000))),
		"GIF":                    picturetest.Plain(t, "image/gif", width, height),
		"lossless WebP":          picturetest.ExtendedWebP(0, width, height, picturetest.FlatVP8L(width, height, color.NRGBA{A: 9})),
	} {
		size, err := picture.Measure(bytes.NewReader(content), 320, 80)
		require.NoError(t, err, name)
		used := memorytest.Allocated(func() { _, err = picture.Thumbnails(bytes.NewReader(content), 6, 320, 80) })
		require.NoError(t, err, name)
		assert.LessOrEqual(t, used, float64(size.MemoryBytes), name)
		assert.Greater(t, used, 0.4*float64(size.MemoryBytes), name)
	}
}

func TestWhatAnImageOnlyClaimsIsNotAllocated(t *testing.T) {
	gray := picturetest.FlatJPEG{Width: 8, Height: 8, Sampling: []byte{0x11}}
	claiming := func(at int) []byte {
		profile := picturetest.LinearGrayProfile()
		binary.BigEndian.PutUint32(profile[at:], 1<<28)
		return picturetest.JPEGWithProfile(gray.Bytes(), profile)
	}
	cmyk := picturetest.FlatJPEG{Width: 8, Height: 8, Sampling: []byte{0x11, 0x11, 0x11, 0x11}, Untransformed: true}
	endless := gray
	endless.Scans = 101
	huge := picturetest.FlatVP8L(8000, 8000, color.NRGBA{})
	for name, tc := range map[string]struct {
		content []byte
		decodes bool
	}{
		"tags of a profile":         {claiming(128), true},
		"size of a tag":             {claiming(140), true},
		"points of a curve":         {claiming(164), true},
		"table of a profile":        {picturetest.JPEGWithProfile(cmyk.Bytes(), picturetest.ClaimingProfile(40)), true},
		"scans":                     {endless.Bytes(), false},
		"frame beyond its canvas":   {picturetest.ExtendedWebP(2, 8, 8, picturetest.WebPFrame(0, 0, 8000, 8000, huge)), false},
		"pixels beyond their frame": {picturetest.ExtendedWebP(2, 8, 8, picturetest.WebPFrame(0, 0, 8, 8, huge)), false},
	} {
		var err error
		used := memorytest.Allocated(
			func() { _, err = picture.Thumbnails(bytes.NewReader(tc.content), picture.Upright, 8) },
		)
		assert.Equal(t, tc.decodes, err == nil, name)
		assert.Less(t, used, float64(1<<20), name)
	}
}

func FuzzThumbnails(f *testing.F) {
	cmyk := picturetest.FlatJPEG{Width: 8, Height: 8, Sampling: []byte{0x11, 0x11, 0x11, 0x11}, Untransformed: true}
	for _, seed := range [][]byte{
		picturetest.JPEGWithProfile(cmyk.Bytes(), picturetest.ClaimingProfile(40)),
		picturetest.WithChunks(picturetest.PNG(f, 8, 8, 1), picturetest.ProfileChunk(picturetest.SwappedProfile(0))),
		picturetest.ExtendedWebP(0x12, 100, 20, picturetest.WebPFrame(2, 2, 96, 16, picturetest.LossyBarsWithAlpha[30:])),
		picturetest.LossyBars,
		picturetest.GIF(f, 8, 8),
	} {
		f.Add(seed)
		f.Add(seed[:len(seed)/2])
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		var size picture.Size
		var err error
		memorytest.RequireProportional(
			t,
			len(content),
			func() { size, err = picture.Measure(bytes.NewReader(content), 16) },
		)
		if err != nil {
			return
		}
		require.Positive(t, size.MemoryBytes)
		if size.MemoryBytes > 16<<20 || size.Pixels() > 1<<20 {
			return
		}
		var thumbnails []picture.Thumbnail
		used := memorytest.Allocated(func() {
			thumbnails, err = picture.Thumbnails(bytes.NewReader(content), picture.Upright, 16)
		})
		// The estimate leaves out what is garbage at once.
		require.Less(t, used, float64(4*size.MemoryBytes))
		if err == nil {
			require.Equal(t, min(16, max(size.Width, size.Height)), max(thumbnails[0].Width, thumbnails[0].Height))
		}
	})
}
