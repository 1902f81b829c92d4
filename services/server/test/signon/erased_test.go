package signon_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/bothy/services/server/internal/api"
	h "example.com/bothy/services/server/test/harness"
)

func TestAnErasedPersonSignsInAsAStranger(t *testing.T) {
	t.Parallel()
	w := newWorld(t, createUsers)
	sam := answer{Token: claims{"sub": "subject-of-sam", "preferred_username": "sam", "email": "sam@example.com"}}
	w.link(w.Sam, sam)
	w.Owner.Post(nil, "/users/%s/disable", w.Sam.ID).OK()
	w.Owner.Post(h.Object{"messages": "keep"}, "/users/%s/erase", w.Sam.ID).Is(http.StatusAccepted)
	w.RunJobs()
	assert.NotContains(t, w.Dump(), "subject-of-sam")
	assert.NotContains(t, w.Dump(), "sam@example.com")

	assert.NotEqual(t, w.Sam.ID, h.Decode[api.OidcResult](w.signIn(sam)).User.ID)
	assert.True(t, h.Decode[api.Principal](w.Owner.Get("/users/%s", w.Sam.ID)).Erased)
}
