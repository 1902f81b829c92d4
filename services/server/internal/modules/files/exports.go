package files

import (
	"context"
	"io"

	"example.com/bothy/services/server/internal/kernel/ids"
)

// Exports gives an export the bytes of files, and keeps its zip in the store. It checks no permission. A zip is no
// file: it has no row here, and neither a backup nor the survey nor the totals know of it.
//
// Errors have the reasons of the API: storage_full, storage_unavailable, and file_lost for bytes that are not there.
type Exports interface {
	// OpenServable opens the bytes that a download of the file would get, and fails where that would.
	OpenServable(ctx context.Context, fileID ids.ID) (io.ReadCloser, error)
	// KeepZip stores what write writes, and returns its size. Until that is whole, not even a crash leaves any of it.
	KeepZip(ctx context.Context, id ids.ID, write func(io.Writer) error) (int64, error)
	// OpenZip opens a zip of that size.
	OpenZip(ctx context.Context, id ids.ID, size int64) (io.ReadSeekCloser, error)
	// PurgeZips deletes every zip but those that wanted returns. It asks after it has listed the store, so a zip whose
	// id was wanted before KeepZip began is safe. From the store of another instance it deletes nothing.
	PurgeZips(ctx context.Context, wanted func(context.Context) ([]ids.ID, error)) error
}

// Unserved is published in the unit of work that deletes files, or finds them lost.
type Unserved struct {
	FileIDs []ids.ID
	// Lost says that only the store lacks their bytes.
	Lost bool
}
