package httpserver

import (
	"net/netip"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/time/rate"

	"example.com/bothy/services/server/internal/kernel/clock"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/platform/config"
)

const (
	anonymous = "anonymous"
	read      = "read"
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

// anonymousCaller is a caller without a valid credential. Each purpose has its own bucket, so that the expired cookies of an
// office do not use up its sign-ins.
type anonymousCaller struct {
	network netip.Prefix
	// purpose is the id of an operation, or one of the constants below.
	purpose string
}

const (
	// signedOut requests have no credential, and those of an unknownCaller a wrong one.
	signedOut     = "signed out"
	unknownCaller = "unknown caller"
	unknownTicket = "unknown ticket"
)

func newLimits(cfg config.RateLimit, clock clock.Clock) *limits {
	if !cfg.Enabled {
		return nil
	}
	l := &limits{clock: clock, classes: map[string]class{}}
	for name, r := range map[string]config.Rate{
		read: cfg.Read, "write": cfg.Write, "send": cfg.Send, "upload": cfg.Upload, "poll": cfg.Poll,
		"progress": cfg.Progress, anonymous: cfg.Anonymous,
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
	if bucket := l.bucket(name, caller); !bucket.AllowN(l.clock.Now(), 1) {
		return l.refusal(name, bucket)
	}
	return nil
}

// check is take without spending, for requests that count only if they fail.
func (l *limits) check(name string, caller any) error {
	if l == nil {
		return nil
	}
	if bucket := l.bucket(name, caller); bucket.TokensAt(l.clock.Now()) < 1 {
		return l.refusal(name, bucket)
	}
	return nil
}

// charge spends a request that check has let through. The bucket goes into debt if many passed at once, so that
// sending guesses in parallel gains nothing over time.
func (l *limits) charge(name string, caller any) {
	if l != nil {
		l.bucket(name, caller).ReserveN(l.clock.Now(), 1)
	}
}

func (l *limits) bucket(name string, caller any) *rate.Limiter {
	c := l.classes[name]
	bucket, ok := c.buckets.Get(caller)
	if !ok {
		bucket = rate.NewLimiter(rate.Limit(c.PerSecond), c.Burst)
		if earlier, raced, _ := c.buckets.PeekOrAdd(caller, bucket); raced {
			bucket = earlier
		}
	}
	return bucket
}

func (l *limits) refusal(name string, bucket *rate.Limiter) error {
	wait := time.Duration((1 - bucket.TokensAt(l.clock.Now())) / float64(bucket.Limit()) * float64(time.Second))
	return errs.New(errs.RateLimited, "Too many requests for ratelimit.%s. Wait as Retry-After says.", name).
		After(max(wait, time.Second))
}
