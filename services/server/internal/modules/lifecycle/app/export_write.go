package app

import (
	"context"
	"errors"
	"io"
	"maps"
	"slices"

	"github.com/google/uuid"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/exportzip"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/kernel/ids"
	hooks "example.com/bothy/services/server/internal/kernel/lifecycle"
	"example.com/bothy/services/server/internal/kernel/repeat"
	"example.com/bothy/services/server/internal/kernel/txn"
	"example.com/bothy/services/server/internal/modules/chat"
	"example.com/bothy/services/server/internal/modules/lifecycle"
	"example.com/bothy/services/server/internal/modules/messaging"
)

// windowBatches is how many batches of messages one scan for ids passes over. That is far cheaper than reading them.
const windowBatches = 10

// exportWalk writes one zip. It reads in short statements and opens no transaction of its own, so it sees no single
// moment. It leaves out what was written after it began, which is what keeps a busy channel from withdrawing it.
type exportWalk struct {
	*Exports
	export hooks.Export
	// before is an id from the beginning of the walk. Ids ascend with time.
	before ids.ID
	report func(lifecycle.ExportProgress)

	zip            *exportzip.Writer
	progress       lifecycle.ExportProgress
	scanned, total int64
	// channel is being walked. It and its threads are written with their first message, so that the export of a person
	// names no place where they have none.
	channel                       chat.Channel
	writtenChannel, writtenThread ids.ID
}

// stretch is a part of a thread that one scan covers.
type stretch struct {
	messaging.Stretch
	titleMessageID ids.ID
}

func (w *exportWalk) ofPerson() bool { return w.export.PersonID != ids.None }

func (w *exportWalk) write(ctx context.Context, out io.Writer) error {
	instance, err := w.instance(ctx)
	if err != nil {
		return err
	}
	w.zip = exportzip.NewWriter(out, exportzip.Manifest{
		CreatedAt: w.Clock.Now(), Instance: instance,
		ChannelID: w.export.ChannelID, PersonID: w.export.PersonID,
	}, exportzip.Source{
		Principals: func(wanted []ids.ID) ([]api.PrincipalRef, error) { return w.principals(ctx, wanted) },
		Open:       func(file api.File) (io.ReadCloser, error) { return w.open(ctx, file) },
	})
	w.export.Add, w.export.AddFile, w.export.Pacer = w.zip.Add, w.zip.File, repeat.NewPacer(w.settings.BusyPercent)

	channelIDs, err := w.channels(ctx)
	if err != nil {
		return err
	}
	if w.total, err = w.Places.CountMessages(ctx, channelIDs); err != nil {
		return err
	}
	for _, id := range channelIDs {
		if err := w.walkChannel(ctx, id); err != nil {
			return err
		}
	}
	if err := txn.Consult(ctx, w.DB, w.export); err != nil {
		return err
	}
	w.report(w.progress)
	return w.zip.Close()
}

// instance names this server. A later import knows by the id what it has already, so the id must outlast a restore and
// a change of the store. It is a digest of the id of the first account, whose row never leaves.
func (w *exportWalk) instance(ctx context.Context) (exportzip.Instance, error) {
	everybody, err := w.People.All(ctx)
	if err != nil || len(everybody) == 0 {
		return exportzip.Instance{}, err
	}
	named, err := w.Instance(ctx)
	return exportzip.Instance{ID: uuid.NewSHA1(everybody[0].ID, nil), Name: named.Name}, err
}

// channels returns where the messages of the export can be.
func (w *exportWalk) channels(ctx context.Context) (readable []ids.ID, err error) {
	if !w.ofPerson() {
		return []ids.ID{w.export.ChannelID}, nil
	}
	all, err := w.Places.ChannelsFor(ctx, w.export.PersonID)
	if err != nil {
		return nil, err
	}
	for _, id := range all {
		if reads, err := w.export.Reads(ctx, id); err != nil {
			return nil, err
		} else if reads {
			readable = append(readable, id)
		}
	}
	return readable, nil
}

