package app

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5/pgconn"

	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/lifecycle"
	"example.com/bothy/services/server/internal/modules/importer/adapters/postgres/sqlcgen"
	"example.com/bothy/services/server/internal/modules/messaging"
)

// OnDelete remembers the imported messages that leave, so that no later import brings them back. A tombstone still
// has its key.
func (s *Service) OnDelete(ctx context.Context, event lifecycle.Delete) error {
	var p sqlcgen.AddRemovedParams
	var messageIDs []ids.ID
	for _, m := range event.Messages {
		if event.RemovesRows && m.ImportKey != ids.None {
			p.Keys, messageIDs = append(p.Keys, m.ImportKey), append(messageIDs, m.ID)
		}
	}
	if len(messageIDs) == 0 {
		return nil
	}
	under, err := s.Places.ThreadsUnder(ctx, messageIDs)
	if err != nil {
		return err
	}
	for _, id := range messageIDs {
		p.ThreadIDs = append(p.ThreadIDs, under[id])
	}
	return s.queries.AddRemoved(ctx, p)
}

// addRemoved adds those of the keys whose messages have left. Their locations have no id. They have the thread that
// was under the message, if that still exists, so that a new reply goes there.
func (s *Service) addRemoved(ctx context.Context, keys []ids.ID, stored map[ids.ID]messaging.Location) error {
	rows, err := s.queries.Removed(ctx, keys)
	if err != nil || len(rows) == 0 {
		return err
	}
	threadIDs := make([]ids.ID, len(rows))
	for i, row := range rows {
		threadIDs[i] = row.ThreadID
	}
	threads, err := s.Threads.ThreadsByID(ctx, threadIDs)
	for _, row := range rows {
		if _, madeAgain := stored[row.Key]; !madeAgain {
			stored[row.Key] = messaging.Location{ThreadID: threads[row.ThreadID].ID}
		}
	}
	return err
}

// storedThreads is lookUp for threads. It leaves out those that have left, which are opened again for new messages.
func (s *Service) storedThreads(ctx context.Context, keys []ids.ID) (map[ids.ID]ids.ID, error) {
	made, err := s.lookUp(ctx, keys)
	if err != nil || len(made) == 0 {
		return made, err
	}
	threads, err := s.Threads.ThreadsByID(ctx, slices.Collect(maps.Values(made)))
	maps.DeleteFunc(made, func(_, id ids.ID) bool { return threads[id].ID == ids.None })
	return made, err
}

// hasLeft reports whether err can mean that a message or a thread has left since the import looked it up.
func hasLeft(err error) bool {
	const foreignKeyViolation = "23503"
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	return ok && refusal.Code == foreignKeyViolation || errs.Is(err, errs.NotFound)
}
