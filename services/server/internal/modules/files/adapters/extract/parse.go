package extract

import (
	"cmp"
	"errors"
	"io"
	"syscall"

	"golang.org/x/text/encoding"

	"example.com/bothy/services/server/internal/modules/files/domain"
)

// limits bound the work on a file that holds other files.
type limits struct {
	unpackedBytes uint64
	entries       int
}

// parse prints the text of a file. It returns a failure, or the error of reading the disk or of writing to out.
func parse(format domain.Format, file *io.SectionReader, bounds limits, out io.Writer) error {
	w := newWriter(out)
	var err error
	switch format {
	case domain.FormatPlain:
		err = readPlain(file, w)
	case domain.FormatHTML:
		err = readHTML(file, w)
	case domain.FormatMail:
		err = readMail(file, bounds, w)
	case domain.FormatDOCX:
		err = readArchive(file, bounds, w, readDOCX)
	case domain.FormatXLSX:
		err = readArchive(file, bounds, w, readXLSX)
	case domain.FormatPPTX:
		err = readArchive(file, bounds, w, readPPTX)
	case domain.FormatOpenDocument:
		err = readArchive(file, bounds, w, readOpenDocument)
	default:
		return errors.ErrUnsupported
	}
	// What came before a fault is printed too. If it fills the text, the fault lies in a part that nobody reads.
	return cmp.Or(w.flush(), blame(err))
}

// blame turns the error of a parser into the failure that it stands for.
func blame(err error) error {
	_, isFailure := errors.AsType[failure](err)
	switch {
	case err == nil, isFailure, errors.Is(err, syscall.EIO):
		return err
	case errors.Is(err, encoding.ErrInvalidUTF8):
		return errUnknownEncoding
	}
	return errDamaged
}
