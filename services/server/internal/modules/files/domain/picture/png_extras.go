package picture

import (
	"bufio"
	"io"
	"slices"
)

const pngSignature = "\x89PNG\r\n\x1a\n"

// decodedPNGChunks are those that the decoder reads.
var decodedPNGChunks = []string{"IHDR", "PLTE", "tRNS", "IDAT", "IEND"}

// withoutPNGExtras hides all other chunks of a PNG, and leaves other formats as they are. The decoder refuses
// an image for a wrong checksum on any chunk, such as that of a diagram, where viewers ignore only the chunk.
func withoutPNGExtras(in *bufio.Reader) io.Reader {
	if start, _ := in.Peek(pngSignatureBytes); string(start) != pngSignature {
		return in
	}
	return &pngFilter{in: in, left: pngSignatureBytes}
}

type pngFilter struct {
	in *bufio.Reader
	// left is how many bytes pass before the next chunk starts.
	left int64
}

func (f *pngFilter) Read(p []byte) (int, error) {
	for f.left == 0 {
		head, err := f.in.Peek(chunkHeadBytes)
		if err != nil {
			return 0, err
		}
		whole := chunkHeadBytes + numberAt(head, 0) + pngChecksumBytes
		if slices.Contains(decodedPNGChunks, string(head[4:])) {
			f.left = whole
		} else if _, err := io.CopyN(io.Discard, f.in, whole); err != nil {
			return 0, err
		}
	}
	n, err := f.in.Read(p[:min(int64(len(p)), f.left)])
	f.left -= int64(n)
	return n, err
}
