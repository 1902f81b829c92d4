// Package idempotency makes a request with an Idempotency-Key safe to repeat.
// The key, the work and the stored answer commit in one unit of work.
package idempotency

import (
	"bytes"
	"context"
	"time"

	"github.com/go-json-experiment/json"

	"example.com/bothy/services/server/internal/kernel/actor"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/clock"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/kernel/txn"
	"example.com/bothy/services/server/internal/platform/idempotency/sqlcgen"
	"example.com/bothy/services/server/internal/platform/jobs"
)

// Keys stores answers by principal and key.
type Keys struct {
	db         *txn.DB
	queries    *sqlcgen.Queries
	authorizer authorize.Authorizer
	clock      clock.Clock
	ttl        time.Duration
}

// New returns a store whose keys last for ttl.
func New(db *txn.DB, authorizer authorize.Authorizer, clock clock.Clock, ttl time.Duration) *Keys {
	return &Keys{db: db, queries: sqlcgen.New(db), authorizer: authorizer, clock: clock, ttl: ttl}
}

// Request identifies what was asked.
type Request struct {
	Key string
	// SHA256 covers everything that makes two requests the same.
	SHA256 []byte
	// Secret keeps the answer out of the database; a repeat is then refused.
	Secret bool
}

// Answer is a success, either new or replayed.
type Answer struct {
	Status   int
	Body     []byte
	Replayed bool
}

// Once calls work in a unit of work, unless the actor has used the key before.
// A failure stores nothing, so the key can be used again.
func (k *Keys) Once(
	ctx context.Context,
	request Request,
	work func(ctx context.Context) (Answer, error),
) (Answer, error) {
	principalID := actor.From(ctx).ID
	return txn.Result(ctx, k.db, func(ctx context.Context) (Answer, error) {
		now := k.clock.Now()
		claimed, err := k.queries.Claim(ctx, sqlcgen.ClaimParams{
			PrincipalID:   principalID,
			Key:           request.Key,
			RequestSha256: request.SHA256,
			ExpiresAt:     now.Add(k.ttl),
			Now:           now,
		})
		if err != nil {
			return Answer{}, err
		}
		if claimed == 0 {
			return k.replay(ctx, request)
		}
		answer, err := work(ctx)
		if err != nil {
			return Answer{}, err
		}
		stored := sqlcgen.StoreParams{PrincipalID: principalID, Key: request.Key, Status: int64(answer.Status)}
		if !request.Secret {
			stored.Body, stored.QuotedIDs = answer.Body, quotedIDs(answer.Body)
		}
		if stored.Checks, err = json.Marshal(authorize.Checks(ctx)); err != nil {
			return Answer{}, err
		}
		return answer, k.queries.Store(ctx, stored)
	})
}

func (k *Keys) replay(ctx context.Context, request Request) (Answer, error) {
	stored, err := k.queries.Stored(ctx, sqlcgen.StoredParams{PrincipalID: actor.From(ctx).ID, Key: request.Key})
	if err != nil {
		return Answer{}, err
	}
	if !bytes.Equal(stored.RequestSha256, request.SHA256) {
		return Answer{}, errs.New(errs.IdempotencyKeyReuse,
			"This Idempotency-Key was used for a different request. Use a new key.")
	}
	var checks []authorize.Check
	if err := json.Unmarshal(stored.Checks, &checks); err != nil {
		return Answer{}, err
	}
	for _, check := range checks {
		if err := k.authorizer.Require(ctx, check.Action, check.Resource); err != nil {
			return Answer{}, err
		}
	}
	if stored.Redacted {
		return Answer{}, errs.New(errs.Gone,
			"This request succeeded before, and its answer held something that has since been deleted.")
	}
	if request.Secret {
		return Answer{}, errs.New(errs.Conflict, "This request succeeded before, and its secret is shown only once. "+
			"Revoke what it created and use a new key.").Because("secret_not_replayable")
	}
	return Answer{Status: int(stored.Status), Body: stored.Body, Replayed: true}, nil
}

type purge struct{}

func (purge) Kind() string { return "idempotency.purge" }

// RegisterJobs schedules the removal of expired keys. Expiry itself is judged
// by the clock; the job only frees the space.
func (k *Keys) RegisterJobs(runner *jobs.Runner) {
	jobs.Every[purge](runner, 10*time.Minute, func(ctx context.Context) error {
		return k.db.RunBulk(ctx, func(ctx context.Context) error { return k.queries.DeleteExpired(ctx, k.clock.Now()) })
	})
}
