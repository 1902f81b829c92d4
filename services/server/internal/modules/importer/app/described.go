package app

import (
	"context"
	"slices"

	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/chat"
	"example.com/bothy/services/server/internal/modules/importer/domain"
)

// describedKeys returns the keys of those threads of the entries that the export describes.
func describedKeys(entries []*entry) (keys []ids.ID) {
	for _, e := range entries {
		if e.source.In != nil {
			keys = append(keys, e.postKey())
		}
	}
	return ids.Set(keys)
}

// describe gives a new thread what the export says of it. It gets a key even if it has a parent, since a later export
// may have lost that parent to retention.
func (b *batch) describe(thread *chat.ImportedThread, e *entry) {
	in := e.source.In
	b.threadOf[e.postKey()], b.posts[e.postKey()] = thread.ID, thread.ID
	thread.Closed, thread.CreatedBy = in.Closed, e.openerID
	if isPossible(in.CreatedAt) {
		thread.CreatedAt = in.CreatedAt
	}
	for _, name := range tagNames(in.Tags) {
		thread.TagIDs = append(thread.TagIDs, b.tagIDs[name])
	}
	thread.TagIDs = ids.Set(thread.TagIDs)
}

// lockTags finds or makes the tags of the posts that the entries open.
func (b *batch) lockTags(ctx context.Context, entries []*entry) error {
	tagged := slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool {
		return e.source.In == nil || len(e.source.In.Tags) == 0
	})
	stored, err := b.storedThreads(ctx, describedKeys(tagged))
	if err != nil {
		return err
	}
	var names []string
	for _, e := range tagged {
		if stored[e.postKey()] == ids.None {
			names = append(names, e.source.In.Tags...)
		}
	}
	slices.Sort(names)
	b.tagIDs, err = b.Places.ImportTags(ctx, b.channel.ID, tagNames(slices.Compact(names)))
	return err
}

// tagNames fits the names of tags to what the API allows.
func tagNames(given []string) (names []string) {
	for _, name := range given {
		if name = domain.Label(name, domain.MaxNameChars); name != "" {
			names = append(names, name)
		}
	}
	return names
}
