package app

import (
	"context"
	"maps"
	"slices"
	"strings"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/actor"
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

// OnErase removes the titles in the conversations that go with a person, and those that they gave if their messages go.
// Names and topics belong to their channels.
func (s *Service) OnErase(ctx context.Context, e lifecycle.Erase) error {
	own, err := s.OwnChannels(ctx, e.PersonID, e.Messages)
	if err != nil || !e.Messages && len(own) == 0 {
		return err
	}
	e.Later("titles", func(ctx context.Context, position string) (lifecycle.Window, error) {
		return s.eraseTitles(ctx, e.AuthorID(), own, lifecycle.After(position))
	})
	return nil
}

func (s *Service) eraseTitles(
	ctx context.Context, personID ids.ID, ownChannelIDs []ids.ID, after ids.ID,
) (none lifecycle.Window, err error) {
	end, err := s.queries.ThreadWindowEnd(ctx, sqlcgen.ThreadWindowEndParams{After: after, Max: lifecycle.WindowRows})
	if err != nil {
		return none, err
	}
	found, err := s.queries.ThreadsEverTitledBy(ctx, sqlcgen.ThreadsEverTitledByParams{
		PersonID: personID, ChannelIDs: ownChannelIDs,
		After: after, UpTo: lifecycle.UpTo(end), Max: lifecycle.WindowChanges,
	})
	if err != nil {
		return none, err
	}
	threads, err := s.lock(ctx, found, s.queries.LockThreads)
	if err != nil {
		return none, err
	}
	theirs, err := s.queries.ThreadsLastTitledBy(ctx, sqlcgen.ThreadsLastTitledByParams{
		ThreadIDs: found, PersonID: personID, ChannelIDs: ownChannelIDs,
	})
	if err != nil {
		return none, err
	}
	for _, id := range theirs {
		threads[id].Title, threads[id].TitleSource = "", api.TitleSourceDerived
		if err := s.save(ctx, api.EventTypeThreadUpdated, threads[id]); err != nil {
			return none, err
		}
	}
	// Even where someone else has given a title since, stored copies can hold the person's.
	return lifecycle.WindowOf(lifecycle.UpTo(end), found), s.redactThreads(ctx, slices.Collect(maps.Values(threads)))
}
