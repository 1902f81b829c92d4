package client

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"
)

const (
	// locationWait bounds how long a mere warning holds up its caller.
	locationWait = 5 * time.Second
	// sniffBytes is what http.DetectContentType looks at.
	sniffBytes = 512
)

// MayHoldLocation reports whether the content may be a photo or a recording. It is false for text and for the
// common documents and archives, into which the server does not look for a location.
func (u Upload) MayHoldLocation() bool {
	head := make([]byte, min(u.Size, sniffBytes))
	n, _ := u.Content.ReadAt(head, 0)
	kind, subtype, _ := strings.Cut(http.DetectContentType(head[:n]), "/")
	return n < len(head) || kind != "text" && (kind != "application" || subtype == "octet-stream" || subtype == "ogg")
}

// AwaitCheck asks for a file that this caller has uploaded until its check has ended, or until enough says that
// it knows enough. It needs no right to read files. With an error, it returns the last state that it has seen.
func (c *Conn) AwaitCheck(ctx context.Context, file File, enough func(File) bool) (File, error) {
	pause := 10 * time.Millisecond
	for ; file.UploadState == FileUploadStatePending && !enough(file); pause = min(2*pause, time.Second/2) {
		if err := sleep(ctx, pause); err != nil {
			return file, err
		}
		later, err := c.complete(ctx, file.ID)
		if err != nil {
			return file, err
		}
		file = later
	}
	return file, nil
}

// LocationWarnings returns a sentence for each of the caller's uploads that may reveal a location. It waits a few
// seconds at most for their checks, and not at all for a scanner that is away.
func (c *Conn) LocationWarnings(ctx context.Context, files ...File) (warnings []string) {
	ctx, cancel := context.WithTimeout(ctx, locationWait)
	defer cancel()
	for _, uploaded := range files {
		file, err := c.AwaitCheck(ctx, uploaded, func(file File) bool { return file.WaitReason != "" })
		if file.LocationMayRemain {
			warnings = append(warnings,
				fmt.Sprintf("%q may reveal a location, which Bothy cannot remove.", file.OriginalName))
		} else if err != nil {
			warnings = append(warnings,
				fmt.Sprintf("%q is not checked yet. If it is a photo or a recording, it may keep its location.",
					file.OriginalName))
		}
	}
	return warnings
}
