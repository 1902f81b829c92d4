package app

import (
	"context"
	"errors"
	"os"
	"slices"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/files/domain"
	"example.com/bothy/services/server/internal/kernel/ids"
)

// sampleSize is how many of the oldest files a store without a mark must lack to count as absent.
const sampleSize = 20

// ownership is how this instance stands to its store.
type ownership struct {
	state      api.StoreState
	instanceID ids.ID
	// markStale means that the instance owns the store, but the mark is missing or names an earlier place or id.
	markStale bool
}

// readOwnership asks the store every time, so that a take-over binds every process at once. It writes nothing.
func (s *Service) readOwnership(ctx context.Context) (ownership, error) {
	owner, err := s.queries.StoreOwner(ctx)
	if err != nil {
		return ownership{}, err
	}
	own, err := OwnMark(s.Config, owner.InstanceID)
	if err != nil {
		return ownership{}, err
	}
	mark, marked, err := ReadMark(ctx, s.Store)
	if err != nil {
		return ownership{}, err
	}
	found := ownership{state: api.StoreStateForeign, instanceID: owner.InstanceID}
	if !marked {
		found.state, err = s.stateWithoutMark(ctx, owner.PredatesMarks)
	} else if mark.Admits(own) {
		found.state = api.StoreStateOwned
	}
	lacksDataDirID := s.Config.Database.URL == "" && own.DataDirID == ids.None
	found.markStale = found.state == api.StoreStateOwned && (mark != own || lacksDataDirID)
	return found, err
}

// stateWithoutMark judges a store by what it holds.
func (s *Service) stateWithoutMark(ctx context.Context, predatesMarks bool) (api.StoreState, error) {
	// An empty mount point must not be claimed: deletions would succeed there, and the bytes on the disk would stay.
	if absent, err := s.lacksOldestFiles(ctx); err != nil || absent {
		return api.StoreStateAbsent, err
	}
	if predatesMarks {
		return api.StoreStateOwned, nil
	}
	for _, prefix := range domain.Shards() {
		objects, err := s.Store.List(ctx, prefix)
		if err != nil {
			return "", err
		}
		strays, err := s.withoutRow(ctx, objects)
		if err != nil {
			return "", err
		}
		if slices.ContainsFunc(strays, func(object domain.StoredObject) bool { return !object.Hidden }) {
			return api.StoreStateForeign, nil
		}
	}
	return api.StoreStateOwned, nil
}

func (s *Service) lacksOldestFiles(ctx context.Context) (bool, error) {
	keys, err := s.queries.OldestObjectKeys(ctx, sampleSize)
	if err != nil {
		return false, err
	}
	for _, key := range keys {
		content, err := s.Store.Open(ctx, key)
		if err == nil {
			return false, content.Close()
		} else if !errors.Is(err, os.ErrNotExist) {
			return false, err
		}
	}
	return len(keys) > 0, nil
}

// claimStore marks a store that is this instance's, and returns errPaused for any other.
func (s *Service) claimStore(ctx context.Context) error {
	found, err := s.readOwnership(ctx)
	if err != nil {
		return err
	}
	owned := found.state == api.StoreStateOwned
	if warned := s.warnedOfStore.Swap(!owned); !owned && !warned {
		s.Logger.WarnContext(ctx, "this instance does not own its store and deletes nothing from it; run bothy doctor",
			"store_state", found.state)
	}
	if !owned {
		return errPaused
	}
	if found.markStale {
		return WriteMark(ctx, s.Store, s.Config, found.instanceID)
	}
	return nil
}

// TakeOverStore implements files.Host.
func (s *Service) TakeOverStore(ctx context.Context) error {
	owner, err := s.queries.StoreOwner(ctx)
	if err != nil {
		return err
	}
	if err := WriteMark(ctx, s.Store, s.Config, owner.InstanceID); err != nil {
		return err
	}
	return HandOverStore(s.Config)
}
