package access_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"example.com/bothy/services/server/internal/api"
	h "example.com/bothy/services/server/test/harness"
)

// ending makes a credential of Sam's, and returns a client that uses it and the function that ends it.
type ending func(w *h.World) (client *h.Client, end func())

// endings are all the ways in which a token or a login ends.
func endings() map[string]ending {
	ways := map[string]ending{
		"token is revoked": func(w *h.World) (*h.Client, func()) {
			token, client := tokenFor(w.Sam, w.Sam, 0)
			return client, func() { w.Sam.Delete("/tokens/%s", token.ID).OK() }
		},
		"token expires": func(w *h.World) (*h.Client, func()) {
			_, client := tokenFor(w.Sam, w.Sam, time.Hour)
			return client, func() { w.Time.Advance(time.Hour) }
		},
		"token is revoked with a new password": func(w *h.World) (*h.Client, func()) {
			laptop := signUp(w, w.Sam)
			change := api.PasswordChange{CurrentPassword: password, NewPassword: "another password", RevokeTokens: true}
			return w.Sam, func() { laptop.Put(change, "/me/password").OK() }
		},
		"login signs out": func(w *h.World) (*h.Client, func()) {
			laptop := signUp(w, w.Sam)
			return laptop, func() { laptop.Post(nil, "/auth/logout").OK() }
		},
		"login is ended from elsewhere": func(w *h.World) (*h.Client, func()) {
			laptop := signUp(w, w.Sam)
			id := h.Decode[api.BrowserLoginList](laptop.Get("/me/logins")).Items[0].ID
			return laptop, func() { w.Sam.Delete("/me/logins/%s", id).OK() }
		},
		"login expires": func(w *h.World) (*h.Client, func()) {
			return signUp(w, w.Sam), func() { w.Time.Advance(w.Config.Auth.LoginTTL) }
		},
		"login outlived by its password": func(w *h.World) (*h.Client, func()) {
			laptop, phone := signUp(w, w.Sam), browser(w.Server, login(w, "sam", password))
			change := api.PasswordChange{CurrentPassword: password, NewPassword: "another password"}
			return phone, func() { laptop.Put(change, "/me/password").OK() }
		},
		"login outlived by a reset": func(w *h.World) (*h.Client, func()) {
			return signUp(w, w.Sam), func() { redeem(w, link(w, w.Sam), "another password").OK() }
		},
	}
	// These ways end both kinds. Sam gets the credential by a link that a token of Alex has made.
	for name, end := range map[string]func(w *h.World, origin api.Token){
		"holder is disabled": func(w *h.World, _ api.Token) { w.Owner.Post(nil, "/users/%s/disable", w.Sam.ID).OK() },
		"holder's account ends": func(w *h.World, _ api.Token) {
			w.Owner.Patch(h.Object{"expires_at": w.Time.Now().Add(time.Minute)}, "/users/%s", w.Sam.ID).OK()
			w.Time.Advance(time.Minute)
		},
		"origin is revoked":   func(w *h.World, origin api.Token) { w.Owner.Delete("/tokens/%s", origin.ID).OK() },
		"origin expires":      func(w *h.World, _ api.Token) { w.Time.Advance(time.Hour) },
		"voucher is demoted":  func(w *h.World, _ api.Token) { w.Owner.Delete("/owners/%s", w.Alex.ID).OK() },
		"voucher is disabled": func(w *h.World, _ api.Token) { w.Owner.Post(nil, "/users/%s/disable", w.Alex.ID).OK() },
	} {
		ofLogin := func(w *h.World) (*h.Client, func()) {
			w.Owner.Post(api.UserRef{UserID: w.Alex.ID}, "/owners").OK()
			origin, script := tokenFor(w.Alex, w.Alex, time.Hour)
			return browser(w.Server, redeem(w, linkBy(script, w.Sam).Token, "")), func() { end(w, origin) }
		}
		ways["login's "+name] = ofLogin
		ways["token's "+name] = func(w *h.World) (*h.Client, func()) {
			laptop, end := ofLogin(w)
			_, client := tokenFor(laptop, w.Sam, 0)
			return client, end
		}
	}
	return ways
}

// A request and an open socket judge a credential by different code, and this test keeps the two in step.
func TestEveryEndOfACredentialStopsRequestsAndSockets(t *testing.T) {
	t.Parallel()
	for name, prepare := range endings() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := h.New(t)
			client, end := prepare(w)
			socket := client.Listen()
			// Another's change of rights has both judge the credential anew, and both must still accept it.
			w.Grant(w.Robin, w.Eskalation, api.LevelRead)
			w.Owner.Say(w.Main, "In time")
			socket.Until(api.EventTypeMessageCreated)
			requireWorking(client)

			end()
			w.Owner.Say(w.Main, "Too late")

			requireEnded(client)
			events, code := socket.Closed()
			assert.Equal(t, 4012, code)
			assert.NotContains(t, h.Types(events), string(api.EventTypeMessageCreated))
		})
	}
}
