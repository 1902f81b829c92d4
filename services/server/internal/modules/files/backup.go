package files

import (
	"context"
	"errors"
	"io"

	"github.com/jackc/pgx/v5"

	"example.com/bothy/services/server/internal/kernel/ids"
)

// Backup is what saving and restoring an instance need of files. It works without the rest of the module and on the
// connections of its caller, because a backup reads one snapshot and a restore begins with no schema.
type Backup interface {
	// PauseDeletion keeps every process from deleting stored bytes until conn is closed. It waits for the end of
	// another pause.
	PauseDeletion(ctx context.Context, conn *pgx.Conn) error
	// NeededObjects lists what the rows in a snapshot need. It leaves out uploads that are still open.
	NeededObjects(ctx context.Context, snapshot pgx.Tx) ([]Object, error)

	// InstanceID returns the id by which the mark of a store names the instance in the database.
	InstanceID(ctx context.Context, conn *pgx.Conn) (ids.ID, error)
	// StoreInUse reports whether the store belongs to another instance than the one with that id. withFiles says
	// whether the archive to be restored brings its objects along.
	StoreInUse(ctx context.Context, instanceID ids.ID, withFiles bool) (bool, error)
	// MarkStore makes that instance the owner of the store. The previous owner stops deleting from it.
	MarkStore(ctx context.Context, instanceID ids.ID) error
	// PutObject stores an object of an archive. The caller has checked the key.
	PutObject(ctx context.Context, key string, content *io.SectionReader) error
	// FinishRestore fits restored and migrated rows to the store that MarkStore has marked.
	FinishRestore(ctx context.Context, conn *pgx.Conn, instanceID ids.ID, withFiles bool) error
}

// Object is something in the store that a backup must hold.
type Object struct {
	Key string
	// Size is zero for a thumbnail, whose row has none.
	Size int64
	// Save adds the object to an archive, which can go on after ErrObjectLost and ErrObjectChanged.
	Save func(ctx context.Context, to Archive) error
}

// Archive takes the objects of a backup.
type Archive interface {
	// BeginObject announces an object, whose size bytes then follow through Write.
	BeginObject(key string, size int64) error
	io.Writer
}

// Why an object is not in the archive as it should be. Each continues a sentence that begins with its key.
var (
	ErrObjectLost    = errors.New("is missing from the store")
	ErrObjectChanged = errors.New("has changed in the store, and was saved as it is now")
)
