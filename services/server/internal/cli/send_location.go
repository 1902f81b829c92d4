package cli

import (
	"context"
	"fmt"
	"time"

	"example.com/bothy/services/server/client"
)

// refuseLocation returns an error unless the check of a file ends in time and leaves no location in it.
func refuseLocation(ctx context.Context, conn *client.Conn, file client.File, wait time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	// A file that waits may not have been read yet, so only the end of its check clears it.
	file, err := conn.AwaitCheck(ctx, file, func(file client.File) bool { return file.LocationMayRemain })
	switch {
	case file.LocationMayRemain:
		return fmt.Errorf(
			"nothing was sent, because %q may reveal a location, which Bothy cannot remove", file.OriginalName)
	case err != nil:
		return fmt.Errorf(
			"nothing was sent, because the check of %q did not end within --retry-for: %w", file.OriginalName, err)
	}
	return nil
}
