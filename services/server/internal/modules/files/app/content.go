package app

import (
	"context"
	"errors"
	"io"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// The parsers that look into a stored file jump about in it, and each jump is a request to a bucket. So they read
// in blocks, of which the latest are kept.
const (
	blockBytes = 64 << 10
	keptBlocks = 32
)

// errTooIntricate stops a parser that has used up file.scan.max_structure_bytes.
var errTooIntricate = errors.New("the structure of the file exceeds file.scan.max_structure_bytes")

// storedContent lets parsers read any part of an object. It opens the object only if they go beyond its head.
// The time and memory of those parsers grow with what they read, so it bounds both by refusing to go on.
type storedContent struct {
	head   []byte
	size   int64
	open   func() (io.ReadSeekCloser, error)
	object io.ReadSeekCloser
	blocks *simplelru.LRU[int64, []byte]
	// bytesLeft and fetchesLeft are what the parsers may still ask for, and cause to be fetched.
	bytesLeft, fetchesLeft int64
	// storeErr is the first failure of the store. Parsers cannot tell it from damage, so their caller must look.
	storeErr error
}

// contentOf returns a reader for the object of file, which starts with head. The caller closes it.
func (s *Service) contentOf(ctx context.Context, file record, head []byte) *storedContent {
	blocks, _ := simplelru.NewLRU[int64, []byte](keptBlocks, nil) // It fails only for a size below one.
	limit := s.settings.Scan.MaxStructureBytes
	return &storedContent{
		head: head, size: file.SizeBytes, blocks: blocks,
		open:      func() (io.ReadSeekCloser, error) { return s.Store.Open(ctx, file.ObjectKey) },
		bytesLeft: limit, fetchesLeft: (limit + file.SizeBytes) / blockBytes,
	}
}

// ReadAt implements io.ReaderAt, though not for several goroutines at once.
func (c *storedContent) ReadAt(p []byte, offset int64) (n int, err error) {
	if c.bytesLeft -= int64(len(p)); c.exhausted() {
		return 0, errTooIntricate
	}
	for n < len(p) && err == nil {
		var rest []byte
		rest, err = c.from(offset + int64(n))
		n += copy(p[n:], rest)
	}
	return n, err
}

// from returns at least one byte from offset on, or an error.
func (c *storedContent) from(offset int64) ([]byte, error) {
	switch {
	case offset < 0 || offset >= c.size:
		return nil, io.EOF
	case offset < int64(len(c.head)):
		return c.head[offset:], nil
	}
	start := offset - offset%blockBytes
	block, kept := c.blocks.Get(start)
	if !kept {
		block = make([]byte, min(blockBytes, c.size-start))
		if c.storeErr == nil {
			c.storeErr = c.fetch(block, start)
		}
		if c.storeErr != nil {
			return nil, c.storeErr
		}
		c.blocks.Add(start, block)
	}
	return block[offset-start:], nil
}

func (c *storedContent) fetch(block []byte, start int64) error {
	c.fetchesLeft--
	if c.object == nil {
		object, err := c.open()
		if err != nil {
			return err
		}
		c.object = object
	}
	if _, err := c.object.Seek(start, io.SeekStart); err != nil {
		return err
	}
	_, err := io.ReadFull(c.object, block)
	return err
}

// exhausted reports whether a parser was stopped.
func (c *storedContent) exhausted() bool { return c.bytesLeft < 0 || c.fetchesLeft < 0 }

// close returns the first failure of the store.
func (c *storedContent) close() error {
	if c.object != nil {
		_ = c.object.Close() // It was only read.
	}
	return c.storeErr
}
