package picture

import (
	"bytes"
	"encoding/binary"
	"image"
	"math"

	"github.com/kovidgoyal/imaging/prism/meta/icc"
)

const (
	// maxCarriedProfileBytes keeps a profile from outweighing its thumbnail. Those of cameras and screens are smaller.
	maxCarriedProfileBytes = 16 << 10
	// maxProfileBytes admits the profiles of presses. A larger one is ignored.
	maxProfileBytes = 4 << 20
	// parsedProfileFactor is how much a profile grows when its tables become floating point numbers.
	parsedProfileFactor = 16
	profileHeaderBytes  = 128
)

// colorSpace is what an image says about the meaning of its samples. Without profile and chunks that is sRGB.
type colorSpace struct {
	// channels is 1 for grey, 3 for RGB and 4 for CMYK.
	channels int
	// profile is an ICC profile.
	profile []byte
	// chunks are those of a PNG, which only another PNG can carry.
	chunks []byte
	// coded says that the chunks include cICP, which overrules the profile.
	coded bool
}

// profileChannels returns the channels that the profile describes, or 0 if there is none that fits the image.
func (c colorSpace) profileChannels() int {
	if len(c.profile) < profileHeaderBytes {
		return 0
	}
	const spaceAt = 16
	switch space := string(c.profile[spaceAt : spaceAt+4]); {
	case space == "RGB " && c.channels != 4:
		return 3
	case space == "GRAY" && c.channels == 1, space == "CMYK" && c.channels == 4:
		return c.channels
	}
	return 0
}

// carriedProfile returns the profile if a thumbnail can carry it.
func (c colorSpace) carriedProfile() []byte {
	if c.profileChannels() != 3 || len(c.profile) > maxCarriedProfileBytes {
		return nil
	}
	return c.profile
}

// conversion returns the way to sRGB for a profile that no thumbnail can carry. It is nil
// if none is needed, and for a damaged profile, which viewers ignore too.
func (c colorSpace) conversion() *icc.Pipeline {
	channels := c.profileChannels()
	if channels == 0 || c.coded || c.carriedProfile() != nil || !plausible(c.profile) {
		return nil
	}
	profile, err := icc.DecodeProfile(bytes.NewReader(c.profile))
	if err != nil {
		return nil
	}
	const blackPointCompensation, clamp, mapGamut, optimize = true, true, false, true
	pipeline, err := profile.CreateTransformerToSRGB(
		icc.PerceptualRenderingIntent, blackPointCompensation, channels, clamp, mapGamut, optimize)
	if err != nil {
		return nil
	}
	return pipeline
}

// plausible checks the counts in a profile that the library trusts. It allocates
// what they state, and its time grows with the square of the points of a curve.
func plausible(profile []byte) bool {
	const tagEntryBytes, maxTags = 12, 100
	tags := numberAt(profile, profileHeaderBytes, 4)
	if tags > maxTags {
		return false
	}
	for i := range int(tags) {
		entry := profileHeaderBytes + 4 + i*tagEntryBytes
		start, length := numberAt(profile, entry+4, 4), numberAt(profile, entry+8, 4)
		if start+length > int64(len(profile)) || !plausibleTag(profile[start:][:length]) {
			return false
		}
	}
	return true
}

func plausibleTag(tag []byte) bool {
	const maxPoints, maxChannels = 4096, 4
	fewChannels := max(numberAt(tag, 8, 1), numberAt(tag, 9, 1)) <= maxChannels
	switch string(tag[:min(4, len(tag))]) {
	case "mft2":
		return fewChannels && max(numberAt(tag, 48, 2), numberAt(tag, 50, 2)) <= maxPoints
	case "curv", "mAB ", "mBA ": // The last two hold several curves.
		for {
			_, curve, found := bytes.Cut(tag, []byte("curv"))
			if !found {
				return fewChannels
			}
			if tag = curve; numberAt(curve, 4, 4) > maxPoints {
				return false
			}
		}
	}
	return true
}

// numberAt reads a big-endian number of up to four bytes. Those beyond the end of data count as zero.
func numberAt(data []byte, at, size int) int64 {
	var digits [4]byte
	copy(digits[4-size:], data[min(at, len(data)):])
	return int64(binary.BigEndian.Uint32(digits[:]))
}

// convert changes pixels to sRGB. With four channels they hold CMYK.
func convert(pixels *image.RGBA, pipeline *icc.Pipeline, channels int) {
	in, out := make([]float64, 4), make([]float64, 4)
	for rest := pixels.Pix; len(rest) > 0; rest = rest[4:] {
		alpha := float64(rest[3]) / 255
		if channels == 4 {
			alpha = 1
		} else if alpha == 0 {
			continue
		}
		for i := range in {
			in[i] = min(1, float64(rest[i])/255/alpha)
		}
		pipeline.TransformGeneral(out, in)
		rest[0], rest[1], rest[2], rest[3] = level(out[0]*alpha), level(out[1]*alpha), level(out[2]*alpha), level(alpha)
	}
}

// level returns the sample that is nearest to a share of the full range.
func level(share float64) uint8 { return uint8(math.Round(255 * max(0, min(share, 1)))) }
