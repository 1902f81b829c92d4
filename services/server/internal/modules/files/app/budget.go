package app

import (
	"context"
	"errors"
	"runtime"
	"runtime/debug"

	"golang.org/x/sync/semaphore"

	"example.com/bothy/services/server/internal/modules/files/domain/picture"
	"example.com/bothy/services/server/internal/platform/config"
)

// reservedShare is the part of file.image.memory_bytes, one in so many, that large images leave to small ones.
const reservedShare = 8

// errOtherLargeImages means that a large image would have to wait where it must not.
var errOtherLargeImages = errors.New("other large images are being decoded")

// LargeImagesAtOnce returns how many large images a process decodes at most, which leaves half of its cores free.
func LargeImagesAtOnce() int { return max(1, runtime.GOMAXPROCS(0)/2) }

// budget shares the memory of a process among its images, so that large images delay only each other.
//
// An image holds what picture.Measure says of file.image.memory_bytes while it is decoded. A large image that waited
// for memory with one of file.scan.workers would stop all files behind it. It is therefore decoded on such a worker
// only if the process has no other large image. Otherwise its round ends, and a LargeImageJob repeats the round in a
// queue whose workers may wait. Either queue runs no more jobs than it has workers, so idle processes get the rest.
type budget struct {
	settings      config.Image
	memory, large *semaphore.Weighted
	// largeBytes is the size of large.
	largeBytes int64
}

func newBudget(settings config.Image) *budget {
	largeBytes := settings.MemoryBytes - settings.MemoryBytes/reservedShare
	return &budget{
		settings:   settings,
		memory:     semaphore.NewWeighted(settings.MemoryBytes),
		large:      semaphore.NewWeighted(largeBytes),
		largeBytes: largeBytes,
	}
}

// admits reports whether an image may be decoded at all.
func (b *budget) admits(size picture.Size) bool {
	return size.Pixels() <= int64(b.settings.MaxPixels) && size.MemoryBytes <= b.largeBytes
}

// decode runs work once there is room for an admitted image. Unless mayWait, a large one can get errOtherLargeImages.
func (b *budget) decode(ctx context.Context, size picture.Size, mayWait bool, work func()) error {
	large := size.Pixels() > int64(b.settings.LargePixels) || size.MemoryBytes > b.settings.MemoryBytes/reservedShare
	if large {
		share := b.largeBytes
		if mayWait {
			share = size.MemoryBytes
			if err := b.large.Acquire(ctx, share); err != nil {
				return err
			}
		} else if !b.large.TryAcquire(share) {
			return errOtherLargeImages
		}
		defer b.large.Release(share)
	}
	if err := b.memory.Acquire(ctx, size.MemoryBytes); err != nil {
		return err
	}
	defer b.memory.Release(size.MemoryBytes)
	work()
	if large {
		// The collector would let the next image pile up on the remains of this one.
		debug.FreeOSMemory()
	}
	return nil
}
