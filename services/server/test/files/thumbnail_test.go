package files_test

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/color"
	"image/color/palette"
	"image/draw"
	"image/gif"
	"image/png"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/modules/files/domain/picture/picturetest"
	"example.com/bothy/services/server/test/harness"
)

var (
	opaqueRed  = color.NRGBA{R: 255, A: 255}
	opaqueBlue = color.NRGBA{B: 255, A: 255}
)

func grayOf(level uint8) color.NRGBA { return color.NRGBA{R: level, G: level, B: level, A: 255} }

// thumbnailsOf uploads an image, and returns the bytes of both its thumbnails.
func thumbnailsOf(t *testing.T, w *harness.World, content []byte) (bodies [][]byte) {
	t.Helper()
	for _, thumbnail := range checked(w, "picture", content).Thumbnails {
		bodies = append(bodies, fetch(w.Alex, thumbnail).OK().Body)
	}
	require.Len(t, bodies, 2)
	return bodies
}

// assertPixel allows for the loss of two encoders.
func assertPixel(t *testing.T, want color.NRGBA, thumbnail []byte, x, y int) {
	t.Helper()
	pixels, _, err := image.Decode(bytes.NewReader(thumbnail))
	require.NoError(t, err)
	got := color.NRGBAModel.Convert(pixels.At(x, y)).(color.NRGBA)
	assert.InDeltaSlice(t, []uint8{want.R, want.G, want.B, want.A}, []uint8{got.R, got.G, got.B, got.A}, 4,
		"at %d, %d: %v", x, y, got)
}

func pngOf(t *testing.T, pixels draw.Image, fill color.Color) []byte {
	t.Helper()
	draw.Draw(pixels, pixels.Bounds(), image.NewUniform(fill), image.Point{}, draw.Src)
	var encoded bytes.Buffer
	require.NoError(t, png.Encode(&encoded, pixels))
	return encoded.Bytes()
}

func TestADiagramStaysInItsPNGAndALocationDoesNot(t *testing.T) {
	w := newWorld(t)
	source, place := []byte("Alex -> Sam"), []byte(picturetest.Location)
	chunk := func(name, head string, text []byte) []byte { return picturetest.PNGChunk(name, []byte(head), text) }
	diagrams := slices.Concat(
		chunk("tEXt", "mxfile\x00", bytes.Repeat(source, 10000)),
		chunk("zTXt", "mxGraphModel\x00\x00", picturetest.Deflate(source)),
		chunk("tEXt", "application/vnd.excalidraw+json\x00", source),
		chunk("iTXt", "plantuml\x00\x01\x00\x00\x00", picturetest.Deflate(source)),
		chunk("zTXt", "rdkitPKL rdkit 2024.03.1\x00\x00", picturetest.Deflate(source)),
		chunk("tEXt", "workflow\x00", source),
	)
	places := slices.Concat(
		chunk("iTXt", "XML:com.adobe.xmp\x00\x00\x00\x00\x00", place),
		chunk("zTXt", "Raw profile type exif\x00\x00", picturetest.Deflate(place)),
		chunk("tEXt", "exif:GPSLatitude\x00", place),
		chunk("tEXt", "mxfileLocation\x00", place),
		chunk("prVt", "mxfile\x00", place),
		chunk("tEXt", "", nil),
	)
	plain := picturetest.Plain(t, "image/png", 40, 20)
	file := checked(w, "plan.drawio.png", picturetest.WithChunks(plain, places, diagrams, places))
	require.True(t, bytes.Equal(picturetest.WithChunks(plain, diagrams), w.Alex.Download(file.ID).OK().Body))
	require.Len(t, file.Thumbnails, 2)
}

func TestAWrongChecksumOnADiagramCostsNoThumbnail(t *testing.T) {
	w := newWorld(t)
	diagram := picturetest.PNGChunk("tEXt", []byte("mxfile\x00<mxfile/>"))
	diagram[len(diagram)-1]++
	drawing := picturetest.WithChunks(picturetest.Plain(t, "image/png", 32, 32), diagram)
	assertPixel(t, opaqueRed, thumbnailsOf(t, w, drawing)[0], 4, 4)
}

