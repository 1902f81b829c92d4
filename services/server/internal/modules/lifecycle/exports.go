// Package lifecycle is the port of the module that exports, erases and expires.
package lifecycle

import (
	"context"
	"io"
)

// ExportHost makes exports for a command on the server's machine, which needs no permission.
type ExportHost interface {
	// WriteExport writes the zip of a channel or of a person. progress is called by the goroutine of the caller.
	WriteExport(ctx context.Context, of ExportSubject, out io.Writer, progress func(ExportProgress)) error
}

// ExportSubject is what an operator has typed. Exactly one member is set.
type ExportSubject struct {
	// Channel is "Space/Name", or the id of a channel.
	Channel string
	// Person is a handle.
	Person string
}

// ExportProgress is how far an export is.
type ExportProgress struct {
	Percent, Messages, Files int64
}