// walkChannel cuts the threads into windows of equal cost: many short threads share one, and a long one has many.
func (w *exportWalk) walkChannel(ctx context.Context, id ids.ID) (err error) {
	if w.channel, err = w.Places.Channel(ctx, id); err != nil {
		return err
	}
	if !w.ofPerson() {
		if err := w.writeChannel(ctx); err != nil {
			return err
		}
		// Its messages are quoted on the pages of other threads, before its own turn.
		if err := w.export.Hold(ctx, hooks.Source{Kind: hooks.FromThread, ID: w.channel.MainThreadID}); err != nil {
			return err
		}
	}
	size := int64(w.settings.BatchMessages) * windowBatches
	var window []stretch
	var filled int64
	add := func(thread chat.Thread) error {
		for from := max(thread.FirstSeq, 1); ; {
			to := min(thread.LastSeq, from+size-filled-1)
			window = append(
				window,
				stretch{messaging.Stretch{ThreadID: thread.ID, From: from, To: to}, thread.TitleMessageID},
			)
			// A thread costs about as much as a few messages, also one that has none.
			if filled += to - from + 1 + windowBatches; filled >= size {
				if err := w.writeWindow(ctx, window); err != nil {
					return err
				}
				window, filled = nil, 0
			}
			if from = to + 1; from > thread.LastSeq {
				return nil
			}
		}
	}
	if err := w.eachThread(ctx, add); err != nil {
		return err
	}
	return w.writeWindow(ctx, window)
}

// eachThread visits the threads of the channel in the order of the zip, which has the main thread last.
func (w *exportWalk) eachThread(ctx context.Context, visit func(chat.Thread) error) error {
	var main chat.Thread
	for after := ids.None; ; {
		page, err := w.Places.ThreadsAfter(ctx, w.channel.ID, after, w.settings.BatchMessages)
		if err != nil {
			return err
		}
		for _, thread := range page {
			if after = thread.ID; thread.Kind == api.ThreadKindMain {
				main = thread
			} else if w.isOlder(thread.ID) {
				if err := visit(thread); err != nil {
					return err
				}
			}
		}
		if len(page) < w.settings.BatchMessages {
			break
		}
	}
	if main.ID == ids.None {
		return nil
	}
	return visit(main)
}

func (w *exportWalk) isOlder(id ids.ID) bool { return ids.Compare(id, w.before) < 0 }

// writeWindow finds the messages in a window, holds their threads, and only then reads any text.
func (w *exportWalk) writeWindow(ctx context.Context, window []stretch) error {
	if len(window) == 0 {
		return nil
	}
	stretches := make([]messaging.Stretch, len(window))
	for i, s := range window {
		stretches[i] = s.Stretch
		w.scanned += s.To - s.From + 1
	}
	found, err := w.Messages.Scan(ctx, stretches, w.export.PersonID)
	if err != nil {
		return err
	}
	found = slices.DeleteFunc(found, func(m messaging.Scanned) bool { return !w.isOlder(m.ID) })
	threads, err := w.holdThreads(ctx, window, found)
	if err != nil {
		return err
	}
	for batch := range slices.Chunk(found, w.settings.BatchMessages) {
		if err := w.writeBatch(ctx, batch, threads); err != nil {
			return err
		}
		if err := w.rest(ctx); err != nil {
			return err
		}
	}
	if err := threads.writeUpTo(ctx, ids.None); err != nil {
		return err
	}
	// The rest is for the lists of the modules and for storing the zip.
	w.progress.Percent = min(95, 95*w.scanned/max(w.total, 1))
	return w.rest(ctx)
}

func (w *exportWalk) rest(ctx context.Context) error {
	w.report(w.progress)
	return w.export.Rest(ctx)
}

// dueThreads are the threads of a window that have yet to be written, in their order.
type dueThreads struct {
	walk    *exportWalk
	threads []exportzip.Thread
}

