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
		if err := w.addPerson(person); err != nil {
			return err
		}
	}
	return nil
}

// addPerson adds someone to the list People, unless they are in it. One who was only asked for has no kind.
func (w *Writer) addPerson(person api.PrincipalRef) error {
	if w.people[person.ID].Kind != "" {
		return nil
	}
	w.people[person.ID] = person
	return w.append(w.data[People], person)
}

// namedIn returns the principals that a message refers to by their ids alone.
func namedIn(message *Message) []api.ID {
	named := slices.Clip(message.MentionIDs)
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
