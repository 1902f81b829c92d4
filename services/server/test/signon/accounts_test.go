package signon_test

import (
	"context"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/lifecycle"
	"example.com/bothy/services/server/internal/kernel/txn"
	"example.com/bothy/services/server/internal/platform/config"
	h "example.com/bothy/services/server/test/harness"
)

func TestEqualNameOrAddress_NeverGetsAnAccount(t *testing.T) {
	t.Parallel()
	for reason, create := range map[string]bool{"identity_unknown": false, "identity_resembles_person": true} {
		w := newWorld(t, func(auth *config.Auth) { auth.OIDC.CreateUsers = create })
		w.link(w.Robin, answer{Token: claims{"sub": "r", "email": "r.bird@example.com"}})
		w.Owner.Patch(h.Object{"display_name": "Alex Müller"}, "/users/%s", w.Alex.ID).OK()
		w.Exec(`UPDATE principals SET imported = true, awaits_sign_in = true, imported_email = 'A.M@example.com'
			WHERE handle = 'alex'`)
		people, logins := w.Count("principals"), w.Count("logins")
		for _, alike := range []claims{
			{"email": "Sam@example.com", "email_verified": true, "preferred_username": "other"},
			{"preferred_username": "OWNER"},
			{"name": "alex  müller", "preferred_username": "other"},
			{"email": "a.m@example.com"},
			{"email": "R.Bird@example.com"},
		} {
			refused := string(w.signIn(answer{Token: claims{"sub": "stranger"}, UserInfo: alike}).Body)
			assert.Contains(t, refused, `"reason":"`+reason+`"`, alike)
			assert.Contains(t, refused, "ask an owner for a sign-in link")
		}
		assert.Equal(t, people, w.Count("principals"))
		assert.Equal(t, logins, w.Count("logins"))
	}
}

func TestIdentity_IsIssuerAndSubject(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	browser := w.link(w.Sam, answer{Token: claims{"sub": "s", "email": "sam@example.com"}})
	assert.Equal(t, "sam", handleOf(w.signIn(answer{Token: claims{"sub": "s", "email": "alex@example.com"}})))
	assert.Equal(t, "alex@example.com", h.Decode[api.IdentityStatus](browser.Get("/me/identity")).Identity.Label)
	w.signIn(subject("S")).Refused(http.StatusForbidden, "forbidden", "identity_unknown")

	w.Exec("UPDATE identities SET issuer = 'https://former.example.com'")
	w.signIn(subject("s")).Refused(http.StatusForbidden, "forbidden", "identity_unknown")
	assert.Nil(t, h.Decode[api.IdentityStatus](browser.Get("/me/identity")).Identity)
	w.link(w.Sam, subject("s"))
}

func TestCreateUsers_NamesNewPeople(t *testing.T) {
	t.Parallel()
	w := newWorld(t, createUsers)
	for handle, said := range map[string]claims{
		"kim":       {"preferred_username": "Kim@example.com", "name": "Kim Lee"},
		"jo-news":   {"email": "jo+news@example.com"},
		"zoe-dupre": {"name": "Zoë\nDupré"},
		"person":    {"name": strings.Repeat("🙂", 300), "email": "no address", "preferred_username": 7},
		"lotse2":    {"preferred_username": "lotse"},
	} {
		created := h.Decode[api.OidcResult](w.signIn(answer{Token: claims{"sub": handle}, UserInfo: said})).User
		assert.Equal(t, handle, created.Handle)
		assert.False(t, created.Owner)
		assert.Equal(t, handle, handleOf(w.signIn(subject(handle))))
	}
	assert.Equal(t, "person2", handleOf(w.signIn(answer{Token: claims{"sub": "2", "name": "🙃"}})))
	assert.Equal(t, 6, w.Count("audit_log WHERE action = 'user.identity_linked'"))
}

func TestSignInLink_LinksOnceAndTellsThePerson(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	before := w.link(w.Sam, subject("s"))
	start := api.OidcStart{LinkToken: w.linkFor(w.Alex)}
	w.visit(start, subject("s")).finish().Refused(http.StatusConflict, "conflict", "identity_taken")
	first, second := w.visit(start, subject("a")), w.visit(start, subject("b"))
	assert.Equal(t, "alex", handleOf(first.finish()))
	second.finish().Refused(http.StatusGone, "gone", "link_unusable")
	w.Anonymous().Post(start, "/auth/oidc/start").Refused(http.StatusGone, "gone", "link_unusable")
	notices := h.Decode[api.SignInNoticeList](w.Alex.Get("/me/sign-in-notices")).Items
	require.Len(t, notices, 1)
	assert.True(t, notices[0].IdentityLinked)

	// A further link replaces the identity, as it would a password.
	w.link(w.Sam, subject("new")).Get("/me").OK()
	before.Get("/me").Is(http.StatusUnauthorized)
	w.signIn(subject("s")).Refused(http.StatusForbidden, "forbidden", "identity_unknown")
}

