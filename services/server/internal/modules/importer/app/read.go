package app

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/importer"
	"example.com/bothy/services/server/internal/modules/importer/domain"
)

// batchesOf cuts the messages of a target into batches. Those do not depend on what is stored already, so an import
// that was killed goes on with the same ones.
func (j *job) batchesOf(ctx context.Context, t *target) iter.Seq2[[]*entry, error] {
	return func(yield func([]*entry, error) bool) {
		j.tally.advance(func(p *importer.Progress) { p.Channel = domain.Label(t.sources[0].Name, domain.MaxNameChars) })
		var batch []*entry
		var bytes int64
		for m, err := range j.messagesOf(t) {
			var entries []*entry
			if err = cmp.Or(err, ctx.Err()); err == nil {
				entries, err = j.entriesOf(ctx, m)
			}
			if err != nil {
				yield(nil, err)
				return
			}
			batch, bytes = append(batch, entries...), bytes+int64(len(m.Text))
			if len(batch) >= j.Config.Import.BatchMessages || bytes >= j.Config.Import.BatchBytes {
				if !yield(batch, nil) {
					return
				}
				batch, bytes = nil, 0
			}
		}
		if len(batch) > 0 {
			yield(batch, nil)
		}
	}
}

// sourced is a message with the key of its channel.
type sourced struct {
	*domain.Message
	channelKey ids.ID
}

// messagesOf yields the messages of all sources of a target, merged by time.
func (j *job) messagesOf(t *target) iter.Seq2[sourced, error] {
	reading := domain.Reading{
		Handle:    func(key string) string { return j.people.listed[key].Handle },
		Remention: j.NewMessages.Remention,
		LeaveOut:  j.tally.leaveOut,
		Advance:   func(bytes int64) { j.tally.advance(func(p *importer.Progress) { p.Done += bytes }) },
	}
	type stream struct {
		head sourced
		next func() (*domain.Message, error, bool)
	}
	return func(yield func(sourced, error) bool) {
		var streams []*stream
		for _, source := range t.sources {
			next, stop := iter.Pull2(j.export.Messages(source, reading))
			defer stop()
			streams = append(streams, &stream{sourced{channelKey: j.channelKey(source)}, next})
		}
		for {
			var err error
			streams = slices.DeleteFunc(streams, func(s *stream) bool {
				if s.head.Message == nil && err == nil {
					s.head.Message, err, _ = s.next()
				}
				return s.head.Message == nil
			})
			if err != nil {
				yield(sourced{}, err)
			}
			if err != nil || len(streams) == 0 {
				return
			}
			oldest := slices.MinFunc(streams, func(a, b *stream) int { return a.head.Time.Compare(b.head.Time) })
			if !yield(oldest.head, nil) {
				return
			}
			oldest.head.Message = nil
		}
	}
}
