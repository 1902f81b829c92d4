package app

import (
	"context"
	"strings"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/actor"
	"example.com/bothy/services/server/internal/kernel/eventlog"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/lifecycle"
	"example.com/bothy/services/server/internal/modules/chat"
	"example.com/bothy/services/server/internal/modules/chat/adapters/postgres/sqlcgen"
)

// noteTitle remembers that the caller gives a locked thread a title, for an erasure to find. Whoever only repeats the
// present title does not make it theirs.
func (s *Service) noteTitle(ctx context.Context, thread *chat.Thread, title string) error {
	if strings.TrimSpace(title) == thread.Title {
		return nil
	}
	return s.deferred.NoteTitle(ctx, sqlcgen.NoteTitleParams{ThreadID: thread.ID, PrincipalID: actor.From(ctx).ID})
}

// OnErase removes the titles that a person gave, if their messages go. Names and topics belong to their channels.
func (s *Service) OnErase(_ context.Context, e lifecycle.Erase) error {
	if e.Messages {
		e.Later("titles", func(ctx context.Context, position string) (lifecycle.Window, error) {
			return s.eraseTitles(ctx, e.PersonID, lifecycle.After(position))
		})
	}
	return nil
}

func (s *Service) eraseTitles(ctx context.Context, personID, after ids.ID) (none lifecycle.Window, err error) {
	end, err := s.queries.ThreadWindowEnd(ctx, sqlcgen.ThreadWindowEndParams{After: after, Max: lifecycle.WindowRows})
	if err != nil {
		return none, err
	}
	found, err := s.queries.ThreadsEverTitledBy(ctx, sqlcgen.ThreadsEverTitledByParams{
		PersonID: personID, After: after, UpTo: lifecycle.UpTo(end), Max: lifecycle.WindowChanges,
	})
	if err != nil {
		return none, err
	}
	threads, err := s.lock(ctx, found, s.queries.LockThreads)
	if err != nil {
		return none, err
	}
	theirs, err := s.queries.ThreadsLastTitledBy(
		ctx,
		sqlcgen.ThreadsLastTitledByParams{ThreadIDs: found, PersonID: personID},
	)
	if err != nil {
		return none, err
	}
	for _, id := range theirs {
		threads[id].Title, threads[id].TitleSource = "", api.TitleSourceDerived
		if err := s.save(ctx, api.EventTypeThreadUpdated, threads[id]); err != nil {
			return none, err
		}
	}
	// Even where someone else has given a title since, older events hold the person's.
	for id, thread := range threads {
		redaction := eventlog.Redaction{Kind: "thread", ID: id, Payload: api.ThreadPayload{Thread: thread.Thread}}
		if err := s.Events.Redact(ctx, redaction); err != nil {
			return none, err
		}
	}
	return lifecycle.WindowOf(lifecycle.UpTo(end), found), s.Keys.Redact(ctx, found...)
}
