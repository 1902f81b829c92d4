package access_test

import (
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	h "example.com/bothy/services/server/test/harness"
)

// tokenFor makes a token for holder and returns it with a client that uses it. A lifetime of zero asks for no end.
func tokenFor(maker, holder *h.Client, lifetime time.Duration) (api.Token, *h.Client) {
	request := api.TokenCreate{Name: "test"}
	if lifetime > 0 {
		request.ExpiresAt = new(maker.Server.Time.Now().Add(lifetime))
	}
	token := h.Decode[api.Token](maker.Post(request, "/principals/%s/tokens", holder.ID))
	return token, holder.As(token.Token)
}

func linkBy(maker, user *h.Client) api.SignInLink {
	return h.Decode[api.SignInLink](maker.Post(nil, "/users/%s/sign-in-links", user.ID))
}

func redeem(w *h.World, token, password string) *h.Response {
	return w.Anonymous().Post(api.Redeem{Token: token, Password: password}, "/auth/redeem")
}

func requireEnded(clients ...*h.Client) {
	for _, c := range clients {
		c.Server.T.Helper()
		c.Get("/me").Refused(http.StatusUnauthorized, "unauthenticated")
	}
}

func requireWorking(clients ...*h.Client) {
	for _, c := range clients {
		c.Server.T.Helper()
		c.Get("/me").OK()
	}
}

func TestToken_MakesNoneThatOutlivesIt(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	parent, brief := tokenFor(w.Owner, w.Owner, time.Hour)
	child, own := tokenFor(brief, w.Owner, 0)
	assert.Equal(t, parent.ExpiresAt, child.ExpiresAt)
	_, agent := tokenFor(own, w.Lotse, 0)
	_, shorter := tokenFor(brief, w.Owner, time.Minute)
	longer := api.TokenCreate{Name: "x", ExpiresAt: new(parent.ExpiresAt.Add(time.Second))}
	brief.Post(longer, "/principals/%s/tokens", w.Owner.ID).Invalid("/expires_at", "out_of_range")

	w.Time.Advance(time.Minute)
	requireEnded(shorter)
	requireWorking(own, agent)
	w.Time.Advance(59 * time.Minute)
	requireEnded(brief, own, agent)
}

func TestToken_RevokingItRevokesWhatItMade(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	parent, script := tokenFor(w.Owner, w.Owner, 0)
	_, child := tokenFor(script, w.Owner, 0)
	_, agent := tokenFor(child, w.Lotse, 0)
	_, sibling := tokenFor(w.Owner, w.Lotse, 0)
	unused := linkBy(child, w.Robin)
	asSam := browser(w.Server, redeem(w, linkBy(script, w.Sam).Token, ""))
	_, samsToken := tokenFor(asSam, w.Sam, 0)
	node := w.Node()
	requireWorking(child.On(node), agent.On(node), samsToken.On(node))
	sockets := []*h.Socket{child.On(node).Listen(), asSam.Listen()}

	w.Owner.Delete("/tokens/%s", parent.ID).OK()
	requireEnded(script, child.On(node), agent.On(node), asSam, samsToken.On(node))
	redeem(w, unused.Token, password).Refused(http.StatusGone, "gone")
	for _, socket := range sockets {
		_, code := socket.Closed()
		assert.Equal(t, 4012, code)
	}
	requireWorking(w.Owner, sibling, w.Sam)
	assert.Len(t, h.Decode[api.AuditList](w.Owner.Get("/audit?action=token.revoked")).Items, 4)
}

func TestToken_SetsNoPassword(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	_, brief := tokenFor(w.Sam, w.Sam, time.Hour)
	brief.Put(api.PasswordChange{NewPassword: password}, "/me/password").
		Refused(http.StatusForbidden, "forbidden", "login_required")
	login(w, "sam", password).Refused(http.StatusUnauthorized, "unauthenticated")

	signUp(w, w.Sam)
	w.Sam.Put(api.PasswordChange{CurrentPassword: password, NewPassword: "another password"}, "/me/password").
		Refused(http.StatusForbidden, "forbidden", "login_required")

	// A link for oneself or for another owner would be a detour to a password with the same power.
	w.Owner.Post(api.UserRef{UserID: w.Alex.ID}, "/owners").OK()
	_, brief = tokenFor(w.Owner, w.Owner, time.Hour)
	for _, owner := range []*h.Client{w.Owner, w.Alex} {
		brief.Post(nil, "/users/%s/sign-in-links", owner.ID).
			Refused(http.StatusForbidden, "forbidden", "login_required")
	}
	linkBy(brief, w.Robin)
}