// holdThreads returns the threads of a window that the export begins: all, or those with a message of its person.
func (w *exportWalk) holdThreads(
	ctx context.Context,
	window []stretch,
	found []messaging.Scanned,
) (*dueThreads, error) {
	hasMessages := map[ids.ID]bool{}
	for _, m := range found {
		hasMessages[m.ThreadID] = true
	}
	var threadIDs []ids.ID
	var sources []hooks.Source
	for _, s := range window {
		if s.ThreadID != w.writtenThread && (hasMessages[s.ThreadID] || !w.ofPerson()) {
			threadIDs = append(threadIDs, s.ThreadID)
			sources = append(sources, hooks.Source{Kind: hooks.FromThread, ID: s.ThreadID},
				hooks.Source{Kind: hooks.FromMessage, ID: s.titleMessageID})
		}
	}
	due := &dueThreads{walk: w}
	if len(threadIDs) == 0 {
		return due, nil
	}
	if err := w.export.Hold(ctx, sources...); err != nil {
		return nil, err
	}
	threads, err := w.Places.ThreadsByID(ctx, threadIDs)
	if err != nil {
		return nil, err
	}
	var parentIDs []ids.ID
	for _, thread := range threads {
		parentIDs = append(parentIDs, thread.ParentMessageID)
	}
	parents, err := w.quotable(ctx, parentIDs)
	for _, id := range threadIDs {
		// A thread that has moved out or expired meanwhile is left out, with its messages.
		if thread := threads[id]; thread.ChannelID == w.channel.ID {
			due.threads = append(due.threads, exportzip.Thread{Thread: thread, Parent: parents[thread.ParentMessageID]})
		}
	}
	return due, err
}

// writeUpTo writes the threads up to that one, or with ids.None all. It does nothing for a thread that is not due.
func (d *dueThreads) writeUpTo(ctx context.Context, threadID ids.ID) error {
	count := len(d.threads)
	if threadID != ids.None {
		count = 1 + slices.IndexFunc(d.threads, func(thread exportzip.Thread) bool { return thread.ID == threadID })
	}
	for _, thread := range d.threads[:count] {
		if err := d.walk.writeChannel(ctx); err != nil {
			return err
		}
		if err := d.walk.zip.Thread(thread); err != nil {
			return err
		}
		d.walk.writtenThread = thread.ID
	}
	d.threads = d.threads[count:]
	return nil
}

// writeChannel begins the channel in the zip, unless it has begun.
func (w *exportWalk) writeChannel(ctx context.Context) (err error) {
	if w.writtenChannel == w.channel.ID {
		return nil
	}
	w.writtenChannel = w.channel.ID
	record := exportzip.Channel{Channel: w.channel.Channel}
	if record.SpaceName, record.Tags, err = w.Places.Labels(ctx, w.channel); err != nil {
		return err
	}
	if !w.ofPerson() && w.channel.Kind != api.ChannelKindDm {
		readers, err := w.Readers.ReadersOf(ctx, w.channel.ID)
		if err != nil {
			return err
		}
		record.ReaderIDs, record.OnlyReaderIDs = readers.ReaderIDs, readers.OnlyReaderIDs
		record.ReadByEveryone = readers.Everyone
	}
	if err := w.export.Hold(ctx, hooks.Source{Kind: hooks.FromChannel, ID: w.channel.ID}); err != nil {
		return err
	}
	return w.zip.Channel(record)
}

func (w *exportWalk) writeBatch(ctx context.Context, batch []messaging.Scanned, due *dueThreads) error {
	messageIDs := make([]ids.ID, len(batch))
	for i, m := range batch {
		messageIDs[i] = m.ID
	}
	messages, err := w.Messages.LoadWithHistory(ctx, messageIDs)
	if err != nil {
		return err
	}
	if err := w.holdFiles(ctx, messages); err != nil {
		return err
	}
	if err := w.link(ctx, messages); err != nil {
		return err
	}
	for _, scanned := range batch {
		if scanned.ThreadID != w.writtenThread {
			if err := due.writeUpTo(ctx, scanned.ThreadID); err != nil {
				return err
			}
		}
		if message := messages[scanned.ID]; message != nil && message.ThreadID == w.writtenThread {
			message.ChannelID = w.channel.ID // Its thread may have moved out since it was begun.
			if err := w.zip.Message(*message); err != nil {
				return err
			}
			w.progress.Messages++
		}
	}
	return nil
}

