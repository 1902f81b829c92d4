package app

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/markdown"
	"example.com/bothy/services/server/internal/modules/importer"
	"example.com/bothy/services/server/internal/modules/importer/domain"
	"example.com/bothy/services/server/internal/modules/messaging"
)

// leastTextBytes is the room for a part of a text, however low message.max_content_bytes is set.
const leastTextBytes = 256

// isPossible reports whether a time can be that of a message. The API could not write one beyond the year 9999, and
// would fail for the whole page that holds it.
func isPossible(t time.Time) bool { return t.Unix() >= 0 && t.UTC().Year() < 9999 }

// entry is a message that fits the limits here. It has no id, thread or quote yet, because those depend on what is
// stored.
type entry struct {
	messaging.Imported
	source sourced
	// continues says that an earlier entry holds the beginning of the source.
	continues bool
	// openerID is the creator of source.In.
	openerID ids.ID
	files    []*domain.File
	// omissions are reported if the entry is new.
	omissions []importer.Omission
}

// keyOf returns the key of the message that the source of e calls so, or of a part that belongs to it.
func (e *entry) keyOf(sourceKey, part string) ids.ID {
	return domain.MessageKey(e.source.channelKey, sourceKey, part)
}

func (e *entry) leaveOut(cause, detail string) {
	e.omissions = append(e.omissions, importer.Omission{Cause: cause, Place: e.source.Place, Detail: detail})
}

// entriesOf returns one entry for a message, and further ones for the text and the files that one cannot take.
func (j *job) entriesOf(ctx context.Context, m sourced) ([]*entry, error) {
	if !isPossible(m.Time) {
		j.tally.leaveOut("messages with an impossible time", m.Place, "")
		return nil, nil
	}
	if !m.EditedAt.IsZero() && (m.EditedAt.Before(m.Time) || !isPossible(m.EditedAt)) {
		m.EditedAt = m.Time
	}
	text := domain.Storable(m.Text)
	if m.Deleted {
		text, m.Message = "", &domain.Message{
			Key: m.Key, Author: m.Author, Time: m.Time, Thread: m.Thread, Deleted: true, Place: m.Place,
			ThreadTitle: m.ThreadTitle, In: m.In,
		}
	} else if strings.TrimSpace(text) == "" && len(m.Files) == 0 && m.SystemCode == "" {
		j.tally.leaveOut("messages that show nothing", m.Place, "")
		return nil, nil
	}
	author, err := j.principalOf(ctx, m.Author)
	if err != nil {
		return nil, err
	}
	opener := author
	if m.In != nil && m.In.Creator != nil {
		if opener, err = j.principalOf(ctx, m.In.Creator); err != nil {
			return nil, err
		}
	}
	var entries []*entry
	add := func(text string) {
		e := &entry{source: m, continues: len(entries) > 0, openerID: opener.ID, Imported: messaging.Imported{
			AuthorID: author.ID, Text: text, Deleted: m.Deleted, CreatedAt: m.Time, EditedAt: m.EditedAt,
			SystemCode: m.SystemCode,
		}}
		part := ""
		if e.continues {
			part = strconv.Itoa(len(entries))
		} else if m.StandIn {
			part = standIn
		}
		e.Key, entries = e.keyOf(m.Key, part), append(entries, e)
	}
	room := int(j.Config.Message.MaxContentBytes)
	if len(m.Files) > 0 {
		room /= 2 // The names of the files follow the text until those arrive.
	}
	for _, part := range markdown.Split(text, max(room, leastTextBytes)) {
		add(part)
	}
	for files := range slices.Chunk(m.Files, j.Config.Message.MaxAttachments) {
		if entries[len(entries)-1].files != nil {
			add("")
		}
		e := entries[len(entries)-1]
		e.files, e.Text = files, domain.WithFileLines(e.Text, domain.FileLines(files))
	}
	entries[0].Pinned, entries[0].MentionIDs = m.Pinned, j.mentionIDs(m.Mentioned)
	for _, revision := range m.Revisions {
		if isPossible(revision.CreatedAt) && isPossible(revision.ReplacedAt) {
			revision.ContentMd = domain.Storable(revision.ContentMd)
			entries[0].Revisions = append(entries[0].Revisions, revision)
		}
	}
	return entries, j.addReactions(ctx, entries[0])
}

func (j *job) mentionIDs(personKeys []string) (mentioned []ids.ID) {
	for _, key := range personKeys {
		if principal := j.people.listed[key]; principal.Kind == api.PrincipalKindUser && !principal.Erased {
			mentioned = append(mentioned, principal.ID)
		}
	}
	return ids.Set(mentioned)
}

func (j *job) addReactions(ctx context.Context, e *entry) error {
	if len(e.source.Reactions) == 0 {
		return nil
	}
	shown, seen := map[string]bool{}, map[messaging.ImportedReaction]bool{}
	for _, given := range e.source.Reactions {
		emoji := j.NewMessages.Emoji(given.Emoji)
		if emoji == "" {
			e.leaveOut("reactions with custom emoji", domain.Label(given.Emoji, domain.MaxNameChars))
			continue
		}
		if !shown[emoji] && len(shown) == j.Config.Message.MaxReactions {
			e.leaveOut("reactions beyond message.max_reactions", emoji)
			continue
		}
		person, err := j.principalOf(ctx, given.Person)
		if err != nil {
			return err
		}
		if reaction := (messaging.ImportedReaction{Emoji: emoji, PrincipalID: person.ID}); !seen[reaction] {
			shown[emoji], seen[reaction], e.Reactions = true, true, append(e.Reactions, reaction)
		}
	}
	return nil
}
