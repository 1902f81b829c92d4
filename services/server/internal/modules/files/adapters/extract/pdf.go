package extract

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
)

// The exit statuses of pdftotext that blame the file.
const (
	pdfCannotOpen    = 1
	pdfCopyForbidden = 3
	pdfOtherError    = 99
)

// ReadsPDF reports whether pdftotext is installed now.
func (e *Extractor) ReadsPDF() bool {
	_, err := exec.LookPath("pdftotext")
	return err == nil
}

func (e *Extractor) runPDFToText(ctx context.Context, file *os.File, text *collector) error {
	path, err := exec.LookPath("pdftotext")
	if err != nil {
		return errToolMissing
	}
	var complaints tail
	// Without -layout, a table comes out column by column, and no reader can tell which cells make a row.
	args := []string{path, "-layout", "-enc", "UTF-8", "-", "-"}
	status, err := e.run(ctx, program{path: path, args: args, stderr: &complaints, mayNeverEnd: true}, file, text)
	switch {
	case err != nil || status == 0:
		return err
	case status == pdfCopyForbidden, bytes.Contains(complaints, []byte("Incorrect password")):
		return errEncrypted
	case status == pdfCannotOpen, status == pdfOtherError:
		return errDamaged
	}
	return fmt.Errorf("pdftotext ended with status %d", status)
}

// tail keeps the end of what is written to it.
type tail []byte

const tailBytes = 1 << 10

func (t *tail) Write(p []byte) (int, error) {
	*t = append(*t, p...)
	*t = (*t)[max(0, len(*t)-tailBytes):]
	return len(p), nil
}
