package exportzip

import (
	"cmp"
	"strings"

	"example.com/bothy/services/server/internal/api"
)

// RunLine stands for a message that anchors a run and has no text.
const RunLine = "Worked on this."

// SystemLine returns what a message of the kind system says.
func (m *Message) SystemLine() string {
	switch m.SystemCode {
	case "thread.reopened":
		return "The thread was reopened."
	case "thread.moved":
		return nameOf(m.Author) + " moved a thread here."
	case "history.imported":
		return "Older messages follow, which were imported."
	}
	return cmp.Or(m.ContentMd, m.SystemCode)
}

// CardLines returns, as plain text, what a card has offered and what became of it.
func CardLines(card api.RunInput, people map[api.ID]api.PrincipalRef) (lines []string) {
	var labels []string
	var chosen string
	for _, option := range card.Options {
		labels = append(labels, option.Label)
		if card.Answer != nil && card.Answer.OptionID == option.ID {
			chosen = option.Label
		}
	}
	if len(labels) > 0 {
		lines = append(lines, "Choices: "+strings.Join(labels, ", "))
	}
	if card.State != api.RunInputStateAnswered || card.Answer == nil {
		return append(lines, "Not answered ("+string(card.State)+")")
	}
	outcome := "Answered"
	if card.Kind == api.RunInputKindApproval {
		if outcome = "Denied"; card.Answer.Approved {
			outcome = "Approved"
		}
	}
	outcome += " by " + nameOf(people[card.Answer.AnsweredBy])
	if said := strings.TrimSpace(chosen + " " + card.Answer.Text); said != "" {
		outcome += ": " + said
	}
	return append(lines, outcome)
}

// Reason returns the reason as a phrase.
func (w Withheld) Reason() string {
	return cmp.Or(map[Withheld]string{
		Unchecked: "it had not been checked yet", Quarantined: "it is in quarantine",
		Failed: "it did not pass its check", Lost: "the server has lost it",
	}[w], "the server did not serve it")
}
