package access_test

import (
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/platform/config"
	h "example.com/bothy/services/server/test/harness"
)

const password = "correct horse bättery"

// browser returns a client with the cookie that an answer has set.
func browser(s *h.Server, answer *h.Response) *h.Client {
	cookie, err := http.ParseSetCookie(answer.OK().Header.Get("Set-Cookie"))
	require.NoError(s.T, err)
	return s.Anonymous().With("Cookie", cookie.Name+"="+cookie.Value).With("Origin", s.URL)
}

func link(w *h.World, user *h.Client) string {
	return h.Decode[api.SignInLink](w.Owner.Post(nil, "/users/%s/sign-in-links", user.ID)).Token
}

func signUp(w *h.World, user *h.Client) *h.Client {
	return browser(w.Server, w.Anonymous().Post(api.Redeem{Token: link(w, user), Password: password}, "/auth/redeem"))
}

func login(w *h.World, handle, password string) *h.Response {
	return w.Anonymous().Post(api.Login{Handle: handle, Password: password}, "/auth/login")
}

func TestFirstOwnerLink(t *testing.T) {
	t.Parallel()
	s := h.NewServer(t)
	first, err := s.Host.FirstOwnerLink(t.Context())
	require.NoError(t, err)
	assert.True(
		t,
		h.Decode[api.SignInLinkInfo](
			s.Anonymous().Post(api.SignInLinkToken{Token: first.Token}, "/auth/link"),
		).FirstOwner,
	)
	redeem := func(handle, password string) *h.Response {
		return s.Anonymous().Post(api.Redeem{Token: first.Token, Handle: handle, Password: password}, "/auth/redeem")
	}
	redeem("", password).Invalid("/handle", "invalid")
	redeem("alex", "short").Invalid("/password", "too_short")
	assert.True(t, h.Decode[api.Principal](browser(s, redeem("alex", password)).Get("/me")).Owner)
	redeem("sam", password).Refused(http.StatusGone, "gone")

	none, err := s.Host.FirstOwnerLink(t.Context())
	require.NoError(t, err)
	assert.Zero(t, none)
}

func TestSignInLink_WorksOnce(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	redeem := func(token string) *h.Response { return w.Anonymous().Post(api.Redeem{Token: token}, "/auth/redeem") }
	w.Alex.Post(nil, "/users/%s/sign-in-links", w.Sam.ID).Refused(http.StatusForbidden, "forbidden", "owner_only")
	replaced, token := link(w, w.Sam), link(w, w.Sam)
	redeem(replaced).Refused(http.StatusGone, "gone")
	w.Sam.As(token).Get("/me").Refused(http.StatusUnauthorized, "unauthenticated")
	assert.NotContains(t, w.Dump()+w.Log(), token)

	var both sync.WaitGroup
	statuses := make([]int, 2)
	for i := range statuses {
		both.Go(func() { statuses[i] = redeem(token).Status })
	}
	both.Wait()
	assert.ElementsMatch(t, []int{200, 410}, statuses)

	token = link(w, w.Sam)
	w.Time.Advance(w.Config.Auth.LinkTTL)
	redeem(token).Refused(http.StatusGone, "gone")
	w.RunPeriodic("identity.purge_expired")
	assert.Zero(t, w.Count("sign_in_links"))
}

func TestLogin(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	laptop := signUp(w, w.Alex)
	assert.NotContains(t, w.Dump()+w.Log(), password)
	answer := login(w, " Alex", "correct horse ba\u0308ttery")
	assert.Regexp(t, "HttpOnly; SameSite=Lax$", answer.Header.Get("Set-Cookie"))
	phone := browser(w.Server, answer)

	laptop.Put(api.PasswordChange{CurrentPassword: "wrong", NewPassword: "another password"}, "/me/password").
		Invalid("/current_password", "invalid")
	laptop.Put(api.PasswordChange{CurrentPassword: password, NewPassword: "another password"}, "/me/password").OK()
	phone.Get("/me").Refused(http.StatusUnauthorized, "unauthenticated")
	login(w, "alex", password).Refused(http.StatusUnauthorized, "unauthenticated")
	assert.Contains(t, laptop.Post(nil, "/auth/logout").OK().Header.Get("Set-Cookie"), "Max-Age=0")
	laptop.Get("/me").Refused(http.StatusUnauthorized, "unauthenticated")

	phone = browser(w.Server, login(w, "alex", "another password"))
	w.Time.Advance(w.Config.Auth.LoginTTL)
	phone.Get("/me").Refused(http.StatusUnauthorized, "unauthenticated")

	phone = browser(w.Server, login(w, "alex", "another password"))
	w.Owner.Post(nil, "/users/%s/disable", w.Alex.ID).OK()
	phone.Get("/me").Refused(http.StatusUnauthorized, "unauthenticated")
	login(w, "alex", "another password").Refused(http.StatusUnauthorized, "unauthenticated")
}

func TestLogin_FailuresAreThrottledAndLookAlike(t *testing.T) {
	t.Parallel()
	w := h.New(t, h.Configure(func(c *config.Config) { c.Auth.FailedLoginMax = 2 }))
	signUp(w, w.Alex)
	var details []string
	for _, handle := range []string{"alex", "sam", "lotse", "nobody"} {
		for _, guess := range []string{"wrong", ""} {
			details = append(
				details,
				login(w, handle, guess).Refused(http.StatusUnauthorized, "unauthenticated").Detail,
			)
		}
		throttled := login(w, strings.ToUpper(handle), password)
		throttled.Refused(http.StatusTooManyRequests, "rate_limited")
		assert.Equal(t, "600", throttled.Header.Get("Retry-After"))
	}
	assert.Len(t, slices.Compact(details), 1)
	w.Time.Advance(w.Config.Auth.FailedLoginWindow)
	login(w, "alex", password).OK()
}

func TestCookie_NeedsTheOwnOriginAlsoBehindAProxy(t *testing.T) {
	t.Parallel()
	const public = "https://chat.example.com:8443"
	w := h.New(t, h.Configure(func(c *config.Config) { c.HTTP.PublicURL = public }))
	alex := signUp(w, w.Alex)
	for _, origin := range []string{"https://other.example.com", "https://chat.example.com", "null"} {
		alex.With("Origin", origin).
			Send(w.Main, h.Text("forged")).
			Refused(http.StatusForbidden, "forbidden", "cross_origin")
		w.Anonymous().
			With("Origin", origin).
			Post(api.Login{Handle: "alex", Password: password}, "/auth/login").
			Refused(http.StatusForbidden, "forbidden", "cross_origin")
	}
	alex.With("Origin", public).Say(w.Main, "through the proxy")
	answer := w.Anonymous().With("Origin", public).Post(api.Login{Handle: "alex", Password: password}, "/auth/login")
	assert.Contains(t, answer.OK().Header.Get("Set-Cookie"), "Secure")
	assert.Contains(t, login(w, "alex", password).OK().Header.Get("Set-Cookie"), "Secure",
		"also for a client that names no origin")
}