// holdFiles comes after their names were read, which only the deletion of their message takes away. Their bytes are
// opened later.
func (w *exportWalk) holdFiles(ctx context.Context, messages map[ids.ID]*exportzip.Message) error {
	var sources []hooks.Source
	for _, message := range messages {
		for _, attachment := range message.Attachments {
			sources = append(sources, hooks.Source{Kind: hooks.FromFile, ID: attachment.File.ID})
		}
	}
	return w.export.Hold(ctx, sources...)
}

// link gives each message what it quotes and the thread under it, for the pages.
func (w *exportWalk) link(ctx context.Context, messages map[ids.ID]*exportzip.Message) error {
	var quotedIDs, inMain []ids.ID
	for _, message := range messages {
		quotedIDs = append(quotedIDs, message.ReplyToMessageID)
		if message.ThreadID == w.channel.MainThreadID && !w.ofPerson() {
			inMain = append(inMain, message.ID)
		}
	}
	quoted, err := w.quotable(ctx, quotedIDs)
	if err != nil {
		return err
	}
	for _, message := range messages {
		message.Quoted = quoted[message.ReplyToMessageID]
	}
	if len(inMain) == 0 {
		return nil
	}
	under, err := w.Places.ThreadsUnder(ctx, inMain)
	if err != nil || len(under) == 0 {
		return err
	}
	threads, err := w.Places.ThreadsByID(ctx, slices.Collect(maps.Values(under)))
	for _, thread := range threads {
		if parent := messages[thread.ParentMessageID]; parent != nil && thread.ChannelID == w.channel.ID &&
			w.isOlder(thread.ID) {
			parent.Thread = &thread
		}
	}
	return err
}

// quotable returns those of the messages that are in the export of a channel. That of a person quotes nothing, since
// most of what they have answered is somebody else's.
func (w *exportWalk) quotable(ctx context.Context, messageIDs []ids.ID) (map[ids.ID]*api.Message, error) {
	messageIDs = slices.DeleteFunc(messageIDs, func(id ids.ID) bool { return id == ids.None || !w.isOlder(id) })
	if w.ofPerson() {
		return nil, nil //nolint:nilnil // A nil map is an empty one.
	}
	loaded, err := w.Messages.Load(ctx, ids.Set(messageIDs)...)
	byID := make(map[ids.ID]*api.Message, len(loaded))
	for i, message := range loaded {
		if message.ChannelID == w.channel.ID {
			byID[message.ID] = &loaded[i]
		}
	}
	return byID, err
}

// principals leaves out the people whom the requester does not see, as a guest does not see all.
func (w *exportWalk) principals(ctx context.Context, wanted []ids.ID) (refs []api.PrincipalRef, err error) {
	members, err := w.People.ByIDs(ctx, wanted)
	if err != nil {
		return nil, err
	}
	for _, member := range members {
		if seen, err := w.export.Allows(ctx, authorize.UserRead, authorize.Principal(member.ID)); err != nil {
			return nil, err
		} else if seen || member.Kind != api.PrincipalKindUser {
			refs = append(refs, member.Ref())
		}
	}
	return refs, nil
}

// open returns the bytes of a file, or says why the export only names it.
func (w *exportWalk) open(ctx context.Context, file api.File) (io.ReadCloser, error) {
	if err := w.rest(ctx); err != nil {
		return nil, err
	}
	content, err := w.Files.OpenServable(ctx, file.ID)
	refusal, refused := errors.AsType[*errs.Error](err)
	switch {
	case err == nil:
		w.progress.Files++
	case !refused:
	case refusal.Code == errs.Gone, refusal.Code == errs.NotFound:
		return nil, exportzip.Lost
	case refusal.Code == errs.FileBlocked:
		return nil, exportzip.Failed
	case refusal.Code == errs.FileNotReady:
		return nil, exportzip.Unchecked
	}
	return content, err
}
