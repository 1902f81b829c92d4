package conversation

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/bothy/services/server/client"
)

func TestBylineTellsTheModelOfAGuest(t *testing.T) {
	author := client.PrincipalRef{Kind: client.PrincipalKindUser, Handle: "sam", DisplayName: "Sam", Guest: true}
	assert.Contains(t, Byline(client.Message{Author: author}), `@sam "Sam" (guest)`)
}
