package picture

import "slices"

// The bytes that start the blocks of a GIF, and the labels of its extensions.
const (
	gifExtension   = 0x21
	gifImage       = 0x2c
	gifTrailer     = 0x3b
	gifControl     = 0xf9
	gifApplication = 0xff
)

// keptGIFApplications say how often an animation repeats, or hold a colour profile.
var keptGIFApplications = []string{"NETSCAPE2.0", "ANIMEXTS1.0", "ICCRGBG1012"}

func (s *stripper) gif() error {
	const screenBytes, screenFlagsAt = 13, 10
	err := s.keepWithPalette(screenBytes, screenFlagsAt)
	for err == nil {
		var next []byte
		if next, err = s.peek(1); err != nil {
			break
		}
		switch next[0] {
		case gifTrailer:
			return s.keep(1)
		case gifImage:
			err = s.gifFrame()
		case gifExtension:
			err = s.gifExtension()
		default:
			return ErrMalformed
		}
	}
	return err
}

// keepWithPalette copies a descriptor, and the colour table that its flags announce.
func (s *stripper) keepWithPalette(length, flagsAt int) error {
	descriptor, err := s.peek(length)
	if err != nil {
		return err
	}
	const hasPalette, paletteBits = 0x80, 0x07
	if flags := descriptor[flagsAt]; flags&hasPalette != 0 {
		length += 3 << (flags&paletteBits + 1)
	}
	return s.keep(int64(length))
}

func (s *stripper) gifFrame() error {
	const descriptorBytes, flagsAt, codeSizeBytes = 10, 9, 1
	if err := s.keepWithPalette(descriptorBytes, flagsAt); err != nil {
		return err
	}
	return s.gifBlocks(codeSizeBytes, s.keep)
}

func (s *stripper) gifExtension() error {
	const headBytes, nameAt, nameBytes = 2, 3, 11
	head, err := s.peek(headBytes)
	if err != nil {
		return err
	}
	start, _ := s.in.Peek(nameAt + nameBytes)
	name := string(start[min(nameAt, len(start)):])
	if head[1] == gifControl || head[1] == gifApplication && slices.Contains(keptGIFApplications, name) {
		return s.gifBlocks(headBytes, s.keep)
	}
	return s.gifBlocks(headBytes, s.drop)
}

// gifBlocks passes a head and then the sub-blocks, up to the empty one, to keep or drop.
func (s *stripper) gifBlocks(headBytes int64, pass func(int64) error) error {
	if err := pass(headBytes); err != nil {
		return err
	}
	for {
		length, err := s.peek(1)
		if err != nil {
			return err
		}
		if err := pass(1 + int64(length[0])); err != nil || length[0] == 0 {
			return err
		}
	}
}
