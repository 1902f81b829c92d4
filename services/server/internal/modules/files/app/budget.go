package app

import (
	"context"
	"runtime"
	"runtime/debug"

	"golang.org/x/sync/semaphore"

	"example.com/bothy/services/server/internal/modules/files/domain/picture"
	"example.com/bothy/services/server/internal/platform/config"
)

// reservedShare is the part of file.image.memory_bytes, one in so many, that large images leave to small ones.
const reservedShare = 8

// budget shares the workers and the memory of a process among its checks, so that large images delay only each other.
//
// A check holds one of file.scan.workers, and an image holds what picture.Measure says of file.image.memory_bytes
// while it is decoded. Both are given in order of arrival, so a large image that waited for memory with its worker
// would stop all files behind it. It therefore gives its worker back, and waits in a line of its own. That line
// admits only what leaves some memory and half of the cores free. The queue of River runs file.image.waiting_max
// jobs more than there are workers, so that other files reach the workers meanwhile.
type budget struct {
	settings               config.Image
	workers, memory, large *semaphore.Weighted
	// largeBytes is the size of large.
	largeBytes int64
}

func newBudget(settings config.File) *budget {
	memory := settings.Image.MemoryBytes
	largeBytes := memory - memory/reservedShare
	return &budget{
		settings:   settings.Image,
		workers:    semaphore.NewWeighted(int64(settings.Scan.Workers)),
		memory:     semaphore.NewWeighted(memory),
		large:      semaphore.NewWeighted(largeBytes),
		largeBytes: largeBytes,
	}
}

// admits reports whether an image may be decoded at all.
func (b *budget) admits(size picture.Size) bool {
	return size.Pixels() <= int64(b.settings.MaxPixels) && size.MemoryBytes <= b.largeBytes
}

// decode runs work once there is room for an admitted image. The caller holds a worker, and does so again afterwards.
func (b *budget) decode(ctx context.Context, size picture.Size, work func()) error {
	large := size.Pixels() > int64(b.settings.LargePixels)
	if large {
		b.workers.Release(1)
		// It cannot fail without a deadline, and in a shutdown the other checks end too.
		defer func() { _ = b.workers.Acquire(context.WithoutCancel(ctx), 1) }()
		atOnce := int64(max(1, runtime.GOMAXPROCS(0)/2))
		share := max(size.MemoryBytes, b.largeBytes/atOnce)
		if err := b.large.Acquire(ctx, share); err != nil {
			return err
		}
		defer b.large.Release(share)
	}
	if err := b.memory.Acquire(ctx, size.MemoryBytes); err != nil {
		return err
	}
	defer b.memory.Release(size.MemoryBytes)
	work()
	if large || size.MemoryBytes > b.settings.MemoryBytes/reservedShare {
		// The collector would let the next image pile up on the remains of this one.
		debug.FreeOSMemory()
	}
	return nil
}