func TestTheThumbnailOfALossyWebPHasItsColours(t *testing.T) {
	w := newWorld(t)
	opaque := []color.NRGBA{
		grayOf(0), grayOf(255), opaqueRed, {G: 255, A: 255}, opaqueBlue, {R: 200, G: 150, B: 100, A: 255},
	}
	translucent := slices.Concat(opaque[:3], []color.NRGBA{{G: 255, A: 128}, {}}, opaque[5:])
	for i := range opaque {
		assertPixel(t, opaque[i], thumbnailsOf(t, w, picturetest.LossyBars)[0], 16*i+8, 8)
		assertPixel(t, translucent[i], thumbnailsOf(t, w, picturetest.LossyBarsWithAlpha)[0], 16*i+8, 8)
	}
}

func TestAnAnimationShowsItsFirstFrameOnItsCanvas(t *testing.T) {
	w := newWorld(t)
	animated := func(first []byte) []byte {
		const animationWithAlpha = 0x12
		return picturetest.ExtendedWebP(animationWithAlpha, 200, 60,
			picturetest.WebPChunk("ANIM", []byte{255, 255, 255, 255, 0, 0}),
			picturetest.WebPFrame(100, 40, 96, 16, first),
			picturetest.WebPFrame(0, 0, 200, 60, picturetest.FlatVP8L(200, 60, opaqueBlue)))
	}
	frame := image.NewPaletted(image.Rect(100, 40, 196, 56), palette.WebSafe)
	draw.Draw(frame, frame.Rect, image.NewUniform(opaqueRed), image.Point{}, draw.Src)
	var offsetGIF bytes.Buffer
	require.NoError(t, gif.EncodeAll(&offsetGIF, &gif.GIF{
		Image: []*image.Paletted{frame}, Delay: []int{1}, Config: image.Config{Width: 200, Height: 60},
	}))
	faint := color.NRGBA{R: 255, A: 100}
	for name, tc := range map[string]struct {
		content []byte
		want    color.NRGBA
	}{
		"lossless":         {animated(picturetest.FlatVP8L(96, 16, faint)), faint},
		"lossy":            {animated(picturetest.LossyBars[12:]), color.NRGBA{G: 255, A: 255}},
		"lossy with alpha": {animated(picturetest.LossyBarsWithAlpha[30:]), color.NRGBA{G: 255, A: 128}},
		"GIF":              {offsetGIF.Bytes(), opaqueRed},
	} {
		t.Run(name, func(t *testing.T) {
			thumbnail := thumbnailsOf(t, w, tc.content)[0]
			assertPixel(t, tc.want, thumbnail, 156, 48)
			assertPixel(t, color.NRGBA{}, thumbnail, 56, 8)
			assertPixel(t, color.NRGBA{}, thumbnail, 156, 58)
		})
	}
}

func profiledWebP(profile []byte, fill color.NRGBA) []byte {
	const hasProfile = 0x20
	return picturetest.ExtendedWebP(hasProfile, 16, 16,
		picturetest.WebPChunk("ICCP", profile), picturetest.FlatVP8L(16, 16, fill))
}

func TestAThumbnailCarriesWhatDescribesItsColours(t *testing.T) {
	w := newWorld(t)
	profile := picturetest.SwappedProfile(0)
	inJPEG := picturetest.Segment(0xe2, "ICC_PROFILE\x00\x01\x01"+string(profile))
	inPNG := picturetest.ProfileChunk(profile)
	drawing := picturetest.Plain(t, "image/png", 32, 32)
	numbers := func(name string, values ...uint32) []byte {
		data, err := binary.Append(nil, binary.BigEndian, values)
		require.NoError(t, err)
		return picturetest.PNGChunk(name, data)
	}
	linear, usual := numbers("gAMA", 100000), numbers("gAMA", 45455)
	wide := slices.Concat(usual, numbers("cHRM", 31270, 32900, 68000, 32000, 26500, 69000, 15000, 6000))
	narrow := numbers("cHRM", 31270, 32900, 64000, 33000, 30000, 60000, 15000, 6000)
	hdr := slices.Concat(numbers("cICP", 0x09100001), numbers("cLLI", 10000000, 4000000))
	plainJPEG := []byte("\xff\xd8\xff\xdb")
	for name, tc := range map[string]struct{ content, want []byte }{
		"JPEG":              {picturetest.JPEGWithProfile(picturetest.JPEG(t, 32, 32, 1), profile), inJPEG},
		"WebP":              {profiledWebP(profile, opaqueRed), inJPEG},
		"WebP with alpha":   {profiledWebP(profile, color.NRGBA{R: 255, A: 128}), inPNG},
		"iCCP":              {picturetest.WithChunks(drawing, inPNG), inJPEG},
		"iCCP before gAMA":  {picturetest.WithChunks(drawing, linear, inPNG), inJPEG},
		"gAMA":              {picturetest.WithChunks(drawing, linear), linear},
		"cHRM":              {picturetest.WithChunks(drawing, wide), wide},
		"cICP":              {picturetest.WithChunks(drawing, hdr, inPNG), slices.Concat(hdr, inPNG)},
		"sRGB before gAMA":  {picturetest.WithChunks(drawing, linear, picturetest.PNGChunk("sRGB", []byte{0})), plainJPEG},
		"sRGB by its gamma": {picturetest.WithChunks(drawing, usual, narrow), plainJPEG},
		"sRGB by its code":  {picturetest.WithChunks(drawing, numbers("cICP", 0x010d0001), inPNG), plainJPEG},
		"a foreign profile": {picturetest.JPEGWithProfile(picturetest.JPEG(t, 32, 32, 1), picturetest.LinearGrayProfile()), plainJPEG},
	} {
		t.Run(name, func(t *testing.T) {
			for _, thumbnail := range thumbnailsOf(t, w, tc.content) {
				assert.True(t, bytes.Contains(thumbnail, tc.want))
				assert.NotContains(t, string(thumbnail), picturetest.Location)
				pixels, _, err := image.Decode(bytes.NewReader(thumbnail))
				require.NoError(t, err)
				red, _, blue, _ := pixels.At(4, 4).RGBA()
				assert.Greater(t, red, blue, "the pixels are as they were")
			}
		})
	}
}

