package app

import (
	"context"
	"errors"
	"os"
	"slices"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/files/adapters/postgres/sqlcgen"
	"example.com/bothy/services/server/internal/modules/files/domain"
)

// sampleSize is how many of the oldest files, and of the newest, are sought in a store that was never marked.
const sampleSize = 20

// errStoreAbsent is why nothing is written to an absent store, where it would be gone once the right one is back.
var errStoreAbsent = errors.New("the store lacks the mark of this instance: is its disk mounted? Run bothy doctor")

// ownership is how this instance stands to its store.
type ownership struct {
	state      api.StoreState
	instanceID ids.ID
	// markStale means that the instance owns the store, but the mark is missing or names an earlier place or id.
	markStale bool
	// markedStore is the storeAddress at which the database last knew its mark to be.
	markedStore string
}

// readOwnership asks the store every time, so that a take-over binds every process at once. It writes nothing.
func (s *Service) readOwnership(ctx context.Context) (ownership, error) {
	owner, err := s.queries.StoreOwner(ctx)
	if err != nil {
		return ownership{}, err
	}
	own, err := ownMark(s.Config, owner.InstanceID)
	if err != nil {
		return ownership{}, err
	}
	mark, marked, err := readMark(ctx, s.Store)
	if err != nil {
		return ownership{}, err
	}
	found := ownership{state: api.StoreStateForeign, instanceID: owner.InstanceID, markedStore: owner.MarkedStore}
	if !marked {
		found.state, err = s.stateWithoutMark(ctx, owner)
	} else if mark.Admits(own) {
		found.state = api.StoreStateOwned
	}
	lacksDataDirID := s.Config.PrivateDatabase && own.DataDirID == ""
	found.markStale = found.state == api.StoreStateOwned && (mark != own || lacksDataDirID)
	return found, err
}

// stateWithoutMark judges a store by what it holds.
func (s *Service) stateWithoutMark(ctx context.Context, owner sqlcgen.StoreOwnerRow) (api.StoreState, error) {
	// An empty mount point must not be claimed: deletions would succeed there, and the bytes on the disk would stay.
	if absent, err := s.absentWithoutMark(ctx, owner.MarkedStore); err != nil || absent {
		return api.StoreStateAbsent, err
	}
	if owner.PredatesMarks {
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

// absentWithoutMark reports whether a store that has no mark stands in for the one that the instance needs.
func (s *Service) absentWithoutMark(ctx context.Context, markedStore string) (bool, error) {
	if markedStore == storeAddress(s.settings) {
		return true, nil
	}
	if markedStore != "" {
		// The settings name another store now, which is fine for as long as nothing is in the old one.
		return s.queries.HasFiles(ctx)
	}
	keys, err := s.queries.SampleObjectKeys(ctx, sampleSize)
	if err != nil {
		return false, err
	}
	for _, key := range keys {
		if held, err := s.objectExists(ctx, key); err != nil || held {
			return false, err
		}
	}
	return len(keys) > 0, nil
}

func (s *Service) objectExists(ctx context.Context, key string) (bool, error) {
	content, err := s.Store.Open(ctx, key)
	if errors.Is(err, os.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	return true, content.Close()
}

// requireStore fails if the store is absent or does not answer.
func (s *Service) requireStore(ctx context.Context) error {
	owner, err := s.queries.StoreOwner(ctx)
	if err != nil {
		return err
	}
	if marked, err := s.objectExists(ctx, domain.MarkKey); err != nil || marked {
		return err
	}
	if absent, err := s.absentWithoutMark(ctx, owner.MarkedStore); err != nil || !absent {
		return err
	}
	return errStoreAbsent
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
		if err := writeMark(ctx, s.Store, s.Config, found.instanceID); err != nil {
			return err
		}
	}
	if address := storeAddress(s.settings); address != found.markedStore {
		return s.queries.SetMarkedStore(ctx, address)
	}
	return nil
}

// TakeOverStore implements files.Host. The instance gets a new id, because the previous owner may be a copy of it.
func (s *Service) TakeOverStore(ctx context.Context) error {
	instanceID := ids.New()
	if err := writeMark(ctx, s.Store, s.Config, instanceID); err != nil {
		return err
	}
	return recordStoreOwner(ctx, s.queries, s.Config, instanceID)
}
