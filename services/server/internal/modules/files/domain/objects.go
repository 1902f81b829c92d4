package domain

import (
	"errors"
	"fmt"
	"path"
	"strings"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
)

// Errors of an object store that callers tell apart from an outage.
var (
	// ErrStoreFull means that the store has no room.
	ErrStoreFull = errors.New("the store is full")
	// ErrPartsLost means that the store no longer has the confirmed parts, or the body of a single request.
	ErrPartsLost = errors.New("confirmed parts are missing or were replaced")
	// ErrVersionsKept means that deleted objects stay in a bucket as old versions.
	ErrVersionsKept = errors.New("the bucket keeps old versions of deleted objects")
)

// Upload names the parts of one file in a store.
type Upload struct {
	FileID ids.ID
	// StoreID is the id of the S3 multipart upload, once there is one.
	StoreID string
}

// ObjectsFolder holds the objects of all files.
const ObjectsFolder = "f"

// Prefix starts the key of every object of a file. The folders come from the
// random end of the id, so that they fill evenly. No key holds a name.
func Prefix(fileID ids.ID) string {
	return fmt.Sprintf("%s/%02x/%02x/%s/", ObjectsFolder, fileID[14], fileID[15], fileID)
}

// Shards returns sixteen prefixes that together cover the objects of all files.
func Shards() (prefixes []string) {
	for digit := range 16 {
		prefixes = append(prefixes, fmt.Sprintf("%s/%x", ObjectsFolder, digit))
	}
	return prefixes
}

// FileOf returns the file that a key belongs to, or ids.None if Bothy makes no such key.
func FileOf(key string) ids.ID {
	var fileID ids.ID
	if fileID.UnmarshalText([]byte(path.Base(path.Dir(key)))) != nil || !strings.HasPrefix(key, Prefix(fileID)) {
		return ids.None
	}
	return fileID
}

// StoredObject is an entry in the listing of a store.
type StoredObject struct {
	Key  string
	Size int64
	// Hidden is true for an object that was deleted from a bucket with versioning, which still has its versions.
	Hidden bool
}

// OriginalKey is the key of the bytes as they were uploaded.
func OriginalKey(fileID ids.ID) string { return Prefix(fileID) + "orig-1" }

// CleanedKey is the key of an image without its metadata.
func CleanedKey(fileID ids.ID) string { return Prefix(fileID) + "orig-2" }

// ThumbnailKey is the key of a preview.
func ThumbnailKey(fileID ids.ID, size api.ThumbnailSize) string {
	return Prefix(fileID) + "thumb-" + string(size)
}

// Thumbnail describes a stored preview.
type Thumbnail struct {
	Size     api.ThumbnailSize `json:"size"`
	Width    int               `json:"width"`
	Height   int               `json:"height"`
	MIMEType string            `json:"mime_type"`
}

// NeededKeys lists the objects that a file in that state needs. Once the file
// is final or deleted, everything else of it may leave the store.
func NeededKeys(fileID ids.ID, state State, objectKey string, thumbnails []Thumbnail) []string {
	if state.Deleted || state.Upload == api.FileUploadStateFailed || state.Scan == api.ScanStatusInfected {
		return nil
	}
	keys := []string{objectKey}
	for _, thumbnail := range thumbnails {
		keys = append(keys, ThumbnailKey(fileID, thumbnail.Size))
	}
	return keys
}