func TestAGreyThumbnailCarriesItsProfile(t *testing.T) {
	w := newWorld(t)
	profile := picturetest.LinearGrayProfile()
	grayJPEG := picturetest.FlatJPEG{Width: 16, Height: 16, Sampling: []byte{0x11}}.Bytes()
	grayPNG := pngOf(t, image.NewGray16(image.Rect(0, 0, 16, 16)), grayOf(128))
	for _, content := range [][]byte{
		picturetest.JPEGWithProfile(grayJPEG, profile), picturetest.WithChunks(grayPNG, picturetest.ProfileChunk(profile)),
	} {
		for _, thumbnail := range thumbnailsOf(t, w, content) {
			assertPixel(t, grayOf(128), thumbnail, 4, 4)
			assert.True(t, bytes.Contains(thumbnail, profile))
			header, _, err := image.DecodeConfig(bytes.NewReader(thumbnail))
			require.NoError(t, err)
			assert.Equal(t, color.GrayModel, header.ColorModel)
		}
	}
}

func TestAProfileThatNoThumbnailCanCarryIsIgnored(t *testing.T) {
	w := newWorld(t)
	huge := picturetest.SwappedProfile(500000)
	cmyk := picturetest.FlatJPEG{Width: 16, Height: 16, Sampling: bytes.Repeat([]byte{0x11}, 4), Untransformed: true}
	for name, tc := range map[string]struct {
		content []byte
		want    color.NRGBA
	}{
		"huge in a JPEG": {picturetest.JPEGWithProfile(picturetest.Plain(t, "image/jpeg", 32, 32), huge), opaqueRed},
		"huge in a PNG":  {picturetest.WithChunks(picturetest.Plain(t, "image/png", 32, 32), picturetest.ProfileChunk(huge)), opaqueRed},
		"huge in a WebP": {profiledWebP(huge, color.NRGBA{R: 255, A: 128}), color.NRGBA{R: 255, A: 128}},
		"CMYK":           {picturetest.JPEGWithProfile(cmyk.Bytes(), picturetest.ClaimingProfile(255)), grayOf(64)},
	} {
		t.Run(name, func(t *testing.T) {
			for _, thumbnail := range thumbnailsOf(t, w, tc.content) {
				assertPixel(t, tc.want, thumbnail, 4, 4)
				assert.Less(t, len(thumbnail), 1000)
			}
		})
	}
}

func TestAnImageBeyondTheMemoryBudgetStaysADownload(t *testing.T) {
	w := newWorld(t)
	photo := picturetest.FlatJPEG{Width: 8064, Height: 6048, Sampling: []byte{0x22, 0x11, 0x11}}
	require.Len(t, checked(w, "phone.jpg", photo.Bytes()).Thumbnails, 2)

	photo.Scans, photo.Sampling = 1, []byte{0x11, 0x11, 0x11}
	file := checked(w, "progressive.jpg", photo.Bytes())
	require.Equal(t, "complete clean", state(file))
	require.Empty(t, file.Thumbnails)
	require.Equal(t, photo.Width, file.Width)
	require.True(t, bytes.Equal(photo.Bytes(), w.Alex.Download(file.ID).OK().Body))
}
