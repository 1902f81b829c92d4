package main

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/ids"
	search "example.com/bothy/services/server/internal/modules/search/domain"
)

// copyRows takes the columns separated by spaces.
func copyRows(ctx context.Context, db *pgx.Conn, table, columns string, rows pgx.CopyFromSource) error {
	if _, err := db.CopyFrom(ctx, pgx.Identifier{table}, strings.Fields(columns), rows); err != nil {
		return fmt.Errorf("fill %s: %w", table, err)
	}
	return nil
}

// raw spares pgx its detour through the text of an id.
func raw(id ids.ID) [16]byte { return id }

func (h *history) copyMessages(ctx context.Context, db *pgx.Conn) error {
	const columns = "id thread_id channel_id thread_seq author_principal_id client_msg_id client_payload_sha256 " +
		"origin kind content_md silent created_at has_attachments pinned"
	return copyRows(ctx, db, "messages", columns, pgx.CopyFromSlice(len(h.messages), func(i int) ([]any, error) {
		m := h.view(h.messages[i])
		digest := sha256.Sum256(m.ID[:]) // Only a repeated send reads it.
		return []any{
			raw(m.ID), raw(m.ThreadID), raw(m.ChannelID), m.ThreadSeq, raw(m.Author.ID), raw(m.ClientMsgID), digest[:],
			string(m.Origin), string(m.Kind), m.ContentMd, m.Silent, m.CreatedAt, h.messages[i].hasFiles, i%20 == 3,
		}, nil
	}))
}

func (h *history) copyEvents(ctx context.Context, db *pgx.Conn) error {
	const columns = "seq id type occurred_at actor_id actor_kind space_id channel_id thread_id " +
		"resource_kind resource_id resource_version client_msg_id correlation_id receive_action payload"
	return copyRows(ctx, db, "event_log", columns, pgx.CopyFromSlice(len(h.messages), func(i int) ([]any, error) {
		m, n := h.view(h.messages[i]), h.messages[i].number
		payload, err := json.Marshal(api.MessagePayload{Message: m})
		return []any{
			h.eventsBefore + int64(n) + 1,
			raw(h.id(n, eventID)),
			"message.created",
			m.CreatedAt,
			raw(m.Author.ID),
			string(m.Author.Kind),
			raw(h.site.space.ID),
			raw(m.ChannelID),
			raw(m.ThreadID),
			"message",
			raw(m.ID),
			m.Version,
			raw(m.ClientMsgID),
			raw(h.id(n, correlationID)), string(authorize.MessageRead), payload,
		}, err
	}))
}

// documents holds the search document of each text, so that each is folded once.
var documents = sync.OnceValue(func() (all []string) {
	for _, text := range texts() {
		all = append(all, search.Document([]string{text}))
	}
	return all
})

func (h *history) copyDocuments(ctx context.Context, db *pgx.Conn) error {
	const columns = "message_id thread_id channel_id author_id has_file created_at words"
	return copyRows(
		ctx,
		db,
		"search_documents",
		columns,
		pgx.CopyFromSlice(len(h.messages), func(i int) ([]any, error) {
			m, words := h.view(h.messages[i]), documents()[h.messages[i].text]
			if h.lead(h.messages[i]) != "" {
				words = search.Document([]string{m.ContentMd})
			}
			return []any{
				raw(
					m.ID,
				),
				raw(m.ThreadID),
				raw(m.ChannelID),
				raw(m.Author.ID),
				h.messages[i].hasFiles,
				m.CreatedAt,
				words,
			}, nil
		}),
	)
}

func (h *history) copyMentions(ctx context.Context, db *pgx.Conn) error {
	var rows [][]any
	for _, m := range h.messages {
		if m.mentioned >= 0 {
			rows = append(rows, []any{
				raw(h.id(m.number, messageID)),
				raw(h.site.team[m.mentioned].ID),
				raw(h.threads[m.thread].id),
				m.seq,
				m.mentioned == m.author,
			})
		}
	}
	return copyRows(ctx, db, "mentions", "message_id principal_id thread_id thread_seq by_self", pgx.CopyFromRows(rows))
}

const putThreads = `
INSERT INTO threads AS t (id, channel_id, parent_message_id, created_at, last_seq, last_message_at, kind, title, title_source, tag_ids, created_by)
SELECT *, 'thread', 'Replies', 'user', '{}', $7::uuid FROM unnest($1::uuid[], $2::uuid[], $3::uuid[], $4::timestamptz[], $5::bigint[], $6::timestamptz[])
ON CONFLICT (id) DO UPDATE SET last_seq = excluded.last_seq, last_message_at = excluded.last_message_at`

func (h *history) putThreads(ctx context.Context, db *pgx.Conn) error {
	var threads, channels, parents []ids.ID
	var created, last []time.Time
	var lastSeqs []int64
	for _, t := range h.threads {
		threads = append(threads, t.id)
		channels = append(channels, t.channel)
		parents = append(parents, h.id(t.parent, messageID))
		created = append(created, h.timeOf(t.parent))
		last = append(last, h.timeOf(t.last))
		lastSeqs = append(lastSeqs, t.lastSeq)
	}
	_, err := db.Exec(ctx, putThreads, threads, channels, parents, created, lastSeqs, last, h.site.person(0).ID)
	return err
}

// copyReadStates lets people have read the threads in which they replied. Sam follows nine
// channels in ten and the others one in ten, each up to 150 messages behind.
func (h *history) copyReadStates(ctx context.Context, db *pgx.Conn) error {
	channels := len(h.site.rooms)
	var rows [][]any
	for c, t := range h.threads[:channels] {
		for p, reader := range h.site.team {
			if ((p+c)%10 == 9) != (p == 0) {
				rows = append(rows, []any{
					raw(reader.ID), raw(t.id), max(0, t.lastSeq-int64((7*p+13*c)%150)), h.timeOf(t.last),
				})
			}
		}
	}
	var repliers []int
	for _, m := range h.messages {
		if t := h.threads[m.thread]; m.thread >= channels {
			if m.seq == 1 {
				repliers = repliers[:0]
			}
			if !slices.Contains(repliers, m.author) {
				repliers = append(repliers, m.author)
				rows = append(rows, []any{raw(h.site.team[m.author].ID), raw(t.id), m.seq, h.timeOf(m.number)})
			}
		}
	}
	return copyRows(ctx, db, "read_states", "principal_id thread_id last_read_seq updated_at", pgx.CopyFromRows(rows))
}
