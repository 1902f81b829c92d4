package app

import (
	"context"
	"time"

	"github.com/google/uuid"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/exportzip"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/lifecycle"
	"example.com/bothy/services/server/internal/modules/messaging"
	"example.com/bothy/services/server/internal/modules/messaging/adapters/postgres/sqlcgen"
)

// markWindow is how many reactions or mentions one read of an export passes over.
const markWindow = 2000

// exportedMark is a reaction of a person, or a mention of them. It has no text, since the message is somebody else's.
type exportedMark struct {
	MessageID ids.ID    `json:"message_id"`
	ThreadID  ids.ID    `json:"thread_id"`
	ChannelID ids.ID    `json:"channel_id"`
	Emoji     string    `json:"emoji,omitzero"`
	CreatedAt time.Time `json:"created_at,omitzero"`
}

// OnExport adds the reactions and the mentions of a person. Messages reach an export through messaging.Exporter,
// because they are written in one order with their threads.
func (s *Service) OnExport(ctx context.Context, e lifecycle.Export) error {
	if e.PersonID == ids.None {
		return nil
	}
	if err := s.exportReactions(ctx, e); err != nil {
		return err
	}
	return s.exportMentions(ctx, e)
}

// exportReactions walks the whole table, which has no index by person.
func (s *Service) exportReactions(ctx context.Context, e lifecycle.Export) error {
	for after := ids.None; after != uuid.Max; {
		end, err := s.queries.ReactionWindowEnd(ctx, sqlcgen.ReactionWindowEndParams{After: after, Size: markWindow})
		if err != nil {
			return err
		}
		window := sqlcgen.ReactionsOfPersonParams{
			After:       after,
			Through:     append(end, uuid.Max)[0],
			PrincipalID: e.PersonID,
		}
		rows, err := s.queries.ReactionsOfPerson(ctx, window)
		if err != nil {
			return err
		}
		marks := make([]exportedMark, len(rows))
		for i, row := range rows {
			marks[i] = exportedMark{row.MessageID, row.ThreadID, row.ChannelID, row.Emoji, row.CreatedAt}
		}
		if err := addMarks(ctx, e, "reactions", marks); err != nil {
			return err
		}
		after = window.Through
	}
	return nil
}

func (s *Service) exportMentions(ctx context.Context, e lifecycle.Export) error {
	for page := (sqlcgen.MentionsOfPersonParams{PrincipalID: e.PersonID, Fetch: markWindow}); ; {
		rows, err := s.queries.MentionsOfPerson(ctx, page)
		if err != nil || len(rows) == 0 {
			return err
		}
		marks := make([]exportedMark, len(rows))
		for i, row := range rows {
			marks[i] = exportedMark{MessageID: row.MessageID, ThreadID: row.ThreadID, ChannelID: row.ChannelID}
			page.After = row.MessageID
		}
		if err := addMarks(ctx, e, "mentions", marks); err != nil {
			return err
		}
	}
}

// addMarks adds those in channels that the requester reads, and rests.
func addMarks(ctx context.Context, e lifecycle.Export, list string, marks []exportedMark) error {
	var sources []lifecycle.Source
	for _, mark := range marks {
		readable, err := e.Reads(ctx, mark.ChannelID)
		if err == nil && readable {
			sources = append(sources, lifecycle.Source{Kind: lifecycle.FromThread, ID: mark.ThreadID})
			err = e.Add(list, mark)
		}
		if err != nil {
			return err
		}
	}
	if err := e.Hold(ctx, sources...); err != nil {
		return err
	}
	return e.Rest(ctx)
}

// Scan implements messaging.Exporter.
func (s *Service) Scan(
	ctx context.Context, stretches []messaging.Stretch, authorID ids.ID,
) (found []messaging.Scanned, err error) {
	var all sqlcgen.ListStretchesParams
	for _, stretch := range stretches {
		all.ThreadIDs = append(all.ThreadIDs, stretch.ThreadID)
		all.FromSeqs, all.ToSeqs = append(all.FromSeqs, stretch.From), append(all.ToSeqs, stretch.To)
	}
	if authorID == ids.None {
		rows, err := s.queries.ListStretches(ctx, all)
		for _, row := range rows {
			found = append(found, messaging.Scanned(row))
		}
		return found, err
	}
	rows, err := s.queries.ScanStretches(ctx, sqlcgen.ScanStretchesParams{
		ThreadIDs: all.ThreadIDs, FromSeqs: all.FromSeqs, ToSeqs: all.ToSeqs, AuthorID: authorID,
	})
	for _, row := range rows {
		found = append(found, messaging.Scanned(row))
	}
	return found, err
}

// LoadWithHistory implements messaging.Exporter.
func (s *Service) LoadWithHistory(ctx context.Context, messageIDs []ids.ID) (map[ids.ID]*exportzip.Message, error) {
	messages, err := s.load(ctx, ids.None, messageIDs)
	if err != nil {
		return nil, err
	}
	byID := make(map[ids.ID]*exportzip.Message, len(messages))
	var edited, reactedTo []ids.ID
	for _, m := range messages {
		byID[m.ID] = &exportzip.Message{Message: m}
		if !m.EditedAt.IsZero() {
			edited = append(edited, m.ID)
		}
		if len(m.Reactions) > 0 {
			reactedTo = append(reactedTo, m.ID)
		}
	}
	revisions, err := s.queries.ExportRevisions(ctx, edited)
	if err != nil {
		return nil, err
	}
	for _, r := range revisions {
		m := byID[r.MessageID]
		m.Revisions = append(m.Revisions, api.Revision{
			ID: r.ID, ContentMd: r.ContentMd, CreatedAt: r.CreatedAt, ReplacedAt: r.ReplacedAt,
		})
	}
	reactions, err := s.queries.ExportReactions(ctx, reactedTo)
	for _, r := range reactions {
		m := byID[r.MessageID]
		m.Reacted = append(m.Reacted, exportzip.Reaction{Emoji: r.Emoji, PrincipalID: r.PrincipalID})
	}
	return byID, err
}
