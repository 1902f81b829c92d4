package s3

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/minio/minio-go/v7"
)

// object reads one object from where it was last sought. When an answer breaks off, it asks for the rest.
type object struct {
	ctx   context.Context
	store *Store
	key   string
	// size and etag are those of the first answer. Later answers must match them.
	size int64
	etag string

	offset int64
	// body is the open answer that continues at offset, or nil.
	body io.ReadCloser
}

// stat learns size and etag without fetching a byte.
func (o *object) stat() error {
	info, err := o.store.core.StatObject(o.ctx, o.store.settings.Bucket, o.key, minio.StatObjectOptions{})
	if minio.ToErrorResponse(err).Code == minio.NoSuchKey {
		// The answer to a HEAD has no body, so only a GET tells a missing object from a missing bucket.
		return o.fetch()
	}
	o.size, o.etag = info.Size, info.ETag
	return err
}

// fetch opens the answer that continues at offset.
func (o *object) fetch() error {
	var options minio.GetObjectOptions
	if o.offset > 0 {
		if err := options.SetRange(o.offset, 0); err != nil {
			return err
		}
	}
	body, info, _, err := o.store.core.GetObject(o.ctx, o.store.settings.Bucket, o.key, options)
	if err != nil {
		return err
	}
	if o.size == 0 {
		o.size, o.etag = info.Size, info.ETag
	}
	if info.Size != o.size-o.offset || info.ETag != o.etag {
		return errors.Join(fmt.Errorf("the answer is not the rest of %s from byte %d", o.key, o.offset), body.Close())
	}
	o.body = body
	return nil
}

// Read counts its tries anew with every call, so a large object may break off many times as long as it advances.
func (o *object) Read(p []byte) (n int, err error) {
	if o.offset >= o.size {
		return 0, io.EOF
	}
	err = o.store.retry(o.ctx, func() (err error) {
		if o.body == nil {
			if err := o.fetch(); err != nil {
				return err
			}
		}
		n, err = o.body.Read(p)
		o.offset += int64(n)
		if err != nil {
			o.dropAnswer()
		}
		switch {
		case n > 0:
			return nil
		case errors.Is(err, io.EOF):
			return io.ErrUnexpectedEOF
		}
		return err
	})
	return n, translate(err)
}

func (o *object) Seek(offset int64, whence int) (int64, error) {
	switch whence {
	case io.SeekCurrent:
		offset += o.offset
	case io.SeekEnd:
		offset += o.size
	}
	if offset < 0 {
		return 0, fmt.Errorf("s3: seek before the start of %s", o.key)
	}
	if offset != o.offset {
		o.dropAnswer()
		o.offset = offset
	}
	return offset, nil
}

func (o *object) Close() error {
	o.dropAnswer()
	return nil
}

func (o *object) dropAnswer() {
	if o.body != nil {
		_ = o.body.Close() // Nothing more is wanted of it.
		o.body = nil
	}
}
