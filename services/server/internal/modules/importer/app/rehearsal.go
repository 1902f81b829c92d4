package app

import (
	"context"

	"example.com/bothy/services/server/internal/kernel/ids"
)

// rehearsal counts what a dry run would store in one channel.
type rehearsal struct {
	*job
	// threads has the keys of those that it has met.
	threads map[ids.ID]bool
}

func newRehearsal(j *job) *rehearsal { return &rehearsal{job: j, threads: map[ids.ID]bool{}} }

func (r *rehearsal) count(ctx context.Context, _ *target, entries []*entry) error {
	stored, err := r.stored(ctx, entries)
	if err != nil {
		return err
	}
	var o outcome
	for _, e := range entries {
		if key := e.postKey(); (e.source.Thread != "" || e.source.In != nil) && !r.threads[key] {
			r.threads[key] = true
			if _, found := stored[e.Key]; !found {
				o.threads++
			}
		}
	}
	entries = withoutStored(entries, stored, &o)
	for _, e := range entries {
		o.take(e)
	}
	o.addTo(r.tally)
	return nil
}
