package eventlog

import (
	"cmp"
	"context"
	"slices"

	"example.com/bothy/services/server/internal/kernel/txn"
)

// Compacted returns the first events of a range among those that a module keeps
// in its own rows. That suits state which changes often, and of which only the
// last change matters. Such a row takes a new seq with each change, from the SQL
// function take_event_seqs in a write that AtCommit runs. Its earlier seq stays
// empty. Read merges these events with the stored ones; a Follower gets none.
type Compacted func(ctx context.Context, r Range) ([]Record, error)

// AddCompacted makes Read ask a module for its events. It is called before the first unit runs.
func (l *Log) AddCompacted(source Compacted) { l.compacted = append(l.compacted, source) }

// AtCommit calls write at the very end of the unit of work, after its stored
// events. It is the place for deferred statements that take seqs, because the
// counter is the last lock and is held until the commit.
func (l *Log) AtCommit(ctx context.Context, write func(context.Context) error) {
	b := l.bufferOf(ctx)
	b.compacted = append(b.compacted, write)
}

// mergeCompacted adds the compacted events up to page.Reached to the stored ones.
func (l *Log) mergeCompacted(ctx context.Context, r Range, page *Page) error {
	if page.Reached-r.After <= int64(len(page.Records)) {
		return nil // Every seq belongs to a stored event.
	}
	r.UpTo = page.Reached
	steps := make([]txn.Step, len(l.compacted))
	for i, source := range l.compacted {
		steps[i] = func(ctx context.Context) error {
			records, err := source(ctx, r)
			page.Records = append(page.Records, records...)
			return err
		}
	}
	if err := l.db.Together(ctx, steps...); err != nil {
		return err
	}
	slices.SortFunc(page.Records, func(a, b Record) int { return cmp.Compare(a.Seq, b.Seq) })
	page.cut(r.Limit)
	return nil
}
