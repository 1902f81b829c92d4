package access_test

import (
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	h "example.com/bothy/services/server/test/harness"
)

func TestPeople_HandlesAndOwners(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	create := func(handle, name string) *h.Response {
		return w.Owner.Post(api.PrincipalCreate{Handle: handle, DisplayName: name}, "/users")
	}
	user := h.Decode[api.Principal](create(" @Alex.B ", "\ufeff Zoe\u0308 "))
	assert.Equal(t, []string{"alex.b", "Zoë"}, []string{user.Handle, user.DisplayName})
	create("LOTSE", "x").Refused(http.StatusConflict, "conflict", "handle_taken")
	for _, handle := range []string{"", "a.", "_a", "a b", "müller"} {
		create(handle, "x").Invalid("/handle", "invalid")
	}
	w.Alex.Post(api.PrincipalCreate{Handle: "x", DisplayName: "x"}, "/users").
		Refused(http.StatusForbidden, "forbidden", "owner_only")

	w.Alex.Patch(api.UserUpdate{DisplayName: "Sam"}, "/users/%s", w.Sam.ID).
		Refused(http.StatusForbidden, "forbidden", "owner_only")
	w.Alex.With("If-Match", `"7"`).
		Patch(api.UserUpdate{DisplayName: "A"}, "/users/%s", w.Alex.ID).
		Refused(http.StatusPreconditionFailed, "version_conflict")
	w.Alex.With("If-Match", `"1"`).Patch(api.UserUpdate{DisplayName: "A"}, "/users/%s", w.Alex.ID).OK()
	assert.Equal(t, "A", w.Alex.Say(w.Main, "hello").Author.DisplayName)

	w.Owner.Delete("/owners/%s", w.Owner.ID).Refused(http.StatusConflict, "last_owner")
	w.Owner.Post(nil, "/users/%s/disable", w.Owner.ID).Refused(http.StatusConflict, "last_owner")
	w.Owner.Post(api.UserRef{UserID: w.Lotse.ID}, "/owners").Missing()
	w.Owner.Post(api.UserRef{UserID: w.Robin.ID}, "/owners").OK()
	assert.Len(t, h.Decode[api.PrincipalList](w.Sam.Get("/owners")).Items, 2)

	var both sync.WaitGroup
	both.Go(func() { w.Owner.Delete("/owners/%s", w.Robin.ID) })
	both.Go(func() { w.Robin.Delete("/owners/%s", w.Owner.ID) })
	both.Wait()
	assert.Equal(t, 1, w.Count("principals WHERE is_owner"))
	_, err := w.Host.BootstrapOwner(t.Context(), api.PrincipalCreate{Handle: "second"})
	assert.ErrorContains(t, err, "already has an owner")
}

func TestPeople_WhoSeesWhom(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	app, blind := w.AddApp("directory", api.ScopeUsersRead), w.AddApp("ci", api.ScopeMessagesWrite)
	w.Robin.Get("/users/%s", w.Sam.ID).OK()
	app.Get("/users/%s", w.Sam.ID).OK()
	blind.Get("/users/%s", w.Sam.ID).Missing()
	blind.Get("/users").Refused(http.StatusForbidden, "scope_missing")
	w.Lotse.Get("/users/%s", w.Sam.ID).Missing()
	w.Lotse.Get("/users").Refused(http.StatusForbidden, "forbidden")
	w.Owner.Get("/users/%s", w.Lotse.ID).Missing()

	w.Sam.Get("/agents/%s", w.Lotse.ID).OK()
	w.Robin.Get("/agents/%s", w.Lotse.ID).Missing()
	assert.Len(t, h.Decode[api.AgentList](w.Sam.Get("/agents")).Items, 1)
	assert.Empty(t, h.Decode[api.AgentList](w.Robin.Get("/agents")).Items)
	assert.Len(t, h.Decode[api.PrincipalList](w.Owner.Get("/apps")).Items, 2)

	var handles []string
	for query := ""; ; {
		page := h.Decode[api.PrincipalList](w.Sam.Get("/users?limit=3%s", query))
		for _, user := range page.Items {
			handles = append(handles, user.Handle)
		}
		if query = "&cursor=" + page.NextCursor.String(); page.NextCursor == ids.None {
			break
		}
	}
	assert.Equal(t, []string{"owner", "alex", "sam", "robin"}, handles)
}

func TestTokens(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	node := w.Node()
	create := func(c, holder *h.Client, request api.TokenCreate) *h.Response {
		return c.Post(request, "/principals/%s/tokens", holder.ID)
	}
	named := api.TokenCreate{Name: "laptop"}
	create(w.Owner, w.Alex, named).Refused(http.StatusForbidden, "forbidden")
	create(w.Alex, w.Lotse, named).Refused(http.StatusForbidden, "forbidden", "owner_only")
	create(w.Lotse, w.Lotse, named).Refused(http.StatusForbidden, "forbidden", "owner_only")
	create(
		w.Alex,
		w.Alex,
		api.TokenCreate{Name: "x", Scopes: []api.Scope{api.ScopeFilesRead}},
	).Invalid("/scopes", "not_enabled")
	create(w.Owner, w.AddApp("ci", api.ScopeFilesRead), named).Invalid("/scopes", "required")
	assert.Regexp(t, "^bothy_agt_[a-z2-7]{52}$", h.Decode[api.Token](create(w.Owner, w.Lotse, named)).Token)
	assert.Len(t, h.Decode[api.TokenList](w.Owner.Get("/tokens?created_by=%s", w.Owner.ID)).Items, 1)

	keyed := w.Alex.With("Idempotency-Key", "k")
	token := h.Decode[api.Token](create(keyed, w.Alex, named))
	create(keyed, w.Alex, named).Refused(http.StatusConflict, "conflict", "secret_not_replayable")
	laptop := w.Alex.As(token.Token).On(node)
	laptop.Get("/me").OK()
	listed := h.Decode[api.TokenList](w.Alex.Get("/principals/%s/tokens", w.Alex.ID)).Items[1]
	assert.Equal(t, w.Time.Now(), listed.LastUsedAt)
	assert.Empty(t, listed.Token)
	assert.NotContains(t, w.Dump()+w.Log(), token.Token)
	w.Sam.Delete("/tokens/%s", token.ID).Missing()
	w.Alex.Delete("/tokens/%s", token.ID).OK()
	laptop.Get("/me").Refused(http.StatusUnauthorized, "unauthenticated")

	brief := w.Alex.As(
		h.Decode[api.Token](
			create(w.Alex, w.Alex, api.TokenCreate{Name: "x", ExpiresAt: new(w.Time.Now().Add(time.Hour))}),
		).Token,
	)
	brief.Get("/me").OK()
	w.Time.Advance(time.Hour)
	brief.Get("/me").Refused(http.StatusUnauthorized, "unauthenticated")

	w.Owner.Post(nil, "/users/%s/disable", w.Alex.ID).OK()
	w.Owner.Post(nil, "/users/%s/enable", w.Alex.ID).OK()
	w.Alex.On(node).Get("/me").Refused(http.StatusUnauthorized, "unauthenticated")
}
