package httpserver

import (
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/time/rate"

	"example.com/bothy/services/server/internal/kernel/clock"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/platform/config"
)

const (
	anonymous = "anonymous"
	// bucketsPerClass bounds memory. Dropping an idle bucket only refills it.
	bucketsPerClass = 16384
)

// limits holds a token bucket per class and caller. Each process counts for itself.
type limits struct {
	clock   clock.Clock
	classes map[string]class
}

type class struct {
	config.Rate
	buckets *lru.Cache[any, *rate.Limiter]
}

func newLimits(cfg config.RateLimit, clock clock.Clock) *limits {
	if !cfg.Enabled {
		return nil
	}
	l := &limits{clock: clock, classes: map[string]class{}}
	for name, r := range map[string]config.Rate{
		"read": cfg.Read, "write": cfg.Write, "send": cfg.Send, "upload": cfg.Upload, "poll": cfg.Poll, anonymous: cfg.Anonymous,
	} {
		buckets, _ := lru.New[any, *rate.Limiter](bucketsPerClass) // fails only for a size below 1
		l.classes[name] = class{Rate: r, buckets: buckets}
	}
	return l
}

// take spends one request of caller, or says how long to wait for the next.
func (l *limits) take(name string, caller any) error {
	if l == nil {
		return nil
	}
	c := l.classes[name]
	bucket, ok := c.buckets.Get(caller)
	if !ok {
		bucket = rate.NewLimiter(rate.Limit(c.PerSecond), c.Burst)
		if earlier, raced, _ := c.buckets.PeekOrAdd(caller, bucket); raced {
			bucket = earlier
		}
	}
	now := l.clock.Now()
	if bucket.AllowN(now, 1) {
		return nil
	}
	wait := time.Duration((1 - bucket.TokensAt(now)) / c.PerSecond * float64(time.Second))
	return errs.New(errs.RateLimited, "Too many requests for ratelimit.%s. Wait as Retry-After says.", name).
		After(max(wait, time.Second))
}

// clientAddress is the nearest address that is not one of our own proxies.
// Whatever lies further left in X-Forwarded-For is the client's own claim.
func clientAddress(r *http.Request, proxies []netip.Prefix) netip.Addr {
	peer, _ := netip.ParseAddrPort(r.RemoteAddr)
	address := peer.Addr().Unmap()
	hops := strings.Split(strings.Join(r.Header.Values("X-Forwarded-For"), ","), ",")
	for _, hop := range slices.Backward(hops) {
		if !slices.ContainsFunc(proxies, func(p netip.Prefix) bool { return p.Contains(address) }) {
			break
		}
		next, err := netip.ParseAddr(strings.TrimSpace(hop))
		if err != nil {
			break
		}
		address = next.Unmap()
	}
	return address
}
