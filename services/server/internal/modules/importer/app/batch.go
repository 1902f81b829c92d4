package app

import (
	"context"
	"maps"
	"slices"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/chat"
	"example.com/bothy/services/server/internal/modules/importer/domain"
	"example.com/bothy/services/server/internal/modules/messaging"
)

// standIn is the part of a key that names the message which takes the place of a missing parent. Should a later
// export have the parent, it arrives as a message of its own.
const standIn = "stand-in"

// batch places the new entries of one commit in their threads.
type batch struct {
	*job
	channel api.Channel
	// found has the messages that are stored or part of this batch, by key.
	found map[ids.ID]messaging.Location
	// unknownID is the author of stand-ins, if the batch needs any.
	unknownID ids.ID
	// threadOf has the thread under each parent by the parent's id, and that of each forum post by its key.
	threadOf map[ids.ID]ids.ID
	locked   map[ids.ID]*chat.Thread
	// parents are the messages of this batch in the main thread, and the stored ones that get a thread now.
	parents map[ids.ID]messaging.Imported

	messages []messaging.Imported
	threads  []chat.ImportedThread
	posts    map[ids.ID]ids.ID
	// tagIDs has the tags that the entries name.
	tagIDs  map[string]ids.ID
	outcome outcome
}

func (b *batch) write(ctx context.Context, entries []*entry) error {
	// Whoever deletes a tag locks it before its posts.
	if err := b.lockTags(ctx, entries); err != nil {
		return err
	}
	lock := b.lockThreads
	if b.channel.Kind == api.ChannelKindForum {
		lock = b.lockPosts
	}
	if err := lock(ctx, entries); err != nil {
		return err
	}
	for _, e := range entries {
		b.place(e)
	}
	b.outcome.threads = int64(len(b.threads))
	if err := b.remember(ctx, b.posts); err != nil {
		return err
	}
	if err := b.Places.ImportThreads(ctx, b.channel.ID, b.threads); err != nil {
		return err
	}
	return b.NewMessages.Import(ctx, b.channel.ID, b.messages)
}

// lockPosts finds and locks the stored forum posts that the entries go into.
func (b *batch) lockPosts(ctx context.Context, entries []*entry) (err error) {
	keys := make([]ids.ID, len(entries))
	for i, e := range entries {
		keys[i] = e.postKey()
	}
	if b.threadOf, err = b.storedThreads(ctx, keys); err != nil {
		return err
	}
	b.locked, err = b.ThreadLocker.Lock(ctx, slices.Collect(maps.Values(b.threadOf))...)
	return err
}

// lockThreads finds and locks the stored threads that the entries go into, and loads the parents that have none.
func (b *batch) lockThreads(ctx context.Context, entries []*entry) (err error) {
	var parentIDs, threadIDs []ids.ID
	for _, e := range entries {
		if parent, found := b.parentOf(e); found {
			parentIDs, threadIDs = append(parentIDs, parent.ID), append(threadIDs, parent.ThreadID)
		}
	}
	described, err := b.storedThreads(ctx, describedKeys(entries))
	if err != nil {
		return err
	}
	threadIDs = slices.AppendSeq(threadIDs, maps.Values(described))
	// Until the main thread is locked, someone can open another thread. So the second look is the one that counts.
	parentIDs, threadIDs = ids.Set(parentIDs), append(threadIDs, b.channel.MainThreadID)
	for range 2 {
		if b.threadOf, err = b.Places.ThreadsUnder(ctx, parentIDs); err != nil {
			return err
		}
		if b.locked, err = b.ThreadLocker.Lock(
			ctx,
			slices.AppendSeq(threadIDs, maps.Values(b.threadOf))...); err != nil {
			return err
		}
	}
	maps.Copy(b.threadOf, described)
	parentIDs = slices.DeleteFunc(parentIDs, func(id ids.ID) bool { return b.threadOf[id] != ids.None })
	if len(parentIDs) == 0 {
		return nil
	}
	parents, err := b.Messages.Lock(ctx, parentIDs...)
	for _, parent := range parents {
		b.parents[parent.ID] = messaging.Imported{AuthorID: parent.Author.ID, Text: parent.ContentMd}
	}
	return err
}

