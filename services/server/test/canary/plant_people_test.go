package canary_test

import (
	"bytes"
	"image"
	"image/png"
	"net/http"

	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/modules/files/domain/picture/picturetest"
	h "example.com/bothy/services/server/test/harness"
	"example.com/bothy/services/server/test/oidctest"
)

func (g *garden) plantPeople() {
	created := change(g.Owner, "POST", words("createUser", "handle", "display_name"), "/users")
	change(g.Owner, "PATCH", words("updateUser", "handle", "display_name"), "/users/%s", g.Alex.ID)
	g.Alex.Handle = wordOf("updateUser handle")

	invitation := h.Decode[api.Invitation](once(g.Owner).Post(words("createInvitation", "name"), "/invitations"))
	g.removedBy(g.Owner, "POST", nil, "/invitations/%s/revoke", invitation.ID)
	joining := with(words("acceptInvitation", "handle", "display_name"),
		"token", invitation.Token, "password", password("acceptInvitation password"))
	joined := g.withCookie(g.Anonymous(), g.Anonymous().Post(joining, "/auth/join"))
	g.people = append(g.people, g.Alex.ID, created, h.Decode[api.Principal](joined.Get("/me")).ID)

	group := change(g.Owner, "POST", words("createGroup", "name"), "/groups")
	change(g.Owner, "PATCH", words("updateGroup", "name"), "/groups/%s", group)
	g.removedBy(g.Owner, "DELETE", nil, "/groups/%s", group)

	grant := h.GrantRequest(g.Alex, g.Eskalation, api.LevelRead)
	grant.Reason = wordOf("previewGrant reason")
	once(g.Owner).Post(grant, "/grants/preview").OK()
	grant.Reason = wordOf("createGrant reason")
	g.removedBy(g.Owner, "POST", nil, "/grants/%s/revoke", change(g.Owner, "POST", grant, "/grants"))

	once(g.Alex).With("Content-Type", "application/octet-stream").Put(g.picture("setAvatar bytes"), "/me/avatar").OK()
	g.removedBy(g.Alex, "DELETE", nil, "/me/avatar")
}

func (g *garden) plantCredentials() {
	token := change(g.Alex, "POST", words("createToken", "name"), "/principals/%s/tokens", g.Alex.ID)
	g.removedBy(g.Alex, "DELETE", nil, "/tokens/%s", token)

	link := func() string {
		return h.Decode[api.SignInLink](once(g.Owner).Post(nil, "/users/%s/sign-in-links", g.Alex.ID)).Token
	}
	browser := g.Anonymous().With("User-Agent", wordOf("User-Agent of a browser")).With("Sec-Fetch-Site", "same-origin")
	first := password("redeemSignInLink password")
	signedIn := g.withCookie(browser, browser.Post(api.Redeem{Token: link(), Password: first}, "/auth/redeem"))
	renewal := h.Object{"current_password": first, "new_password": password("setPassword new_password")}
	once(signedIn).Put(renewal, "/me/password").OK()
	mistyped := h.Object{"handle": wordOf("login handle, mistyped"), "password": password("login password")}
	browser.Post(mistyped, "/auth/login").Is(http.StatusUnauthorized)

	signOn := func(start api.OidcStart) *h.Client {
		started := browser.Post(start, "/auth/oidc/start")
		state, code := g.provider.Authorize(
			h.Decode[api.OidcRedirect](started).URL,
			oidctest.Answer{Token: oidctest.Claims{
				"sub": wordOf(
					"single sign-on, the subject",
				),
				"email": wordOf("single sign-on, the address") + "@example.com",
			}},
		)
		finish := api.OidcFinish{State: state, Code: code}
		return g.withCookie(browser, g.withCookie(browser, started).Post(finish, "/auth/oidc/finish"))
	}
	signOn(api.OidcStart{LinkToken: link()})
	g.removals = append(g.removals, func() {
		later := signOn(api.OidcStart{})
		for _, notice := range h.Decode[api.SignInNoticeList](later.Get("/me/sign-in-notices")).Items {
			once(later).Delete("/me/sign-in-notices/%s", notice.ID).OK()
		}
		once(g.Owner).Delete("/users/%s/identity", g.Alex.ID).OK()
	})
}

func (g *garden) plantDevice() {
	device := g.Alex.NewDevice(g.pushes)
	request := with(words("createPushSubscription", "name"),
		"endpoint", device.Endpoint+"?"+wordOf("createPushSubscription endpoint"), "keys", device.Keys)
	g.removedBy(g.Alex, "DELETE", nil, "/me/push-subscriptions/%s",
		change(g.Alex, "POST", request, "/me/push-subscriptions"))
	g.Owner.AddDevice(g.Owner.NewDevice(g.pushes))
}

func (g *garden) plantPrograms() {
	agent := change(g.Owner, "POST", words("createAgent", "handle", "display_name"), "/agents")
	change(g.Owner, "PATCH", words("updateAgent", "handle", "display_name"), "/agents/%s", agent)
	g.removedBy(g.Owner, "PATCH", h.Object{"handle": "other", "display_name": "Other"}, "/agents/%s", agent)

	app := change(g.Owner, "POST", words("createApp", "handle", "display_name"), "/apps")
	change(g.Owner, "PATCH", words("updateApp", "display_name"), "/apps/%s", app)
	g.removedBy(g.Owner, "PATCH", h.Object{"display_name": "Other"}, "/apps/%s", app)

	once(g.Lotse).Put(api.AgentCommands{Commands: []api.AgentCommand{{
		Name:        wordOf("setAgentCommands commands.name"),
		Description: wordOf("setAgentCommands commands.description"),
		Hint:        wordOf("setAgentCommands commands.hint"),
	}}}, "/agents/me/commands").OK()
	g.removedBy(g.Lotse, "PUT", api.AgentCommands{}, "/agents/me/commands")
}

func password(way string) string { return "a long one with " + wordOf(way) }

func (g *garden) withCookie(browser *h.Client, from *h.Response) *h.Client {
	cookie, err := http.ParseSetCookie(from.OK().Header.Get("Set-Cookie"))
	require.NoError(g.T, err)
	return browser.With("Cookie", cookie.Name+"="+cookie.Value)
}

// picture returns a picture that gets thumbnails. It is not compressed, and its first pixels spell the word.
func (g *garden) picture(way string) []byte {
	pixels := image.NewGray(image.Rect(0, 0, 500, 400))
	copy(pixels.Pix, wordOf(way))
	var encoded bytes.Buffer
	require.NoError(g.T, (&png.Encoder{CompressionLevel: png.NoCompression}).Encode(&encoded, pixels))
	comment := picturetest.PNGChunk("tEXt", []byte("Comment\x00"+wordOf("a picture's comment")))
	return picturetest.WithChunks(encoded.Bytes(), comment)
}
