package app

import (
	"context"
	"slices"

	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/lifecycle"
	"example.com/bothy/services/server/internal/modules/importer/domain"
	"example.com/bothy/services/server/internal/modules/messaging"
)

// erasedKey marks a person whose messages are gone. It belongs to no workspace, because it holds for all.
func erasedKey(personID ids.ID) ids.ID { return domain.KeyOf("", "erased", personID.String()) }

// OnErase keeps later imports from bringing messages of a person whose messages go. The key that leads to the person
// stays, or the next import would make them anew, with their name.
func (s *Service) OnErase(ctx context.Context, e lifecycle.Erase) error {
	if !e.Messages {
		return nil
	}
	key := erasedKey(e.PersonID)
	if known, err := s.lookUp(ctx, []ids.ID{key}); err != nil || len(known) > 0 {
		return err
	}
	return s.remember(ctx, map[ids.ID]ids.ID{key: e.PersonID})
}

// withoutErased leaves out the messages and reactions of people whose messages were erased. It asks for each batch,
// because an erasure can begin during an import.
func (j *job) withoutErased(ctx context.Context, entries []*entry, o *outcome) ([]*entry, error) {
	keys := map[ids.ID]ids.ID{}
	var asked []ids.ID
	ask := func(personID ids.ID) {
		if keys[personID] == ids.None {
			keys[personID] = erasedKey(personID)
			asked = append(asked, keys[personID])
		}
	}
	for _, e := range entries {
		ask(e.AuthorID)
		for _, reaction := range e.Reactions {
			ask(reaction.PrincipalID)
		}
	}
	found, err := j.lookUp(ctx, asked)
	if err != nil || len(found) == 0 {
		return entries, err
	}
	erased := func(personID ids.ID) bool { return found[keys[personID]] != ids.None }
	var kept []*entry
	for _, e := range entries {
		if erased(e.AuthorID) {
			o.leaveOut("messages of people who were erased here", e)
			continue
		}
		e.Reactions = slices.DeleteFunc(
			e.Reactions,
			func(r messaging.ImportedReaction) bool { return erased(r.PrincipalID) },
		)
		kept = append(kept, e)
	}
	return kept, nil
}
