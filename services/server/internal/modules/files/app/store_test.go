package app_test

import (
	"crypto/sha256"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/files/adapters/fs"
	"example.com/bothy/services/server/internal/modules/files/adapters/s3"
	"example.com/bothy/services/server/internal/modules/files/adapters/s3/s3test"
	"example.com/bothy/services/server/internal/modules/files/app"
	"example.com/bothy/services/server/internal/modules/files/domain"
	"example.com/bothy/services/server/internal/platform/config"
)

// partBytes is the least that S3 accepts for a part that is not the last.
const partBytes = 5 << 20

var errCut = errors.New("cut off")

// TestStoreContract holds every driver to what app.Store promises.
func TestStoreContract(t *testing.T) {
	t.Parallel()
	stores := map[string]app.Store{"fs": fs.New(filepath.Join(t.TempDir(), "not", "there", "yet"))}
	for name, bucket := range s3test.Buckets(t) {
		store, err := s3.New(config.File{S3: bucket, UploadPartBytes: partBytes})
		require.NoError(t, err)
		stores[name] = store
	}
	for name, store := range stores {
		for promise, holds := range map[string]func(*testing.T, app.Store){
			"objects are read back, also in ranges":    objectsAreReadBack,
			"a failed write keeps what was there":      failedWriteKeepsWhatWasThere,
			"deleting spares the kept and other files": deletingSparesTheKept,
			"parts join in order, again and again":     partsJoin,
			"a failed part replaces nothing":           failedPartReplacesNothing,
			"discarded parts are lost":                 discardedPartsAreLost,
		} {
			t.Run(name+"/"+promise, func(t *testing.T) {
				t.Parallel()
				holds(t, store)
			})
		}
	}
}

func put(t *testing.T, store app.Store, key, content string) {
	t.Helper()
	require.NoError(t, store.Put(t.Context(), key, iotest.HalfReader(strings.NewReader(content)), int64(len(content))))
}

func requireObject(t *testing.T, store app.Store, key, want string) {
	t.Helper()
	object, err := store.Open(t.Context(), key)
	if want == "" {
		require.ErrorIs(t, err, os.ErrNotExist)
		return
	}
	require.NoError(t, err)
	defer object.Close()
	content, err := io.ReadAll(object)
	require.NoError(t, err)
	require.Equal(t, sha256.Sum256([]byte(want)), sha256.Sum256(content))
}

func objectsAreReadBack(t *testing.T, store app.Store) {
	key := domain.OriginalKey(ids.New())
	requireObject(t, store, key, "")
	large := strings.Repeat("0123456789", partBytes/10+1)
	put(t, store, key, large)
	requireObject(t, store, key, large)
	put(t, store, key, "0123456789")

	object, err := store.Open(t.Context(), key)
	require.NoError(t, err)
	defer object.Close()
	size, err := object.Seek(0, io.SeekEnd)
	require.NoError(t, err)
	require.EqualValues(t, 10, size)
	_, err = object.Seek(6, io.SeekStart)
	require.NoError(t, err)
	rest, err := io.ReadAll(object)
	require.NoError(t, err)
	require.Equal(t, "6789", string(rest))
}

func cutAfter(content string) io.Reader {
	return io.MultiReader(strings.NewReader(content), iotest.ErrReader(errCut))
}

func failedWriteKeepsWhatWasThere(t *testing.T, store app.Store) {
	key := domain.OriginalKey(ids.New())
	for _, there := range []string{"", "first"} {
		if there != "" {
			put(t, store, key, there)
		}
		require.Error(t, store.Put(t.Context(), key, cutAfter("secon"), 6))
		require.Error(t, store.Put(t.Context(), key, strings.NewReader("secon"), 6))
		requireObject(t, store, key, there)
	}
}

func deletingSparesTheKept(t *testing.T, store app.Store) {
	fileID, other := ids.New(), ids.New()
	original, cleaned := domain.OriginalKey(fileID), domain.CleanedKey(fileID)
	require.NoError(t, store.DeleteExcept(t.Context(), fileID, []string{cleaned}))
	for _, key := range []string{original, cleaned, domain.OriginalKey(other)} {
		put(t, store, key, "x")
	}
	for _, prefix := range []string{domain.Prefix(fileID), original[:len(domain.Shards()[0])]} {
		listed, err := store.List(t.Context(), prefix)
		require.NoError(t, err)
		require.Subset(t, listed, []domain.StoredObject{{Key: original, Size: 1}, {Key: cleaned, Size: 1}})
	}
	require.NoError(t, store.DeleteExcept(t.Context(), fileID, []string{cleaned}))
	requireObject(t, store, original, "")
	requireObject(t, store, cleaned, "x")
	require.NoError(t, store.DeleteExcept(t.Context(), fileID, nil))
	requireObject(t, store, cleaned, "")
	requireObject(t, store, domain.OriginalKey(other), "x")
}

