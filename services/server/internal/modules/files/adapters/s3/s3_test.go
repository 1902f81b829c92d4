package s3_test

import (
	"context"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/files/adapters/s3"
	"example.com/bothy/services/server/internal/modules/files/adapters/s3/s3test"
	"example.com/bothy/services/server/internal/modules/files/domain"
	"example.com/bothy/services/server/internal/platform/config"
)

func open(t *testing.T, bucket config.S3) *s3.Store {
	t.Helper()
	store, err := s3.New(config.File{S3: bucket, UploadPartBytes: 1 << 30})
	require.NoError(t, err)
	return store
}

func TestEveryCallEndsOnASilentConnection(t *testing.T) {
	t.Parallel()
	bucket := s3test.NewFake(t)
	bucket.Settings.AnswerTimeout = 50 * time.Millisecond
	bucket.Intercept(func(http.ResponseWriter, *http.Request, http.Handler) { <-t.Context().Done() })
	store := open(t, bucket.Settings)

	// The body is larger than the buffers of a connection, so that sending it blocks.
	body := strings.Repeat("x", 64<<20)
	upload := domain.Upload{FileID: ids.New(), StoreID: "upload"}
	key, part := domain.OriginalKey(upload.FileID), domain.Part{Number: 1, Size: int64(len(body))}
	second := func(_ any, err error) error { return err }
	for name, call := range map[string]func(context.Context) error{
		"Put": func(ctx context.Context) error {
			return store.Put(ctx, key, strings.NewReader(body), part.Size)
		},
		"Open":         func(ctx context.Context) error { return second(store.Open(ctx, key)) },
		"DeleteExcept": func(ctx context.Context) error { return store.DeleteExcept(ctx, upload.FileID, nil) },
		"BeginParts":   func(ctx context.Context) error { return second(store.BeginParts(ctx, upload.FileID)) },
		"Join":         func(ctx context.Context) error { return store.Join(ctx, upload, nil, io.Discard) },
		"DiscardParts": func(ctx context.Context) error { return store.DiscardParts(ctx, upload) },
		"PutPart": func(ctx context.Context) error {
			return second(store.PutPart(ctx, upload, part, strings.NewReader(body)))
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
			defer cancel()
			require.ErrorContains(t, call(ctx), "file.s3.answer_timeout")
		})
	}
}
