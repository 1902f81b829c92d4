// Package extract reads the text of documents, for agents and for search.
//
// No file is parsed in the server's own process. A PDF goes to pdftotext, and
// every other format to this program, which is started again under the name in
// childName. Either child reads the file from its standard input, prints the
// text as it goes, and tells a failure by its exit status. The server kills the
// child as soon as it has enough text, the time is up, the child holds too much
// memory, or pdftotext has used too much CPU time since it last printed. The
// server measures these itself, because macOS does not enforce the resource
// limits that would do it. What a child has printed before a limit is kept.
package extract

import (
	"context"
	"errors"
	"io"
	"os"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/modules/files/domain"
	"example.com/bothy/services/server/internal/platform/config"
)

// Extractor reads the text of files within the limits of its settings. It is safe for concurrent use.
type Extractor struct {
	settings config.FileText
}

// New returns an Extractor with the given limits.
func New(settings config.FileText) *Extractor { return &Extractor{settings: settings} }

// Extract returns the text of a file whose type passes [domain.HasText], or why it has none. It moves the
// file's offset. The error is only for a fault of the machine or a cancelled context.
func (e *Extractor) Extract(ctx context.Context, file *os.File, mediaType string) (domain.Text, error) {
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return domain.Text{}, err
	}
	text := &collector{limit: int(e.settings.MaxBytes)}
	var err error
	if format := domain.FormatOf(mediaType); format == domain.FormatPDF {
		err = e.runPDFToText(ctx, file, text)
	} else {
		err = e.runParser(ctx, format, file, text)
	}
	if cause, ok := errors.AsType[failure](err); ok {
		if start := text.start(); cause.isLimit() && start.Failure == "" {
			return start, nil
		}
		return domain.Text{Failure: api.TextFailure(cause)}, nil
	}
	if err != nil {
		return domain.Text{}, err
	}
	return text.result(), nil
}

// failure is an error that lies in the file, so that another attempt would end alike.
type failure api.TextFailure

const (
	errTooComplex      = failure(api.TextFailureTooComplex)
	errTimeout         = failure(api.TextFailureTimeout)
	errOutOfMemory     = failure(api.TextFailureOutOfMemory)
	errDamaged         = failure(api.TextFailureDamaged)
	errEncrypted       = failure(api.TextFailureEncrypted)
	errUnknownEncoding = failure(api.TextFailureUnknownEncoding)
	errToolMissing     = failure(api.TextFailureToolMissing)
)

// isLimit reports whether the file may be sound, so that the text before the failure is worth keeping.
func (f failure) isLimit() bool { return f == errTooComplex || f == errTimeout || f == errOutOfMemory }

func (f failure) Error() string { return string(f) }