// A link depends on one owner. Made from a login that another owner has let in, it would outlive one of the two.
func TestLinks_AreNotMadeFromALoginThatRestsOnAnotherOwner(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	w.Owner.Post(api.UserRef{UserID: w.Alex.ID}, "/owners").OK()
	letIn := browser(w.Server, redeem(w, link(w, w.Alex), ""))
	letIn.Post(nil, "/users/%s/sign-in-links", w.Sam.ID).Refused(http.StatusForbidden, "forbidden", "login_required")

	letIn.Put(api.PasswordChange{NewPassword: password}, "/me/password").OK()
	asSam := browser(w.Server, redeem(w, linkBy(letIn, w.Sam).Token, ""))
	w.Owner.Post(nil, "/users/%s/disable", w.Alex.ID).OK()
	requireEnded(asSam)
}

func TestPasswordChange_VoidsUnusedLinks(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	laptop := signUp(w, w.Sam)
	unused := link(w, w.Sam)
	laptop.Put(api.PasswordChange{CurrentPassword: password, NewPassword: "another password"}, "/me/password").OK()
	redeem(w, unused, "a third password").Refused(http.StatusGone, "gone")
	requireWorking(laptop, w.Sam)
}

func TestLinks_EndWithTheOwnershipOfTheirMaker(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(*h.World){
		"disabled": func(w *h.World) { w.Owner.Post(nil, "/users/%s/disable", w.Alex.ID).OK() },
		"demoted":  func(w *h.World) { w.Owner.Delete("/owners/%s", w.Alex.ID).OK() },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := h.New(t)
			w.Owner.Post(api.UserRef{UserID: w.Alex.ID}, "/owners").OK()
			alex, kim, noa := signUp(w, w.Alex), w.AddUser("kim"), w.AddUser("noa")
			unused, byAnother := linkBy(alex, w.Sam), link(w, noa)
			asRobin := browser(w.Server, redeem(w, linkBy(alex, w.Robin).Token, ""))
			_, robinsToken := tokenFor(asRobin, w.Robin, 0)
			invited := browser(w.Server, redeem(w, linkBy(alex, kim).Token, password))
			_, agent := tokenFor(alex, w.Lotse, 0)

			end(w)
			redeem(w, unused.Token, "").Refused(http.StatusGone, "gone")
			requireEnded(asRobin, robinsToken)
			requireWorking(invited, agent, w.Robin)
			redeem(w, byAnother, password).OK()
		})
	}
}

func TestLink_EndsWithTheTokenThatMadeIt(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	token, brief := tokenFor(w.Owner, w.Owner, time.Hour)
	unused := linkBy(brief, w.Robin)
	assert.Equal(t, token.ExpiresAt, unused.ExpiresAt)
	asSam := browser(w.Server, redeem(w, linkBy(brief, w.Sam).Token, ""))
	_, samsToken := tokenFor(asSam, w.Sam, 0)
	invited := browser(w.Server, redeem(w, linkBy(brief, w.Alex).Token, password))
	_, alexsToken := tokenFor(invited, w.Alex, 0)

	w.Time.Advance(time.Hour)
	redeem(w, unused.Token, password).Refused(http.StatusGone, "gone")
	requireEnded(asSam, samsToken)
	w.Owner.Delete("/tokens/%s", token.ID).OK()
	requireWorking(invited, alexsToken)
}

func TestToken_MakesNothingOnceItsRevocationHasBegun(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	token, script := tokenFor(w.Owner, w.Owner, 0)
	release := w.Hold("SELECT FROM permission_version FOR UPDATE")
	var requests sync.WaitGroup
	requests.Go(func() { w.Owner.Delete("/tokens/%s", token.ID) })
	w.AwaitLockWaits(1)
	var made *h.Response
	requests.Go(func() { made = script.Post(api.TokenCreate{Name: "late"}, "/principals/%s/tokens", w.Lotse.ID) })
	w.AwaitLockWaits(2)
	release()
	requests.Wait()
	made.Refused(http.StatusUnauthorized, "unauthenticated")
}

func TestTokens_OutliveTheBrowserInWhichTheyWereMade(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	laptop := signUp(w, w.Owner)
	token, agent := tokenFor(laptop, w.Lotse, 0)
	assert.Zero(t, token.ExpiresAt)
	invitation := linkBy(laptop, w.Sam)
	laptop.Put(api.PasswordChange{CurrentPassword: password, NewPassword: "another password"}, "/me/password").OK()
	laptop.Post(nil, "/auth/logout").OK()
	redeem(w, invitation.Token, password).OK()
	w.Time.Advance(w.Config.Auth.LoginTTL)
	requireWorking(agent, w.Owner)
}

