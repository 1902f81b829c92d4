package picture

import (
	"bufio"
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"image"
	"image/png"
	"io"
	"slices"
)

// The parts of a PNG that have one length.
const (
	pngSignatureBytes = 8
	pngChecksumBytes  = 4
	pngHeaderBytes    = 13
)

// pngColorChunks say how the samples of a PNG are to be shown, without a profile.
var pngColorChunks = []string{"cICP", "mDCV", "cLLI", "gAMA", "cHRM"}

func pngHeader(in io.ReaderAt, canvas image.Point) header {
	const depthAt, colorTypeAt, interlaceAt = 8, 9, 12
	const gray, indexed, grayWithAlpha = 0, 3, 4
	chunks := pngChunks(fromStart(in), append([]string{"IHDR", "tRNS", "sRGB", "iCCP"}, pngColorChunks...))
	var fields [pngHeaderBytes]byte
	copy(fields[:], chunks["IHDR"])
	colorType := fields[colorTypeAt]

	pixelBytes := int64(4)
	if _, keyed := chunks["tRNS"]; colorType == indexed || colorType == gray && !keyed {
		pixelBytes = 1
	}
	if fields[depthAt] == 16 {
		pixelBytes *= 2
	}
	rows := int64(2)
	copies := int64(1)
	if fields[interlaceAt] != 0 {
		// Each pass has rows and an image of its own.
		rows, copies = 6, 2
	}
	h := header{
		canvas:       canvas,
		decoderBytes: pixelBytes * (copies*area(canvas) + rows*int64(canvas.X)),
		colors:       pngColorSpace(chunks),
		decode:       func() (image.Image, error) { return png.Decode(withoutPNGExtras(fromStart(in))) },
	}
	h.colors.channels = 3
	if colorType == gray || colorType == grayWithAlpha {
		h.colors.channels = 1
	}
	return h
}

// pngChunks returns the data of the first chunk of each name that comes before the pixels.
func pngChunks(in *bufio.Reader, names []string) map[string][]byte {
	chunks := map[string][]byte{}
	for skip := int64(pngSignatureBytes); ; {
		if _, err := io.CopyN(io.Discard, in, skip); err != nil {
			return chunks
		}
		var head [chunkHeadBytes]byte
		if _, err := io.ReadFull(in, head[:]); err != nil || string(head[4:]) == "IDAT" {
			return chunks
		}
		name, length := string(head[4:]), numberAt(head[:], 0)
		longest := int64(1 << 10)
		if name == "iCCP" {
			longest = maxProfileBytes
		}
		skip = length + pngChecksumBytes
		if _, seen := chunks[name]; !seen && slices.Contains(names, name) && length <= longest {
			chunks[name], skip = make([]byte, length), pngChecksumBytes
			if _, err := io.ReadFull(in, chunks[name]); err != nil {
				return chunks
			}
		}
	}
}

// pngColorSpace follows the precedence of the format: cICP, iCCP, sRGB, and last gAMA with cHRM.
func pngColorSpace(chunks map[string][]byte) (colors colorSpace) {
	const sRGBCodes = "\x01\x0d\x00\x01"
	if string(chunks["cICP"]) == sRGBCodes {
		return colors
	}
	colors.profile = inflateProfile(chunks["iCCP"])
	coded := chunks["cICP"] != nil
	// The format prescribes these values for sRGB, and many programs write them into every file.
	usual := near(chunks["gAMA"], 45455) && near(chunks["cHRM"], 31270, 32900, 64000, 33000, 30000, 60000, 15000, 6000)
	if !coded && (colors.profile != nil || chunks["sRGB"] != nil || usual) {
		return colors
	}
	for _, name := range pngColorChunks {
		if chunks[name] != nil {
			colors.chunks = append(colors.chunks, pngChunk(name, chunks[name])...)
		}
	}
	return colors
}

// near reports whether a chunk is absent or has the wanted numbers, but for rounding.
func near(data []byte, wanted ...int64) bool {
	const rounding = 100
	if len(data) != 4*len(wanted) {
		return true
	}
	for i, want := range wanted {
		if off := numberAt(data, 4*i) - want; off < -rounding || off > rounding {
			return false
		}
	}
	return true
}

// inflateProfile returns the profile in a chunk iCCP, or nil if it is damaged or too large.
func inflateProfile(data []byte) []byte {
	// A name comes first. The byte after its end names the one method of compression.
	_, packed, _ := bytes.Cut(data, []byte{0, 0})
	unpacker, err := zlib.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil
	}
	profile, err := io.ReadAll(io.LimitReader(unpacker, maxProfileBytes+1))
	if err != nil || len(profile) > maxProfileBytes {
		return nil
	}
	return profile
}

// numberAt reads the big-endian number of four bytes at an offset.
func numberAt(data []byte, at int) int64 { return int64(binary.BigEndian.Uint32(data[at:])) }
