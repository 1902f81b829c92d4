package picture

const (
	// maxProfileBytes is what one segment of a JPEG holds. The profiles of cameras and screens are smaller, and a
	// larger one, which would outweigh its thumbnail, is ignored.
	maxProfileBytes    = 1<<16 - 1 - 2 - 14
	profileHeaderBytes = 128
)

// colorSpace is what an image says about the meaning of its samples. Without profile and chunks that is sRGB.
type colorSpace struct {
	// channels is 1 for grey, 3 for RGB and 4 for CMYK.
	channels int
	// profile is an ICC profile. It is copied and never parsed, because a parser allocates what its counts state.
	profile []byte
	// chunks are those of a PNG, which only another PNG can carry.
	chunks []byte
}

// profileFor returns the profile if it describes the image and a thumbnail in that space, "RGB " or "GRAY".
func (c colorSpace) profileFor(space string) []byte {
	const spaceAt = 16
	fits := c.channels == 1 || c.channels == 3 && space == "RGB "
	if !fits || len(c.profile) < profileHeaderBytes || string(c.profile[spaceAt:][:len(space)]) != space {
		return nil
	}
	return c.profile
}
