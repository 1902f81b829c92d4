package app

import (
	"context"
	"slices"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/chat"
)

// pendingMessagesOf returns the messages of a person that have a pending file and may be in the context of a run in
// that thread. It is one query, takes no lock, and nearly always finds nothing.
func (s *Service) pendingMessagesOf(ctx context.Context, personID ids.ID, thread *chat.Thread) ([]ids.ID, error) {
	channel, err := s.Channels.Channel(ctx, thread.ChannelID)
	if err != nil {
		return nil, err
	}
	threadIDs := []ids.ID{thread.ID}
	if thread.ParentMessageID != ids.None {
		threadIDs = append(threadIDs, channel.MainThreadID)
	}
	return s.Attachments.PendingMessages(ctx, personID, threadIDs)
}

// lockFilesToAwait returns the unready files of those messages that a new run answers or has in its context.
// It locks them, so that none gets ready before it is committed that the run waits for it.
func (s *Service) lockFilesToAwait(ctx context.Context, r *run, messageIDs []ids.ID) ([]api.UnreadyFile, error) {
	if len(messageIDs) == 0 {
		return nil, nil
	}
	if err := s.Attachments.Lock(ctx, messageIDs); err != nil {
		return nil, err
	}
	files, err := s.Attachments.Unready(ctx, messageIDs)
	if err != nil {
		return nil, err
	}
	_, earlier := splitByMessage(files, r.messagesToAnswer())
	if len(earlier) == 0 {
		return files, nil
	}
	messages, err := s.Messages.Load(ctx, append(messagesOf(earlier), r.thread.ParentMessageID)...)
	if err != nil {
		return nil, err
	}
	var parent api.Message
	for _, m := range messages {
		if m.ID == r.thread.ParentMessageID {
			parent = m
		}
	}
	inContext := r.messagesToAnswer()
	for _, m := range messages {
		if m.ThreadID == r.thread.ID || m.ThreadID == parent.ThreadID && m.ThreadSeq <= parent.ThreadSeq {
			inContext = append(inContext, m.ID)
		}
	}
	files, _ = splitByMessage(files, inContext)
	return files, nil
}

// recordMissingFiles notes what a run lacks as it starts, which can be long after its invocation. Besides the files
// that it has waited for in vain, these are the files that its request points to, whoever posted them.
func (s *Service) recordMissingFiles(ctx context.Context, r *run) error {
	messages, err := s.Messages.Load(ctx, r.TriggeringMessageID, r.thread.ParentMessageID)
	if err != nil {
		return err
	}
	wanted := append(messagesOf(r.MissingFiles), messageIDs(r.followupsWith(followupCarried))...)
	for _, m := range messages {
		isTrigger := m.ID == r.TriggeringMessageID
		if isTrigger && m.ReplyToMessageID != ids.None {
			wanted = append(wanted, m.ReplyToMessageID)
		}
		// After a move, the run's readers may have no right to the message that its thread started from.
		if len(m.Attachments) > 0 && (isTrigger || m.ChannelID == r.ChannelID) {
			wanted = append(wanted, m.ID)
		}
	}
	r.MissingFiles, err = s.Attachments.Unready(ctx, wanted)
	return err
}

// splitByMessage returns the files that are on one of those messages, and the others.
func splitByMessage(files []api.UnreadyFile, messageIDs []ids.ID) (on, others []api.UnreadyFile) {
	for _, file := range files {
		if slices.Contains(messageIDs, file.MessageID) {
			on = append(on, file)
		} else {
			others = append(others, file)
		}
	}
	return on, others
}

func messagesOf(files []api.UnreadyFile) (list []ids.ID) {
	for _, file := range files {
		list = append(list, file.MessageID)
	}
	return list
}
