package app

import (
	"context"
	"maps"
	"slices"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/messaging"
)

// storeAttempts is how often a batch is tried while retention removes what it refers to.
const storeAttempts = 5

// store commits those of the entries that are new.
func (j *job) store(ctx context.Context, t *target, entries []*entry) error {
	for attempt := 1; ; attempt++ {
		if err := j.tryToStore(ctx, t, entries); !hasLeft(err) || attempt == storeAttempts {
			return err
		}
	}
}

func (j *job) tryToStore(ctx context.Context, t *target, entries []*entry) error {
	stored, err := j.stored(ctx, entries)
	if err != nil {
		return err
	}
	var already outcome
	if entries, err = j.withoutErased(ctx, withoutStored(entries, stored, &already), &already); err != nil {
		return err
	}
	if len(entries) > 0 {
		var unknown api.Principal
		if t.channel.Kind != api.ChannelKindForum && lackAParent(entries, stored) {
			if unknown, err = j.principalOf(ctx, nil); err != nil {
				return err
			}
		}
		var b *batch
		// Its statements all go by key, and a table that grows this fast has no statistics for a planner to do better.
		if err := j.DB.Run(ctx, func(ctx context.Context) error {
			b = &batch{
				job: j, channel: t.channel, found: maps.Clone(stored), unknownID: unknown.ID,
				parents: map[ids.ID]messaging.Imported{}, posts: map[ids.ID]ids.ID{},
			}
			return b.write(ctx, entries)
		}); err != nil {
			return err
		}
		b.outcome.addTo(j.tally)
	}
	already.addTo(j.tally)
	return nil
}

// stored returns those messages that the entries are or refer to, with those that have left. Only imports add such,
// and one runs at a time.
func (j *job) stored(ctx context.Context, entries []*entry) (map[ids.ID]messaging.Location, error) {
	keys := make([]ids.ID, 0, 2*len(entries))
	for _, e := range entries {
		keys = append(keys, e.Key)
		if e.source.StandIn {
			keys = append(keys, e.keyOf(e.source.Key, ""))
		}
		if parent := e.source.Thread; parent != "" {
			keys = append(keys, e.keyOf(parent, ""), e.keyOf(parent, standIn))
		}
		if e.source.Quoted != "" {
			keys = append(keys, e.keyOf(e.source.Quoted, ""))
		}
	}
	keys = ids.Set(keys)
	stored, err := j.NewMessages.Imported(ctx, keys)
	if err != nil {
		return nil, err
	}
	// In this order, a message that leaves meanwhile is found at least once.
	return stored, j.addRemoved(ctx, keys, stored)
}

// withoutStored returns the entries that are neither stored nor repeated, and counts the others.
func withoutStored(entries []*entry, stored map[ids.ID]messaging.Location, o *outcome) (fresh []*entry) {
	seen := make(map[ids.ID]bool, len(entries))
	isNew := false
	for _, e := range entries {
		// The parts of a message go with its first, or one that was edited since would grow a tail.
		if !e.continues {
			_, found := stored[e.Key]
			if !found && e.source.StandIn {
				_, found = stored[e.keyOf(e.source.Key, "")]
			}
			if seen[e.Key] {
				o.leaveOut("messages that the export has twice", e)
			} else if found {
				o.skip(e)
			}
			isNew, seen[e.Key] = !found && !seen[e.Key], true
		}
		if isNew {
			fresh = append(fresh, e)
		}
	}
	return fresh
}

// lackAParent reports whether one of the entries is a reply to a message that is neither stored nor before it.
func lackAParent(entries []*entry, stored map[ids.ID]messaging.Location) bool {
	b := batch{found: maps.Clone(stored)}
	return slices.ContainsFunc(entries, func(e *entry) bool {
		_, found := b.parentOf(e)
		b.found[e.Key] = messaging.Location{ThreadID: e.Key} // Any thread will do to count as there.
		return e.isReply() && !found
	})
}
