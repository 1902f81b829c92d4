package picture_test

import (
	"bytes"
	"errors"
	"image"
	"image/gif"
	"image/jpeg"
	"io"
	"slices"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/modules/files/domain/memorytest"
	"example.com/bothy/services/server/internal/modules/files/domain/picture"
	"example.com/bothy/services/server/internal/modules/files/domain/picture/picturetest"
)

type output struct{ bytes.Buffer }

func (o *output) WriteAt(p []byte, at int64) (int, error) { return copy(o.Bytes()[at:], p), nil }

func strip(content []byte, mediaType string) ([]byte, picture.Orientation, error) {
	var out output
	orientation, err := picture.Strip(&out, bytes.NewReader(content), mediaType)
	return out.Bytes(), orientation, err
}

func samples(t testing.TB, orientation byte) map[string][]byte {
	return map[string][]byte{
		"image/jpeg": picturetest.JPEG(t, 40, 20, orientation), "image/png": picturetest.PNG(t, 40, 20, orientation),
		"image/gif": picturetest.GIF(t, 40, 20), "image/webp": picturetest.WebP(orientation),
	}
}

func TestStripLeavesExactlyThePixels(t *testing.T) {
	t.Parallel()
	for mediaType, tagged := range samples(t, 1) {
		stripped, orientation, err := strip(tagged, mediaType)
		require.NoError(t, err)
		require.Equal(t, picture.Upright, orientation)
		if mediaType == "image/webp" {
			require.Equal(t, "RIFF\x2c\x00\x00\x00WEBPVP8X\x0a\x00\x00\x00\x00"+string(tagged[21:52]), string(stripped))
		} else {
			require.Equal(t, picturetest.Plain(t, mediaType, 40, 20), stripped, mediaType)
		}
	}
}

func TestStripKeepsOrientation(t *testing.T) {
	t.Parallel()
	for mediaType, tagged := range samples(t, 6) {
		stripped, _, err := strip(tagged, mediaType)
		require.NoError(t, err)
		require.NotContains(t, string(stripped), picturetest.Location)
		again, orientation, err := strip(stripped, mediaType)
		require.NoError(t, err)
		require.Equal(t, stripped, again, mediaType)
		require.Equal(t, mediaType != "image/gif", orientation == 6, mediaType)
		_, err = picture.Thumbnails(bytes.NewReader(stripped), orientation, 10)
		require.NoError(t, err, mediaType)
	}
}

func TestStripKeepsColourAndAnimation(t *testing.T) {
	t.Parallel()
	plain := picturetest.Plain(t, "image/jpeg", 8, 8)
	profiled := slices.Concat(
		plain[:2],
		picturetest.Segment(0xe2, "ICC_PROFILE\x00\x01\x01\xff\xd9"),
		picturetest.Segment(0xee, "Adobe"),
		plain[2:],
	)
	frame := picturetest.Pixels(8, 8).(*image.Paletted)
	var animated bytes.Buffer
	require.NoError(
		t,
		gif.EncodeAll(&animated, &gif.GIF{Image: []*image.Paletted{frame, frame}, Delay: []int{5, 7}, LoopCount: 3}),
	)
	for mediaType, content := range map[string][]byte{"image/jpeg": profiled, "image/gif": animated.Bytes()} {
		stripped, _, err := strip(content, mediaType)
		require.NoError(t, err)
		require.Equal(t, content, stripped)
	}
}

func TestStripOfATruncatedImage(t *testing.T) {
	t.Parallel()
	for mediaType, tagged := range samples(t, 6) {
		for cut := 32; cut < len(tagged); cut++ {
			stripped, _, err := strip(tagged[:cut], mediaType)
			require.NoError(t, err, "%s cut at %d", mediaType, cut)
			require.NotContains(t, string(stripped), picturetest.Location[:6])
		}
	}
	plain := picturetest.Plain(t, "image/jpeg", 40, 20)
	for cut := range plain {
		stripped, _, err := strip(plain[:cut], "image/jpeg")
		require.NoError(t, err)
		require.Equal(t, string(plain[:cut]), string(stripped))
	}
}

func TestABrokenTransferIsNoTruncatedImage(t *testing.T) {
	t.Parallel()
	broken := io.MultiReader(
		bytes.NewReader(picturetest.JPEG(t, 40, 20, 1)[:400]),
		iotest.ErrReader(io.ErrUnexpectedEOF),
	)
	_, err := picture.Strip(&output{}, broken, "image/jpeg")
	require.ErrorIs(t, err, io.ErrUnexpectedEOF)
}

func TestThumbnailsAreUpright(t *testing.T) {
	t.Parallel()
	// Where the stored top left corner is shown, in halves of the width and the height.
	corners := map[picture.Orientation]image.Point{
		1: {0, 0},
		2: {1, 0},
		3: {1, 1},
		4: {0, 1},
		5: {0, 0},
		6: {1, 0},
		7: {1, 1},
		8: {0, 1},
	}
	for orientation, corner := range corners {
		thumbnails, err := picture.Thumbnails(
			bytes.NewReader(picturetest.Plain(t, "image/png", 160, 80)),
			orientation,
			500,
			32,
		)
		require.NoError(t, err)
		large, small := image.Pt(160, 80), image.Pt(32, 16)
		if orientation >= 5 {
			large, small = image.Pt(80, 160), image.Pt(16, 32)
		}
		require.Equal(t, large, image.Pt(thumbnails[0].Width, thumbnails[0].Height), "never enlarged")
		shown, err := jpeg.Decode(bytes.NewReader(thumbnails[1].Data))
		require.NoError(t, err)
		require.Equal(t, small, shown.Bounds().Size())
		for _, quarter := range []image.Point{{0, 0}, {1, 0}, {0, 1}, {1, 1}} {
			red, _, blue, _ := shown.At(small.X*(2*quarter.X+1)/4, small.Y*(2*quarter.Y+1)/4).RGBA()
			require.Equal(t, quarter == corner, red > blue, "orientation %d, quarter %v", orientation, quarter)
		}
	}
}

func FuzzStrip(f *testing.F) {
	for mediaType, tagged := range samples(f, 6) {
		f.Add(tagged, mediaType)
		f.Add(tagged[:len(tagged)/2], mediaType)
		f.Add(slices.Concat(tagged[:16], bytes.Repeat([]byte{0xff}, 16), tagged[32:]), mediaType)
	}
	f.Fuzz(func(t *testing.T, content []byte, mediaType string) {
		if !picture.Supported(mediaType) {
			return
		}
		var stripped []byte
		var orientation picture.Orientation
		var err error
		memorytest.RequireProportional(
			t,
			len(content),
			func() { stripped, orientation, err = strip(content, mediaType) },
		)
		if err != nil && !errors.Is(err, picture.ErrDamaged) {
			require.ErrorIs(t, err, picture.ErrMalformed)
			return
		}
		require.True(t, orientation >= 1 && orientation <= 8)
		// The shortest block that names an orientation is four bytes shorter than ours.
		require.LessOrEqual(t, len(stripped), len(content)+8)
	})
}