func TestLinking_TakesTheProofOfAPassword(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	proof := api.IdentityLink{CurrentPassword: password}
	browser := w.withPassword(w.Sam)
	w.Sam.Post(proof, "/me/identity").Refused(http.StatusForbidden, "forbidden", "login_required")
	browser.Post(api.IdentityLink{}, "/me/identity").Invalid("/current_password", "invalid")

	abandoned := w.follow(browser, browser.Post(proof, "/me/identity"), subject("s"))
	browser.Post(nil, "/auth/logout").OK()
	abandoned.finish().Refused(http.StatusGone, "gone", "flow_unusable")

	browser = w.withPassword(w.Sam)
	w.follow(w.withPassword(w.Alex), browser.Post(proof, "/me/identity"), subject("s")).finish().
		Refused(http.StatusGone, "gone", "flow_unusable")
	assert.Zero(t, w.Count("identities"))

	w.follow(browser, browser.Post(proof, "/me/identity"), subject("s")).finish().OK()
	browser.Get("/me").OK()
	assert.Equal(t, "sam", handleOf(w.signIn(subject("s"))))
	assert.Equal(t, 1, w.Count("audit_log WHERE action = 'user.identity_linked' AND actor_id = $1", w.Sam.ID))

	old := w.signedIn(w.Anonymous().Post(api.Redeem{Token: w.linkFor(w.Robin)}, "/auth/redeem"))
	w.Time.Advance(w.Config.Auth.LinkTTL)
	old.Post(api.IdentityLink{}, "/me/identity").Refused(http.StatusForbidden, "forbidden", "login_required")
}

func TestUnlinking_LocksNobodyOutByTheirOwnHand(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	browser := w.link(w.Sam, subject("s"))
	const path = "/users/%s/identity"
	browser.Delete(path, w.Sam.ID).Refused(http.StatusConflict, "conflict", "last_way_in")
	browser.Put(api.PasswordChange{NewPassword: password}, "/me/password").OK()
	w.Sam.Delete(path, w.Sam.ID).Refused(http.StatusForbidden, "forbidden", "login_required")
	w.Alex.Delete(path, w.Sam.ID).Is(http.StatusForbidden)
	other := w.signedIn(w.signIn(subject("s")))
	browser.Delete(path, w.Sam.ID).OK()
	other.Get("/me").Is(http.StatusUnauthorized)
	browser.Delete(path, w.Sam.ID).Missing()

	robin := w.link(w.Robin, subject("r"))
	w.Alex.Get("/identities").Is(http.StatusForbidden)
	linked := h.Decode[api.IdentityList](w.Owner.Get("/identities")).Items
	require.Len(t, linked, 1)
	assert.Equal(t, w.Robin.ID, linked[0].UserID)
	w.Owner.Delete(path, w.Robin.ID).OK()
	robin.Get("/me").Is(http.StatusUnauthorized)
	w.signIn(subject("r")).Refused(http.StatusForbidden, "forbidden", "identity_unknown")
	assert.Equal(t, 2, w.Count("audit_log WHERE action = 'user.identity_unlinked'"))
}

func TestPasswordChange_UnlinksOnlyWhenItRevokes(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	browser := w.link(w.Sam, subject("s"))
	browser.Put(api.PasswordChange{NewPassword: password}, "/me/password").OK()
	w.signIn(subject("s")).OK()
	browser.Put(api.PasswordChange{CurrentPassword: password, NewPassword: password, RevokeTokens: true}, "/me/password").
		OK()
	w.signIn(subject("s")).Refused(http.StatusForbidden, "forbidden", "identity_unknown")
	browser.Get("/me").OK()
}

