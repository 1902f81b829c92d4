package bothyexport

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/exportzip"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/markdown"
	"example.com/bothy/services/server/internal/modules/importer/domain"
)

// Messages implements domain.Export. It yields the main thread, and then one thread after the other.
func (e *export) Messages(_ *domain.Channel, reading domain.Reading) iter.Seq2[*domain.Message, error] {
	return func(yield func(*domain.Message, error) bool) {
		if err := e.read(reading, func(m *domain.Message) bool { return yield(m, nil) }); err != nil {
			yield(nil, fmt.Errorf("the export %w", err))
		}
	}
}

func (e *export) read(reading domain.Reading, yield func(*domain.Message) bool) error {
	for line, err := range records[exportzip.Message](e, exportzip.Messages) {
		if err != nil || !yield(e.messageOf(line, reading)) {
			return err
		}
	}
	// Both lists have the threads in one order.
	next, stop := iter.Pull2(records[exportzip.Message](e, exportzip.Replies))
	defer stop()
	reply, replyErr, _ := next()
	for line, err := range records[exportzip.Thread](e, exportzip.Threads) {
		if err = cmp.Or(err, replyErr); err != nil {
			return err
		}
		thread := &line.value.Thread
		if thread.Kind != api.ThreadKindMain && (reply == nil || reply.value.ThreadID != thread.ID) {
			reading.LeaveOut("threads without a message", line.place, "")
		}
		in := e.threadOf(thread)
		for ; reply != nil && reply.value.ThreadID == thread.ID; reply, replyErr, _ = next() {
			m := e.messageOf(reply, reading)
			m.In = in
			if line.value.ParentHeld {
				m.Thread = thread.ParentMessageID.String()
			}
			// A derived title must go on following its message, which may be deleted here.
			if thread.TitleSource == api.TitleSourceUser {
				m.ThreadTitle = thread.Title
			}
			if !yield(m) {
				return nil
			}
		}
	}
	if reply != nil {
		return edited("the thread of %s is missing", reply.place)
	}
	return replyErr
}

func (e *export) threadOf(thread *api.Thread) *domain.Thread {
	in := &domain.Thread{
		Key: thread.ID.String(), Closed: thread.State == api.ThreadStateClosed,
		Creator: e.byID[thread.CreatedBy], CreatedAt: thread.CreatedAt,
	}
	for _, tag := range e.source.Tags {
		if e.channel.Kind == domain.Forum && slices.Contains(thread.TagIDs, tag.ID) {
			in.Tags = append(in.Tags, tag.Name)
		}
	}
	return in
}

func (e *export) messageOf(line *record[exportzip.Message], reading domain.Reading) *domain.Message {
	reading.Advance(line.bytes)
	source := &line.value
	m := &domain.Message{
		Key: source.ID.String(), Author: e.byID[source.Author.ID], Time: source.CreatedAt, EditedAt: source.EditedAt,
		Pinned: source.Pinned, Deleted: !source.DeletedAt.IsZero(), Revisions: source.Revisions, Place: line.place,
	}
	// The other lines point to a thread that has no id here yet.
	if source.SystemCode == "thread.reopened" || source.SystemCode == "history.imported" {
		m.SystemCode = source.SystemCode
		return m
	}
	m.Text = reading.Remention(source.ContentMd, func(handle string) string { return reading.Handle(e.keys[handle]) })
	m.Text = e.inWords(source, m.Text)
	if source.ReplyToMessageID != ids.None {
		m.Quoted = source.ReplyToMessageID.String()
	}
	for _, id := range source.MentionIDs {
		m.Mentioned = append(m.Mentioned, id.String())
	}
	for _, reaction := range source.Reacted {
		m.Reactions = append(m.Reactions, domain.Reaction{Emoji: reaction.Emoji, Person: e.byID[reaction.PrincipalID]})
	}
	for i, stored := range source.Files {
		file := &domain.File{Key: stored.ID.String(), Name: stored.Name, Path: stored.Path}
		if i < len(source.Attachments) {
			described := source.Attachments[i].File
			file.Size, file.MediaType, file.Sha256 = described.SizeBytes, described.MimeType, described.Sha256
		}
		if stored.Withheld != "" {
			file.Gone = "files that the export only names, because " + stored.Withheld.Reason()
		}
		m.Files = append(m.Files, file)
	}
	return m
}

// inWords adds to a text what a message holds besides, since runs, automations and transcripts do not come along.
func (e *export) inWords(m *exportzip.Message, text string) string {
	switch {
	case m.Kind == api.MessageKindSystem:
		return remark(m.SystemLine())
	case m.Kind == api.MessageKindRun && text == "":
		return remark(exportzip.RunLine)
	}
	var before, after []string
	if m.Automation != nil && m.Automation.Name != m.Author.DisplayName {
		before = append(before, remark(fmt.Sprintf("By the %s %s", m.Automation.Kind, m.Automation.Name)))
	}
	for _, card := range m.Components {
		if card.Detail != "" {
			language := ""
			if card.DetailFormat == api.DetailFormatDiff {
				language = "diff"
			}
			after = append(after, markdown.CodeBlock(language, card.Detail))
		}
		for _, line := range exportzip.CardLines(card, e.principals) {
			after = append(after, remark(line))
		}
	}
	for _, attachment := range m.Attachments {
		if said := attachment.File.Transcript.Text; said != "" {
			after = append(after, markdown.Quote(markdown.WithMentions(markdown.Span{Text: said})))
		}
	}
	if len(before)+len(after) == 0 {
		return text
	}
	return markdown.Paragraphs(slices.Concat(before, []string{text}, after)...)
}

func remark(text string) string {
	return markdown.WithMentions(markdown.Span{Text: text, Style: markdown.Italic})
}
