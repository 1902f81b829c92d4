package access_test

import (
	"fmt"
	"net/http"
	"net/netip"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/platform/config"
	h "example.com/bothy/services/server/test/harness"
)

// behindAProxy has the default rate limits, and believes X-Forwarded-For from the test.
func behindAProxy(t *testing.T, change func(*config.Config)) *h.World {
	t.Parallel()
	return h.New(t, h.Configure(func(c *config.Config) {
		c.RateLimit = config.Default().RateLimit
		c.HTTP.TrustedProxies = []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")}
		change(c)
	}))
}

func loginFrom(w *h.World, address, handle, password string) int {
	request := api.Login{Handle: handle, Password: password}
	return w.Anonymous().With("X-Forwarded-For", address).Post(request, "/auth/login").Status
}

func TestAnOfficeSignsInFromOneAddress(t *testing.T) {
	w := behindAProxy(t, func(*config.Config) {})
	signUp(w, w.Alex)
	const address = "192.0.2.1"
	office := w.Anonymous().With("X-Forwarded-For", address)

	// The clock stands still, so nothing refills.
	for range 200 {
		office.Get("/me").Is(http.StatusUnauthorized)
		office.As("bothy_pat_expired").Get("/me")
	}

	for range w.Config.RateLimit.Anonymous.Burst + 5 {
		assert.Equal(t, http.StatusOK, loginFrom(w, address, "alex", password))
	}
}

func TestFailedSignInsAreCountedByAddress(t *testing.T) {
	w := behindAProxy(t, func(c *config.Config) { c.RateLimit.Anonymous.Burst = 1 })
	for i, c := range []struct{ first, same, other string }{
		{"192.0.2.1:50001", "192.0.2.1:50002", "192.0.2.2:50001"},
		{"2001:db8:0:1::1", "[2001:db8:0:1:ffff::2]:443", "[2001:db8:0:2::1]"},
		{"::ffff:192.0.2.3", "198.51.100.1, 192.0.2.3", "192.0.2.4"},
	} {
		guess := func(address string) int { return loginFrom(w, address, fmt.Sprint("nobody", i), "wrong") }
		assert.Equal(t, []int{401, 429, 401}, []int{guess(c.first), guess(c.same), guess(c.other)}, c.first)
	}
}

func TestGuessesFromElsewhereDoNotLockAPersonOut(t *testing.T) {
	w := behindAProxy(t, func(c *config.Config) { c.Auth.FailedLoginMax, c.Auth.FailedLoginTotalMax = 2, 4 })
	signUp(w, w.Alex)
	guesses := func(address string, n int) (statuses []int) {
		for range n {
			statuses = append(statuses, loginFrom(w, address, "alex", "wrong"))
		}
		return statuses
	}

	assert.Equal(t, []int{401, 401, 429, 429, 429, 429}, guesses("198.51.100.1", 6))
	assert.Equal(t, http.StatusOK, loginFrom(w, "192.0.2.1", "alex", password))
	assert.Equal(t, []int{429}, guesses("198.51.100.1", 1))

	guesses("198.51.100.2", 2)
	guesses("198.51.100.3", 2)
	assert.Equal(t, []int{429}, guesses("198.51.100.4", 1), "many addresses together have a limit too")
}

func TestAProxyThatIsNotConfiguredIsLoggedOnce(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	assert.NotContains(t, w.Log(), "trusted_proxies")

	for range 3 {
		w.Anonymous().With("X-Forwarded-For", "192.0.2.1").Get("/me")
	}

	assert.Equal(t, 1, strings.Count(w.Log(), "http.trusted_proxies"))
	assert.Regexp(t, `trusted_proxies.*127\.0\.0\.1`, w.Log())
}

func TestATokenInQuotesIsNotCalledExpired(t *testing.T) {
	t.Parallel()
	w := h.New(t)

	problem := w.Alex.As(`"`+w.Alex.Token+`"`).Get("/me").Refused(http.StatusUnauthorized, "unauthenticated")

	assert.Contains(t, problem.Detail, "quotes")
}
