package picture

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"image"
	"image/draw"
	"image/jpeg"
	"image/png"
	"slices"
)

const thumbnailQuality = 82

// encode writes a JPEG, unless transparency or the colours need a PNG.
func encode(pixels *image.RGBA, colors colorSpace) (Thumbnail, error) {
	thumbnail := Thumbnail{Width: pixels.Rect.Dx(), Height: pixels.Rect.Dy()}
	opaque := pixels.Opaque()
	shown, profile := image.Image(pixels), colors.profileFor("RGB ")
	// Viewers obey a grey profile only in a grey image, and Go writes none with transparency.
	if grayProfile := colors.profileFor("GRAY"); grayProfile != nil && opaque {
		gray := image.NewGray(pixels.Rect)
		draw.Draw(gray, gray.Rect, pixels, pixels.Rect.Min, draw.Src)
		shown, profile = gray, grayProfile
	}
	var err error
	if opaque && colors.chunks == nil {
		thumbnail.MIMEType = "image/jpeg"
		thumbnail.Data, err = encodeJPEG(shown, profile)
	} else {
		thumbnail.MIMEType = "image/png"
		thumbnail.Data, err = encodePNG(shown, colors.chunks, profile)
	}
	return thumbnail, err
}

func encodeJPEG(pixels image.Image, profile []byte) ([]byte, error) {
	var data bytes.Buffer
	if err := jpeg.Encode(&data, pixels, &jpeg.Options{Quality: thumbnailQuality}); err != nil || profile == nil {
		return data.Bytes(), err
	}
	const startBytes, firstOfOne = 2, "\x01\x01"
	payload := append([]byte(profileMark+firstOfOne), profile...)
	length := uint16(2 + len(payload)) //nolint:gosec // A carried profile fits one segment.
	head := binary.BigEndian.AppendUint16([]byte{markerFill, markerApp2}, length)
	return slices.Insert(data.Bytes(), startBytes, append(head, payload...)...), nil
}

func encodePNG(pixels image.Image, chunks, profile []byte) ([]byte, error) {
	if profile != nil {
		packed := bytes.NewBufferString("ICC\x00\x00")
		packer := zlib.NewWriter(packed)
		_, err := packer.Write(profile)
		if err := errors.Join(err, packer.Close()); err != nil {
			return nil, err
		}
		chunks = slices.Concat(chunks, pngChunk("iCCP", packed.Bytes()))
	}
	var data bytes.Buffer
	if err := png.Encode(&data, pixels); err != nil {
		return nil, err
	}
	const afterHeader = pngSignatureBytes + chunkHeadBytes + pngHeaderBytes + pngChecksumBytes
	return slices.Insert(data.Bytes(), afterHeader, chunks...), nil
}

func pngChunk(name string, data []byte) []byte {
	chunk := binary.BigEndian.AppendUint32(nil, uint32(len(data))) //nolint:gosec // No caller has more than a profile.
	chunk = append(append(chunk, name...), data...)
	return binary.BigEndian.AppendUint32(chunk, crc32.ChecksumIEEE(chunk[4:]))
}