func partOf(number int, content string) domain.Part {
	digest := sha256.Sum256([]byte(content))
	return domain.Part{Number: int64(number), Size: int64(len(content)), SHA256: digest[:]}
}

// upload stores the parts, last first.
func upload(t *testing.T, store app.Store, contents ...string) (domain.Upload, []domain.Part) {
	t.Helper()
	u := domain.Upload{FileID: ids.New()}
	var err error
	u.StoreID, err = store.BeginParts(t.Context(), u.FileID)
	require.NoError(t, err)
	parts := make([]domain.Part, len(contents))
	for i, content := range slices.Backward(contents) {
		parts[i] = partOf(i+1, content)
		parts[i].StoreETag, err = store.PutPart(t.Context(), u, parts[i], strings.NewReader(content))
		require.NoError(t, err)
	}
	return u, parts
}

type cutWriter struct{}

func (cutWriter) Write([]byte) (int, error) { return 0, errCut }

func partsJoin(t *testing.T, store app.Store) {
	for _, contents := range [][]string{{"alone"}, {strings.Repeat("a", partBytes), "rest"}} {
		u, parts := upload(t, store, contents...)
		whole, key := strings.Join(contents, ""), domain.OriginalKey(u.FileID)
		requireObject(t, store, key, "")
		require.ErrorIs(t, store.Join(t.Context(), u, parts, cutWriter{}), errCut)
		for range 2 {
			var seen strings.Builder
			require.NoError(t, store.Join(t.Context(), u, parts, &seen))
			require.Equal(t, sha256.Sum256([]byte(whole)), sha256.Sum256([]byte(seen.String())))
			require.NoError(t, store.DiscardParts(t.Context(), u))
		}
		requireObject(t, store, key, whole)
	}
}

func failedPartReplacesNothing(t *testing.T, store app.Store) {
	u, parts := upload(t, store, "confirmed")
	_, err := store.PutPart(t.Context(), u, partOf(1, "different"), cutAfter("differen"))
	require.Error(t, err)
	require.NoError(t, store.Join(t.Context(), u, parts, io.Discard))
	requireObject(t, store, domain.OriginalKey(u.FileID), "confirmed")
}

func discardedPartsAreLost(t *testing.T, store app.Store) {
	require.NoError(t, store.DiscardParts(t.Context(), domain.Upload{FileID: ids.New()}))
	u, parts := upload(t, store, "content")
	require.NoError(t, store.DiscardParts(t.Context(), u))
	require.ErrorIs(t, store.Join(t.Context(), u, parts, io.Discard), domain.ErrPartsLost)
	requireObject(t, store, domain.OriginalKey(u.FileID), "")
}

func TestPutFailingReaderLeavesNothing(t *testing.T) {
	t.Parallel()
	root, fileID := t.TempDir(), ids.New()
	require.ErrorIs(t, fs.New(root).Put(t.Context(), domain.OriginalKey(fileID), cutAfter("whole"), 5), errCut)
	left, err := os.ReadDir(filepath.Join(root, domain.Prefix(fileID)))
	require.NoError(t, err)
	require.Empty(t, left)
}

func TestRacingPartCannotReplaceAConfirmedOneOnDisk(t *testing.T) {
	t.Parallel()
	store := fs.New(t.TempDir())
	u, parts := upload(t, store, "confirmed")
	_, err := store.PutPart(t.Context(), u, partOf(1, "different"), strings.NewReader("different"))
	require.NoError(t, err)
	require.NoError(t, store.Join(t.Context(), u, parts, io.Discard))
	requireObject(t, store, domain.OriginalKey(u.FileID), "confirmed")
}

func TestAnUnmountedDiskIsAnOutage(t *testing.T) {
	t.Parallel()
	u, parts := upload(t, fs.New(t.TempDir()), "confirmed")
	for _, parts := range [][]domain.Part{parts, nil} {
		err := fs.New(t.TempDir()).Join(t.Context(), u, parts, io.Discard)
		require.Error(t, err)
		require.NotErrorIs(t, err, domain.ErrPartsLost)
	}
}
