package picturetest

import (
	"bytes"
	"maps"
	"slices"
)

// The white of the connection space, and the primaries of sRGB in it, in units of 1/65536.
var (
	d50       = bigEndian(4, 63190, 65536, 54061)
	sRGBRed   = bigEndian(4, 28578, 14581, 912)
	sRGBGreen = bigEndian(4, 25241, 46981, 6362)
	sRGBBlue  = bigEndian(4, 9376, 3972, 46799)
)

func iccTag(kind string, data ...[]byte) []byte {
	return slices.Concat([]byte(kind), make([]byte, 4), slices.Concat(data...))
}

func iccProfile(classAndSpaces string, tags map[string][]byte) []byte {
	table, start := bigEndian(4, len(tags)), 132+12*len(tags)
	var data []byte
	for _, name := range slices.Sorted(maps.Keys(tags)) {
		table = slices.Concat(table, []byte(name), bigEndian(4, start+len(data), len(tags[name])))
		data = slices.Concat(data, tags[name], make([]byte, -len(tags[name])&3))
	}
	return slices.Concat(bigEndian(4, start+len(data), 0, 0x02400000), []byte(classAndSpaces), make([]byte, 12),
		[]byte("acsp"), make([]byte, 28), d50, make([]byte, 48), table, data)
}

// SwappedProfile is an ICC profile for RGB that shows red as blue and blue as red. A private tag has padding bytes.
func SwappedProfile(padding int) []byte {
	gamma := iccTag("curv", bigEndian(4, 1), bigEndian(2, 563))
	return iccProfile("mntrRGB XYZ ", map[string][]byte{
		"rXYZ": iccTag("XYZ ", sRGBBlue), "gXYZ": iccTag("XYZ ", sRGBGreen), "bXYZ": iccTag("XYZ ", sRGBRed),
		"rTRC": gamma, "gTRC": gamma, "bTRC": gamma,
		"wtpt": iccTag("XYZ ", d50), "zpad": iccTag("data", make([]byte, padding)),
	})
}

// LinearGrayProfile is an ICC profile under which 128 looks like 188 in sRGB.
func LinearGrayProfile() []byte {
	return iccProfile("mntrGRAYXYZ ", map[string][]byte{
		"kTRC": iccTag("curv", bigEndian(4, 0)), "wtpt": iccTag("XYZ ", d50),
	})
}

// ClaimingProfile is an ICC profile for CMYK that states a table with that many points along each ink, and lacks it.
func ClaimingProfile(points int) []byte {
	const headBytes = 32
	curve := iccTag("curv", bigEndian(4, 0))
	return iccProfile("prtrCMYKLab ", map[string][]byte{
		"A2B0": iccTag("mAB ", []byte{4, 3, 0, 0},
			bigEndian(4, headBytes, 0, 0, headBytes+7*len(curve), headBytes+3*len(curve)),
			bytes.Repeat(curve, 7), bigEndian(1, points, points, points, points), make([]byte, 32)),
	})
}

// JPEGWithProfile returns a JPEG with a profile, whose pieces are in reverse order, as the format allows.
func JPEGWithProfile(jpeg, profile []byte) []byte {
	pieces := slices.Collect(slices.Chunk(profile, 60000))
	var segments []byte
	for i, piece := range slices.Backward(pieces) {
		number := bigEndian(1, i+1, len(pieces))
		segments = append(segments, Segment(0xe2, "ICC_PROFILE\x00"+string(number)+string(piece))...)
	}
	return slices.Concat(jpeg[:2], segments, jpeg[2:])
}

// ProfileChunk returns the chunk that holds a profile in a PNG.
func ProfileChunk(profile []byte) []byte {
	return PNGChunk("iCCP", []byte("ICC\x00\x00"), Deflate(profile))
}
