package picturetest

import _ "embed" // for the images

// Lossy WebP images from cwebp. Each has six squares of 16 pixels in a row: black, white, red, green, blue, and
// 200, 150, 100.
var (
	// LossyBars is opaque, and has no chunk VP8X.
	//
	//go:embed testdata/bars.webp
	LossyBars []byte
	// LossyBarsWithAlpha shows half of its green and none of its blue.
	//
	//go:embed testdata/bars-alpha.webp
	LossyBarsWithAlpha []byte
)
