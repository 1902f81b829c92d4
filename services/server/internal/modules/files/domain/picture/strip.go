// Package picture removes metadata from images without encoding them again,
// and makes their thumbnails.
package picture

import (
	"bufio"
	"errors"
	"io"
)

// ErrMalformed means that an image is not built as its format prescribes, so
// that metadata cannot be told from pixels.
var ErrMalformed = errors.New("malformed image")

// ErrDamaged means that an image was copied to its end, but that a wrong length or stray bytes may have carried
// metadata into the copy.
var ErrDamaged = errors.New("damaged image")

// Output receives a stripped image. WebP states its length at the front, which
// is only known at the end.
type Output interface {
	io.Writer
	io.WriterAt
}

// Each stripper names what it keeps, so that unknown kinds of metadata go too.
// It stops at the end of the image, because phones append further pictures and
// videos there, each with its own location.
var strippers = map[string]func(*stripper) error{
	"image/jpeg": (*stripper).jpeg,
	"image/png":  (*stripper).png,
	"image/apng": (*stripper).png,
	"image/gif":  (*stripper).gif,
	"image/webp": (*stripper).webp,
}

// Supported reports whether images of that media type are prepared.
func Supported(mediaType string) bool { return strippers[mediaType] != nil }

// Strip copies an image of a supported type without its metadata, in constant
// memory. Colour profiles, animation and the orientation stay. An image that
// breaks off is copied as far as it goes. The error is ErrMalformed,
// ErrDamaged, or one of in or out.
func Strip(out Output, in io.Reader, mediaType string) (Orientation, error) {
	source := &faultKeeper{Reader: in}
	s := &stripper{in: bufio.NewReader(source), out: bufio.NewWriter(out), patch: out, orientation: Upright}
	err := strippers[mediaType](s)
	if source.fault != nil {
		return 0, source.fault
	}
	if err != nil && !ended(err) {
		return 0, err
	}
	if err := s.out.Flush(); err != nil || !s.damaged && !s.kept.found {
		return s.orientation, err
	}
	return s.orientation, ErrDamaged
}

func ended(err error) bool { return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) }

// faultKeeper tells a transfer that broke off from a file that does. Both end
// in io.ErrUnexpectedEOF, but only the second may be stored short.
type faultKeeper struct {
	io.Reader
	fault error
}

func (f *faultKeeper) Read(p []byte) (int, error) {
	n, err := f.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		f.fault = err
	}
	return n, err
}

type stripper struct {
	in          *bufio.Reader
	out         *bufio.Writer
	patch       io.WriterAt
	written     int64
	orientation Orientation
	// kept watches what is copied as pixels or colours.
	kept    metadataWatcher
	damaged bool
}

// write needs no error check: the buffer keeps the first error for Flush.
func (s *stripper) write(pieces ...[]byte) {
	for _, piece := range pieces {
		_, _ = s.out.Write(piece)
		s.written += int64(len(piece))
	}
}

func (s *stripper) keep(n int64) error {
	for n > 0 {
		data, err := s.in.Peek(int(min(n, int64(s.in.Size()))))
		s.pass(data)
		n -= int64(len(data))
		_, _ = s.in.Discard(len(data)) // It cannot fail for bytes that are in the buffer.
		if err != nil {
			return err
		}
	}
	return nil
}

// pass writes bytes of the original.
func (s *stripper) pass(data []byte) {
	s.kept.watch(data)
	s.write(data)
}

func (s *stripper) drop(n int64) error {
	_, err := io.CopyN(io.Discard, s.in, n)
	return err
}

// peek returns a copy of the next n bytes. Where the file ends within them,
// too few for any metadata, they are kept.
func (s *stripper) peek(n int) ([]byte, error) {
	next, err := s.in.Peek(n)
	if err != nil {
		s.write(next)
		return nil, err
	}
	return append([]byte(nil), next...), nil
}

// readExif consumes an Exif block of n bytes, and returns one that holds only
// the orientation, or nil if there is nothing to keep.
func (s *stripper) readExif(n int64) ([]byte, error) {
	// A JPEG segment holds no more, and other formats copy their block from one.
	const longest = 1 << 16
	block := make([]byte, min(n, longest))
	if _, err := io.ReadFull(s.in, block); err != nil {
		return nil, err
	}
	if err := s.drop(n - int64(len(block))); err != nil {
		return nil, err
	}
	found := orientationIn(block)
	if found == Upright || s.orientation != Upright {
		return nil, nil
	}
	s.orientation = found
	return found.exif(), nil
}