func TestPasswordChange_RevokesTokensIfAsked(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	// The login comes from a token that the change revokes, and must survive that.
	laptop := browser(w.Server, redeem(w, link(w, w.Owner), ""))
	_, agent := tokenFor(w.Owner, w.Lotse, 0)
	forSam := linkBy(laptop, w.Sam)
	laptop.Put(api.PasswordChange{NewPassword: password, RevokeTokens: true}, "/me/password").OK()
	requireEnded(w.Owner, agent)
	redeem(w, forSam.Token, "").Refused(http.StatusGone, "gone")
	requireWorking(laptop, w.Lotse)

	request := api.Redeem{Token: linkBy(laptop, w.Sam).Token, RevokeTokens: true}
	w.Anonymous().Post(request, "/auth/redeem").Invalid("/password", "required")
	request.Password = password
	requireWorking(browser(w.Server, w.Anonymous().Post(request, "/auth/redeem")))
	requireEnded(w.Sam)
}

func TestFirstPassword_NeedsARecentLogin(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	laptop := browser(w.Server, redeem(w, link(w, w.Sam), ""))
	w.Time.Advance(w.Config.Auth.LinkTTL)
	laptop.Put(api.PasswordChange{NewPassword: password}, "/me/password").
		Refused(http.StatusForbidden, "forbidden", "login_required")
	requireWorking(laptop)
}

func TestLogins_AreListedAndEndedByTheirPerson(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	laptop := signUp(w, w.Sam)
	signIn := w.Anonymous().With("User-Agent", "Phone \xff"+strings.Repeat("ü", 1000))
	phone := browser(w.Server, signIn.Post(api.Login{Handle: "sam", Password: password}, "/auth/login"))
	began := w.Time.Now()
	w.Time.Advance(time.Hour)
	socket := phone.Listen()

	logins := h.Decode[api.BrowserLoginList](laptop.Get("/me/logins")).Items
	require.Len(t, logins, 2)
	assert.True(t, logins[0].Current)
	assert.Equal(t, api.BrowserLogin{
		ID: logins[1].ID, UserAgent: "Phone " + strings.Repeat("ü", 146),
		CreatedAt: began, LastUsedAt: w.Time.Now(), ExpiresAt: began.Add(w.Config.Auth.LoginTTL),
	}, logins[1])

	w.Owner.Delete("/me/logins/%s", logins[1].ID).Missing()
	laptop.Delete("/me/logins/%s", logins[1].ID).OK()
	requireEnded(phone)
	_, code := socket.Closed()
	assert.Equal(t, 4012, code)
	requireWorking(laptop)
	w.Time.Advance(w.Config.Auth.LoginTTL)
	assert.Empty(t, h.Decode[api.BrowserLoginList](w.Sam.Get("/me/logins")).Items)
}

func TestSignInNotice_TellsThePersonAndCannotBeHidden(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	notices := func(c *h.Client) []api.SignInNotice {
		return h.Decode[api.SignInNoticeList](c.Get("/me/sign-in-notices")).Items
	}
	fromHost, err := w.Host.SignInLinkFor(t.Context(), "sam")
	require.NoError(t, err)
	laptop := browser(w.Server, redeem(w, fromHost.Token, password))
	socket, head := laptop.Listen(), w.Head()

	first := browser(w.Server, redeem(w, link(w, w.Sam), ""))
	second := browser(w.Server, redeem(w, link(w, w.Sam), ""))
	socket.Until("sign_in_notice.created")
	assert.Empty(t, w.Alex.Events(head))
	told := notices(laptop)
	require.Len(t, told, 2)
	assert.Equal(t, w.Owner.ID, told[0].LinkCreatedBy)
	assert.Equal(t, w.Owner.ID, h.Decode[api.BrowserLoginList](laptop.Get("/me/logins")).Items[1].VouchedBy)

	_, token := tokenFor(first, w.Sam, 0)
	for _, intruder := range []*h.Client{first, second, token} {
		intruder.Delete("/me/sign-in-notices/%s", told[0].ID).
			Refused(http.StatusForbidden, "forbidden", "login_required")
	}
	first.Post(nil, "/auth/logout").OK()
	assert.Equal(t, told, notices(browser(w.Server, login(w, "sam", password))), "a later device is told too")
	laptop.Delete("/me/sign-in-notices/%s", told[0].ID).OK()
	socket.Until("sign_in_notice.dismissed")
	assert.Equal(t, told[1:], notices(laptop))

	assert.Empty(t, notices(signUp(w, w.Robin)), "the browser that used an invitation knows of it")
}

func TestInvocationToken_EndsWithTheTokenThatReceivedIt(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	start := func(agent *h.Client) *h.Client {
		return agent.As(agent.StartRun(w.Alex.RunFor(w.Alex.Say(w.Main, "@lotse go").ID).ID))
	}
	token, leaked := tokenFor(w.Owner, w.Lotse, 0)
	_, brief := tokenFor(w.Owner, w.Lotse, time.Second)
	ofLeaked, ofBrief, ofAnother := start(leaked), start(brief), start(w.Lotse)
	requireWorking(ofLeaked, ofBrief)

	w.Owner.Delete("/tokens/%s", token.ID).OK()
	w.Time.Advance(time.Second)
	requireEnded(ofLeaked, ofBrief)
	requireWorking(ofAnother)
}
