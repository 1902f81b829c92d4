package erasure_test

import (
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	h "example.com/bothy/services/server/test/harness"
)

func TestOnlyAnOwnerErases_AndOnlyADisabledPerson(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	request(w, w.Alex.ID, "keep").Refused(http.StatusConflict, "invalid_state_transition", "not_disabled")
	request(w, w.Owner.ID, "keep").Refused(http.StatusConflict, "invalid_state_transition", "not_disabled")
	request(w, w.Lotse.ID, "keep").Refused(http.StatusConflict, "conflict", "not_a_person")
	request(w, w.AddApp("ci", "messages:write").ID, "keep").Refused(http.StatusConflict, "conflict", "not_a_person")
	request(w, ids.New(), "keep").Missing()

	w.Owner.Post(nil, "/users/%s/disable", w.Alex.ID).OK()
	w.Owner.Post(h.Object{}, "/users/%s/erase", w.Alex.ID).Invalid("/messages", "required")
	w.Sam.Post(h.Object{"messages": "keep"}, "/users/%s/erase", w.Alex.ID).Is(http.StatusForbidden)
	w.Sam.Get("/users/%s/erasure", w.Alex.ID).Is(http.StatusForbidden)
	w.Sam.Get("/users/%s/erasure/preview", w.Alex.ID).Is(http.StatusForbidden)
	w.Owner.Get("/users/%s/erasure", w.Alex.ID).Missing()
	assert.Equal(t, "Alex", h.Decode[api.Principal](w.Sam.Get("/users/%s", w.Alex.ID)).DisplayName)
}

func TestAnAccountThatHasJustEndedIsErased_AndItsTokensAreRevoked(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	w.Owner.Patch(h.Object{"expires_at": w.Time.Now().Add(time.Hour)}, "/users/%s", w.Alex.ID).OK()
	w.Time.Advance(2 * time.Hour)
	erase(w, w.Alex.ID, "keep")
	assert.Zero(t, w.Count("tokens WHERE principal_id = $1 AND revoked_at IS NULL", w.Alex.ID))
	w.Alex.Get("/me").Is(http.StatusUnauthorized)
}

func TestARepeatChangesNothing_AndDeleteFollowsKeep(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	said := w.Alex.Say(w.Main, "Goodbye")
	w.Owner.Post(nil, "/users/%s/disable", w.Alex.ID).OK()
	var clicks sync.WaitGroup
	for range 3 {
		clicks.Go(func() { request(w, w.Alex.ID, "keep").Is(http.StatusAccepted) })
	}
	clicks.Wait()
	assert.True(t, w.Sam.Message(said.ID).Author.Erased, "the name goes before the job runs")
	assert.Zero(t, h.Decode[api.Erasure](w.Owner.Get("/users/%s/erasure", w.Alex.ID)).FinishedAt)
	kept := erase(w, w.Alex.ID, "keep")
	assert.Equal(t, kept.Steps, kept.StepsDone)
	assert.Equal(t, "Goodbye", w.Sam.Message(said.ID).ContentMd)
	handle := w.Sam.Message(said.ID).Author.Handle

	assert.EqualValues(t, 1, erase(w, w.Alex.ID, "delete").DeletedMessages)
	assert.NotZero(t, w.Sam.Message(said.ID).DeletedAt)
	assert.Equal(t, handle, w.Sam.Message(said.ID).Author.Handle)
	request(w, w.Alex.ID, "keep").Refused(http.StatusConflict, "invalid_state_transition", "erased")
	for _, action := range []string{"user.erased", "user.erasure_finished"} {
		entries := h.Decode[api.AuditList](w.Owner.Get("/audit?action=%s", action)).Items
		if assert.Len(t, entries, 2, action) {
			assert.Equal(t, "delete", entries[0].Details["messages"])
			assert.Equal(t, w.Alex.ID, entries[0].TargetID)
		}
	}
}

func TestAnErasedPersonCannotComeBack_AndIsNotOffered(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	w.Owner.Post(api.UserRef{UserID: w.Sam.ID}, "/owners").OK()
	erase(w, w.Sam.ID, "keep")

	for _, answer := range []*h.Response{
		w.Owner.Post(nil, "/users/%s/enable", w.Sam.ID),
		w.Owner.Patch(h.Object{"display_name": "Sam"}, "/users/%s", w.Sam.ID),
		w.Owner.Post(nil, "/users/%s/sign-in-links", w.Sam.ID),
		w.Owner.Post(api.UserRef{UserID: w.Sam.ID}, "/owners"),
	} {
		answer.Refused(http.StatusConflict, "invalid_state_transition", "erased")
	}
	handle := h.Decode[api.Principal](w.Owner.Get("/users/%s", w.Sam.ID)).Handle
	_, err := w.Host.TokenFor(t.Context(), handle, api.TokenCreate{Name: "back"})
	require.ErrorContains(t, err, "has been erased")
	w.Owner.Post(h.GrantRequest(w.Sam, w.Support, api.LevelRead), "/grants").Invalid("/subject_id", "not_found")
	w.Owner.Post(api.UserRef{UserID: w.Sam.ID}, "/groups/%s/members", w.Leser.ID).Invalid("/user_id", "not_found")
	w.Alex.RequestDM(w.Sam).Invalid("/user_ids/0", "not_found")

	for _, path := range []string{"/users?q=deleted", "/users?q=sam", "/groups/" + w.Leser.ID.String() + "/members"} {
		assert.Empty(t, h.Decode[api.PrincipalList](w.Owner.Get("%s", path)).Items, path)
	}
	assert.Len(t, h.Decode[api.PrincipalList](w.Owner.Get("/owners")).Items, 1)
	sam := h.Decode[api.Principal](w.Alex.Get("/users/%s", w.Sam.ID))
	assert.True(t, sam.Erased && sam.Disabled)
	assert.Equal(t, "Deleted person", sam.DisplayName)
}