// postKey is the key of the post or the described thread that e is in. A message outside any is a post of its own.
func (e *entry) postKey() ids.ID {
	if e.source.In != nil {
		return e.keyOf(e.source.In.Key, "post")
	}
	if e.source.Thread == "" {
		return e.keyOf(e.source.Key, "post")
	}
	return e.keyOf(e.source.Thread, "post")
}

// parentOf returns the message under which e belongs, if it is a reply and that message is there.
func (b *batch) parentOf(e *entry) (parent messaging.Location, found bool) {
	if !e.isReply() {
		return parent, false
	}
	if parent = b.found[e.keyOf(e.source.Thread, standIn)]; parent.ThreadID == ids.None {
		parent = b.found[e.keyOf(e.source.Thread, "")]
	}
	return parent, parent.ThreadID != ids.None
}

func (e *entry) isReply() bool { return e.source.Thread != "" && e.source.Thread != e.source.Key }

// place adds an entry to the batch, after the thread and the parent that it needs.
func (b *batch) place(e *entry) {
	m := e.Imported
	m.ID = ids.New()
	switch {
	case b.channel.Kind == api.ChannelKindForum, e.source.In != nil && !e.isReply():
		m.ThreadID = b.postFor(e, m)
	case e.isReply():
		m.ThreadID = b.threadFor(e)
	default:
		m.ThreadID = b.channel.MainThreadID
	}
	if thread := b.locked[m.ThreadID]; thread != nil && thread.ChannelID != b.channel.ID {
		// Its readers there may not be those for whom the reply was written.
		b.outcome.leaveOut("replies in threads that were moved to another channel here", e)
		return
	}
	if e.source.Quoted != "" && !e.continues {
		if quoted := b.found[e.keyOf(e.source.Quoted, "")]; quoted.ThreadID == m.ThreadID {
			m.ReplyToID = quoted.ID
		}
	}
	b.add(m)
	b.outcome.take(e)
}

func (b *batch) add(m messaging.Imported) {
	b.found[m.Key], b.messages = m.Location, append(b.messages, m)
	if m.ThreadID == b.channel.MainThreadID {
		b.parents[m.ID] = m
	}
}

// postFor returns the forum post of an entry, and opens it with m if there is none.
func (b *batch) postFor(e *entry, m messaging.Imported) ids.ID {
	key := e.postKey()
	if b.threadOf[key] == ids.None {
		b.threadOf[key] = b.open(e, chat.ImportedThread{Quoted: m.ID, QuotedText: m.Text, CreatedBy: m.AuthorID})
		b.posts[key] = b.threadOf[key]
	}
	return b.threadOf[key]
}

// threadFor returns the thread of a reply, and opens it if there is none.
func (b *batch) threadFor(e *entry) ids.ID {
	if e.source.In != nil && b.threadOf[e.postKey()] != ids.None {
		return b.threadOf[e.postKey()]
	}
	parent, found := b.parentOf(e)
	if !found {
		parent = messaging.Location{ID: ids.New(), ThreadID: b.channel.MainThreadID}
		b.add(messaging.Imported{
			Location: parent, Key: e.keyOf(e.source.Thread, standIn), AuthorID: b.unknownID, Deleted: true,
			CreatedAt: e.CreatedAt,
		})
	}
	if parent.ThreadID != b.channel.MainThreadID {
		return parent.ThreadID // Threads do not nest.
	}
	if b.threadOf[parent.ID] == ids.None {
		m := b.parents[parent.ID]
		b.threadOf[parent.ID] = b.open(e, chat.ImportedThread{
			Parent: parent.ID, Quoted: parent.ID, QuotedText: m.Text, CreatedBy: m.AuthorID,
		})
	}
	return b.threadOf[parent.ID]
}

// open adds the thread whose first message is e, and returns its id.
func (b *batch) open(e *entry, thread chat.ImportedThread) ids.ID {
	thread.ID, thread.CreatedAt = ids.New(), e.CreatedAt
	if e.source.ThreadTitle != "" {
		thread.Title = domain.Label(e.source.ThreadTitle, domain.MaxTitleChars)
	}
	if e.source.In != nil {
		b.describe(&thread, e)
	}
	b.threads = append(b.threads, thread)
	return thread.ID
}
