package exportzip

import (
	"fmt"
	"slices"

	"example.com/bothy/services/server/internal/api"
)

// meet adds those to the list People who are not in it yet.
func (w *Writer) meet(ids ...api.ID) error {
	var unknown []api.ID
	for _, id := range ids {
		if _, known := w.people[id]; !known && id != (api.ID{}) {
			w.people[id] = api.PrincipalRef{ID: id}
			unknown = append(unknown, id)
		}
	}
	if len(unknown) == 0 {
		return nil
	}
	found, err := w.source.Principals(unknown)
	if err != nil {
		return fmt.Errorf("look up people: %w", err)
	}
	for _, person := range found {
		w.people[person.ID] = person
		if err := w.append(w.data[People], person); err != nil {
			return err
		}
	}
	return nil
}

// namedIn returns the principals that a message refers to.
func namedIn(message *Message) []api.ID {
	named := append(slices.Clip(message.MentionIDs), message.Author.ID)
	for _, reaction := range message.Reacted {
		named = append(named, reaction.PrincipalID)
	}
	for _, card := range message.Components {
		if card.Answer != nil {
			named = append(named, card.Answer.AnsweredBy)
		}
	}
	return named
}