func TestDisabledAndExpiredPeople_StayOut(t *testing.T) {
	t.Parallel()
	w := newWorld(t, createUsers)
	w.link(w.Sam, subject("s"))
	w.link(w.Robin, subject("r"))
	w.Owner.Post(nil, "/users/%s/disable", w.Sam.ID).OK()
	w.Owner.Patch(h.Object{"expires_at": w.Time.Now().Add(time.Hour)}, "/users/%s", w.Robin.ID).OK()
	w.Time.Advance(time.Hour)
	for _, sub := range []string{"s", "r"} {
		w.signIn(subject(sub)).Refused(http.StatusForbidden, "forbidden", "account_closed")
	}
	w.Owner.Post(nil, "/users/%s/enable", w.Sam.ID).OK()
	w.signIn(subject("s")).OK()
}

func TestPasswordsOff_LeavesTheHostsLink(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.link(w.Owner, subject("o")).Put(api.PasswordChange{NewPassword: password}, "/me/password").OK()
	w.Config.Auth.Passwords = false
	stranger := w.Node().Anonymous()
	w.provider.Break("/")
	off := func(r *h.Response) { r.Refused(http.StatusForbidden, "forbidden", "passwords_off") }
	off(stranger.Post(api.Login{Handle: "owner", Password: password}, "/auth/login"))
	link, err := w.Host.SignInLinkFor(t.Context(), "owner")
	require.NoError(t, err)
	off(stranger.Post(api.Redeem{Token: link.Token, Password: password}, "/auth/redeem"))
	browser := w.withCookie(stranger, stranger.Post(api.Redeem{Token: link.Token}, "/auth/redeem"))
	off(browser.Put(api.PasswordChange{CurrentPassword: password, NewPassword: password}, "/me/password"))
	browser.Delete("/users/%s/identity", w.Owner.ID).Refused(http.StatusConflict, "conflict", "last_way_in")
}

func TestIdentity_IsExportedAndErased(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.link(w.Sam, subject("s"))
	w.link(w.Robin, subject("r"))
	w.Exec(`UPDATE principals SET imported = true, awaits_sign_in = true, imported_email = 'sam@example.com'
		WHERE handle = 'sam'`)
	var lists []string
	export := lifecycle.Export{PersonID: w.Sam.ID}
	export.Add = func(list string, _ any) error { lists = append(lists, list); return nil }
	require.NoError(t, w.DB.Run(t.Context(), func(ctx context.Context) error {
		if err := txn.Publish(ctx, export); err != nil {
			return err
		}
		return txn.Publish(ctx, lifecycle.Erase{PersonID: w.Sam.ID})
	}))
	assert.Subset(t, lists, []string{"profile", "identities", "groups", "tokens", "logins", "sign_in_notices"})
	assert.Contains(t, lists, "imported_addresses")
	assert.Zero(t, w.Count("principals WHERE imported_email <> ''"))
	for _, table := range []string{"logins", "sign_in_notices", "group_members"} {
		assert.Zero(t, w.Count(table+" WHERE principal_id = $1", w.Sam.ID), table)
	}
	assert.Equal(t, "Deleted person", h.Decode[api.Principal](w.Owner.Get("/users/%s", w.Sam.ID)).DisplayName)
	assert.Equal(t, "r", h.Scalar[string](w.Server, "SELECT string_agg(subject, '') FROM identities"))
}

func TestInvitation_AdmitsAnIdentityOnItsTerms(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	terms := h.Object{"guest": true, "max_uses": 1, "group_ids": []any{w.Leser.ID}}
	start := api.OidcStart{InvitationToken: h.Decode[api.Invitation](w.Owner.Post(terms, "/invitations")).Token}
	named := func(name string) answer { return answer{Token: claims{"sub": name, "name": name}} }

	// Neither a double nor someone who has an account spends a use.
	w.visit(start, named("Alex")).finish().Refused(http.StatusConflict, "conflict", "identity_resembles_person")
	w.link(w.Sam, subject("s"))
	assert.Equal(t, "sam", handleOf(w.visit(start, subject("s")).finish()))

	late := w.visit(start, named("Jo"))
	finished := w.visit(start, named("Kim")).finish()
	assert.True(t, h.Decode[api.OidcResult](finished).User.Guest)
	w.signedIn(finished).Get("/channels/%s", w.Allgemein.ID).OK()
	assert.Equal(t, "kim", handleOf(w.signIn(subject("Kim"))))
	late.finish().Refused(http.StatusGone, "gone", "invitation_used_up")
	w.Anonymous().Post(start, "/auth/oidc/start").Refused(http.StatusGone, "gone", "invitation_used_up")
}
